import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citeloop.text.number_formats import BUILT_IN_FORMATS, format_number, format_text

FEBRUARY_1 = 45323
ACCOUNTING = r'_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)'


@pytest.mark.parametrize(
    ("number", "code", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (-7, "", "-7"),
        (7, "@", "7"),
        (120, '0"万元"', "120万元"),
        (120, 'General" days"', "120 days"),
        (1234567, r'0\.0,"万"', "123.5万"),
        (2500000, '$0.0,,"M"', "$2.5M"),
        (1250, "#,##0 USD", "1,250 USD"),
        (-1250, "USD #,##0.00;(USD #,##0.00)", "(USD 1,250.00)"),
        (1250, "Rs.#,##0", "Rs.1,250"),
        (12.5, "DM 0.00", "DM 12.50"),
        (30, "0 days", "30 days"),
        (2.5, "0.0 m", "2.5 m"),
        (250, "0ms", "250ms"),
        (4, "General h", "4 h"),
        (2500000, "$0.0,,M", "$2.5M"),
        (0, "0;-0;Closed", "Closed"),
        (1.1, "0.00", "1.10"),
        (2.675, "0.00", "2.68"),
        (0.5, "#.##", ".5"),
        (7, '"Q-"000', "Q-007"),
        (5551234, "000-0000", "555-1234"),
        (0.999, "0.0%", "99.9%"),
        (45.5, "[$CHF-807] 0.00", "CHF 45.50"),
        (1250, r"#,##0.00\ [$€-407]", "1,250.00 €"),
        (-1250, ACCOUNTING, "$(1,250.00)"),
        (0, ACCOUNTING, "$-"),
        (-1250, "#,##0_);[Red]#,##0", "-1,250"),
        (-1250, "#,##0.00 €;[Red]#,##0.00", "-1,250.00"),
        (-1250, '0" Dr";0" Cr"', "1250 Cr"),
        (12500, "##0.0E+0", "12.5E+03"),
        (-0.001, "0.0", "0.0"),
        (1, '"Yes";;"No"', "Yes"),
        (30, ";;;", ""),
        (1500, '[>=1000]0.0,"k";0', "1.5k"),
        (15, '[>=1000]0.0,"k";0', "15"),
        (12345, "0.00E+00", "1.23E+04"),
        (1.5, "# ?/?", "1 1/2"),
        (0.25, "# ?/8", "2/8"),
        (1.5, "[h]:mm", "36:00"),
        (0.0625, '[mm]" min"', "90 min"),
        (0.75, "h:mm AM/PM", "6:00 PM"),
        (0.75, "h:mmAM/PM", "6:00PM"),
        (61.5 / 86400, "mm:ss.0", "01:01.5"),
        (FEBRUARY_1, "dd/mm/yyyy", "2024-02-01"),
        (FEBRUARY_1 + 0.5, r"M\/D\/YY\ hh:mm", "2024-02-01 12:00"),
        (FEBRUARY_1, 'm"/"d"/"yyyy', "2024-02-01"),
        (FEBRUARY_1, r"d\.\ m\.\ yyyy", "2024-02-01"),
        (FEBRUARY_1 + 0.5, "yyyy-mm-ddThh:mm:00Z", "2024-02-01T12:00:00Z"),
        (0.75, "hh:mm Uhr", "18:00 Uhr"),
        (FEBRUARY_1, '[$-411]ggge"年"m"月"d"日"(aaa)', "2024年2月1日(Thu)"),
        (FEBRUARY_1 + 0.5, "hh:mm dd.mm.yyyy", "12:00 2024-02-01"),
        (FEBRUARY_1, "dddd dd/mm/yyyy", "Thursday 2024-02-01"),
        (FEBRUARY_1, "mmm d yyyy", "Feb 1 2024"),
        (FEBRUARY_1, "mmm-yy", "Feb-24"),
        (FEBRUARY_1, r"[$-409]dddd, mmmm\ d\,\ yyyy;@", "Thursday, February 1, 2024"),
        (FEBRUARY_1, 'yyyy"年"m"月"d"日"', "2024年2月1日"),
        (1e20, "yyyy-mm-dd", "1e+20"),
    ],
)
def test_a_number_reads_as_it_is_shown(number, code, shown):
    assert format_number(number, code) == shown


def test_old_mac_workbooks_count_days_from_1904():
    assert format_number(FEBRUARY_1 - 1462, BUILT_IN_FORMATS[14], from_1904=True) == "2024-02-01"


@pytest.mark.parametrize(
    ("code", "shown"), [("0.00", "Oslo"), ('@" office"', "Oslo office"), (";;;", ""), ("", "Oslo")]
)
def test_a_text_reads_as_it_is_shown(code, shown):
    assert format_text("Oslo", code) == shown


@settings(derandomize=True, max_examples=500)
@given(st.floats(), st.text('0#?.,%/ ;"\\[]<=1$E+-hmsdy@_*', max_size=12))
def test_any_code_gives_one_trimmed_line(number, code):
    shown = format_number(number, code)
    assert shown == " ".join(shown.split())


@settings(derandomize=True)
@given(st.integers(-(10**12), 10**12))
def test_cents_and_thousands_agree_with_python(cents):
    assert format_number(cents / 100, "#,##0.00") == f"{cents / 100:,.2f}"

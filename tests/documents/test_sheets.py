from datetime import datetime

import openpyxl
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.comments import Comment

from citeloop.documents.tables.cells import row_line
from citeloop.passages import cells
from citeloop.text.delimited import csv_rows
from tests.documents.files import converted, saved, texts

SHOWN = [
    (0.999, "0.0%", "99.9%"),
    (45, '"€"#,##0.00', "€45.00"),
    (45.5, "[$CHF-807] 0.00", "CHF 45.50"),
    (7, "000", "007"),
    (0.1 + 0.2, "General", "0.3"),
    (datetime(2024, 2, 1), "dd/mm/yyyy", "2024-02-01"),
    (True, "General", "TRUE"),
]


def rows_of(document):
    return [(each.location, each.header, each.text) for each in document.passages]


@pytest.mark.parametrize(
    "text",
    [
        'Item,Price,Stock\nRope,"1,5",7\nLantern,45,12\n',
        "Item;Price;Stock\r\nRope;1,5;7\r\nLantern;45;12\r\n;;\r\n",
        "Item\tPrice\tStock\rRope\t1,5\t7\r\rLantern\t45\t12",
        "sep=|\nItem|Price|Stock\nRope|1,5|7\nLantern|45|12\n",
        "Stock list, by item\n\n;Item; Price ;Stock\n;Rope;1,5;7\n;Lantern;45;12\n",
    ],
)
def test_a_csv_file_reads_the_same_however_it_was_saved(read, text):
    last = read("a.csv", text).passages[-1]
    assert (last.header, last.text) == ("Item | Price | Stock", "Rope | 1,5 | 7\nLantern | 45 | 12")


def test_punctuation_in_a_single_column_is_no_delimiter():
    rows, delimiter = csv_rows("Question\nDo you log; and for how long?\nWho audits?\nWhen?\n")
    assert (delimiter, {len(row) for row in rows}) == (",", {1})


def test_a_first_row_that_may_be_data_stays_quotable(read):
    assert texts(read("a.csv", "Ana,Manager,Lima\nOla,Clerk,Oslo\n"))[0] == "Ana | Manager | Lima"


def test_each_table_of_a_sheet_has_its_own_names_and_row_numbers(read):
    book = openpyxl.Workbook()
    book.active.title = "Stock"
    for row in (
        ["Warehouse"], [], ["Item", "Price", "Stock"], ["Rope", 3, 7], [], ["Lantern", 45, 12],
        [], ["Staff"], ["Name", "Site", "Age"], ["Ana", "Lima", 41],
    ):  # fmt: skip
        book.active.append(row)
    book.active["A4"].comment = Comment("Sold by the metre.", "Ana")
    assert rows_of(read("a.xlsx", saved(book))) == [
        ("Stock, row 1", "", "Warehouse"),
        ("Stock, rows 4–6", "Item | Price | Stock", "Rope | 3 | 7\nLantern | 45 | 12"),
        ("Stock, row 8", "", "Staff"),
        ("Stock, row 10", "Name | Site | Age", "Ana | Lima | 41"),
        ("Stock", "", "Sold by the metre."),
    ]


def test_cells_are_spelled_as_shown_in_both_workbook_formats(read):
    new, old = openpyxl.Workbook(), xlwt.Workbook()
    sheet = old.add_sheet("Sheet")
    for at, (value, style, _) in enumerate(SHOWN):
        new.active.cell(1, at + 1, value).number_format = style
        sheet.write(0, at, value, xlwt.easyxf(num_format_str=style))
    expected = [" | ".join(shown for *_, shown in SHOWN)]
    assert texts(read("a.xlsx", saved(new))) == texts(read("a.xls", saved(old))) == expected


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_a_note_is_read_unless_its_cell_is_hidden(read, office_folder, suffix):
    book = openpyxl.Workbook()
    for row, note in enumerate(["Sold by the metre.", "No longer sold."], 1):
        book.active.cell(row, 1, f"Rope {row}").comment = Comment(note, "Ana")
    book.active.row_dimensions[2].hidden = True
    book.save(path := office_folder / "notes.xlsx")
    data = (path if suffix == "xlsx" else converted(path, suffix)).read_bytes()
    assert texts(read(f"a.{suffix}", data)) == ["Rope 1", "Sold by the metre."]


def test_formulas_that_were_never_calculated_are_named(reading):
    book = openpyxl.Workbook()
    book.active.append(["Total", "=1+1"])
    [skipped] = reading("a.xlsx", saved(book)).skipped
    assert "formulas in sheet Sheet have no saved results" in skipped.reason


@settings(derandomize=True)
@given(st.lists(st.sampled_from(["", "a", "b c", "7"]), max_size=6))
def test_a_rows_line_gives_its_cells_back(row):
    assert cells(row_line([*row, "end"])) == [*row, "end"]

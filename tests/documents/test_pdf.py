import io

import pytest
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from citeloop.documents import UnreadableError
from citeloop.errors import install_hint
from citeloop.passages import cells
from citeloop.text.quotes import cite
from tests.documents.files import labelled_rows, pdf, picture, scan, searched, texts, write

WRAPPED = [
    "Backups are kept for thirty-five days in the data centre of the",
    "Frankfurt office, and are restored once in a quarter by the",
    "Security Officer.",
]


def test_pages_count_from_one_with_blanks_and_no_passage_crosses_them(reading):
    data = pdf(["Lease"], [], ["The tenant signs and then"], ["pays. The deposit is €300."])
    found = reading("lease.pdf", data)
    [document] = found.documents
    assert [passage.page for passage in document.passages] == [1, 3, 4]
    assert cite("The deposit is €300", document.passages).page == 4
    assert "[Page 2]\n\n[Page 3]" in document.text
    assert found.skipped == []


@pytest.mark.parametrize("angle", [0, 90, 180, 270])
def test_wrapped_lines_are_joined_and_list_items_are_not(read, angle):
    def page(canvas):
        canvas.translate(300, 400)
        canvas.rotate(angle)
        write(canvas, [*WRAPPED, "1. Stop the service", "2. Restore it"], left=-200, top=0)

    assert texts(read("a.pdf", pdf(page))) == [
        " ".join(WRAPPED) + "\n1. Stop the service\n2. Restore it"
    ]


def test_a_typewritten_page_keeps_its_sentences_whole_and_its_figures_apart(read):
    sentences = [
        "The term of this lease is three years, and it ends on December",
        "31, 1998, unless the tenant renews it.  Notice is given by post.",
    ]
    table = [
        "Site           Rent   Deposit",
        "Oslo      1,200,000 3,600,000",
        "Bern      1,100,000 3,300,000",
    ]

    def page(canvas):
        canvas.setFont("Courier", 10)
        write(canvas, sentences)
        write(canvas, table, top=600)

    document = read("a.pdf", pdf(page))
    assert texts(document)[0] == " ".join(" ".join(sentences).split())
    assert labelled_rows(document)[0] == {
        "Site": "Oslo",
        "Rent": "1,200,000",
        "Deposit": "3,600,000",
    }


def test_line_end_hyphens_are_mended_and_real_ones_kept(read):
    lines = [
        "All of the stored data is protected by strong encryp-",
        "tion, and the pressure is limited by the valve KV-",
        "2014, which was tested on our behalf by a third-",
        "party laboratory. Our on-call staff are the ones on-",
        "call at night.",
    ]
    [text] = texts(read("a.pdf", pdf(lines)))
    for word in ("encryption,", "KV-2014", "third-party", "on-call at night"):
        assert word in text


def test_running_headers_are_shown_but_kept_out_of_passages(read):
    def page(number):
        def draw(canvas):
            canvas.drawString(72, 800, "Acme Ltd, confidential")
            canvas.drawString(72, 760, f"Invoice {1040 + number}")
            canvas.drawString(72, 40, f"Page {number} of 3")
            write(canvas, WRAPPED)

        return draw

    document = read("a.pdf", pdf(page(1), page(2), page(3)))
    assert texts(document) == [f"Invoice {1040 + n}\n\n{' '.join(WRAPPED)}" for n in (1, 2, 3)]
    assert document.text.count("Acme Ltd") == 3
    assert "Page 2 of 3" in document.text


@pytest.mark.parametrize("accuracy", ["±0.5 °C", ""])
def test_a_table_keeps_its_cells_and_column_names(read, accuracy):
    names = ["Model", "Measuring range", "Accuracy", "Battery life"]
    rows = [
        ["TS-210", "-30 to 50 °C", "±0.3 °C", "5 years"],
        ["TS-201", "0 °C", accuracy, "1 year"],
    ]
    buffer = io.BytesIO()
    SimpleDocTemplate(buffer).build([Table([names, *rows], colWidths=110)])
    document = read("a.pdf", buffer.getvalue())
    last = document.passages[-1]
    found = [cells(line) for line in last.shown_text.splitlines()]
    assert (found, cells(last.header)) == ([names, *rows], names)
    assert cite(" ".join(rows[0]), document.passages).page == 1


def test_headings_locate_passages_and_rows_with_wrapped_cells_stay_on_one_line(read):
    styles, buffer = getSampleStyleSheet(), io.BytesIO()
    rows = [
        ["Plan", "Meant for", "Price", "Billing"],
        ["Birch", "Small teams that are only just getting started with it", "45", "Monthly"],
        ["Oak", "Large teams", "300", "Yearly in advance, by card or by bank transfer"],
        ["Pine", "Everyone Else", "900", "On Request"],
    ]
    grid = [[Paragraph(cell) for cell in row] for row in rows]
    SimpleDocTemplate(buffer).build(
        [
            Paragraph("Price list", styles["Title"]),
            Paragraph("Retention", styles["Heading2"]),
            Paragraph(" ".join(WRAPPED)),
            Paragraph("Plans", styles["Heading2"]),
            Table(grid, colWidths=[60, 130, 60, 130], style=[("VALIGN", (0, 0), (-1, -1), "TOP")]),
        ]
    )
    document = read("acme_2024.pdf", buffer.getvalue())
    assert document.title == "Price list (acme 2024)"
    assert [passage.location for passage in document.passages] == ["Retention", "Plans"]
    assert [cells(line) for line in document.passages[1].shown_text.split("\n")] == rows


def test_a_table_printed_column_by_column_is_read_row_by_row(read):
    def page(canvas):
        write(canvas, ["Item", "Lantern", "Rope"])
        write(canvas, ["Stock", "12", "7"], left=300)

    assert texts(read("a.pdf", pdf(page))) == ["Item\u2003Stock", "Lantern\u200312\nRope\u20037"]


def test_what_was_typed_into_a_form_is_read(read):
    def page(canvas):
        canvas.drawString(72, 700, "Notice period:")
        canvas.acroForm.textfield(value="45 days", x=160, y=692, height=20, fontSize=11)

    assert texts(read("a.pdf", pdf(page))) == ["Notice period: 45 days"]


def test_only_a_password_to_open_keeps_a_file_from_being_read(read):
    with pytest.raises(UnreadableError, match="password-protected"):
        read("a.pdf", pdf(["Secret."], encrypt="word"))


def stamped_scan(canvas):
    scan(canvas, picture("The deposit is 300 euros.", size=(900, 700)))
    canvas.drawString(72, 40, "Scanned by the front desk")


def test_without_ocr_scanned_pages_are_named_and_the_rest_is_read(reading):
    image = picture("The deposit is 300 euros.")
    found = reading("a.pdf", pdf(["Typed."], image, [], image, stamped_scan))
    assert texts(found.documents[0]) == ["Typed.", "Scanned by the front desk"]
    [skipped] = found.skipped
    assert skipped.source == "a.pdf"
    assert skipped.reason.startswith("pages 2, 4–5 are scanned")
    assert install_hint("ocr") in skipped.reason
    with pytest.raises(UnreadableError, match="page 1 is scanned"):
        reading("b.pdf", pdf(image))


def test_ocr_adds_what_the_text_layer_lacks(reading):
    found = reading("a.pdf", pdf(["Typed."], stamped_scan), ocr=True)
    passages = found.documents[0].passages
    assert cite("The deposit is 300 euros.", passages).page == 2
    assert found.documents[0].text.count("front desk") == 1
    assert found.skipped == []


def test_old_page_numbers_within_a_page_do_not_cut_a_sentence(read):
    def page(canvas):
        for number in range(3):
            top = 760 - 240 * number
            write(canvas, ["(6) months."] * bool(number) + ["We agree."] * 10, top=top)
            last = "The supplier shall inspect and service all of the equipment every six"
            write(canvas, [last], top=top - 154)
            canvas.drawString(300, top - 190, f"- {number + 2} -")

    text = searched(read("a.pdf", pdf(page)))
    assert text.count("every six (6) months.") == 2
    assert "-" not in text


def test_a_line_that_recurs_below_a_few_titles_is_no_running_header(read):
    def page(number):
        def draw(canvas):
            write(canvas, [f"Statement {'ABCDEFGHIJKL'[number]}"], top=780)
            write(canvas, ["Year ended December 31"] if number < 3 else [], top=755)
            write(canvas, [f"The fee is ${number}00."], top=500)

        return draw

    assert searched(read("a.pdf", pdf(*map(page, range(12))))).count("Year ended") == 3

"""Lead-ins, clauses, columns, and sentences that run over a page's end."""

import textwrap

import docx
import pytest

from citeloop.text.quotes import cite
from tests.documents.files import pdf, saved, texts, write

CONTRACT = [
    "SUPPLY AGREEMENT",
    "The parties agree as follows:",
    "ARTICLE IV",
    "PAYMENT",
    "4.1 Fees. The buyer pays within thirty days.",
    "4.2 The buyer pays interest on what is late.",
    "5.1 Either party may end this agreement.",
    "6. GENERAL",
    "Notices must say:",
    "1. Who sends them",
    "2. What they ask",
    "7. Governing Law. The law of Manitoba applies.",
    "SIGNATURES",
    "Both have signed.",
]


def word_file(paragraphs):
    document = docx.Document()
    for text in paragraphs:
        document.add_paragraph(text)
    return saved(document)


@pytest.mark.parametrize(
    ("name", "write_file"),
    [("a.txt", "\n".join), ("a.md", "\n\n".join), ("a.docx", word_file), ("a.pdf", pdf)],
)
def test_a_clause_has_its_number_and_no_article_but_its_own(read, name, write_file):
    passages = read(name, write_file(CONTRACT)).passages
    assert [(each.location, each.text.split()[-1]) for each in passages] == [
        ("SUPPLY AGREEMENT", "follows:"),
        ("ARTICLE IV PAYMENT > 4.1 Fees", "days."),
        ("ARTICLE IV PAYMENT > 4.2", "late."),
        ("5.1", "agreement."),
        ("6. GENERAL", "ask"),
        ("7. Governing Law", "applies."),
        ("SIGNATURES", "signed."),
    ]


def test_chinese_chapters_and_articles(read):
    text = "第一章 总则\n第一条 本制度适用于全体员工。\n第二章 报销\n第十二条 须在十五天内报销。"
    locations = [each.location for each in read("a.txt", text).passages]
    assert locations == ["第一章 总则 > 第一条", "第二章 报销 > 第十二条"]


ITEMS = [f"Keeping company files on a private device of kind {n} for any reason" for n in range(30)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.md",
            "Be careful. Never do this:\n\n- At home:\n" + "".join(f"  - {e}\n" for e in ITEMS),
        ),
        ("a.html", "<p>Be careful. Never do this:<ul><li>At home:<ol><li>" + "<li>".join(ITEMS)),
        (
            "a.pdf",
            pdf(
                ["Be careful. Never do this:", "(a) At home:", f"• {ITEMS[0]}"],
                [f"• {e}" for e in ITEMS[1:]],
            ),
        ),
    ],
    ids=["md", "html", "pdf"],
)
def test_an_item_keeps_its_lead_ins_across_passages_and_pages(read, name, content):
    first, *_, last = read(name, content).passages
    assert (first.lead_in, last.lead_in) == ("", "Never do this:\nAt home:")


def test_a_lead_in_reaches_numbered_clauses_and_ends_with_its_list(read):
    text = "3. DUTIES\nThe tenant may not:\n3.1 Keep pets.\n3.2 Sublet.\n4. RENT\n4.1 It is €300."
    assert [each.lead_in for each in read("a.txt", text).passages] == [
        "",
        *["The tenant may not:"] * 2,
        "",
    ]


def test_a_lead_in_stays_under_its_own_heading(read):
    text = "# Rules\n\nNever do this:\n\n1. Smoke\n2. Run\n\n# Benefits\n\n3. Free lunch"
    assert read("a.md", text).passages[-1].lead_in == ""


def test_a_sentence_over_a_pages_end_is_quoted_from_the_page_on_which_the_quote_starts(read):
    def page(number, *lines):
        def draw(canvas):
            write(canvas, lines, top=100 if number == 1 else 760)
            canvas.drawString(280, 30, f"Page {number}")

        return draw

    first = page(1, "It is a lease. The tenant may end it by giving notice of at least")
    passages = read("a.pdf", pdf(first, page(2, "ninety days. The deposit is €300."))).passages
    quotes = ["giving notice of at least ninety days.", "ninety days", "The deposit is €300."]
    assert [cite(quote, passages).page for quote in quotes] == [1, 2, 2]


LEFT = (
    "Every permanent employee is entitled to paid annual leave of 28 days, which must be booked "
    "through the staff portal. Unused leave lapses at the end of March."
)
RIGHT = (
    "Claims for travel expenses must be filed within 10 days of the end of the trip, with all "
    "receipts attached. The finance team pays them with the next salary."
)


@pytest.mark.parametrize("gutter", [11, 40])
@pytest.mark.parametrize("order", ["by column", "by row", "backwards"])
def test_two_columns_are_read_in_order_however_they_are_stored(read, order, gutter):
    def page(canvas):
        columns = [textwrap.wrap(text, 42) for text in (LEFT, RIGHT)]
        second = 72 + max(map(canvas.stringWidth, columns[0])) + gutter
        lines = [
            (x, 700 - 14 * at, line)
            for x, column in zip((72, second), columns, strict=True)
            for at, line in enumerate(column)
        ]
        orders = {"by row": sorted(lines, key=lambda line: -line[1]), "backwards": lines[::-1]}
        for line in orders.get(order, lines):
            canvas.drawString(*line)

    assert texts(read("a.pdf", pdf(page))) == [f"{LEFT}\n\n{RIGHT}"]


def test_a_chapter_of_a_law_is_no_chapter_of_the_document(read):
    text = (
        "ITEM 7. RESULTS\n\nChapter 11 Proceedings\n\nWe filed.\n\nITEM 8. ACCOUNTS\n\nSee below."
    )
    assert read("a.txt", text).passages[-1].location == "ITEM 8. ACCOUNTS"

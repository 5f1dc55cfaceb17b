from email.message import EmailMessage

import pytest

from citeloop.documents import UnreadableError
from tests.documents.files import pdf, texts, zipped

BOOK = {
    "META-INF/container.xml": '<c><rootfiles><rootfile full-path="b/p.opf"/></rootfiles></c>',
    "b/p.opf": """<package><title>Tales</title><item id="x" href="a%201.xhtml"/>
        <item id="y" href="z.xhtml"/><itemref idref="y"/><itemref idref="x"/></package>""",
    "b/z.xhtml": "<html><head><title/></head><body><h2>One</h2><p>First.</p></body></html>",
    "b/a 1.xhtml": "<html><body><h2>Two</h2><p>Second.</p></body></html>",
}


def test_a_web_page_is_read_without_its_scripts_and_menus(read):
    page = """<title>Shop</title><nav>Home</nav><script>track()</script><h2>Stock</h2>
    <p>We sell <b>lan</b>terns<del> and tents</del>,
    mostly.<ol start="3"><li><p>Order<li>Pay</ol>
    <table><tr><th>Site<th>Item<th>Note<tr><td rowspan="2">Oslo<td>Rope<td>Long
    <tr><td>Lantern<td>Bright</table>"""
    document = read("a.html", page)
    assert document.title == "Shop"
    assert [(each.location, each.header, each.text) for each in document.passages] == [
        ("Stock", "", "We sell lanterns, mostly.\n\n3. Order\n\n4. Pay"),
        ("Stock", "Site | Item | Note", "Oslo | Rope | Long\nOslo | Lantern | Bright"),
    ]


def test_a_page_nested_too_deeply_is_refused_and_not_cut_short(read):
    with pytest.raises(UnreadableError, match=r"nested too deeply|depth"):
        read("a.html", "<p>Start</p>" + "<div>" * 5000 + "End")


def test_a_books_chapters_come_in_the_order_of_its_spine(read):
    document = read("a.epub", zipped(BOOK))
    assert document.title == "Tales"
    assert [(each.location, each.text) for each in document.passages] == [
        ("One", "First."),
        ("Two", "Second."),
    ]


def test_a_copy_protected_book_is_named(read):
    locks = {"META-INF/encryption.xml": '<e><CipherReference URI="b/z.xhtml"/></e>'}
    with pytest.raises(UnreadableError, match="copy-protected"):
        read("a.epub", zipped(BOOK | locks))


def test_an_emails_attachments_are_read_or_named(reading):
    message, earlier = EmailMessage(), EmailMessage()
    message["Subject"], earlier["Subject"] = "Größe", "Offer"
    message.set_content("See the lease.")
    earlier.set_content("We offer €300.")
    for name, data in [("lease.pdf", pdf([], ["Notice is 45 days."])), ("plan.dwg", b"\0")]:
        message.add_attachment(data, "application", "octet-stream", filename=name)
    message.add_attachment(earlier)
    found = reading("a.eml", message.as_bytes())
    [document] = found.documents
    assert document.title == "Größe"
    assert texts(document)[1:] == [
        "See the lease.",
        "Notice is 45 days.",
        "Subject: Offer",
        "We offer €300.",
    ]
    assert document.passages[2].location == "Attachment lease.pdf, page 2"
    assert [each.reason for each in found.skipped] == [
        "attachment plan.dwg: unsupported file type (.dwg)"
    ]


SHEET = """.old { text-decoration: line-through } .up { position: relative; top: -0.33em }
p, br { display: none }
@media (min-width: 600px) { p { display: block } }
@media (max-width: 300px) { .up { display: none } }"""
STYLED = """<html><head><link rel="stylesheet" href="{}"/></head><body>
<p>Pay $500<span class="up">1</span> in <span class="old">ten</span> thirty<br/>days.</p>"""
STYLED_BOOK = {
    "META-INF/container.xml": '<c><rootfiles><rootfile full-path="book.opf"/></rootfiles></c>',
    "book.opf": '<package><item id="a" href="text/a.xhtml"/><itemref idref="a"/></package>',
    "text/a.xhtml": STYLED.format("../a.css"),
    "a.css": SHEET,
}
SAVED_PAGE = f"""From: <Saved by Blink>
MIME-Version: 1.0
Content-Type: multipart/related; boundary=b

--b
Content-Type: text/html

{STYLED.format("cid:css-1@mhtml.blink")}
--b
Content-Type: text/css
Content-Location: cid:css-1@mhtml.blink

{SHEET}
--b--
"""


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.epub", zipped(STYLED_BOOK)), ("a.mhtml", SAVED_PAGE)],
    ids=["epub", "mhtml"],
)
def test_style_sheets_that_are_packed_with_a_page_are_applied(read, name, content):
    assert texts(read(name, content)) == ["Pay $500 ¹ in thirty\ndays."]

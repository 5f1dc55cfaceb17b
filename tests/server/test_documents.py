import io
import shutil

import pytest
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from tests.documents import files

DEPOSIT = "The deposit is 300 euros."


def test_a_pdf_page_is_drawn_with_its_quote_marked_but_never_through_a_link(client, workdir):
    pdf = Canvas(str(file := workdir / "docs/lease.pdf"), pagesize=(600, 800))
    pdf.showPage()
    pdf.drawString(100, 200, DEPOSIT)
    pdf.save()
    page = client.get("/documents/page", params={"source": "lease.pdf", "quote": DEPOSIT}).json()
    assert (page["number"], page["passages"][0]["pieces"][1]) == (2, DEPOSIT)

    asked = {"source": "lease.pdf", "page": 2, "quote": DEPOSIT}
    reply = client.post("/documents/picture", json=asked)
    picture = Image.open(io.BytesIO(reply.content))
    red, _, blue = picture.getpixel((picture.width // 4, int(picture.height * 0.75) + 3))
    assert red - blue > 50
    assert picture.getpixel((picture.width // 4, picture.height // 2)) == (255, 255, 255)
    assert 0.72 < float(reply.headers["Mark-Position"]) < 0.75

    file.symlink_to(shutil.move(file, workdir / "outside.pdf"))
    assert client.post("/documents/picture", json=asked).status_code == 404


def test_only_the_sources_that_the_server_answers_from_can_be_read(serve, workdir):
    (workdir / "outside.md").write_text("The key is under the mat.")
    client = serve(source=["office.md"])
    assert [source for source, _ in client.get("/documents").json()["read"]] == ["office.md"]
    for source, status in (("office.md", 200), ("backup.md", 400), ("../outside.md", 400)):
        assert client.get("/documents/page", params={"source": source}).status_code == status


def test_a_quote_from_the_far_side_of_a_page_break_is_shown_on_its_own_page(client, write_docs):
    start = "It is a lease. The tenant may end it by giving notice of at least"
    write_docs({"lease.pdf": files.pdf([start], [f"ninety days. {DEPOSIT}"])})
    citations = [{"source": "lease.pdf", "quote": q} for q in ("at least ninety", "ninety days")]
    found = client.post("/documents/surroundings", json={"citations": citations}).json()
    assert [around["page"] for around in found] == [1, 2]


@pytest.mark.parametrize(
    ("quote", "is_marked"),
    [
        ("The landlord keeps an inventory of the furniture.", True),
        ("The tenant may end it by giving notice of at least ninety days.", True),
        ("Rent | 900", True),
        ("The tenant keeps no pets in the flat.", False),
    ],
)
def test_a_quote_is_marked_over_a_broken_word_and_up_to_the_pages_end(
    client, write_docs, quote, is_marked
):
    lines = ["Rent 900", "The landlord keeps an inven-", "tory of the furniture."]
    lines.append("The tenant may end it by giving notice of at least")
    write_docs({"lease.pdf": files.pdf(lines, ["ninety days."])})
    asked = {"source": "lease.pdf", "page": 1, "quote": quote}
    reply = client.post("/documents/picture", json=asked)
    assert (reply.status_code, "Mark-Position" in reply.headers) == (200, is_marked)

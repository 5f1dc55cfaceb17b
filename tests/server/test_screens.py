"""Whole pieces of work in a browser: a review, a grid, the library and the documents."""

from pathlib import Path

from playwright.sync_api import expect

from tests.documents.files import pdf
from tests.server.conftest import BACKUPS, OFFICE, finished, marks, upload, upload_file, workbook
from tests.server.reviewer import Reviewer
from tests.tls_proxy import tls_proxy

MARKUP = "Who checks <img src=x onerror=fail()> us?"
AUDIT = "Grant Thornton signs off the books."


def tab_to(page, target):
    for _ in range(40):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab does not reach {target}")


def test_a_whole_review_is_done_by_keyboard_behind_a_tls_proxy(serve, page, write_docs):
    write_docs({"audit.md": f"Our year ends in March. {AUDIT}"})
    client, ada, keys = (
        serve(token=(token := "0123456789abcdef")),
        Reviewer(page, ""),
        page.keyboard,
    )
    with tls_proxy(client.base_url.port, "/tools/citeloop/") as url:
        page.goto(url)
        expect(page.get_by_label("Token")).to_be_focused()
        keys.type(f"{token}\n")
        expect(page.get_by_role("dialog")).to_have_count(0)
        tab_to(page, ada.button("Choose a file"))
        ada.choose_file("Choose a file", workbook(["Question"], [BACKUPS], [OFFICE], [MARKUP]))
        expect(ada.button("Answer 3 questions")).to_be_focused()
        ada.press("Enter")
        expect(page.locator(".item .question")).to_have_text([BACKUPS, OFFICE, MARKUP])
        for key in "kk":
            ada.press(key)

        ada.look()
        ada.press("a")
        expect(page.get_by_label("Your name")).to_be_focused()
        keys.type("Ada Lovelace\n")
        expect(ada.question).to_have_text(OFFICE)
        ada.mark("r")
        ada.press("s")
        ada.press("Control+a")
        keys.type("Grant Thornton\n")
        expect(page.locator(".results button").first).to_contain_text(AUDIT)
        tab_to(page, page.get_by_role("button", name=AUDIT, exact=True))
        ada.press("Enter")
        ada.press("c")
        keys.type("Grant Thornton")
        ada.mark("Enter")
        expect(ada.standings).to_have_text(["Approved", "Rejected", "Corrected"])
        expect(ada.card.locator(".history")).to_contain_text("Corrected by Ada Lovelace")
        assert {AUDIT, "audit.md"} <= set(ada.download()[2])
        sent = ada.download("copy to send")
    assert sent == [(BACKUPS, "35 days"), (OFFICE, None), (MARKUP, "Grant Thornton")]


def test_filtered_rows_are_shown_and_then_approved_together(client, page):
    rows = [("1", "Data", BACKUPS), ("2", "Company", OFFICE), ("3", "Company", "Who audits?")]
    file = workbook(("ID", "Section", "Question"), *rows)
    path = finished(client, upload_file(client, file).json())
    ada = Reviewer(page).open(client, path)
    ada.press("/")
    page.keyboard.type("35 days\n")
    expect(page.locator(".item .question")).to_have_text([BACKUPS])
    page.get_by_role("searchbox").clear()
    page.get_by_label("Section").select_option("Company")
    ada.press("Escape")
    ada.press("b")
    expect(ada.dialog).to_contain_text("The head office is in Oslo.")
    ada.button("Approve 1 answer").click()
    expect(ada.standings).to_have_text(["Approved", "Not found"])
    assert marks(client, path) == [None, "approved", None]
    page.get_by_label("Status").select_option("open")
    expect(page.locator(".item .id")).to_have_text(["3"])
    ada.press("d")
    expect(ada.dialog).to_contain_text("1 not reviewed, and sent as they stand")


def test_a_grid_is_started_sorted_and_corrected(client, page, write_docs):
    write_docs({"copies.md": "Backups are kept for 2 weeks."})
    ada, column = Reviewer(page), page.locator("tbody td")
    page.goto(str(client.base_url))
    ada.button("Start a grid").click()
    page.keyboard.type(BACKUPS)
    ada.button("Start").click()
    expect(column).to_have_text(["35 days", "2 weeks", "not found"])
    ada.button(BACKUPS).click()
    expect(column).to_have_text(["2 weeks", "35 days", "not found"])
    column.last.click()
    ada.box.fill("90 days")
    ada.mark("Enter")
    expect(column.last).to_have_text("90 days")
    assert [row[0] for row in ada.download("workbook")][-1] == "office.md"
    [approval] = client.get("/approvals").json().values()
    assert (approval["question"]["document"], approval["answer"]) == ("office.md", "90 days")


def test_the_library_imports_finds_edits_and_withdraws(client, page, write_docs):
    client.post(f"{finished(client, upload(client, BACKUPS).json())}/rows/1/approve")
    write_docs({"backup.md": "Backups are kept for 7 days."})
    Path("2025.csv").write_text("Question,Answer\nWho insures you?,Northwind\nWho cleans?,\n")
    ada, lines = Reviewer(page), page.locator(".listing tbody tr")
    page.goto(f"{client.base_url}#/library")
    ada.choose_file("Import past answers", "2025.csv")
    ada.button("Import 1 answer").click()
    expect(lines).to_contain_text(["2025.csv", "Its quote is no longer in backup.md"])
    page.get_by_role("searchbox").fill("northwind")
    expect(lines).to_have_count(1)
    ada.button("Edit: Who insures you?").click()
    page.get_by_role("textbox", name="Answer").fill("Northwind Mutual")
    ada.button("Save and approve").click()
    expect(lines).to_contain_text(["Northwind Mutual"])
    page.get_by_role("searchbox").clear()
    page.get_by_label("State").select_option("lapsed")
    ada.button(f"Edit: {BACKUPS}").click()
    ada.button("Withdraw").click()
    expect(lines).to_have_count(0)
    assert [a["answer"] for a in client.get("/approvals").json().values()] == ["Northwind Mutual"]
    ada.button("Undo").click()
    expect(lines).to_have_count(1)


def test_the_documents_say_what_was_read_and_what_was_not(client, page, write_docs):
    write_docs({"broken.pdf": b"%PDF-1.4 and no more"})
    page.goto(f"{client.base_url}#/documents")
    expect(page.locator(".unread")).to_contain_text("broken.pdf")
    page.get_by_role("button", name="office.md").click()
    expect(page.locator(".reading")).to_contain_text("The head office is in Oslo.")


def test_a_grid_follows_its_documents_as_they_are_mended_and_removed(client, page, write_docs):
    docs = write_docs({"copies.pdf": b"%PDF-1.4 and no more"})
    path = finished(client, upload(client, BACKUPS, each="document").json())
    ada, column = Reviewer(page).open(client, path), page.locator("tbody td")
    expect(column).to_have_text(["35 days", "not read", "not found"])
    write_docs({"copies.pdf": pdf(["Backups are kept for 2 weeks."])})
    (docs / "office.md").unlink()
    ada.button("Answer 1 again").click()
    expect(column.nth(1)).to_have_text("2 weeks")
    names = ["backup.md", "copies.pdf", "office.mdNot read: it has left the documents"]
    expect(page.locator("tbody th")).to_have_text(names)


def test_one_escape_leaves_the_reader(client, page):
    ada = Reviewer(page).open(client, finished(client, upload(client, BACKUPS).json()))
    ada.press("s")
    expect(ada.dialog.get_by_role("searchbox")).to_be_focused()
    ada.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_a_job_is_kept_or_deleted_on_a_phone(client, page):
    finished(client, upload(client, BACKUPS, name="A customer's long questionnaire.csv").json())
    page.set_viewport_size({"width": 360, "height": 1200})
    page.goto(str(client.base_url))
    ada, delete = Reviewer(page), page.locator(".listing button")
    expect(delete).to_be_in_viewport(ratio=1)
    delete.click()
    ada.press("Enter")
    assert len(client.get("/jobs").json()) == 1
    delete.click()
    ada.button("Delete").click()
    expect(delete).to_have_count(0)
    assert client.get("/jobs").json() == []


def test_approving_together_shows_what_it_replaces(client, page):
    file = workbook(("Question", "Answer"), (BACKUPS, "A week"), (OFFICE, None))
    ada = Reviewer(page).open(client, finished(client, upload_file(client, file).json()))
    ada.press("b")
    expect(ada.dialog).to_contain_text("Replaces, in the file: A week")

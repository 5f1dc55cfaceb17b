import random

from tests.documents.files import pdf
from tests.server.conftest import AUDITS, BACKUPS, OFFICE, answers, finished, marks, upload


def library(client):
    return {a["question"]["text"]: a["answer"] for a in client.get("/approvals").json().values()}


def cards(client, path):
    return sorted(client.get(f"{path}/cards").json(), key=lambda card: card["number"])


def test_undo_retraces_any_series_of_marks_in_the_rows_and_the_library(client):
    path, dice = finished(client, upload(client, BACKUPS, OFFICE, BACKUPS).json()), random.Random(7)
    actions = [("approve", {}), ("approve", {"correction": "It varies"}), ("reject", {})]
    steps = []
    for _ in range(12):
        number, (verb, body) = dice.randint(1, 3), dice.choice(actions)
        steps.append((number, answers(client, path), library(client)))
        assert client.post(f"{path}/rows/{number}/{verb}", json=body).is_success
        first, _, repeat = answers(client, path)
        assert first == repeat
    for number, *before in reversed(steps):
        assert client.post(f"{path}/rows/{number}/undo").is_success
        assert [answers(client, path), library(client)] == before
    assert client.post(f"{path}/rows/1/undo").status_code == 400


def test_undo_leaves_a_later_decision_in_the_library_alone(client):
    first, second = (finished(client, upload(client, BACKUPS).json()) for _ in range(2))
    client.post(f"{first}/rows/1/approve")
    client.post(f"{second}/rows/1/approve", json={"correction": "For 35 days, off site"})
    assert "later decision" in client.post(f"{first}/rows/1/undo").json()["detail"]
    assert library(client) == {BACKUPS: "For 35 days, off site"}
    assert answers(client, first) == [("35 days", "answered, approved")]


def test_a_row_lapses_when_the_library_drops_or_contradicts_its_answer(client):
    path = finished(client, upload(client, BACKUPS, OFFICE).json())
    for number in (1, 2):
        client.post(f"{path}/rows/{number}/approve")
    backups, office = client.get("/approvals").json()
    client.patch(f"/approvals/{backups}", json={"answer": "90 days"})
    client.delete(f"/approvals/{office}")
    assert [(card["standing"], card["note"]) for card in cards(client, path)] == [
        ("lapsed", "the library now has another answer, “90 days”"),
        ("lapsed", "its approval was taken back"),
    ]


def test_a_lapsed_mark_returns_with_its_quote(client, write_docs):
    path = finished(client, upload(client, BACKUPS, OFFICE).json())
    client.post(f"{path}/rows/1/approve")
    write_docs({"backup.md": "We keep nothing.", "office.md": "We have moved."})
    assert [card["standing"] for card in cards(client, path)] == ["lapsed", "lapsed"]
    assert [row["reason"] for row in client.get(f"{path}/open").json()] == ["lapsed", "lapsed"]
    write_docs({"backup.md": "Backups are kept for 35 days."})
    assert marks(client, path) == ["approved", None]


def test_a_lapse_does_not_bring_back_the_answer_that_the_file_came_with(client, write_docs):
    content = f"Question,Answer\n{BACKUPS},A week\n{OFFICE},\n"
    path = finished(client, client.post("/jobs", files={"file": ("list.csv", content)}).json())
    client.post(f"{path}/rows/1/approve")
    write_docs({"backup.md": "We keep nothing."})
    sent = client.get(f"{path}/download?copy=send").content.decode("utf-8-sig")
    assert sent.splitlines() == ["Question,Answer", f"{BACKUPS},", f"{OFFICE},Oslo"]


def test_a_citation_that_is_not_in_the_documents_is_refused(client):
    path = finished(client, upload(client, BACKUPS).json())
    invented = [{"source": "backup.md", "quote": "Backups are kept for ever."}]
    body = {"correction": "For ever", "citations": invented}
    assert client.post(f"{path}/rows/1/approve", json=body).status_code == 400
    assert (marks(client, path), library(client)) == ([None], {})


def test_an_unreviewed_quote_is_followed_to_its_new_page(client, write_docs):
    kept = ["Backups are kept for 35 days."]
    write_docs({"backup.md": "Nothing.", "plan.pdf": pdf(kept)})
    path = finished(client, upload(client, BACKUPS).json())
    write_docs({"plan.pdf": pdf(["This cover is new."], kept)})
    [card] = cards(client, path)
    assert (card["standing"], [cited["page"] for cited in card["citations"]]) == ("answered", [2])


def test_a_misspelt_field_signs_nothing(client):
    path = finished(client, upload(client, BACKUPS).json())
    reply = client.post(f"{path}/rows/1/approve", json={"corection": "90 days"})
    assert (reply.status_code, "corection" in reply.text) == (422, True)
    assert library(client) == {}


def test_a_library_answer_that_the_download_would_lack_is_not_shown_as_done(client):
    first = finished(client, upload(client, BACKUPS, OFFICE, AUDITS).json())
    for number, answer in enumerate(("35 days", "Oslo", "Grant Thornton"), 1):
        client.post(f"{first}/rows/{number}/approve", json={"correction": answer})
    content = (
        f"Question,Answer\n{BACKUPS},A week\n{OFFICE},Oslo\n{AUDITS},[enter text]\nWho cleans?,\n"
    )
    path = finished(client, client.post("/jobs", files={"file": ("list.csv", content)}).json())
    assert [card["standing"] for card in cards(client, path)][:3] == [
        "answered",
        "reused",
        "answered",
    ]
    for number in (1, 3):
        client.post(f"{path}/rows/{number}/approve")
    assert [text for text, _ in answers(client, path)] == ["35 days", "Oslo", "Grant Thornton", ""]

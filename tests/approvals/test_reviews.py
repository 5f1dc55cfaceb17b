import openpyxl
import pytest

from citeloop import Citation, Citeloop, InputError
from tests.approvals.support import approve, review, workbook
from tests.questionnaires.support import answer, found, save, type_in
from tests.runs.support import AUDITOR, BACKUPS, WARRANTY, read_records, write_questions


def test_a_reviewed_workbook_answers_the_next_questionnaire(write_docs, docs, model, cli):
    write_docs({"office.md": "The Oslo office has 11 desks."})
    desks = "How many desks does the Oslo office have?"
    first = workbook("first.xlsx", BACKUPS, AUDITOR, WARRANTY, desks)
    cli("answer", first, "--docs", docs, "-o", "filled.xlsx")
    review(
        "filled.xlsx", {"Review": "ok"}, {"Answer": "Holm & Co", "Review": "✓"}, {"Review": "no"}
    )
    approved = cli("approve", "filled.xlsx", "--docs", docs)
    assert approved.stdout == "2 approved (1 without a source), 1 rejected.\n"

    later = write_questions(f"Please, {BACKUPS.upper()}", AUDITOR, WARRANTY, desks)
    cli("answer", later, "--docs", docs, "-o", "out.jsonl")
    backups, auditor, *others = read_records()
    assert (backups["answer"], backups["flags"]) == ("35 days", ["approved"])
    assert backups["citations"][0]["quote"] == "Backups are kept for 35 days."
    assert (auditor["answer"], auditor["citations"]) == ("Holm & Co", [])
    assert [record["flags"] for record in others] == [["review"], []]

    write_docs({"backup.md": "Backups are kept for 7 days."})
    lapsed = cli("answer", later, "--docs", docs, "-o", "later.xlsx")
    rows = list(openpyxl.load_workbook("later.xlsx").active.values)
    assert "7 days" in rows[1]
    assert any("review" in str(cell) for cell in rows[1])
    assert any("(today), without a source" in str(cell) for cell in rows[2])
    assert "“35 days”, has lapsed: its quote is no longer in backup.md" in lapsed.stderr


def test_a_row_that_cannot_be_taken_is_named_and_the_rest_are_taken(write_docs, docs, model, cli):
    questions = workbook("first.xlsx", BACKUPS, WARRANTY, AUDITOR, AUDITOR)
    cli("answer", questions, "--docs", docs, "-o", "filled.xlsx")
    ok = {"Review": "ok"}
    review("filled.xlsx", ok, ok, ok | {"Answer": "Holm"}, ok | {"Answer": "Berg"})
    write_docs({"backup.md": "Backups are kept for 7 days."})
    result = cli("approve", "filled.xlsx", "--docs", docs)
    assert (result.exit_code, result.stdout) == (1, "1 approved, 0 rejected.\n")
    assert "Its quote is no longer in backup.md" in result.stderr
    assert "Its repeats are marked or answered differently" in result.stderr


def test_an_old_mark_does_not_revive_a_lapsed_approval(write_docs, docs, model):
    collection = Citeloop(docs)
    collection.answer(workbook("first.xlsx", BACKUPS), "filled.xlsx")
    review("filled.xlsx", {"Answer": "Five weeks", "Review": "ok"})
    [approval] = collection.approvals.approve_file("filled.xlsx").approved
    write_docs({"backup.md": "Backups are kept for 7 days."})
    collection.answer([BACKUPS])

    [refusal] = collection.approvals.approve_file("filled.xlsx").refused
    assert f"withdraw {approval.id}" in refusal.reason
    assert collection.ask(BACKUPS).flags == ["review"]


def test_a_mark_from_before_an_edit_is_not_taken(write_docs, docs, model):
    collection = Citeloop(docs)
    collection.answer(workbook("first.xlsx", BACKUPS), "filled.xlsx")
    review("filled.xlsx", {"Answer": "Thirty-five days", "Review": "ok"})
    write_docs({"backup.md": "Backups are kept for 7 days."})
    collection.answer("first.xlsx", "filled.xlsx")
    assert len(collection.approvals.approve_file("filled.xlsx").refused) == 1
    assert collection.ask(BACKUPS).answer == "7 days"


def test_approving_a_file_again_renews_nothing(docs, model):
    collection = Citeloop(docs)
    collection.answer(workbook("first.xlsx", BACKUPS), "filled.xlsx")
    review("filled.xlsx", {"Review": "ok"})
    first, again = (collection.approvals.approve_file("filled.xlsx").approved for _ in range(2))
    assert first == again
    assert len(collection.approvals.history(BACKUPS)) == 1


@pytest.mark.parametrize(
    ("correction", "keeps_its_quote"),
    [
        ("Five weeks", True),
        ("35 days (logs: 7 days)", True),
        ("We keep them for as long as the policy says.", True),
        ("No. Backups are kept for 35 days.", True),
        ("90 days", False),
        ("Ask Holm & Co", False),
    ],
)
def test_a_rewording_keeps_its_quote_and_another_answer_does_not(
    docs, model, correction, keeps_its_quote
):
    approval = approve(Citeloop(docs), BACKUPS, correction)
    assert bool(approval.citations) == keeps_its_quote


def test_an_approval_holds_the_whole_row(docs, model):
    collection = Citeloop(docs)
    chosen = Citation(source="warranty.md", quote="lasts 24 months")
    row = {"choices": {"Owner": "Shared"}, "citations": [chosen], "reviewer": "Ada"}
    approve(collection, "Is there cover?", "Yes. It is for two years.", **row)
    record = collection.ask("Is there cover?")
    assert (record.verdict, record.answer) == ("yes", "It is for two years.")
    assert (record.choices, record.citations) == ({"Owner": "Shared"}, [chosen])
    assert record.note.startswith("Approved by Ada on 20")
    with pytest.raises(InputError, match="no longer in"):
        approve(collection, BACKUPS, citations=[Citation(source="backup.md", quote="for ever")])


def test_a_rejection_during_a_run_is_not_undone_by_it(docs, model):
    collection = Citeloop(docs)
    approve(collection, WARRANTY)
    approve(collection, BACKUPS)
    reused = collection.ask(BACKUPS)
    run = collection.answer(
        [WARRANTY, BACKUPS], fresh=True, on_record=lambda _: collection.approvals.reject(reused)
    )
    assert [record.flags for record in run.records] == [["approved"], ["review"]]


def test_an_error_cannot_be_approved(docs, model):
    collection = Citeloop(docs)
    with pytest.raises(InputError, match="no answer"):
        collection.approvals.approve(collection.ask(" "))


def test_an_approval_stays_out_of_a_run_that_is_limited_to_other_sources(docs, model):
    approve(Citeloop(docs), BACKUPS)
    assert Citeloop(docs, source=["warranty.md"]).ask(BACKUPS).flags == []


def test_a_rejection_takes_back_the_approval(docs, model):
    collection = Citeloop(docs)
    approve(collection, BACKUPS)
    collection.approvals.reject(collection.ask(BACKUPS))
    assert collection.approvals.list() == []
    assert collection.ask(BACKUPS).flags == ["review"]


def test_evidence_beside_an_empty_answer_is_no_answer_to_approve(docs):
    rows = [["Question", "Answer", "Comments"], ["Are backups safe?", "", ""]]
    quote = "Backups are kept for 35 days."
    evidence = found(quote, quote, "backup.md", flags=["to_decide"])
    type_in(answers := answer(save("q.xlsx", rows), "a.xlsx", [evidence]), 1, Review="ok")
    library = Citeloop(docs).approvals
    [refusal] = library.approve_file(answers).refused
    assert (refusal.reason, library.list()) == (
        "It has evidence, but no answer. Fill in its answer cell.",
        [],
    )
    type_in(answers, 1, Answer="Yes")
    assert library.approve_file(answers).approved[0].verdict == "yes"

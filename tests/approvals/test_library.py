import json
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citeloop import Citeloop, InputError, Question, Record
from citeloop.approvals.library import ChangedError
from tests.approvals.support import approve, completed
from tests.runs.support import AUDITOR, BACKUPS, WARRANTY


def test_approvals_are_listed_moved_and_withdrawn(docs, model, cli):
    collection = Citeloop(docs)
    approval = approve(collection, BACKUPS)
    approve(collection, WARRANTY)
    assert cli("approvals", "export", "kept.jsonl", "--docs", docs).exit_code == 0

    moved = shutil.copytree(docs, "moved", ignore=shutil.ignore_patterns("warranty.md"))
    assert cli("approvals", "import", "kept.jsonl", "--docs", moved).stdout == "2 imported.\n"
    assert cli("approvals", "import", "kept.jsonl", "--docs", moved).stdout == "0 imported.\n"
    listed = json.loads(cli("approvals", "list", "--json", "--docs", moved).stdout)
    assert [(row["answer"], row["lapsed"]) for row in listed] == [
        ("35 days", False),
        ("24 months", True),
    ]
    assert f"{approval.id}  {BACKUPS}" in cli("approvals", "list", "--docs", moved).stdout
    assert Citeloop(moved).ask(BACKUPS).flags == ["approved"]

    assert cli("approvals", "withdraw", approval.id, "nothing", "--docs", moved).exit_code == 2
    assert cli("approvals", "withdraw", approval.id, WARRANTY, "--docs", moved).exit_code == 0
    assert Citeloop(moved).ask(BACKUPS).flags == []
    assert len(collection.approvals.list()) == 2


def test_another_kind_of_file_is_neither_imported_nor_overwritten(docs, cli):
    mine = Path("mine.jsonl")
    mine.write_text('{"question": "Mine?"}\n')
    for action in ("import", "export"):
        result = cli("approvals", action, mine, "--docs", docs)
        assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert mine.read_text() == '{"question": "Mine?"}\n'


def test_an_export_never_replaces_a_backup_with_nothing(docs, model, cli):
    approve(Citeloop(docs), BACKUPS)
    Citeloop(docs).approvals.export("kept.jsonl")
    kept = Path("kept.jsonl").read_text()
    result = cli("approvals", "export", "kept.jsonl", "--docs", "mistyped")
    assert (result.exit_code, Path("kept.jsonl").read_text()) == (2, kept)


def test_a_completed_questionnaire_is_checked_against_the_documents(docs, model, cli):
    answers = {BACKUPS: "Five weeks", WARRANTY: "12 months", AUDITOR: "We do", "Who signs?": ""}
    old = completed("old.csv", answers)
    result = cli("approvals", "import", old, "--date", "2020-03-01", "--docs", docs)
    assert result.stdout.startswith("3 imported.")
    assert "Lapsed: it differs from warranty.md, which gives “24 months”." in result.stdout
    assert result.stdout.endswith("Checked: 1 with a quote, 1 without a source, 1 to review.\n")

    model.requests.clear()
    backups, warranty, auditor = Citeloop(docs).answer([BACKUPS, WARRANTY, AUDITOR]).records
    assert (backups.answer, backups.citations[0].source) == ("Five weeks", "backup.md")
    assert (warranty.answer, warranty.flags) == ("24 months", ["review"])
    assert (auditor.answer, auditor.flags) == ("We do", ["approved"])
    assert all(part in auditor.note for part in ("2020-03-01", "years ago", "without"))
    assert "old.csv" not in auditor.note
    assert "old.csv, row 4" in cli("approvals", "list", "--docs", docs).stdout
    assert not model.requests
    (docs / "backup.md").unlink()
    assert [approval.question.text for approval in Citeloop(docs).approvals.unsupported()] == [
        BACKUPS,
        WARRANTY,
    ]
    assert (
        cli("approvals", "import", old, "--date", "2020-03-01", "--docs", docs).stdout
        == "0 imported.\n"
    )


@pytest.mark.parametrize("order", [(2023, 2024), (2024, 2023)])
def test_questionnaires_that_disagree_are_flagged_until_someone_decides(docs, model, order):
    collection, insured = Citeloop(docs), "Are you insured?"
    for year in order:
        file = completed(f"{year}.csv", {insured: "Yes" if year == 2024 else "No"})
        collection.approvals.import_(file, date=datetime(year, 6, 1, tzinfo=UTC))
    record = collection.ask(insured)
    assert (record.answer, record.verdict, record.flags) == ("Yes", None, ["suggested", "review"])
    assert "“No”, answered on 2023" in record.note
    assert ".csv" not in record.note
    collection.approvals.edit(insured)
    assert collection.ask(insured).flags == ["approved"]


def test_an_import_replaces_no_reviewed_answer_and_revives_no_rejected_one(docs, model):
    collection = Citeloop(docs)
    library = collection.approvals
    approve(collection, AUDITOR, "Holm")
    library.reject(collection.ask(BACKUPS))
    later = datetime.now(UTC) + timedelta(days=1)
    library.import_(completed("old.csv", {AUDITOR: "Berg", BACKUPS: "35 days"}), date=later)
    [entry] = library.entries()
    assert (entry.approval.answer, entry.state) == ("Holm", "disputed")


def test_an_answer_is_found_edited_and_restored(docs, model, cli):
    collection = Citeloop(docs)
    library = collection.approvals
    approve(collection, WARRANTY)
    approve(collection, BACKUPS, reviewer="Ada")
    [entry] = library.entries("KEPT ada")
    assert library.edit(entry.id, "Five weeks", reviewer="Bo", revision=entry.revision).citations
    with pytest.raises(ChangedError, match="by Bo"):
        library.edit(entry.id, "35 days or so", revision=entry.revision)

    assert "“35 days” is approved" in cli("approvals", "undo", entry.id, "--docs", docs).stdout
    steps = [(step.action, step.reviewer) for step in library.history(BACKUPS)]
    assert steps == [("approve", "Ada"), ("approve", "Bo"), ("undo", "")]
    assert collection.ask(BACKUPS).answer == "35 days"


def test_undo_retraces_any_series_of_decisions(docs):
    library = Citeloop(docs).approvals
    numbers = iter(range(10**6))

    @settings(derandomize=True, deadline=None, max_examples=15)
    @given(
        st.lists(
            st.tuples(st.booleans(), st.sampled_from(["Holm", "Berg"])), min_size=1, max_size=5
        )
    )
    def check(steps):
        question = Question(text=f"Who audits year {next(numbers)}?")

        def state():
            last = library.history(question)[-1:]
            return [(d.approval, d.rejected) for d in last if d.approval or d.rejected]

        states = []
        for approves, name in steps:
            before, length = state(), len(library.history(question))
            record = Record(id="1", question=question.text, status="answered", answer=name)
            (library.approve if approves else library.reject)(record)
            states += [before] * (len(library.history(question)) - length)
        for before in reversed(states):
            library.undo(question)
            assert state() == before
        with pytest.raises(InputError, match="undone already"):
            library.undo(question)

    check()

import json
from pathlib import Path

import openpyxl
import pytest

from citeloop import Citeloop, InputError, Question
from citeloop.grid import plan
from tests.conftest import ROOT
from tests.runs.support import read_records, write_questions

TERM, NOTICE = "How long is the term?", "How much notice must be given?"
LEASES = {
    "lease-2.txt": "The term is 24 months.\n\nNotice of 30 days must be given.",
    "lease-10.txt": "The term is 36 months.",
}
EACH = ("answer", "questions.txt", "--docs", "docs", "--each")


def answers(run):
    return {row.document: [r.answer for r in own] for row, own in run.grid.by_row(run.records)}


def test_the_sample_grid_has_the_records_of_its_set_and_real_values(cli):
    docs, labelled = ROOT / "corpora/contracts", ROOT / "evals/contracts.jsonl"
    columns = ROOT / "evals/contracts-questions.csv"
    result = cli("answer", columns, "--docs", docs, "--each-folder", "-o", "grid.jsonl")
    assert result.exit_code == 0
    assert result.stderr.startswith("8 rows × 8 questions = 64 cells.")
    cli("answer", labelled, "--docs", docs, "--fresh", "-o", "list.jsonl")
    cells = read_records("grid.jsonl")
    assert cells == read_records("list.jsonl")

    for cell in cells:
        sources = [found["source"] for found in cell["citations"] + cell["evidence"]]
        assert {source.partition("/")[0] for source in sources} == {cell["document"]}
    values = {label["id"]: label["value"] for label in read_records(labelled) if "value" in label}
    given = {c["id"]: c["value"] for c in cells if c["id"] in values and c["answer"]}
    assert given == {id: values[id] for id in given}
    assert len(given) >= 0.75 * len(values)
    amended = next(cell for cell in cells if cell["id"] == "halcyon-hosting:notice")
    assert amended["citations"][0]["source"] == "halcyon-hosting/amendment-1.docx"


def test_a_new_file_costs_its_row_and_a_new_question_its_column(write_docs):
    collection = Citeloop(write_docs(LEASES), vectors=False)
    first = collection.answer([TERM], each="document")
    assert answers(first) == {"lease-2.txt": ["24 months"], "lease-10.txt": ["36 months"]}
    assert [record.id for record in first.records] == ["lease-2.txt:1", "lease-10.txt:1"]

    wider = collection.answer([TERM, NOTICE], each="document")
    assert (wider.reused, answers(wider)["lease-10.txt"]) == (2, ["36 months", None])

    write_docs({"lease-2.txt": "The term is 12 months.", "new.txt": "The term is 6 months."})
    edited = collection.answer([TERM, NOTICE], each="document")
    assert (edited.reused, len(edited.records)) == (2, 6)
    assert [(change.id, change.cause) for change in edited.changes] == [
        ("lease-2.txt:1", "lease-2.txt was changed"),
        ("lease-2.txt:2", "lease-2.txt was changed"),
    ]


def test_an_unread_file_is_a_row_that_says_so_and_borrows_nothing(write_docs, cli):
    write_docs({"lease.txt": b"", "old/lease.txt": "The term is 24 months."})
    write_questions(TERM)
    result = cli(*EACH, "--no-vectors", "-o", "out.jsonl")
    unread, read = read_records()
    assert result.exit_code == 1
    assert (unread["status"], unread["citations"]) == ("error", [])
    assert unread["error"].startswith("lease.txt was not read")
    assert read["answer"] == "24 months"
    assert "Errors" not in result.stderr


def test_folders_are_rows_and_source_picks_among_them(write_docs):
    files = {"acme/a.txt": "A.", "acme/old/b.txt": "B.", "acme/c.pdf": b"", "acme-2/d.pdf": b""}
    docs = write_docs({**files, "loose.txt": "C."})

    def rows(**settings):
        run = Citeloop(docs, vectors=False, **settings).answer([TERM], each="folder")
        return [(row.document, row.sources, row.note.partition(":")[0]) for row in run.grid.rows]

    assert rows() == [
        ("acme", ["acme/a.txt", "acme/old/b.txt"], "Partly read"),
        ("acme-2", [], "Not read"),
        ("loose.txt", ["loose.txt"], ""),
    ]
    assert rows(source=["old/"]) == [("acme", ["acme/old/b.txt"], "")]


def test_a_cell_approved_in_the_workbook_holds_for_its_row_alone(write_docs, cli):
    write_docs(LEASES)
    write_questions("# Length", TERM, "# Ending", NOTICE)
    cli(*EACH, "-o", "grid.xlsx")
    book = openpyxl.load_workbook("grid.xlsx")
    book["Quotes"]["I3"] = "ok"
    book.save("grid.xlsx")
    assert cli("approve", "grid.xlsx", "--docs", "docs").exit_code == 0

    refused = cli(*EACH, "-o", "grid.xlsx")
    assert (refused.exit_code, "someone's work" in refused.stderr) == (2, True)
    assert openpyxl.load_workbook("grid.xlsx")["Quotes"]["I3"].value == "ok"

    cli(*EACH, "-o", "out.jsonl")
    assert [(cell["answer"], cell["flags"]) for cell in read_records()] == [
        ("24 months", []),
        ("30 days", ["approved"]),
        ("36 months", []),
        (None, []),
    ]


def test_a_grid_has_no_copy_to_send(write_docs, cli):
    write_docs(LEASES)
    write_questions(TERM)
    cli(*EACH, "-o", "grid.xlsx")
    refused = cli("export", "grid.xlsx", "-o", "send.xlsx")
    assert (refused.exit_code, "is a grid" in refused.stderr) == (2, True)


def test_a_document_column_is_set_aside_aloud(write_docs, cli):
    write_docs(LEASES)
    lines = [json.dumps({"question": TERM, "document": name}) for name in LEASES]
    questions = write_questions(*lines, name="questions.jsonl")
    result = cli("answer", questions, "--docs", "docs", "--each", "--no-vectors")
    assert "whatever its `document` says" in result.stderr
    assert "2 documents × 1 question = 2 cells" in result.stderr
    assert "36 months" in result.stdout


def test_too_many_cells_are_refused_before_any_is_asked(write_docs, model):
    collection = Citeloop(write_docs({f"{n}.txt": "A term." for n in range(126)}))
    questions = [Question(text=f"What is {n}?") for n in range(plan.MAX_COLUMNS)]
    with pytest.raises(InputError, match=r"252,000 cells, and a grid may have 250,000.*--source"):
        collection.answer(questions, each="document")
    with pytest.raises(InputError, match="'document' or 'folder'"):
        collection.answer([TERM], each="page")
    assert not model.requests


@pytest.mark.parametrize("output", ["questions.csv", "mine.xlsx", "grid.docx"])
def test_a_bad_output_is_refused_before_the_work(write_docs, model, cli, output):
    write_docs(LEASES)
    write_questions("Question", TERM, name="questions.csv")
    Path("mine.xlsx").write_bytes(b"mine")
    result = cli("answer", "questions.csv", "--docs", "docs", "--each", "-o", output)
    assert (result.exit_code, model.requests) == (2, [])
    assert Path("mine.xlsx").read_bytes() == b"mine"


def test_a_dry_run_counts_the_cells_that_can_be_asked(write_docs, model, cli):
    write_docs({**LEASES, "empty.pdf": b""})
    write_questions(TERM, NOTICE)
    assert "4 of 4" in cli(*EACH, "--dry-run").stdout
    assert not model.requests

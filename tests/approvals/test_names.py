"""One customer's name must not reach another."""

import openpyxl
import pytest

from citeloop import Citeloop
from tests.approvals.support import completed, review, workbook
from tests.runs.support import FACTS

HOSTED = "Is Atlas hosted in the cloud?"
FOR_NORTHFIELD = "Yes. The data of Northfield University is on AWS."


@pytest.fixture
def collection(write_docs, model):
    hosting = "Our data is hosted on AWS. A national bank is among the first users. 数据存于本地。"
    return Citeloop(write_docs(FACTS | {"hosting.md": hosting}))


def sent(collection):
    result = collection.export("b.xlsx", "sent.xlsx")
    answer = openpyxl.load_workbook("sent.xlsx").active["B2"].value
    return answer, [row.reason for row in result.open_rows]


def test_a_name_is_what_neither_the_documents_nor_the_question_have(collection):
    names = {
        FOR_NORTHFIELD: "Northfield University",
        "Northfield's data is on AWS.": "Northfield",
        "Yes, all NFU data is.": "NFU",
        "Yes. 3M has its own.": "3M",
        "It is, for First National Bank.": "First National Bank",
        "Yes, at https://northfield.atlas.io/login": "northfield.atlas.io",
        "是。招商银行的数据存于本地。": "招商银行",
        "是。本公司的数据存于本地。": None,
        "Yes. Atlas is on AWS, e.g. in one region. Backups are kept.": None,
        "N/A": None,
        "However, it is on AWS. Currently it is.": None,
        "Weekly. Thirty-five are kept.": None,
    }
    answers = {f"{HOSTED} Say so for part {n}.": answer for n, answer in enumerate(names)}
    collection.approvals.import_(completed("old.csv", answers))
    reasons = {entry.approval.answer: entry.reason for entry in collection.approvals.entries()}
    doubt = "it may be meant for one customer, as no document mentions “{}”"
    assert reasons == {text: doubt.format(name) if name else "" for text, name in names.items()}


def test_an_imported_answer_with_a_name_is_sent_only_once_it_is_marked(collection):
    collection.approvals.import_(completed("old.csv", {HOSTED: FOR_NORTHFIELD}))
    run = collection.answer(workbook("q.xlsx", HOSTED), "b.xlsx")
    assert (run.records[0].verdict, run.records[0].flags) == ("yes", ["approved", "review"])
    assert "“Northfield University”" in run.notes["1"]
    assert "“Northfield University”" in openpyxl.load_workbook("b.xlsx").active["F2"].value
    assert sent(collection) == (None, ["undecided"])
    review("b.xlsx", {"Review": "ok"})
    assert sent(collection) == (FOR_NORTHFIELD, [])


@pytest.mark.parametrize(
    ("copy", "flags"),
    [("ForNorthfield_2026.xlsx", ["approved", "review"]), ("b.xlsx", ["approved"])],
)
def test_a_reviewers_name_is_doubted_only_if_the_file_has_it_too(collection, copy, flags):
    collection.answer(workbook("q.xlsx", HOSTED), copy)
    review(copy, {"Answer": FOR_NORTHFIELD, "Review": "ok"})
    collection.approvals.approve_file(copy)
    assert collection.ask(HOSTED).flags == flags
    collection.approvals.edit(HOSTED)
    assert collection.ask(HOSTED).flags == ["approved"]


def test_approving_it_for_one_asker_does_not_clear_it_for_the_next(collection):
    collection.approvals.import_(completed("Northfield.csv", {HOSTED: FOR_NORTHFIELD}))
    collection.approvals.approve(collection.ask(HOSTED))
    assert collection.ask(HOSTED).flags == ["approved", "review"]


def test_an_llm_is_not_shown_such_an_answer(collection, model):
    answers = {"Where is the data hosted?": FOR_NORTHFIELD, "Who hosts the data?": "Yes, AWS does"}
    collection.approvals.import_(completed("old.csv", answers))
    collection.ask("In which cloud is the data hosted?")
    prompts = str(model.requests)
    assert "AWS does" in prompts
    assert "Northfield" not in prompts

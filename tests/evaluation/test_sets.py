from pathlib import Path

import openpyxl
import pytest

from citeloop import Citeloop, InputError
from citeloop.evaluation.answers import read_answers
from citeloop.evaluation.matching import has_labels
from citeloop.evaluation.sets import listed, read_set
from tests.evaluation.examples import answered, asked, write_lines


def test_a_sheet_with_a_title_and_a_reference_column():
    book = openpyxl.Workbook()
    for row in (
        ["Our test set"],
        ["Question", "Reference", "Source"],
        ["How long are backups kept?", "35 days", "a.md; b.md"],
        ["Is data encrypted?", "Yes, always."],
        ["Who audits you?", "Not found"],
        ["Where is the office?"],
    ):
        book.active.append(row)
    book.save("set.xlsx")
    days, encrypted, audits, office = questions = read_set("set.xlsx")
    assert [one.id for one in questions] == ["1", "2", "3", "4"]
    assert (days.reference, days.sources) == ("35 days", ["a.md", "b.md"])
    assert (encrypted.verdict, audits.answerable) == ("yes", False)
    assert (office.answerable, office.references) == (True, [])


def test_ragas_columns_as_pandas_saves_them_give_labels_and_answers():
    path = Path("ragas.csv")
    path.write_text(
        "user_input,reference,reference_contexts,response,retrieved_contexts\n"
        "How long?,35 days,\"['Kept, for 35 days.']\",A month,\"['one', 'two']\"\n"
    )
    [labelled] = read_set(path)
    [record] = read_answers(path, [labelled])
    assert (labelled.reference, labelled.reference_contexts) == ("35 days", ["Kept, for 35 days."])
    assert (record.answer, [one.text for one in record.evidence]) == ("A month", ["one", "two"])


def test_an_unclear_label_is_named():
    with pytest.raises(InputError, match="answerable is 'perhaps' for question 7"):
        read_set(write_lines("set.jsonl", [asked("7", answerable="perhaps")]))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (answered("1", status="done"), "Line 1 of answers.jsonl has a bad 'status'"),
        (answered("1", confidence=90), "confidence of 90"),
        (answered("9"), "answers none of the set's questions"),
        (asked("1"), "holds no answers"),
    ],
)
def test_unusable_answers_are_refused(line, message):
    questions = read_set(write_lines("set.jsonl", [asked("1")]))
    with pytest.raises(InputError, match=message):
        read_answers(write_lines("answers.jsonl", [line]), questions)


@pytest.mark.parametrize(
    ("heading", "cell", "references"),
    [("ground_truths", "['35 days']", ["35 days"]), ("notes", "", [])],
)
def test_an_answer_is_never_its_own_reference(heading, cell, references):
    path = Path("ragas.csv")
    path.write_text(f"question,answer,contexts,{heading}\nHow long?,14 days,['Kept.'],{cell}\n")
    assert read_set(path)[0].references == references
    assert not read_set(write_lines("run.jsonl", [answered("1", question="Why?")]))[0].references


@pytest.mark.parametrize("cell", ["['a b' \"c's\"]", "['a b'\n \"c's\"]", "['a b', \"c's\"]"])
def test_a_list_has_the_same_items_with_or_without_commas(cell):
    assert listed(cell) == ["a b", "c's"]


def test_a_completed_questionnaire_is_a_set():
    path = Path("caiq.csv")
    path.write_text(
        "ID,Question,Yes/No,Comments\n"
        "A1,Are backups encrypted?,No,Only the disks are.\n"
        "A2,Is there a bug bounty?,,\n"
    )
    assert [(one.id, one.verdict) for one in read_set(path)] == [("A1", "no"), ("A2", None)]


def test_of_a_working_copy_only_the_reviewed_rows_are_labels(write_docs):
    docs = write_docs({"a.md": "Backups are kept for 35 days. The head office is in Leeds."})
    questions = ["How long are backups kept?", "Where is the head office?"]
    Citeloop(docs, vectors=False).answer(questions, "answers.xlsx")
    book = openpyxl.load_workbook("answers.xlsx")
    review = next(cell.column for cell in book.active[1] if cell.value == "Review")
    book.active.cell(2, review, "ok")
    book.save("answers.xlsx")
    reviewed, unreviewed = read_set("answers.xlsx")
    assert ("35 days" in reviewed.reference, has_labels(unreviewed)) == (True, False)


@pytest.mark.parametrize(
    ("cell", "pages"),
    [
        ("3.0", [3]),
        ("pp. 12–14; 20", [12, 13, 14, 20]),
        ("3, 7 and 9", [3, 7, 9]),
        ([3, 4], [3, 4]),
        ("NaN", []),
    ],
)
def test_pages_are_read_as_people_and_pandas_write_them(cell, pages):
    assert read_set(write_lines("set.jsonl", [asked("1", pages=cell)]))[0].pages == pages


@pytest.mark.parametrize("cell", ["#DIV/0!", "section 4.2"])
def test_what_is_no_page_is_named(cell):
    with pytest.raises(InputError, match=f"pages is '{cell}' for question 7"):
        read_set(write_lines("set.jsonl", [asked("7", pages=cell)]))


def test_a_dash_is_no_label_and_a_float_is_a_flag():
    path = Path("set.csv")
    path.write_text("question,reference,answerable\nWho?,-,1.0\nWhy?,N/A,\nWhen?,,0.0\n")
    read = [(has_labels(one), one.answerable) for one in read_set(path)]
    assert read == [(False, True), (False, True), (True, False)]


def test_answers_find_their_questions_by_words_and_document_and_never_by_row_number():
    path, law = Path("set.csv"), "Which state’s law applies?"
    path.write_text(f"question,document\n{law},a.pdf\n{law},b.pdf\nWho signs?,a.pdf\n", "utf-8")
    lines = [
        answered("1", question="Which state's law applies?", document="b.pdf"),
        answered("a.pdf:1", question=law, document="a.pdf"),
        answered("3", question="Who pays?"),
    ]
    records = read_answers(write_lines("answers.jsonl", lines), read_set(path))
    assert [record.id for record in records] == ["2", "1", "3 of the answers"]

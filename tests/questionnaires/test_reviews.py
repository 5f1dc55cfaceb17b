from itertools import permutations

import pytest

from citeloop.errors import InputError
from citeloop.questionnaires import Layout, Review, read_responses, read_reviews
from citeloop.records import Citation, Question
from tests.questionnaires.support import NOT_FOUND, answer, found, ledger_of, save, type_in

QUOTE = "Backups are kept for 35 days, and no longer."


@pytest.fixture
def reviewed(suffix):
    """Answer one question, type into its row, and read the file back."""

    def review(finding, **cells):
        rows = [["ID", "Question"], ["007", "How long?"], ["008", "Who?"]]
        output = answer(save("q" + suffix, rows), "out" + suffix, [finding, "Ada"])
        type_in(output, 1, **{"Review": "ok", **cells})
        [only] = read_reviews(output, ledger=ledger_of(output))
        return only

    return review


def test_a_marked_row_comes_back_with_its_citations(reviewed):
    citations = [
        Citation(source="a, b.pdf", page=4, location="Terms · Backups", quote="- 35 days\n- or so"),
        Citation(source="c.md", location="Retention", quote="[3] 35 days"),
    ]
    assert reviewed(found("35", citations=citations)) == Review(
        Question(id="007", text="How long?"), "approve", "35", None, citations, corrected=False
    )


@pytest.mark.parametrize(
    ("text", "mark"),
    [(text, "approve") for text in (" OK ", "Yes", "x", "✔️", "Approved.", "是", "通过")]
    + [(text, "reject") for text in ("no", "Reject", "不通过", "not ok")],
)
def test_marks(reviewed, text, mark):
    assert reviewed(found("35 days"), Review=text).mark == mark


def test_an_unknown_mark_is_reported_with_its_row(reviewed):
    with pytest.raises(InputError, match=r"'ok\?' in row 2"):
        reviewed(found("35 days"), Review="ok?")


@pytest.mark.parametrize(
    ("finding", "cells", "corrected", "quotes"),
    [
        (found("35", QUOTE), {"Answer": "35 days"}, True, [QUOTE]),
        (found("35", QUOTE), {"Answer": "5 days"}, True, [QUOTE]),
        (found("35", QUOTE), {"Answer": "a month", "Quote": "Monthly."}, True, ["Monthly."]),
        (found("Yes", QUOTE, verdict="yes"), {}, False, [QUOTE]),
        (found("Yes", QUOTE, verdict="yes"), {"Answer": "No"}, True, [QUOTE]),
        (found(QUOTE, QUOTE, flags=["to_decide"]), {"Answer": "Yes"}, True, [QUOTE]),
        (found("35", QUOTE, flags=["suggested"]), {}, False, [QUOTE]),
        (NOT_FOUND, {"Answer": "noon"}, True, []),
        (NOT_FOUND, {}, False, []),
    ],
)
def test_a_row_says_whether_it_was_corrected_and_keeps_its_quotes(
    reviewed, finding, cells, corrected, quotes
):
    review = reviewed(finding, **cells)
    assert review.corrected == corrected
    assert [citation.quote for citation in review.citations] == quotes
    assert review.answer == cells.get("Answer", finding.get("answer", ""))


@pytest.mark.parametrize(
    ("text", "verdict"), [("No, never.", "no"), ("是", "yes"), ("No logs are kept.", None)]
)
def test_the_verdict_is_read_from_the_answer(reviewed, text, verdict):
    assert reviewed(found("35"), Answer=text).verdict == verdict


def test_a_source_may_be_typed_with_its_page(reviewed):
    review = reviewed(NOT_FOUND, Answer="35", Quote=QUOTE, Source="backup.pdf, page 3")
    assert review.citations == [Citation(source="backup.pdf", page=3, quote=QUOTE)]


def test_the_flags_of_the_run_need_no_repeating(suffix):
    path = save("q" + suffix, [["Wanted", "Ours"], ["Legal name", ""]])
    output = answer(path, "out" + suffix, ["Acme"], Layout(None, "Wanted", "Ours"))
    type_in(output, 1, Review="ok")
    assert read_reviews(output, ledger=ledger_of(output))[0].answer == "Acme"


def test_a_csv_file_may_come_back_under_another_name():
    rows = [["Question"], ["Do you back up?"], ["Do you test it?"]]
    answer(save("q.csv", rows), "other.csv", ["a", "b"])
    copy = answer("q.csv", "out.csv", [found("Yes", QUOTE, verdict="yes")] * 2).rename("signed.csv")
    type_in(copy, 1, Review="ok")
    type_in(copy, 2, Review="ok", Answer="No")
    reviews = read_reviews(copy, ledger=ledger_of(copy))
    assert [(r.corrected, len(r.citations)) for r in reviews] == [(False, 1), (True, 1)]


def test_a_file_without_a_review_column_is_refused(suffix):
    with pytest.raises(InputError, match="Review column"):
        read_reviews(save("q" + suffix, [["Question"], ["Who?"]]))


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_comments_are_imported_wherever_their_column_stands(order):
    rows = [["Question", "Answer", "Comments"], ["Are disks encrypted?", "Yes", "With AES."]]
    [response] = read_responses(save("q.csv", [[row[at] for at in order] for row in rows]))
    assert response.answer == "Yes. With AES."


def test_a_description_before_the_answer_is_the_customers():
    rows = [["Question", "Description", "Answer"], ["Are disks encrypted?", "All disks.", "Yes"]]
    assert [response.answer for response in read_responses(save("q.csv", rows))] == ["Yes"]


def test_a_numbered_yes_is_imported_as_a_yes_without_its_drop_down():
    rows = [["Question", "Answer", "Comments"], ["Is there SSO?", "1) Yes", "We use SAML."]]
    [response] = read_responses(save("old.csv", rows))
    assert (response.answer, response.verdict) == ("Yes. We use SAML.", "yes")


def test_a_csv_file_may_come_back_with_spaces_after_its_commas():
    answers = answer(save("q.csv", [["Question"], ["How long is it kept?"]]), "a.csv", ["35 days"])
    type_in(answers, 1, Review="ok")
    answers.write_text(answers.read_text(encoding="utf-8").replace(",", ", "), encoding="utf-8")
    [review] = read_reviews(answers, ledger=ledger_of(answers))
    assert (review.answer, review.corrected) == ("35 days", False)

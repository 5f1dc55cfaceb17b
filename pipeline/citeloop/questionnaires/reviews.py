"""Reads back what people have said: the rows they marked, and the answers they gave."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from citeloop.errors import InputError
from citeloop.questionnaires import wording
from citeloop.questionnaires.books import BOOKS, open_book
from citeloop.questionnaires.cells import SUGGESTED, join_answer, parse_citations
from citeloop.questionnaires.drop_downs import verdict_in
from citeloop.questionnaires.edits.filled import FilledFile, open_filled
from citeloop.questionnaires.edits.traced_row import TracedRow
from citeloop.questionnaires.layout import AUTOMATIC, Layout
from citeloop.questionnaires.questionnaire import Questionnaire, read_questionnaire
from citeloop.questionnaires.tables import CHOICE, Form, QuestionTable, Role
from citeloop.records import Citation, Question, Verdict
from citeloop.text.answers import folded, opening_verdict, split_verdict

_ROWS_NAMED = 5


@dataclass(frozen=True)
class Review:
    question: Question
    mark: wording.Mark
    answer: str
    """Whole, as in `Response`. Empty where a reviewer agrees with "not found"."""
    verdict: Verdict | None
    citations: list[Citation]
    """As they stand in the row. They may not back a corrected answer."""
    corrected: bool
    """Whether the answer differs from what citeloop wrote."""
    choices: Mapping[str, str] = field(default_factory=dict)
    """The values of the row's other drop-downs, by heading."""
    stale: bool = False
    """The mark was given before the documents changed, and the answer is still the old one."""
    undecided: bool = False
    """The answer cell is empty, and `answer` is only the evidence beside it."""


@dataclass(frozen=True)
class Response:
    """A whole row, as a person filled it in."""

    question: Question
    answer: str
    """In full, with its verdict or listed value first: "Yes. Backups are encrypted."."""
    verdict: Verdict | None = None
    explanation: str = ""
    """The answer without its verdict."""
    choices: Mapping[str, str] = field(default_factory=dict)
    """The values of the row's other drop-downs, by heading."""
    place: str = ""
    """Such as "row 27 of 'Security'"."""


def read_reviews(
    path: Path, layout: Layout = AUTOMATIC, ledger: Path | None = None
) -> list[Review]:
    """The marked rows of an answers file. A mark that is not understood raises InputError.

    `ledger` is the one given to `write_answers`, in a folder that holds only ledgers.
    """
    filled = open_reviewed(path, layout, ledger)
    wanted = set(map(folded, layout.sheets))
    return [
        review_of(filled, row)
        for row in filled.rows
        if row.mark and (not wanted or folded(row.table.sheet.name) in {"", *wanted})
    ]


def open_reviewed(path: Path, layout: Layout, ledger: Path | None) -> FilledFile:
    if path.suffix.lower() not in BOOKS:
        raise InputError(f"{path.name} has no Review column. Use a .xlsx, .docx or .csv output.")
    filled = open_filled(path, layout, ledger, may_be_renamed=True)
    if not any("review" in row.table.added for row in filled.rows):
        raise InputError(
            f"{path.name} has no questions with a Review column. Name a file that "
            "`citeloop answer` wrote, with the headings that it gave."
        )
    if unknown := [row for row in filled.rows if "review" in row.texts and not row.mark]:
        places = ", ".join(
            f"{row.texts['review'][:40]!r} in {row.place}" for row in unknown[:_ROWS_NAMED]
        )
        more = f" and {len(unknown) - _ROWS_NAMED} more" if len(unknown) > _ROWS_NAMED else ""
        raise InputError(
            f"{path.name} has Review marks that are not understood: {places}{more}. "
            "Write ok or no, or leave the cell empty."
        )
    return filled


def review_of(filled: FilledFile, row: TracedRow) -> Review:
    """An unmarked row comes as it would be approved."""
    response = _response_in(row)
    citations = parse_citations(row.texts.get("quote", ""), row.texts.get("source", ""))
    return Review(
        filled.as_asked(row),
        row.mark or "approve",
        response.answer,
        response.verdict,
        citations,
        row.is_corrected,
        response.choices,
        stale=row.is_stale,
        undecided=row.is_only_evidence,
    )


def read_responses(
    path: Path, layout: Layout = AUTOMATIC, ledger: Path | None = None
) -> list[Response]:
    """The answered rows of a questionnaire. Of citeloop's own answers, only the signed ones."""
    questionnaire = read_questionnaire(path, layout)
    if any(table.added for table, _ in questionnaire.places.values()):
        filled = open_filled(path, layout, ledger, may_be_renamed=True)
        responses = [_response_in(row) for row in filled.rows if _is_signed(row)]
    else:
        responses = list(_given_responses(questionnaire))
    return [
        r for r in responses if r.answer and not wording.is_placeholder(r.answer, r.question.text)
    ]


def saved_at(path: Path) -> datetime | None:
    """When a workbook or Word file was last saved, by its own account."""
    return open_book(path).saved_at() if path.suffix.lower() in BOOKS else None


def _is_signed(row: TracedRow) -> bool:
    if row.is_stale or row.is_only_evidence:
        return False
    if row.mark:
        return row.mark == "approve"
    is_typed = "answer" in row.typed and not row.texts["answer"].startswith(SUGGESTED)
    return row.is_approved or (is_typed and row.entry is not None)


def _given_responses(questionnaire: Questionnaire) -> Iterator[Response]:
    as_filled: dict[int, QuestionTable] = {}
    for question in questionnaire.questions:
        if question.id not in questionnaire.places:
            yield _response(question, _json_texts(questionnaire.cells(question)), Form(), "")
            continue
        table, number = questionnaire.places[question.id]
        if id(table) not in as_filled:
            as_filled[id(table)] = table.with_own_answers()
        row = TracedRow(question, as_filled[id(table)], number)
        if row.form.values != ():  # not the value of a formula
            yield _response_in(row)


def _json_texts(fields: Mapping[str, str]) -> dict[Role, str]:
    named = {folded(name): value.strip() for name, value in fields.items()}
    if "status" in named and "flags" in named and '"approved"' not in named["flags"]:
        return {}  # a record of citeloop's that nobody has reviewed
    answer = next((named[name] for name in named if wording.is_respondents(name)), "")
    explanations = (
        value
        for name, value in named.items()
        if wording.is_respondents(name, wording.EXPLANATION_HEADINGS[0])
    )
    if verdict := named.get("verdict"):
        return {"answer": verdict.capitalize(), "explanation": answer or next(explanations, "")}
    return {"answer": answer, "explanation": next(explanations, "")}


def _response_in(row: TracedRow) -> Response:
    return _response(row.question, row.said, row.form, row.place)


def _response(question: Question, texts: Mapping[Role, str], form: Form, place: str) -> Response:
    answer = join_answer(texts, form)
    listed = verdict_in(texts.get("answer", ""), form.values or (), question.text)
    # A comment that starts with "No," decides nothing beside an empty drop-down.
    is_stated = "answer" in texts or texts.get("explanation", "").startswith(SUGGESTED)
    verdict = listed or (opening_verdict(answer) if is_stated else None)
    choices = {
        role.removeprefix(CHOICE): text for role, text in texts.items() if role.startswith(CHOICE)
    }
    explanation = split_verdict(answer)[1] if verdict else answer
    return Response(question, answer, verdict, explanation, choices, place)

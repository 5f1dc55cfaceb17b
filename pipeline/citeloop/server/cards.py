"""A row as the review page shows it. The page works out nothing of a row's state by itself."""

from typing import Literal

from citeloop.grid.cells import CellLook, cell_of
from citeloop.questionnaires import needs_decision
from citeloop.questionnaires.cells import answer_texts, split_answer
from citeloop.questionnaires.tables import CHOICE, Form
from citeloop.records import Citation, Frozen, Question, Record, Verdict
from citeloop.server.job_store import JobRow, RowEvent
from citeloop.server.uploads import Upload
from citeloop.text.answers import opening_verdict, spoken
from citeloop.text.values import type_of

Standing = Literal[
    "error", "lapsed", "conflict", "review", "to_decide", "suggested", "partial", "answered",
    "not_found", "rejected", "reused", "confirmed", "corrected", "approved",
]  # fmt: skip

_VERDICTS: tuple[Verdict, ...] = ("yes", "no")


class DropDown(Frozen):
    heading: str
    values: tuple[str, ...]
    value: str


class CellView(Frozen):
    text: str
    look: CellLook
    order: float | None
    """What its column is sorted by, where it is a date or an amount."""


class Card(Frozen):
    number: int
    revision: int
    question: Question
    standing: Standing
    confidence: float | None
    note: str
    values: tuple[str, ...]
    """Those of the answer's drop-down, or Yes and No, or none."""
    needs_value: bool
    """It cannot be approved as it stands until one of `values` is chosen."""
    value: str
    explanation: str
    drop_downs: list[DropDown]
    """The row's others."""
    citations: list[Citation]
    existing: str
    """What the uploaded file had as the answer."""
    repeats: list[int]
    """The other rows that ask the same."""
    history: list[RowEvent]
    can_undo: bool
    cell: CellView | None


def card_of(row: JobRow, upload: Upload) -> Card:
    question, offered, is_held = row.question, row.offered, upload.holds(row)
    form = upload.questionnaire.form(question.id) if is_held else Form()
    values, said = form.values or _verdict_words(question, row), spoken(offered)
    parts = split_answer(
        said, Form(values=values), question.text, has_verdict=bool(opening_verdict(said))
    )
    chosen = answer_texts(offered, form)
    return Card(
        number=row.number,
        revision=row.revision,
        question=question,
        standing=_standing(row, upload),
        confidence=offered.confidence,
        note=row.lapse.reason if row.lapse else offered.error or offered.note or row.note,
        values=values,
        needs_value=bool(form.values) or ("to_decide" in offered.flags and _is_yes_or_no(question)),
        value=parts["answer"],
        explanation=parts["explanation"],
        drop_downs=[
            DropDown(heading=heading, values=listed, value=chosen[CHOICE + heading])
            for heading, listed in form.choices.items()
        ],
        citations=offered.citations,
        existing=upload.existing.get(question.id, "") if is_held else "",
        repeats=[number for number in upload.repeats_of(question) if number != row.number],
        history=row.history,
        can_undo=bool(row.undo_points),
        cell=_cell(row, upload),
    )


def _standing(row: JobRow, upload: Upload) -> Standing:
    record = row.record
    if row.lapse:
        return "lapsed"
    if row.mark == "rejected":
        return "rejected"
    if record.status == "error":
        return "error"
    doubts: tuple[Standing, ...] = ("conflict", "review", "suggested")
    if doubt := next((flag for flag in doubts if flag in record.flags), None):
        return doubt
    if needs_decision(upload.questionnaire, record):
        return "to_decide"
    if "approved" in record.flags and (row.mark or not upload.would_leave_out(record)):
        return "confirmed" if record.status == "not_found" else row.mark or "reused"
    return "partial" if "partial" in record.flags else record.status


def _verdict_words(question: Question, row: JobRow) -> tuple[str, ...]:
    """Yes and No in the question's language, if it is one that they can answer."""
    if not (_is_yes_or_no(question) or row.to_decide or opening_verdict(spoken(row.offered))):
        return ()
    bare = Record(id=question.id, question=question.text, status="answered")
    return tuple(spoken(bare.model_copy(update={"verdict": verdict})) for verdict in _VERDICTS)


def _is_yes_or_no(question: Question) -> bool:
    return (question.type or type_of(question.text)) == "yes/no"


def _cell(row: JobRow, upload: Upload) -> CellView | None:
    if not (grid := upload.grid):
        return None
    cell = cell_of(row.record, grid.rows[(row.number - 1) // len(grid.columns)])
    return CellView(text=cell.text, look=cell.look, order=cell.sort_key)

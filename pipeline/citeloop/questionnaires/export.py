"""Writes the copy to send: the customer's file with only the answers in it."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from citeloop.errors import InputError
from citeloop.questionnaires.books import suffixes_like
from citeloop.questionnaires.cells import SUGGESTED, TO_DECIDE, split_answer
from citeloop.questionnaires.edits.filled import FilledFile, remark_fingerprint, sheet_content
from citeloop.questionnaires.edits.ledger import (
    Ledger,
    fingerprint,
    may_replace,
    write_whole,
)
from citeloop.questionnaires.edits.traced_row import ANSWER_ROLES, TracedRow
from citeloop.questionnaires.edits.working_copy import TableWriter
from citeloop.questionnaires.header import ADDED, OUR_SUFFIX
from citeloop.questionnaires.layout import AUTOMATIC, Layout
from citeloop.questionnaires.reviews import Review, open_reviewed, review_of
from citeloop.questionnaires.sheets import GRID_SHEETS, Cell, column_letters
from citeloop.questionnaires.tables import GAP, QuestionTable
from citeloop.questionnaires.wording import is_placeholder
from citeloop.records import Question
from citeloop.storage.files import check_writable

Reason = Literal["unreviewed", "undecided", "lapsed", "rejected", "unanswered"]
FindLapsed = Callable[[Sequence[Review]], Collection[str]]
"""Gives the ids of the questions whose answers the documents no longer back."""

_WITHHELD = ("undecided", "lapsed", "rejected")


class OpenRow(NamedTuple):
    question: Question
    place: str
    reason: Reason
    """An unreviewed row is sent as it is. Any other has no answer of ours."""


@dataclass(frozen=True)
class Export:
    output: Path
    questions: int
    open_rows: list[OpenRow]
    removed: list[str]
    """The columns, sheets and comments that reviewers had added to the working copy."""

    @property
    def counts(self) -> Counter[Reason]:
        return Counter(row.reason for row in self.open_rows)


def export_answers(
    answers: Path,
    output: Path,
    layout: Layout = AUTOMATIC,
    *,
    ledger: Path | None = None,
    output_ledger: Path | None = None,
    find_lapsed: FindLapsed | None = None,
) -> Export:
    """`ledger` is the one given to `write_answers`.

    An existing output is replaced only if `output_ledger` shows it to be an untouched export.
    """
    filled = open_reviewed(answers, layout, ledger)
    if {sheet.name for sheet in filled.book.sheets}.issuperset(GRID_SHEETS):
        raise InputError(f"{answers.name} is a grid, which has no copy to send. Share it as it is.")
    _check_columns(filled, answers)
    _check_output(answers, output, output_ledger)
    reviews = [review_of(filled, row) for row in filled.rows]
    lapsed = find_lapsed([review for review in reviews if review.answer]) if find_lapsed else ()
    writers = {name: TableWriter(table) for name, table in filled.tables.items()}
    open_rows = []
    for row, review in zip(filled.rows, reviews, strict=True):
        reason = "lapsed" if review.question.id in lapsed else _why_open(row, review)
        _finish(writers[row.table.sheet.name], row, review, reason)
        if reason:
            open_rows.append(OpenRow(row.question, row.place, reason))
    removed = [line for writer in writers.values() for line in _drop_columns(writer, filled.ledger)]
    sheets, remarks = _added_sheets(filled), _added_remarks(filled)
    removed += [f"sheet {name!r}" for name in sheets]
    removed += [f"{len(remarks)} comment{'s' * (len(remarks) > 1)}"] if remarks else []
    changes = {name: writer.changes for name, writer in writers.items()}
    data = filled.book.save_clean(changes, sheets, remarks, output.suffix.lower())
    write_whole(output, data, output_ledger)
    return Export(output, len(filled.rows), open_rows, removed)


def _check_columns(filled: FilledFile, answers: Path) -> None:
    """Without the statuses, nothing tells which answers may be sent, or which columns are ours."""
    written = filled.ledger.columns if filled.ledger else {}
    for sheet in filled.book.sheets:
        table = filled.tables.get(sheet.name)
        if ("status" not in table.added) if table else (sheet.name in written):
            raise InputError(
                f"{sheet.name or answers.name} has lost citeloop's Status column, or several of "
                "the others. Put them back, with the headings that they had."
            )


def _check_output(answers: Path, output: Path, ledger_file: Path | None) -> None:
    if output.suffix.lower() not in suffixes_like(answers):
        raise InputError(
            f"The copy to send keeps the format of {answers.name}. "
            f"End its name with {answers.suffix}."
        )
    check_writable(output)
    if not may_replace(output, ledger_file):
        raise InputError(
            f"{output} exists, and is not a copy that citeloop exported and nobody changed. "
            "Move it away, or choose another output."
        )


def _why_open(row: TracedRow, review: Review) -> Reason | None:
    is_ok, status = row.mark == "approve", row.status
    is_doubted = "review" in status and not row.mark
    is_from_library = not status.isdisjoint(("approved", "suggested"))
    if review.stale or (is_doubted and not is_from_library and not row.is_edited):
        return "lapsed"
    if row.mark == "reject" or ("rejected" in status and not is_ok):
        return "rejected"
    if is_doubted and is_from_library and row.has_our_words:  # they may name another customer
        return "undecided"
    is_untouched = "answer" in row.given and is_placeholder(review.answer, row.question.text)
    if is_untouched or not review.answer:
        return "undecided" if TO_DECIDE in status else "unanswered"
    if "answer" not in row.texts:
        return None if is_ok and not review.undecided else "undecided"
    is_decided_by_person = "answer" in row.typed and row.entry is not None
    if not (is_ok or is_decided_by_person or status.isdisjoint((TO_DECIDE, "conflict"))):
        return "undecided"
    is_all_typed = row.entry and all(
        role in row.typed.keys() - row.given for role in ANSWER_ROLES if role in row.said
    )
    return None if is_ok or row.is_approved or is_all_typed else "unreviewed"


def _finish(writer: TableWriter, row: TracedRow, review: Review, reason: Reason | None) -> None:
    if reason in _WITHHELD:
        # "No" beside a correction is about what citeloop wrote.
        kept = row.given | (row.typed.keys() if reason == "rejected" and row.entry else set())
        texts = dict.fromkeys(row.texts.keys() - ADDED - kept, "")
    elif any(row.texts.get(role, "").startswith(SUGGESTED) for role in ANSWER_ROLES):
        form = row.free_form
        texts = split_answer(
            review.answer, form, row.question.text, has_verdict=bool(review.verdict)
        )
        texts = {role: text for role, text in texts.items() if role in form.columns}
    else:
        texts = {}
    for role, text in texts.items():
        writer.put(row.number, role, Cell(text))


def _drop_columns(writer: TableWriter, ledger: Ledger | None) -> Iterator[str]:
    """Drop our columns, and name those that reviewers added, which go too."""
    table = writer.table
    theirs = ledger.headings.get(table.sheet.name, ()) if ledger else ()
    writer.changes.dropped_columns = {
        column
        for column in table.added.values()
        if fingerprint(table.headings[column]) not in theirs
    }
    for row in table.heading_rows:
        for column, heading in table.headings_in(row).items():
            if heading == "Answer" + OUR_SUFFIX:
                writer.write(row, column, Cell("New answer"))
    for column in _reviewers_columns(table, ledger) if ledger else ():
        writer.changes.dropped_columns.add(column)
        sheet = f" of {table.sheet.name!r}" if table.sheet.name else ""
        yield f"column {table.headings.get(column) or column_letters(column)}{sheet}"


def _reviewers_columns(table: QuestionTable, ledger: Ledger) -> list[int]:
    """Those just beyond ours, and those under a new heading."""
    known = {*ledger.others, *ledger.headings.get(table.sheet.name, ())}
    ours = {table.question_column, *table.columns.values(), *table.added.values()}
    last = max(table.added.values())
    used = {column for cells in table.sheet.rows.values() for column in cells}
    present = set(map(fingerprint, table.headings.values()))
    # While one of the customer's headings is missing, a new one may be it, renamed.
    headings = ledger.headings.get(table.sheet.name)
    is_whole = headings is not None and present.issuperset(headings)
    return [
        column
        for column in sorted(used - ours)
        if (mark := fingerprint(table.headings.get(column, ""))) not in known
        and (last < column < last + GAP - len(ADDED) - 1 or (mark and is_whole))
    ]


def _added_sheets(filled: FilledFile) -> list[str]:
    """Where one of the customer's sheets is missing, a new one with a known row is it, renamed."""
    if not (filled.ledger and filled.ledger.headings):
        return []
    theirs, known = filled.ledger.headings.keys(), {*filled.ledger.others}
    is_whole = theirs <= {sheet.name for sheet in filled.book.sheets}
    return [
        sheet.name
        for sheet in filled.book.sheets
        if sheet.kind == "sheet"
        and sheet.name not in {*theirs, *filled.tables}
        and (is_whole or known.isdisjoint(mark for mark, _ in sheet_content(sheet, None)))
    ]


def _added_remarks(filled: FilledFile) -> list[str]:
    if filled.ledger is None:
        return []
    known = {*filled.ledger.others}
    remarks = filter(str.strip, filled.book.remarks())
    return [remark for remark in remarks if remark_fingerprint(remark) not in known]

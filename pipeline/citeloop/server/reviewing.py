"""Takes a reviewer's marks: into the library, and into every row that asks the same."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from fastapi import HTTPException

from citeloop.api import Citeloop
from citeloop.errors import InputError
from citeloop.questionnaires.cells import join_answer, split_answer
from citeloop.questionnaires.tables import Form
from citeloop.records import Question, Record
from citeloop.server.bodies import Body, Citations, Reviewer, Text
from citeloop.server.job_store import JobRow, Mark, RowEvent, UndoPoint
from citeloop.server.jobs import Jobs, answered_again
from citeloop.server.lapses import note_lapses
from citeloop.text.answers import folded, opening_verdict, spoken

_UNDO_POINTS_KEPT = 20


class Signature(Body):
    reviewer: Reviewer = ""
    revision: int | None = None
    """That of the row as the reviewer saw it. If it has changed since, the reply is 409."""


class Correction(Signature):
    """`value` and `correction` together are the answer. The rest stays, if it is left out."""

    correction: Text | None = None
    value: Text = ""
    """Yes, No or a value of the row's drop-down, to stand before the correction."""
    choices: dict[str, str] | None = None
    citations: Citations | None = None


class Reviewing:
    def __init__(self, collection: Citeloop, jobs: Jobs) -> None:
        self._collection, self._library = collection, collection.approvals
        self._jobs, self._store = jobs, jobs.store

    def approve(self, id: str, number: int, given: Correction) -> JobRow:
        with self._as_seen(id, number, given) as row:
            form, offered = self._jobs.upload(id).questionnaire.form(row.question.id), row.offered
            answer = _answer_in(given, form)
            _check_listed(spoken(offered) if answer is None else answer, given, form, row.question)
            known = len(self._library.history(row.question))
            self._library.approve(
                offered,
                answer,
                question=row.question,
                choices=given.choices and {k: v for k, v in given.choices.items() if v},
                citations=given.citations,
                reviewer=given.reviewer,
                origin=self._jobs.get(id).name,
            )
            [entry] = self._library.entries_for([row.question], sync=False)
            if not (entry and entry.record):
                raise HTTPException(409, "The documents or the library have just changed.")
            is_same = folded(spoken(entry.record)) == folded(spoken(row.draft))
            self._mark(id, row, "approved" if is_same else "corrected", entry.record, given, known)
        return self._jobs.row(id, number)

    def reject(self, id: str, number: int, given: Signature) -> JobRow:
        with self._as_seen(id, number, given) as row:
            known = len(self._library.history(row.question))
            for record in (row.offered, row.draft):
                self._library.reject(record, question=row.question, reviewer=given.reviewer)
            blank = Record(
                id=row.question.id,
                question=row.question.text,
                document=row.question.document,
                status="not_found",
                flags=["rejected"],
            )
            self._mark(id, row, "rejected", blank, given, known)
        return self._jobs.row(id, number)

    def undo(self, id: str, number: int, given: Signature) -> JobRow:
        """Takes back the row's last mark, in the library too."""
        with self._as_seen(id, number, given) as row:
            if not row.undo_points:
                raise InputError("This row has no mark to undo.")
            if self._latest_decision(row.question) != row.decision:
                raise InputError(
                    "The library has a later decision on this question, so this mark cannot be "
                    "undone. Approve or reject the row anew."
                )
            for _ in range(row.undo_points[-1].decisions):
                self._library.undo(row.question, reviewer=given.reviewer)
            decision = self._latest_decision(row.question)

            def undone(repeat: JobRow) -> JobRow:
                *earlier, point = repeat.undo_points or [_undo_point(repeat, 0)]
                answer = spoken(point.record)
                event = RowEvent(action="undone", reviewer=given.reviewer, answer=answer)
                return repeat.changed(
                    mark=point.mark,
                    record=point.record,
                    lapse=None,
                    history=[*repeat.history, event],
                    undo_points=earlier,
                    decision=decision,
                )

            restored = self._change(id, row, undone)
            self._store.save_rows(id, note_lapses(self._collection, restored))
        return self._jobs.row(id, number)

    def answer_again(self, id: str, number: int, given: Signature) -> JobRow:
        """Puts the question to the documents as they are now, and drops the row's mark."""
        upload, before = self._jobs.upload(id), self._jobs.row(id, number)
        _check_unchanged(before, given)
        if not upload.holds(before):
            raise InputError("This question is no longer among those read from the file.")
        [record] = self._collection.answer([before.question]).records
        if record.status == "error":
            raise InputError(f"It could not be answered: {record.error}")

        def answered(repeat: JobRow) -> JobRow:
            return answered_again(repeat, upload.row_for(_given_to(repeat, record)), given.reviewer)

        with self._as_seen(id, number, Signature(revision=before.revision)) as row:
            self._change(id, row, answered)
        return self._jobs.row(id, number)

    @contextmanager
    def _as_seen(self, id: str, number: int, given: Signature) -> Iterator[JobRow]:
        """The row, which nobody else can change during the block."""
        with self._store.changing:
            row = self._jobs.row(id, number)
            _check_unchanged(row, given)
            yield row

    def _mark(
        self, id: str, row: JobRow, mark: Mark, record: Record, given: Signature, known: int
    ) -> None:
        """`known` is how many decisions the library had on the question before this mark."""
        decisions = self._library.history(row.question)
        answer = spoken(row.offered if mark == "rejected" else record)
        event = RowEvent(action=mark, reviewer=given.reviewer, answer=answer)

        def marked(repeat: JobRow) -> JobRow:
            point = _undo_point(repeat, len(decisions) - known)
            return repeat.changed(
                mark=mark,
                record=_given_to(repeat, record),
                lapse=None,
                history=[*repeat.history, event],
                undo_points=[*repeat.undo_points, point][-_UNDO_POINTS_KEPT:],
                decision=decisions[-1].number if decisions else 0,
            )

        self._change(id, row, marked)

    def _change(self, id: str, row: JobRow, change: Callable[[JobRow], JobRow]) -> list[JobRow]:
        """Changes the row and its repeats alike, since the library holds one answer for them."""
        numbers = {row.number, *self._jobs.upload(id).repeats_of(row.question)}
        changed = [change(r) for number in sorted(numbers) if (r := self._store.row(id, number))]
        self._store.save_rows(id, changed)
        return changed

    def _latest_decision(self, question: Question) -> int:
        return max((decision.number for decision in self._library.history(question)), default=0)


def _check_unchanged(row: JobRow, given: Signature) -> None:
    if given.revision not in (None, row.revision):
        raise HTTPException(409, "This row has changed since you saw it. Look at it again.")


def _answer_in(given: Correction, form: Form) -> str | None:
    if not given.value:
        return given.correction
    chosen, typed = opening_verdict(given.value), opening_verdict(given.correction or "")
    if chosen and typed and chosen != typed:
        raise InputError(f"The text opens with {typed.capitalize()}, but {given.value} is chosen.")
    return join_answer({"answer": given.value, "explanation": given.correction or ""}, form)


def _check_listed(answer: str, given: Correction, form: Form, question: Question) -> None:
    """A drop-down takes only its own values, so any other would leave its cell empty."""
    parts = split_answer(answer, form, question.text, has_verdict=bool(opening_verdict(answer)))
    if form.values and answer.strip() and not parts["answer"]:
        raise InputError(f"This row's drop-down needs one of: {', '.join(form.values)}.")
    for heading, value in (given.choices or {}).items():
        if value and value not in (listed := form.choices.get(heading, (value,))):
            raise InputError(f"{heading} needs one of: {', '.join(listed)}.")


def _undo_point(row: JobRow, decisions: int) -> UndoPoint:
    held = row.without_lapse()
    return UndoPoint(mark=held.mark, record=held.record, decisions=decisions)


def _given_to(row: JobRow, record: Record) -> Record:
    return record.model_copy(update={"id": row.question.id, "question": row.question.text})

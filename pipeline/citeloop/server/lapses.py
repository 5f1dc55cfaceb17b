"""Holds a job against the documents and the library as they are now."""

from collections.abc import Sequence
from dataclasses import replace

from citeloop.api import Citeloop
from citeloop.approvals.approval import disagree, says
from citeloop.approvals.entries import Entry
from citeloop.grid.plan import Grid, Row, plan_grid
from citeloop.progress import Progress
from citeloop.questionnaires import Questionnaire
from citeloop.records import Citation, Record, Skipped
from citeloop.server.job_store import JobRow, Lapse
from citeloop.sources import Sources
from citeloop.text.answers import brief, spoken


def note_lapses(collection: Citeloop, rows: Sequence[JobRow]) -> list[JobRow]:
    """The rows that change: an answer lapses, or holds again once its document is restored."""
    sources, held = collection.sources(), [row.without_lapse() for row in rows]
    approved = [row for row in held if "approved" in row.record.flags]
    entries = collection.approvals.entries_for([row.question for row in approved], sync=False)
    by_number = {row.number: entry for row, entry in zip(approved, entries, strict=True)}
    checked = (_checked(row, by_number.get(row.number), sources) for row in held)
    return [new for old, new in zip(rows, checked, strict=True) if new != old]


def grid_as_read_now(collection: Citeloop, grid: Grid) -> Grid:
    """The same rows, each with what can be read of it now."""
    now = plan_grid(collection.pipeline, Questionnaire(grid.columns[:1]), grid.each, _Silence())
    present = {row.document: row for row in now.rows}
    return replace(grid, rows=[present.get(r.document) or _gone(r.document) for r in grid.rows])


class _Silence(Progress):
    def notice(self, message: str) -> None:
        pass


def _gone(document: str) -> Row:
    return Row(document, unread=[Skipped(source=document, reason="it has left the documents")])


def _checked(row: JobRow, entry: Entry | None, sources: Sources) -> JobRow:
    if "approved" not in row.record.flags:
        return _with_quotes_checked(row, sources)
    if not entry:
        return _lapsed(row, "its approval was taken back")
    if not says(entry.approval.answer, row.record):
        reason = _overruled(row, entry)
        return _lapsed(row, reason) if reason else _with_quotes_checked(row, sources)
    if not entry.record:
        return _lapsed(row, entry.reason)
    if entry.record.citations:  # the library has checked them
        return _citing(row, entry.record.citations)
    return _with_quotes_checked(row, sources)


def _overruled(row: JobRow, entry: Entry) -> str:
    """A reviewer's wording for this job stands beside another's, unless the two disagree."""
    answer = entry.approval.answer
    if row.mark and not disagree(answer, spoken(row.record)):
        return ""
    return f"the library now has another answer, “{brief(answer or 'not found')}”"


def _with_quotes_checked(row: JobRow, sources: Sources) -> JobRow:
    """A quote that has moved to another page is followed there."""
    if "web" in row.record.flags:
        return row
    citations = []
    for cited in row.record.citations:
        if not (place := sources.locate(cited)):
            return _lapsed(row, f"its quote is no longer in {cited.source}")
        now = {"page": place.page, "location": place.passage.location}
        citations.append(cited if place.page == cited.page else cited.model_copy(update=now))
    return _citing(row, citations)


def _citing(row: JobRow, citations: list[Citation]) -> JobRow:
    return row.changed(record=row.record.model_copy(update={"citations": citations}))


def _lapsed(row: JobRow, reason: str) -> JobRow:
    """The download has no answer in such a row, and says which one it had."""
    answer = brief(spoken(row.record) or "not found")
    record = Record(
        id=row.record.id,
        question=row.record.question,
        document=row.record.document,
        status="answered",
        flags=["to_decide", "review"],
        note=f"The answer “{answer}” has lapsed: {reason}.",
    )
    lapse = Lapse(reason=reason, mark=row.mark, record=row.record)
    return row.changed(mark=None, record=record, lapse=lapse)

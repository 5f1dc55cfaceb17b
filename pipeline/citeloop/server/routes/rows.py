"""A job's rows, and the marks on them."""

from typing import Annotated

from fastapi import APIRouter, Path, Query

from citeloop.server.cards import Card, card_of
from citeloop.server.job_store import JobRow
from citeloop.server.jobs import Jobs
from citeloop.server.reviewing import Correction, Reviewing, Signature
from citeloop.server.work import Work

ROWS_A_REPLY = 500
Number = Annotated[int, Path(ge=1, le=10**6)]
Revision = Annotated[int, Query(ge=0, le=2**53)]


def routes(jobs: Jobs, reviewing: Reviewing, work: Work) -> APIRouter:
    router = APIRouter(prefix="/jobs/{id}")

    @router.get("/rows")
    def list_rows(id: str, after: Revision = 0) -> list[JobRow]:
        """Up to 500 rows that changed after that revision, in the order of their change."""
        return jobs.rows(id, after, ROWS_A_REPLY)

    @router.get("/cards")
    def list_cards(id: str, after: Revision = 0) -> list[Card]:
        """The same rows, as the review page shows them."""
        rows, upload = jobs.rows(id, after, ROWS_A_REPLY), jobs.upload(id)
        return [card_of(row, upload) for row in rows]

    @router.get("/rows/{number}")
    def read_row(id: str, number: Number) -> JobRow:
        return jobs.row(id, number)

    @router.post("/rows/{number}/approve")
    def approve_row(id: str, number: Number, given: Correction | None = None) -> JobRow:
        return reviewing.approve(id, number, given or Correction())

    @router.post("/rows/{number}/reject")
    def reject_row(id: str, number: Number, given: Signature | None = None) -> JobRow:
        return reviewing.reject(id, number, given or Signature())

    @router.post("/rows/{number}/undo")
    def undo_mark(id: str, number: Number, given: Signature | None = None) -> JobRow:
        return reviewing.undo(id, number, given or Signature())

    @router.post("/rows/{number}/answer")
    async def answer_again(id: str, number: Number, given: Signature | None = None) -> JobRow:
        return await work.start(lambda: reviewing.answer_again(id, number, given or Signature()))

    return router

"""Single questions and searches."""

from fastapi import APIRouter
from fastapi.responses import Response, StreamingResponse
from pydantic import Field

from citeloop.api import Citeloop
from citeloop.graph.events import Event, OnEvent
from citeloop.records import AnswerType, GradedPassage, IngestReport, Record
from citeloop.server.bodies import Body, Text, Words
from citeloop.server.routes import EVENTS
from citeloop.server.work import Emit, Work


class Ask(Body):
    question: Words
    document: Text | None = None
    """The one source, or subfolder, to answer from."""
    type: AnswerType | None = None
    explain: bool = False
    """Include the trace of each round."""


class Search(Body):
    query: Words
    document: Text | None = None
    limit: int | None = Field(None, ge=1, le=1000)


def routes(collection: Citeloop, work: Work) -> APIRouter:
    router = APIRouter()

    def record_for(asked: Ask, on_event: OnEvent | None = None) -> str:
        record = collection.ask(
            asked.question, document=asked.document, type=asked.type, on_event=on_event
        )
        return record.to_json(explain=asked.explain)

    @router.post("/ask", response_model=Record)
    async def ask(asked: Ask) -> Response:
        return Response(await work.start(lambda: record_for(asked)), media_type="application/json")

    @router.post("/ask/stream", response_class=StreamingResponse, responses=EVENTS)
    async def ask_streaming(asked: Ask) -> Response:
        """`step` and `token` events, then the `record`."""

        def answer(emit: Emit) -> None:
            def tell(event: Event) -> None:
                named = {"text": event.stage or event.text}
                emit(event.type, event.model_copy(update=named).model_dump_json())

            emit("record", record_for(asked, tell))

        return work.stream(answer)

    @router.post("/search")
    async def search(asked: Search) -> list[GradedPassage]:
        return await work.start(
            lambda: collection.search(asked.query, asked.limit, document=asked.document)
        )

    @router.post("/ingest")
    async def ingest() -> IngestReport:
        """Names what could not be read. Every other request brings the index up to date too."""
        return await work.start(collection.ingest)

    return router

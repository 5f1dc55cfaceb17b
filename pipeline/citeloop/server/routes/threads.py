"""Conversations. A thread begins with its first message."""

from functools import cache

from fastapi import APIRouter, HTTPException
from fastapi.responses import Response, StreamingResponse

from citeloop.api import Citeloop
from citeloop.chat import Chat, Decision, Event, Pause, Thread, Turn
from citeloop.records import Frozen
from citeloop.server.bodies import Body, Text, Words
from citeloop.server.routes import EVENTS
from citeloop.server.work import Emit, Work


class Reply(Decision, Body):
    value: Text = ""


class Said(Body):
    message: Words | None = None
    decision: Reply | None = None

    @property
    def content(self) -> str | Decision:
        given = self.message or self.decision
        if not given or (self.message and self.decision):
            raise HTTPException(422, "Send either a message or a decision.")
        return given


class History(Frozen):
    turns: list[Turn]
    pause: Pause | None


def routes(collection: Citeloop, work: Work) -> APIRouter:
    router = APIRouter(prefix="/threads")
    chat = cache(lambda: Chat(collection))

    @router.get("")
    def list_threads() -> list[Thread]:
        return chat().threads.all()

    @router.get("/{name}")
    def read_thread(name: str) -> History:
        thread = chat().on(name)
        history = History(turns=thread.turns(), pause=thread.pause)
        if not (history.turns or history.pause):
            raise HTTPException(404, "There is no such thread.")
        return history

    @router.post("/{name}")
    async def send(name: str, said: Said) -> Turn | Pause:
        """Send a message, or the decision that a pause waits for."""
        return await work.start(lambda: chat().on(name).send(said.content))

    @router.post("/{name}/stream", response_class=StreamingResponse, responses=EVENTS)
    async def send_streaming(name: str, said: Said) -> Response:
        """`step` and `token` events, then the `turn` or `pause`."""
        content = said.content

        def take_turn(emit: Emit) -> None:
            def relay(item: Event | Turn | Pause) -> None:
                emit(item.type, item.model_dump_json())

            relay(chat().on(name).send(content, on_event=relay))

        return work.stream(take_turn)

    @router.delete("/{name}", status_code=204)
    def delete_thread(name: str) -> None:
        chat().threads.delete(name)

    return router

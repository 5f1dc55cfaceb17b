"""The bounded queue in front of the models."""

import asyncio
import threading
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from fastapi import HTTPException
from fastapi.responses import StreamingResponse
from pydantic import BaseModel

from citeloop.errors import CiteloopError
from citeloop.pipeline import asked_at
from citeloop.progress import log

T = TypeVar("T")
Emit = Callable[[str, str], None]
"""Sends a server-sent event: its name, and one line of JSON."""

MAX_WAITING = 128
UNFORESEEN = "It failed. See the server's log."


class Problem(BaseModel):
    detail: str


class Work:
    def __init__(self, threads: int) -> None:
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="citeloop-request")
        self._room = threading.Semaphore(threads + MAX_WAITING)

    def start(self, task: Callable[[], T]) -> asyncio.Future[T]:
        if not self._room.acquire(blocking=False):
            raise HTTPException(429, "Too many requests are waiting.", {"Retry-After": "5"})
        context = copy_context()
        context.run(asked_at.set, time.monotonic())
        future = self._pool.submit(context.run, task)
        future.add_done_callback(lambda _: self._room.release())
        return asyncio.wrap_future(future)

    def stream(self, task: Callable[[Emit], None]) -> StreamingResponse:
        """The task's events as they come. A failure is the last event, named `error`."""
        loop, events = asyncio.get_running_loop(), asyncio.Queue[str]()

        def emit(name: str, data: str) -> None:
            loop.call_soon_threadsafe(events.put_nowait, f"event: {name}\ndata: {data}\n\n")

        def run() -> None:
            try:
                task(emit)
            except CiteloopError as error:
                emit("error", Problem(detail=str(error)).model_dump_json())
            except Exception:
                log.exception("A streamed request failed")
                emit("error", Problem(detail=UNFORESEEN).model_dump_json())

        async def read() -> AsyncIterator[str]:
            try:
                while event := await events.get():
                    yield event
            finally:
                outcome.cancel()  # work that has not begun is dropped with its reader

        outcome = self.start(run)
        outcome.add_done_callback(lambda _: events.put_nowait(""))
        return StreamingResponse(read(), media_type="text/event-stream")

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)

"""Answers uploaded questionnaires, one at a time among all the servers that share a home."""

import secrets
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache

from fastapi import HTTPException
from filelock import FileLock, Timeout

from citeloop.api import Citeloop
from citeloop.errors import CiteloopError, InputError
from citeloop.grid.plan import Each
from citeloop.progress import log
from citeloop.questionnaires import Layout, Questionnaire, read_questionnaire
from citeloop.records import Record
from citeloop.server.job_store import GRID, UNFINISHED, JobRow, JobStore, ReviewJob, RowEvent
from citeloop.server.lapses import grid_as_read_now, note_lapses
from citeloop.server.uploads import Upload, plain_name
from citeloop.server.work import UNFORESEEN
from citeloop.storage.home import jobs_home
from citeloop.text.answers import spoken

MAX_UNFINISHED = 16
MAX_KEPT = 500
MAX_CELLS = 20_000
_UPLOADS_IN_MEMORY = 8


class Jobs:
    """The store has each job's state. A run goes on only while that is still "running"."""

    def __init__(self, collection: Citeloop) -> None:
        self._collection = collection
        self.folder = jobs_home(collection.settings)
        self.store = JobStore(self.folder)
        self._runner = ThreadPoolExecutor(1, thread_name_prefix="citeloop-job")
        self._turn = FileLock(self.folder / "running.lock")
        self._closing = threading.Event()
        self._cancels: dict[str, threading.Event] = {}
        self._read = lru_cache(_UPLOADS_IN_MEMORY)(self._read_upload)

    def open(self) -> None:
        """Go on with what the last server left unfinished."""
        for job in reversed(self._unfinished()):
            self._runner.submit(self._run_in_turn, job.id)

    def close(self) -> None:
        """A running job stays "running", for the next server."""
        self._closing.set()
        self._runner.shutdown(wait=False, cancel_futures=True)
        for cancel in list(self._cancels.values()):
            cancel.set()

    def get(self, id: str) -> ReviewJob:
        if not (found := self.store.jobs(id)):
            raise _no_such_job()
        return found[0]

    def upload(self, id: str) -> Upload:
        if not self.store.job(id):
            raise _no_such_job()
        return self._read(id, self.store.grid_json(id))

    def row(self, id: str, number: int) -> JobRow:
        self.upload(id)
        if not (row := self.store.row(id, number)):
            raise HTTPException(404, "There is no such row, or it is not answered yet.")
        return row

    def rows(self, id: str, after: int = 0, limit: int = -1) -> list[JobRow]:
        """Those that changed after a revision. A reader that starts from 0 gets them checked."""
        if not after:
            self.check(id)
        self.upload(id)  # reading it moves the rows of an earlier version to their questions
        return self.store.rows(id, after, limit)

    def check(self, id: str) -> None:
        """Hold each row against the documents and the library as they are now."""
        grid = self.upload(id).grid
        if grid and (now := grid_as_read_now(self._collection, grid)) != grid:
            self.store.update_grid(id, now)
        with self.store.changing:
            self.store.save_rows(id, note_lapses(self._collection, self.store.rows(id)))

    def add(self, name: str, content: bytes, layout: Layout, each: Each | None) -> ReviewJob:
        id, name = secrets.token_hex(8), plain_name(name)
        file = self.folder / id / name
        file.parent.mkdir()
        try:
            file.write_bytes(content)
            questionnaire = read_questionnaire(file, layout)
            grid = self._collection.plan(questionnaire, each) if each else None
            total = len((grid or questionnaire).questions)
            if grid and not 0 < total <= MAX_CELLS:
                raise InputError(
                    f"{grid}, and a grid on this server has 1 to {MAX_CELLS:,}. "
                    "For more, use `citeloop answer --each`."
                )
            with self.store.changing:
                if len(self.store.jobs()) >= MAX_KEPT:
                    raise InputError(f"{MAX_KEPT} jobs are kept already. Delete some.")
                self._refuse_if_busy()
                job = ReviewJob(id=id, name=name, layout=layout, each=each, total=total)
                self.store.add(job, grid)
        except BaseException:
            shutil.rmtree(file.parent)
            raise
        self._runner.submit(self._run_in_turn, id)
        return job

    def resume(self, id: str) -> ReviewJob:
        """Answers every row anew that has no mark, or whose mark has lapsed."""
        with self.store.changing:
            if self.get(id).state not in UNFINISHED:
                self._refuse_if_busy()
                self.store.update(id, ("done", "cancelled", "stopped"), state="queued", detail=None)
            job = self.get(id)
        self._runner.submit(self._run_in_turn, id)
        return job

    def cancel(self, id: str) -> ReviewJob:
        self.store.update(id, UNFINISHED, state="cancelled", stage=None)
        if cancel := self._cancels.get(id):
            cancel.set()
        return self.get(id)

    def delete(self, id: str) -> None:
        self.cancel(id)
        # The upload goes first, so that a kill cannot leave it where no list shows it.
        shutil.rmtree(self.folder / id, ignore_errors=True)
        self.store.delete(id)

    def _unfinished(self) -> list[ReviewJob]:
        return [job for job in self.store.jobs() if job.state in UNFINISHED]

    def _refuse_if_busy(self) -> None:
        if len(self._unfinished()) >= MAX_UNFINISHED:
            raise HTTPException(429, "Too many jobs are waiting.", {"Retry-After": "30"})

    def _read_upload(self, id: str, grid_json: bytes | None) -> Upload:
        """The grid is an argument, so that one which any server has changed is read anew."""
        if grid_json:
            grid = GRID.validate_json(grid_json)
            return Upload(Questionnaire(grid.questions), grid)
        job = self.get(id)
        upload = Upload(read_questionnaire(self.folder / id / job.name, job.layout))
        with self.store.changing:
            rows, total = self.store.rows(id), len(upload.numbers)
            if job.total != total or not all(upload.holds(r) or r.number > total for r in rows):
                self.store.renumber(id, upload.realigned(rows))
                self.store.update(id, (self.get(id).state,), total=total)
        return upload

    def _run_in_turn(self, id: str) -> None:
        while not self._closing.is_set():
            with suppress(Timeout), self._turn.acquire(timeout=0.5):
                self._run(id)
                break

    def _run(self, id: str) -> None:
        cancel = self._cancels[id] = threading.Event()
        try:
            if self._closing.is_set():
                return
            if self.store.update(id, UNFINISHED, state="running", stage="reading"):
                self._end(id, self._answer(id, cancel))
        except (CiteloopError, HTTPException) as error:
            self._end(id, str(error))
        except Exception:
            log.exception("The job %s failed", id)
            self._end(id, UNFORESEEN)
        finally:
            del self._cancels[id]

    def _end(self, id: str, why_stopped: str | None) -> None:
        if not self._closing.is_set():
            state = "stopped" if why_stopped else "done"
            self.store.update(id, ("running",), state=state, stage=None, detail=why_stopped)

    def _answer(self, id: str, cancel: threading.Event) -> str | None:
        """Gives why the run ended early, if it did."""
        self.check(id)
        upload, unread = self.upload(id), self._collection.sources().unread
        self.store.update(id, ("running",), stage="answering", skipped=unread)

        def keep(record: Record) -> None:
            with self.store.changing:
                job, new = self.store.job(id), upload.row_for(record)
                if self._closing.is_set() or not job or job.state != "running":
                    cancel.set()
                elif not (old := self.store.row(id, new.number)):
                    self.store.save_rows(id, [new])
                elif not old.mark and _replaces(new, old):
                    self.store.save_rows(id, [answered_again(old, new)])

        for record in upload.grid.unread_records().values() if upload.grid else ():
            keep(record)
        asked = Questionnaire(upload.grid.askable) if upload.grid else upload.questionnaire
        stopped = self._collection.answer(asked, on_record=keep, cancel=cancel).stopped
        self.check(id)  # the run may have found text that contradicts an approval
        return stopped


def answered_again(old: JobRow, new: JobRow, reviewer: str = "") -> JobRow:
    """The new row, with the history of the old."""
    event = RowEvent(action="answered again", reviewer=reviewer, answer=spoken(new.draft))
    return new.changed(history=[*old.history, event])


def _replaces(new: JobRow, old: JobRow) -> bool:
    """A failure does not take the place of an answer, and the same answer changes nothing."""
    if new.draft.status == "error" and old.draft.status != "error":
        return False
    shown = {"status", "answer", "verdict", "choices", "citations", "flags", "error"}
    return new.draft.model_dump(include=shown) != old.record.model_dump(include=shown)


def _no_such_job() -> HTTPException:
    return HTTPException(404, "There is no such job.")

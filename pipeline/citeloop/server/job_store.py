"""Uploaded questionnaires and their rows, kept so that they survive a restart."""

import threading
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, Self

from filelock import FileLock
from pydantic import Field, TypeAdapter

from citeloop.grid.plan import Each, Grid
from citeloop.questionnaires import Layout
from citeloop.records import Frozen, Question, Record, Skipped
from citeloop.storage.sqlite import connect

_FORMATS = (
    # Release 0.1 made these tables without noting their version.
    """CREATE TABLE IF NOT EXISTS jobs (id PRIMARY KEY, job);
    CREATE TABLE IF NOT EXISTS rows (
        revision INTEGER PRIMARY KEY AUTOINCREMENT, job, number, row, UNIQUE (job, number))""",
    """CREATE TABLE grids (job PRIMARY KEY, grid);
    CREATE INDEX changes ON rows (job, revision);
    CREATE INDEX marks ON rows (job) WHERE json_extract(row, '$.mark') IS NOT NULL""",
)
GRID = TypeAdapter(Grid)

JobState = Literal["queued", "running", "done", "cancelled", "stopped"]
UNFINISHED: tuple[JobState, ...] = ("queued", "running")
Mark = Literal["approved", "corrected", "rejected"]


def _now() -> datetime:
    return datetime.now(UTC)


class ReviewJob(Frozen):
    id: str
    name: str
    """The uploaded file's name."""
    layout: Layout
    each: Each | None = None
    """Set for a grid, whose cells are the job's rows."""
    created: datetime = Field(default_factory=_now)
    state: JobState = "queued"
    stage: Literal["reading", "answering"] | None = None
    """What a running job is doing."""
    total: int
    done: int = 0
    reviewed: int = 0
    detail: str | None = None
    """Why it stopped."""
    skipped: list[Skipped] = Field(default_factory=list)


class RowEvent(Frozen):
    action: Mark | Literal["undone", "answered again"]
    reviewer: str = ""
    at: datetime = Field(default_factory=_now)
    answer: str = ""
    """What was signed, rejected, returned to or newly found."""


class Lapse(Frozen):
    """Why a row's answer no longer holds, and what the row was until then."""

    reason: str
    mark: Mark | None
    record: Record


class UndoPoint(Frozen):
    """A row as it was before a mark."""

    mark: Mark | None
    record: Record
    decisions: int
    """How many decisions the mark added to the library."""


class JobRow(Frozen):
    number: int
    """Its place among the job's questions, from 1."""
    revision: int = 0
    """Grows with every change, so a client can ask for the rows `after` the last it has seen."""
    question: Question
    draft: Record
    """As the run gave it."""
    record: Record
    """As it is downloaded, after any review."""
    to_decide: bool
    mark: Mark | None = None
    note: str = ""
    lapse: Lapse | None = None
    history: list[RowEvent] = Field(default_factory=list)
    undo_points: list[UndoPoint] = Field(default_factory=list)
    decision: int = 0
    """The number of the library's latest decision on the question, after this row's last mark."""

    def changed(self, **fields: object) -> Self:
        return self.model_copy(update=fields)

    def without_lapse(self) -> Self:
        if not (lapse := self.lapse):
            return self
        return self.changed(mark=lapse.mark, record=lapse.record, lapse=None)

    @property
    def offered(self) -> Record:
        """The answer before the reviewer. A rejected one may be approved after all."""
        held = self.without_lapse()
        return held.draft if held.mark == "rejected" else held.record


class JobStore:
    """Several servers may share it. Whoever reads in order to write holds `changing`."""

    def __init__(self, folder: Path) -> None:
        self._database = connect(folder / "jobs-v1.sqlite", _FORMATS)
        self._lock = threading.Lock()
        self.changing = FileLock(folder / "changing.lock", poll_interval=0.005)

    def jobs(self, id: str | None = None) -> list[ReviewJob]:
        """The latest first."""
        query = """SELECT job,
            (SELECT count(*) FROM rows WHERE rows.job = id),
            (SELECT count(*) FROM rows INDEXED BY marks
                WHERE rows.job = id AND json_extract(row, '$.mark') IS NOT NULL)
            FROM jobs WHERE id = coalesce(?, id) ORDER BY rowid DESC"""
        return [
            ReviewJob.model_validate_json(job).model_copy(update={"done": done, "reviewed": marks})
            for job, done, marks in self._execute(query, id)
        ]

    def job(self, id: str) -> ReviewJob | None:
        """Without counting its rows."""
        found = self._execute("SELECT job FROM jobs WHERE id = ?", id)
        return ReviewJob.model_validate_json(found[0][0]) if found else None

    def add(self, job: ReviewJob, grid: Grid | None) -> None:
        if grid:
            self._execute("INSERT INTO grids VALUES (?, ?)", job.id, GRID.dump_json(grid))
        self._execute("INSERT INTO jobs VALUES (?, ?)", job.id, job.model_dump_json())

    def update(self, id: str, states: tuple[JobState, ...], **fields: object) -> bool:
        """Changes the job only if it is still there, and in one of these states."""
        with self.changing:
            if not (job := self.job(id)) or job.state not in states:
                return False
            changed = job.model_copy(update=fields).model_dump_json()
            self._execute("UPDATE jobs SET job = ? WHERE id = ?", changed, id)
            return True

    def delete(self, id: str) -> None:
        with self.changing:
            self._execute("DELETE FROM rows WHERE job = ?", id)
            self._execute("DELETE FROM grids WHERE job = ?", id)
            self._execute("DELETE FROM jobs WHERE id = ?", id)

    def grid_json(self, id: str) -> bytes | None:
        found = self._execute("SELECT grid FROM grids WHERE job = ?", id)
        return found[0][0] if found else None

    def update_grid(self, id: str, grid: Grid) -> None:
        self._execute("UPDATE grids SET grid = ? WHERE job = ?", GRID.dump_json(grid), id)

    def rows(self, id: str, after: int = 0, limit: int = -1) -> list[JobRow]:
        """In the order of their last change."""
        return self._rows("job = ? AND revision > ? ORDER BY revision LIMIT ?", id, after, limit)

    def row(self, id: str, number: int) -> JobRow | None:
        return next(iter(self._rows("job = ? AND number = ?", id, number)), None)

    def save_rows(self, id: str, rows: list[JobRow]) -> None:
        """All or none. The rows of a deleted job are dropped."""
        query = "REPLACE INTO rows (job, number, row) SELECT id, ?, ? FROM jobs WHERE id = ?"
        with self._lock, self._database:
            self._database.executemany(query, [(r.number, r.model_dump_json(), id) for r in rows])

    def renumber(self, id: str, rows: list[JobRow]) -> None:
        """Put these in the place of all the job's rows."""
        query = "INSERT INTO rows (job, number, row) VALUES (?, ?, ?)"
        with self._lock, self._database:
            self._database.execute("DELETE FROM rows WHERE job = ?", (id,))
            self._database.executemany(query, [(id, r.number, r.model_dump_json()) for r in rows])

    def _rows(self, condition: str, *values: object) -> list[JobRow]:
        found = self._execute(f"SELECT revision, row FROM rows WHERE {condition}", *values)
        return [JobRow.model_validate_json(row).changed(revision=number) for number, row in found]

    def _execute(self, query: str, *values: object) -> list[Any]:
        with self._lock, self._database:
            return self._database.execute(query, values).fetchall()

"""Answers a questionnaire: each distinct question once, and none that is already finished."""

import sqlite3
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from threading import Event

from citeloop.answer_store.question_key import key_of
from citeloop.answer_store.store import Stored
from citeloop.approvals.answering import Answered, Answering
from citeloop.errors import CiteloopError, InputError
from citeloop.grid.plan import Each, Grid, plan_grid
from citeloop.pipeline import Pipeline
from citeloop.progress import Progress
from citeloop.questionnaires import Questionnaire
from citeloop.records import UNFINISHED, Record
from citeloop.runs.changes import ChangeLog
from citeloop.runs.files import write_output
from citeloop.runs.run import OutputError, Run, RunInterrupted

OnRecord = Callable[[Record], None]

_GO_ON = "Run it again to go on."


class Batch:
    """One run."""

    def __init__(
        self,
        pipeline: Pipeline,
        database: sqlite3.Connection,
        questionnaire: Questionnaire,
        on_record: OnRecord | None = None,
        each: Each | None = None,
    ) -> None:
        self._started = time.monotonic()
        self._pipeline, self._database = pipeline, database
        self._questionnaire, self._on_record = questionnaire, on_record
        self._each = each
        self._grid: Grid | None = None
        self._fingerprint, self._version = pipeline.fingerprint, ""
        self._records: dict[str, Record] = {}
        self._reused = self._llm_calls = self._tokens = 0

    def run(self, output: Path | None, fresh: bool, progress: Progress, cancel: Event) -> Run:
        self._plan(progress)
        questions = self._questionnaire.questions
        unread = self._grid.unread_records() if self._grid else {}
        askable = self._grid.askable if self._grid else questions
        answering = Answering(self._pipeline, self._database, askable, fresh=fresh)
        self._version = answering.version
        for record in unread.values():
            self._keep(record)
        for answered in answering.known():
            self._deliver(answered)
        try:
            if waiting := len(questions) - len(self._records):
                with progress.task("Answering", waiting) as advance:
                    for answered in answering.ask(cancel):
                        self._deliver(answered)
                        advance(1)
        except KeyboardInterrupt:
            try:
                run = self._finish(output, f"Interrupted. {_GO_ON}")
            except OutputError as error:
                run = replace(error.run, output=None, stopped=f"Interrupted. {error}")
            raise RunInterrupted(run) from None
        except CiteloopError as error:
            if len(self._records) == len(unread):
                raise
            return self._finish(output, str(error))
        is_whole = len(self._records) == len(questions)
        return self._finish(output, None if is_whole else f"Cancelled. {_GO_ON}")

    def _plan(self, progress: Progress) -> None:
        """Says what will not be asked, and turns a grid's questions into one for each cell."""
        given = self._questionnaire
        for line in given.left_out:
            progress.notice(line)
        if self._each:
            self._grid = plan_grid(self._pipeline, given, self._each, progress)
            cells = self._grid.questions
            self._questionnaire = Questionnaire(cells, given.path, left_out=given.left_out)

    def _deliver(self, answered: Answered) -> None:
        _, record, origin = answered
        self._reused += origin == "store"
        if origin == "engine":
            self._llm_calls += record.llm_calls
            self._tokens += record.tokens
        self._keep(record)

    def _keep(self, record: Record) -> None:
        self._records[record.id] = record
        if self._on_record:
            self._on_record(record)

    def _finish(self, output: Path | None, stopped: str | None) -> Run:
        questions = self._questionnaire.questions
        finished = {
            key_of(question): Stored(self._fingerprint, self._version, record)
            for question in questions
            if (record := self._records.get(question.id)) and record.status != "error"
        }
        records = [self._records.get(q.id) or Record.failed(q, UNFINISHED) for q in questions]
        log = ChangeLog(self._database, finished, self._version)
        run = Run(
            questionnaire=self._questionnaire,
            records=records,
            output=output,
            seconds=time.monotonic() - self._started,
            reused=self._reused,
            llm_calls=self._llm_calls,
            tokens=self._tokens,
            skipped=self._grid.unread if self._grid else self._pipeline.index.skipped,
            changes=list(log.new.values()),
            recent_changes=log.recent(),
            notes={r.id: r.note for r in records if r.note and r.flags != ["approved"]},
            stopped=stopped,
            grid=self._grid,
        )
        try:
            if output:
                write_output(self._pipeline.settings, run, output)
        except InputError as error:
            raise OutputError(error, run) from error
        # Only now, so that a run which dies earlier leaves its changes for the next to report.
        log.save()
        return run

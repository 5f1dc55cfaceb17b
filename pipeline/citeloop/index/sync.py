"""Bringing the store in line with the files on disk."""

import hashlib
import time
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from citeloop.documents import is_supported, ocr_available
from citeloop.errors import InputError
from citeloop.index.entries import FileEntry
from citeloop.index.parsing import READING, parse_file
from citeloop.index.snapshot import Commit, Snapshot
from citeloop.index.store import PassageStore, PassageWriter, exclusive
from citeloop.index.walk import ListedFile, Listing, list_files
from citeloop.index.workers import ParseJob, Parsers
from citeloop.progress import Progress
from citeloop.records import IngestReport, Skipped
from citeloop.settings import Settings
from citeloop.storage.home import collection_home

COMMIT_SECONDS = 1.0
_MAX_HASHED_BYTES = 1 << 30


@dataclass
class _Plan:
    listing: Listing
    gone: list[str] = field(default_factory=list)
    suspect: list[ListedFile] = field(default_factory=list)
    """Files that are new, or may have changed."""


class Sync:
    """One pass over the collection."""

    def __init__(self, settings: Settings, progress: Progress, executor: Executor | None) -> None:
        self._settings = settings
        self._progress = progress
        self._executor = executor

    def run(self, previous: Snapshot | None) -> tuple[Snapshot, IngestReport]:
        listing = list_files(self._settings)
        home = collection_home(self._settings)
        store = PassageStore(home)
        before = after = _latest(store, previous.commit if previous else None)
        is_empty = not listing.skipped and all(file.is_own for file in listing.files.values())
        # A mistyped pattern must not empty the index, and turn every answer into "not found".
        if is_empty and (self._has_patterns or not before.id):
            raise InputError(self._why_empty())
        plan = self._plan(listing, before)
        if plan.gone or plan.suspect:
            with exclusive(home / "passages.lock", self._progress):
                if store.last_commit() != before.id:  # another writer came first
                    before = Commit(store)
                    plan = self._plan(list_files(self._settings), before)
                with store.writer() as writer:
                    self._apply(plan, before, writer)
                after = _latest(store, before)

        if plan.listing.alone and plan.listing.unreachable:
            raise InputError(f"{self._settings.docs} {plan.listing.skipped[0].reason}.")
        withheld = frozenset(filter(plan.listing.is_unreachable, after.entries))
        if previous and previous.commit is after and previous.withheld == withheld:
            snapshot = previous
        else:
            snapshot = Snapshot(after, withheld)
        old = snapshot if before is after else Snapshot(before, withheld)
        return snapshot, _report(old, snapshot, plan.listing)

    @cached_property
    def _ocr(self) -> bool:
        return self._settings.ocr and ocr_available()

    @property
    def _has_patterns(self) -> bool:
        return any(self._settings.include + self._settings.exclude)

    def _why_empty(self) -> str:
        if self._has_patterns:
            return f"--include and --exclude leave no file in {self._settings.docs}. Check them."
        return (
            f"{self._settings.docs} holds no documents (hidden files, question files and outputs "
            "do not count). Check --docs."
        )

    def _plan(self, listing: Listing, commit: Commit) -> _Plan:
        plan = _Plan(listing)
        plan.gone = [
            name
            for name in commit.entries
            if name not in listing.files and not listing.is_unreachable(name)
        ]
        for name, file in sorted(listing.files.items()):
            entry = commit.entries.get(name)
            if not (
                entry and file.stamp and entry.stamp == file.stamp and self._is_valid(entry, file)
            ):
                plan.suspect.append(file)
        return plan

    def _is_valid(self, entry: FileEntry, file: ListedFile) -> bool:
        """Whether the same bytes would be read the same way now."""
        is_same_code = entry.reading == READING and entry.ocr in (None, self._ocr)
        return is_same_code and entry.is_own == file.is_own

    def _apply(self, plan: _Plan, commit: Commit, writer: PassageWriter) -> None:
        for name in plan.gone:
            writer.remove(name)
        jobs = []
        for file in plan.suspect:
            try:
                if job := self._examine(file, commit.entries.get(file.name), writer):
                    jobs.append(job)
            except OSError as error:
                plan.listing.mark_unreachable(file.name, error)
        if jobs:
            self._read(jobs, plan.listing, writer)
        writer.commit()

    def _examine(
        self, file: ListedFile, entry: FileEntry | None, writer: PassageWriter
    ) -> ParseJob | None:
        """The job of parsing the file, unless it can be settled without."""
        blank = FileEntry(file.name, file.stamp, "", READING, file.is_own)
        path = Path(file.path)
        if not is_supported(path):
            writer.put(parse_file(file.path, blank, ocr=False, alone=False))
            return None
        if file.size > _MAX_HASHED_BYTES:  # its reader refuses it sooner than it is hashed
            return ParseJob(file, blank)
        with path.open("rb") as content:
            content_hash = hashlib.file_digest(content, "sha256").hexdigest()
        if entry and entry.hash == content_hash and self._is_valid(entry, file):
            if entry.stamp != file.stamp:
                writer.put_entry(replace(entry, stamp=file.stamp))
            return None
        return ParseJob(file, replace(blank, hash=content_hash))

    def _read(self, jobs: list[ParseJob], listing: Listing, writer: PassageWriter) -> None:
        parsers = Parsers(
            cores=self._settings.cores, ocr=self._ocr, alone=listing.alone, executor=self._executor
        )
        committed = time.monotonic()
        with (
            self._progress.task("Reading", len(jobs)) as advance,
            closing(parsers.parse(jobs)) as results,
        ):
            for finished in results:
                for job, parsed in finished:
                    if isinstance(parsed, OSError):
                        listing.mark_unreachable(job.file.name, parsed)
                    else:
                        writer.put(parsed)
                advance(len(finished))
                if time.monotonic() - committed > COMMIT_SECONDS:
                    writer.commit()
                    committed = time.monotonic()


def _latest(store: PassageStore, known: Commit | None) -> Commit:
    return known if known and known.id == store.last_commit() else Commit(store)


def _report(before: Snapshot, after: Snapshot, listing: Listing) -> IngestReport:
    old, new = before.hashes, after.hashes
    kept = old.keys() & new.keys()
    unchanged = sum(old[source] == new[source] for source in kept)
    unread = [Skipped(source=s, reason=r) for entry in after.entries for s, r in entry.skipped]
    return IngestReport(
        added=len(new) - len(kept),
        changed=len(kept) - unchanged,
        removed=len(old) - len(kept),
        unchanged=unchanged,
        skipped=sorted(listing.skipped + unread, key=lambda skipped: skipped.source),
    )

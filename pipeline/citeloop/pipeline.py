"""One collection, wired up: its index, an engine, and the graph over them."""

import hashlib
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from citeloop.cluster import Cluster, with_absolute_paths
from citeloop.engines.local.engine import LocalEngine
from citeloop.errors import InputError
from citeloop.graph.events import OnEvent
from citeloop.index import Index
from citeloop.parallel import as_finished
from citeloop.ports import Inquiry, Query
from citeloop.progress import Progress
from citeloop.records import GradedPassage, IngestReport, Question, Record
from citeloop.settings import Settings

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from citeloop.engines.llm.engine import LlmEngine
    from citeloop.graph.services import Graph, Services
    from citeloop.models.llm.prompter import Prompter

# These change how fast or where a run goes, never what it answers.
_NO_BEARING_ON_ANSWERS = {
    *("docs", "home", "cores", "concurrency", "timeout", "token_budget"),
    *("tracing", "cluster", "chroma"),
}

_ANSWERING_CODE = ("engines", "graph", "index", "models", "text", "passages.py", "ports.py")

asked_at: ContextVar[float | None] = ContextVar("asked_at", default=None)
"""When work that waited in a queue was asked for, by `time.monotonic`. Any sync that began after
that is fresh enough for it, so all that waited together shares one walk of the documents."""


class Pipeline:
    """Answers from the index as it is. It knows nothing of stored answers or approvals."""

    def __init__(
        self,
        settings: Settings,
        progress: Progress | None = None,
        *,
        chat_model: "BaseChatModel | None" = None,
        index: Index | None = None,
        **own_parts: Any,
    ) -> None:
        """`own_parts` replace fields of `Services`, such as `grader`."""
        if settings.language and not (settings.model or chat_model):
            raise InputError("Translating answers needs an LLM. Add --model, or drop --language.")
        self.settings, self.progress = settings, progress or Progress()
        self.index = index or Index(settings, self.progress)
        self._cluster = None
        if settings.cluster:
            if chat_model or own_parts:
                raise InputError("Parts of your own cannot be sent to workers. Drop `cluster`.")
            self._cluster = Cluster(settings, self.index, self.progress, Pipeline)
        self.local = LocalEngine(settings, self.index, self.progress)
        self._chat_model, self._own_parts = chat_model, own_parts
        self._syncing = threading.Lock()
        self._last_sync: tuple[float, IngestReport] | None = None

    def sync(self) -> IngestReport:
        """Bring the passages up to date with the documents. Searches embed what they reach."""
        asked = asked_at.get() or time.monotonic()
        if report := self._synced_since(asked):
            return report
        with self._syncing:
            if not (report := self._synced_since(asked)):
                began, report = time.monotonic(), self._sync()
                self._last_sync = began, report
            return report

    def ingest(self) -> IngestReport:
        """`sync`, and embed every passage, so that no question has to wait for that."""
        report = self.sync()
        self.local.sync_vectors()
        return report

    def _synced_since(self, moment: float) -> IngestReport | None:
        last = self._last_sync
        return last[1] if last and last[0] > moment else None

    def sync_passages(self) -> IngestReport:
        """Read what is new or changed, and embed nothing."""
        return self.index.sync_passages(self._cluster.parsers if self._cluster else None)

    def _sync(self) -> IngestReport:
        report = self.sync_passages()
        if self._cluster and self.settings.vectors:  # here, since workers would take turns to embed
            self.index.sync_vectors(self._cluster.spread(self.local.embedder))
        return report

    def prepare(self) -> IngestReport:
        """Get ready to answer. The graph is built first, so that a missing key shows at once."""
        _ = self.graph
        return self.sync()

    def search(self, query: str, limit: int, document: str | None = None) -> list[GradedPassage]:
        if not query.strip():
            raise InputError("The query is empty. Type what to search for.")
        inquiry = Inquiry(query, self.settings.source, document=document)
        hits = self.local.retriever.retrieve(inquiry, Query(query))
        ranked = self.local.ranker.rank(inquiry, hits, limit)
        return [GradedPassage.of(hit.passage, grade=hit.grade) for hit in ranked]

    def answer(
        self,
        question: Question,
        on_event: OnEvent | None = None,
        together: Sequence[Question] = (),
    ) -> Record:
        """`together` are the questions, this one among them, that share an LLM's calls."""
        if self._cluster:
            return self._cluster.answer(question, self.fingerprint, together)
        from citeloop.graph.asking import as_asked, ask
        from citeloop.tracing import traced

        asked = as_asked(question) | {"together": list(together)}
        with traced(self.settings) as config:
            return ask(self.graph, asked, on_event, config)

    def answer_all(self, questions: Iterable[Question]) -> Iterator[tuple[Question, Record]]:
        """Each record as it finishes. A `RunStoppedError` comes after those that did."""
        _ = self.graph  # built once, before the threads would each build it
        from citeloop.graph.asking import in_groups

        def answer_group(group: list[Question]) -> list[Record]:
            return [self.answer(question, together=group) for question in group]

        # The first of a group makes the LLM call that the others read, so they go in turn.
        groups = in_groups(questions) if self.llm else ([question] for question in questions)
        for group, records in as_finished(answer_group, groups, self.questions_at_once):
            yield from zip(group, records, strict=True)

    @property
    def questions_at_once(self) -> int:
        if self._cluster:
            # Each worker has a limit of its own on LLM requests, so the whole is limited here.
            # Otherwise, a worker that has its next question at hand never waits for the network.
            return self.settings.concurrency if self.llm else 3 * self._cluster.threads
        waits_on_network = self.llm or self.settings.web
        # One thread more than there are cores keeps the models busy while another runs Python.
        return self.settings.cores + (self.settings.concurrency if waits_on_network else 1)

    @cached_property
    def llm(self) -> "LlmEngine | None":
        if not (self.settings.model or self._chat_model):
            return None
        from citeloop.engines.llm.engine import LlmEngine

        local = self.local
        return LlmEngine(
            self.settings,
            self.progress,
            self.index,
            local.retriever,
            local.ranker.rank,
            local.judge,
            chat_model=self._chat_model,
        )

    @property
    def writer(self) -> "Prompter | None":
        """The LLM that writes answers, with its prompts, if there is one."""
        return self.llm.writer if self.llm else None

    @cached_property
    def services(self) -> "Services":
        from citeloop.graph.services import Services

        engine = self.llm or self.local
        services = Services(self.local.retriever, engine.grader, engine.rewriter, engine.answerer)
        if self.llm:
            services = replace(services, translator=self.llm.translator)
        if self.settings.web:
            from citeloop.engines.web import TavilySearch

            services = replace(services, web=TavilySearch(self.settings))
        return replace(services, **self._own_parts)

    @cached_property
    def graph(self) -> "Graph":
        from citeloop.graph.services import Limits
        from citeloop.graph.supervisor import build_supervisor

        settings = self.settings
        if settings.tracing and not self._cluster:
            from citeloop.tracing.outbox import outbox_for

            receiver = outbox_for(settings.tracing).receiver
            self.progress.notice(
                f"Questions, passages and answers go to {receiver.name} at {receiver.host}."
            )
        limits = Limits(settings.evidence, settings.max_rewrites, settings.min_confidence)
        return build_supervisor(self.services, limits, settings.source)

    @cached_property
    def fingerprint(self) -> str:
        """Differs whenever the code, prompts or settings could answer differently."""
        settings = with_absolute_paths(self.settings)
        digest = hashlib.sha256(settings.model_dump_json(exclude=_NO_BEARING_ON_ANSWERS).encode())
        digest.update(_answering_code())
        digest.update(repr(self.local.glossary.groups).encode())
        digest.update((self.llm.fingerprint if self.llm else "").encode())
        # A user's own parts are opaque, so nothing that they answered is taken for current later.
        if self._own_parts or self._chat_model:
            digest.update(uuid4().bytes)
        return digest.hexdigest()[:16]


@cache
def _answering_code() -> bytes:
    """A hash of the code, prompts and weights that decide answers, and of nothing else."""
    digest = hashlib.sha256()
    for part in (Path(__file__).with_name(name) for name in _ANSWERING_CODE):
        for path in (part, *sorted(part.rglob("*"))):
            if path.is_file() and "__pycache__" not in path.parts:
                digest.update(path.read_bytes())
    return digest.digest()

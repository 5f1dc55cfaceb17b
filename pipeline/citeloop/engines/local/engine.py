"""The local engine's parts, wired to one index."""

from functools import cached_property

from citeloop.engines.filings.answering import FilingAnswerer, FilingGrader
from citeloop.engines.filings.questions import Filings
from citeloop.engines.local.answerer import LocalAnswerer
from citeloop.engines.local.evidence import EvidenceReader
from citeloop.engines.local.glossary import Glossary
from citeloop.engines.local.grader import LocalGrader
from citeloop.engines.local.parties import PartiesFirst
from citeloop.engines.local.question import QuestionParser
from citeloop.engines.local.relevance import Relevance
from citeloop.engines.local.retriever import Embedders, HybridRetriever
from citeloop.engines.local.rewriter import LocalRewriter
from citeloop.engines.local.span_answers import SpanAnswers
from citeloop.index import Index
from citeloop.models.onnx.defaults import (
    ENGLISH,
    ENGLISH_EMBEDDER,
    ENGLISH_READER,
    MULTILINGUAL_EMBEDDER,
)
from citeloop.models.onnx.embedder import LocalEmbedder
from citeloop.models.onnx.encoders import ModelStore
from citeloop.models.onnx.judge import Judge
from citeloop.ports import Embedder
from citeloop.progress import Progress
from citeloop.settings import Settings

_ENGLISH_SHARE_FOR_AN_ENGLISH_EMBEDDER = 0.8
# Above this, an English question does not fetch two large models for a stray page.
_ENGLISH_SHARE_OF_AN_ENGLISH_COLLECTION = 0.9


class LocalEngine:
    def __init__(self, settings: Settings, index: Index, progress: Progress) -> None:
        self._settings, self._index, self._progress = settings, index, progress
        self.models = ModelStore(settings, progress)
        self.judge = Judge(self.models)
        self.glossary = Glossary(settings.glossary)
        filings = Filings(index)
        self.questions = questions = QuestionParser(index, self.glossary, filings)
        self.relevance = relevance = Relevance(
            settings.reranker, self.models, self._is_multilingual
        )
        self.retriever = HybridRetriever(
            index, questions, self._embedders_for, settings.evidence, filings
        )
        self.ranker = FilingGrader(LocalGrader(questions, relevance, index), filings)
        self.rewriter = LocalRewriter(questions, index)
        evidence = EvidenceReader(self.judge, LocalEmbedder(ENGLISH_EMBEDDER, self.models))
        spans = SpanAnswers(settings.reader or ENGLISH_READER, self.models, evidence)
        multilingual = LocalEmbedder(MULTILINGUAL_EMBEDDER, self.models)
        self.text_answerer = LocalAnswerer(questions, evidence, spans, relevance, multilingual)
        answerer = FilingAnswerer(self.text_answerer, filings)
        parties_first = PartiesFirst(self.ranker, answerer, questions, index, self.judge)
        self.grader = self.answerer = parties_first

    def sync_vectors(self) -> None:
        if self._settings.vectors:
            self._index.sync_vectors(self.embedder)

    @property
    def embedder(self) -> Embedder:
        """The user's, or else the one that suits the collection's languages."""
        if self._settings.embedding_model:
            return self._remote_embedder
        is_english = self._english_share() >= _ENGLISH_SHARE_FOR_AN_ENGLISH_EMBEDDER
        default = ENGLISH_EMBEDDER if is_english else MULTILINGUAL_EMBEDDER
        return LocalEmbedder(self._settings.embedder or default, self.models)

    @cached_property
    def _remote_embedder(self) -> Embedder:
        from citeloop.models.llm.embedder import RemoteEmbedder

        return RemoteEmbedder(self._settings, self._progress)

    def _embedders_for(self, language: str) -> Embedders:
        if not self._settings.vectors:
            return Embedders()
        main = self.embedder
        if self._settings.embedder or main.name != ENGLISH_EMBEDDER:
            return Embedders(main)
        multilingual = LocalEmbedder(MULTILINGUAL_EMBEDDER, self.models)
        if language != ENGLISH:
            return Embedders(multilingual)
        return Embedders(
            main, for_other_languages=multilingual if self._is_multilingual() else None
        )

    def _is_multilingual(self) -> bool:
        return self._english_share() < _ENGLISH_SHARE_OF_AN_ENGLISH_COLLECTION

    def _english_share(self) -> float:
        passages = self._index.passage_count
        return self._index.languages()[ENGLISH] / passages if passages else 1.0

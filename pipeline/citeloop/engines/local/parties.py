"""Who an agreement is between.

Every clause speaks of "the parties", and the one sentence that names them often does not. So no
search finds it, and it is too long for the reader. Code reads it, and the judge says whether such
names are what the question asks for.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from citeloop.engines.local.excerpts import LONGEST_QUOTE_WORDS, word_count
from citeloop.engines.local.question import QuestionParser
from citeloop.index import Index
from citeloop.models.onnx.defaults import ENGLISH
from citeloop.models.onnx.judge import Judge
from citeloop.passages import Passage
from citeloop.ports import Answerer, Draft, Grader, Grading, Hit, Inquiry, Query, Quote
from citeloop.text.preambles import preamble_of

_OPENING_CHARACTERS = 15_000  # room for a title page and the contents
_MOST_DOCUMENTS = 20
_SURELY_ASKED = 0.8
_NAMES_THE_PARTIES = "The parties to this agreement are Oak, Inc. and Elm Corporation."
_JOINT = "\n\n"


class _Named(NamedTuple):
    answer: str
    """The names, or the whole clause where they could not be picked out of it for sure."""
    quotes: dict[Passage, str]


class PartiesFirst:
    """A grader and an answerer that leave every other question to those that they are given."""

    def __init__(
        self,
        grader: Grader,
        answerer: Answerer,
        questions: QuestionParser,
        index: Index,
        judge: Judge,
    ) -> None:
        self._grader, self._answerer = grader, answerer
        self._questions, self._index, self._judge = questions, index, judge
        self._named_in = lru_cache(256)(lambda source, _: _read(index.passages_of(source)))

    def grade(self, inquiry: Inquiry, hits: Sequence[Hit]) -> Grading:
        if not (named := self._asked_for(inquiry)):
            return self._grader.grade(inquiry, hits)
        kept = [Hit(passage, Query(inquiry.text), 1.0, grade=1.0) for passage in named.quotes]
        others = [hit for hit in hits if hit.passage not in named.quotes]
        return Grading([*kept, *others], kept, sufficient=True)

    def answer(self, inquiry: Inquiry, kept: Sequence[Hit], rejected: Sequence[str]) -> Draft:
        named = self._asked_for(inquiry)
        if not named or named.quotes.keys() - {hit.passage for hit in kept}:
            return self._answerer.answer(inquiry, kept, rejected)
        quotes = tuple(Quote(text, passage.id) for passage, text in named.quotes.items())
        return Draft(named.answer, quotes)

    def _asked_for(self, inquiry: Inquiry) -> _Named | None:
        question = self._questions.parse(inquiry)
        if question.language != ENGLISH or question.kind not in ("fact", "list"):
            return None
        if self._questions.parts(inquiry) or not (named := self._the_one_agreement(inquiry)):
            return None
        [judgement] = self._judge.weigh(question.text, [_NAMES_THE_PARTIES])
        return named if judgement.yes > _SURELY_ASKED else None

    def _the_one_agreement(self, inquiry: Inquiry) -> _Named | None:
        """It may have amendments, but no other agreement may be meant just as well."""
        allowed = self._index.sources_allowed(inquiry.sources, inquiry.document)
        sources = self._index.titles().keys() if allowed is None else allowed
        subjects = self._questions.parse(inquiry).subjects
        named_by_it = [source for source in subjects if source in sources]
        meant = named_by_it or sources
        if len(meant) > (_MOST_DOCUMENTS if named_by_it or inquiry.document else 1):
            return None
        found = [named for s in sorted(meant) if (named := self._named_in(s, self._index.version))]
        sets_of_names = {frozenset(named.answer.casefold().split("; ")) for named in found}
        return found[0] if len(sets_of_names) == 1 else None


def _read(passages: Sequence[Passage]) -> _Named | None:
    text = _JOINT.join(passage.text for passage in passages)[:_OPENING_CHARACTERS]
    if not (preamble := preamble_of(text)):
        return None
    answer = "; ".join(preamble.names) or " ".join(text[preamble.start : preamble.end].split())
    if word_count(answer) > LONGEST_QUOTE_WORDS:
        return None
    return _Named(answer, dict(_pieces(passages, preamble.start, preamble.end)))


def _pieces(passages: Sequence[Passage], start: int, end: int) -> Iterator[tuple[Passage, str]]:
    """What each passage has of that stretch of their joined text."""
    at = 0
    for passage in passages:
        if piece := passage.text[max(start - at, 0) : max(end - at, 0)].strip():
            yield passage, piece
        at += len(passage.text) + len(_JOINT)

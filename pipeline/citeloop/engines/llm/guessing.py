"""The local engine's guess at an answer. A strong model overrules it, and a small one needs it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from citeloop.engines.llm.hits import is_one_step, passages_of
from citeloop.engines.local.confidence import most_likely
from citeloop.engines.local.conflicts import speaks_as_fully
from citeloop.engines.local.engine import LocalEngine
from citeloop.engines.local.excerpts import Excerpt, excerpts_of
from citeloop.passages import Passage
from citeloop.ports import Hit, Inquiry

SURE = 0.8


@dataclass(frozen=True)
class Guess:
    words: str
    excerpt: Excerpt
    passages: list[Passage]
    """Those that the model should read, the excerpt's first."""

    @property
    def lead(self) -> Passage:
        return replace(self.excerpt.passage, text=self.words)

    @property
    def sentence(self) -> Passage:
        return replace(self.excerpt.passage, text=self.excerpt.text)


class Guesser:
    def __init__(self, local: LocalEngine, min_confidence: float) -> None:
        self._local, self._min_confidence = local, min_confidence

    def guess(self, inquiry: Inquiry, kept: Sequence[Hit]) -> Guess | None:
        """None where the local engine would decline."""
        best = most_likely(self._local.answerer.candidates(inquiry, kept))
        if not best or best.confidence < self._min_confidence:
            return None
        excerpt = best.excerpts[0]
        passages = sorted(passages_of(kept), key=lambda passage: passage != excerpt.passage)
        is_span = best.form in ("span", "span_in_a_manual") and best.answer in excerpt.text
        if is_span and best.confidence >= SURE and is_one_step(kept):
            passages = [p for p in passages if self._may_bear_on(inquiry, excerpt, p)]
        # A cell would seem to stand in the table's first column.
        words = best.answer if is_span and not excerpt.labelled_cells else excerpt.text
        return Guess(words, excerpt, passages)

    def _may_bear_on(self, inquiry: Inquiry, sure: Excerpt, passage: Passage) -> bool:
        """More on the same topic only distracts, unless it could give another answer."""
        if passage == sure.passage or passage.topic != sure.passage.topic:
            return True
        need = self._local.analyst.need_of(inquiry)
        return any(speaks_as_fully(need, sure, other) for other in excerpts_of(passage))

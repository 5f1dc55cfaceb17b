"""Where a cited quote stands in the documents now."""

from typing import NamedTuple

from citeloop.passages import Passage
from citeloop.records import Citation
from citeloop.sources import Sources
from citeloop.text.quotes import find_quote


class QuotePlace(NamedTuple):
    passage: Passage
    span: slice
    """In the passage's `shown_text`."""

    @property
    def page(self) -> int | None:
        above = len(self.passage.shown_text) - len(self.passage.text)
        return self.passage.page_at(self.span.start - above)


def quote_place(cited: Citation, sources: Sources) -> QuotePlace | None:
    passage = sources.locate(cited)
    span = passage and find_quote(cited.quote, passage.shown_text)
    return QuotePlace(passage, span) if passage and span else None

"""The documents as a person reads them: page by page, and at the place of a quote."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from citeloop.errors import InputError
from citeloop.index.patterns import matcher
from citeloop.passages import Passage
from citeloop.pipeline import Pipeline
from citeloop.records import Citation, Skipped
from citeloop.storage.home import docs_path
from citeloop.text.quotes import find_quote

PART_CHARACTERS = 8_000


@dataclass(frozen=True)
class DocumentPage:
    number: int
    passages: list[Passage]


@dataclass(frozen=True)
class QuotePlace:
    passage: Passage
    span: slice
    """In the passage's `shown_text`."""

    @property
    def page(self) -> int | None:
        above = len(self.passage.shown_text) - len(self.passage.text)
        return self.passage.page_at(self.span.start - above)


class Sources:
    """The documents that `--source` allows, as they were when this was made.

    Everything comes from the index, so no name can lead to a file outside it.
    """

    def __init__(self, pipeline: Pipeline) -> None:
        pipeline.sync_passages()
        self._index, self._docs = pipeline.index, docs_path(pipeline.settings)
        self._patterns = pipeline.settings.source
        titles = self._index.titles()
        allowed = self._index.sources_allowed(self._patterns, None) or titles
        self.titles = {source: titles[source] for source in allowed}
        """The title of each source that was read."""

    @property
    def unread(self) -> list[Skipped]:
        is_allowed = matcher(self._patterns or ["*"], self._docs)
        return [skipped for skipped in self._index.skipped if is_allowed(skipped.source)]

    def passages(self, source: str) -> list[Passage]:
        """In reading order. An unknown source has none."""
        return self._index.passages_of(source) if source in self.titles else []

    def pages(self, source: str) -> list[DocumentPage]:
        """From the first to the last that has text. A document without pages is cut into parts."""
        if not (passages := self.passages(source)):
            raise InputError(f"No text was read from {source!r}.")
        is_printed = any(passage.page for passage in passages)
        numbers = [p.page or 1 for p in passages] if is_printed else _part_numbers(passages)
        pages = [DocumentPage(number, []) for number in range(1, max(numbers) + 1)]
        for passage, number in zip(passages, numbers, strict=True):
            pages[number - 1].passages.append(passage)
        return pages

    def locate(self, cited: Citation) -> QuotePlace | None:
        """Where the quote stands now, on the cited page if it is there still."""
        passages = sorted(
            self.passages(cited.source),
            key=lambda p: (cited.quote not in p.text, p.page != cited.page),
        )
        for passage in passages:
            if span := find_quote(cited.quote, passage.shown_text):
                return QuotePlace(passage, span)
        return None

    def file(self, source: str) -> Path | None:
        """None for a source that is only a part of a file, or that links out of the folder."""
        path = (self._docs / source if self._docs.is_dir() else self._docs).resolve()
        is_own = source in self.titles and path.is_relative_to(self._docs) and path.is_file()
        return path if is_own else None


def _part_numbers(passages: Sequence[Passage]) -> list[int]:
    numbers, part, size = [], 1, 0
    for passage in passages:
        if size >= PART_CHARACTERS:
            part, size = part + 1, 0
        size += len(passage.text)
        numbers.append(part)
    return numbers

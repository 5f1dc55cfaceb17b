"""Turns a reader's blocks into a document: its title, its whole text and its passages."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from math import ceil

from citeloop.documents.characters import ordinary
from citeloop.documents.forms import filled_in
from citeloop.documents.model import (
    BULLET,
    PAGE_TURN,
    Block,
    Content,
    Document,
    Heading,
    Page,
    Part,
    Prose,
    Table,
    Unsearched,
)
from citeloop.documents.outline import Rank, with_headings
from citeloop.documents.sizes import (
    LONGEST_HEADING,
    LONGEST_ROW,
    PASSAGE_SIZE,
    ROWS_PER_PASSAGE,
    size_of,
)
from citeloop.documents.splitting import split
from citeloop.passages import Passage, cells
from citeloop.text.sentences import lead_ins, sentence_spans

_BEFORE_BULLET = re.compile(rf"\n\n(?= *{BULLET})")
_THROUGH_PAGE_TURN = re.compile(f"[^{PAGE_TURN}]*{PAGE_TURN}.*|[^{PAGE_TURN}]+")
_INTERRUPTION = "\n\n.\n\n"
"""A paragraph that introduces nothing, and after which a list may go on."""


def assemble(content: Content, source: str, name_in_words: str) -> Document:
    read = _with_prose_joined([_in_ordinary_characters(block) for block in content.blocks])
    blocks = list(_without_unfilled(read))
    heading = _opening_heading(blocks)
    title = _title(heading, name_in_words) if content.title is None else ordinary(content.title)
    title_heading = heading.text if heading and heading.text in title else title
    if content.text and blocks == read:
        text = ordinary(content.text)
    else:
        text = "\n\n".join(filter(None, map(_shown, blocks)))
    cutter = _Cutter(source, title, title_heading, list(with_headings(blocks)))
    return Document(source, title, cutter.cut(), text)


def _in_ordinary_characters(block: Block) -> Block:
    match block:
        case Table(rows, header):
            rows, lead_in = [*map(ordinary, rows)], ordinary(block.lead_in)
            return replace(block, rows=rows, header=ordinary(header), lead_in=lead_in)
        case Heading(text):
            return replace(block, text=ordinary(text), markup=ordinary(block.markup))
        case Prose(text) | Unsearched(text):
            return replace(block, text=ordinary(text))
        case _:
            return block


def _with_prose_joined(blocks: list[Block]) -> list[Block]:
    joined: list[Block] = []
    for is_joined, run in groupby(blocks, lambda each: isinstance(each, Prose) and not each.is_raw):
        if is_joined:
            text = "\n\n".join(block.text for block in run if isinstance(block, Prose))
            joined.append(Prose(_BEFORE_BULLET.sub("\n", text)))
        else:
            joined.extend(run)
    return joined


def _without_unfilled(blocks: list[Block]) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, Prose):
            text, left_out = filled_in(block.text)
            yield replace(block, text=text)
            yield from (Unsearched(f"[Not ticked or not filled in: {each}]") for each in left_out)
        else:
            yield block


def _opening_heading(blocks: list[Block]) -> Heading | None:
    """The first heading, if it stands above all the others and is not just the first chapter."""
    headings = [block for block in blocks if isinstance(block, Heading)]
    if not headings or headings[0] not in blocks[:4] or isinstance(blocks[0], Part):
        return None
    first, *others = headings
    is_alone = all(other.level > first.level for other in others)
    return first if first.level == 0 or is_alone else None


def _title(heading: Heading | None, name_in_words: str) -> str:
    """The largest type on a printed page may be a letterhead, so the file name stays with it."""
    if heading is None:
        return name_in_words
    if heading.in_text and name_in_words.casefold() not in heading.text.casefold():
        return f"{heading.text} ({name_in_words})"
    return heading.text


def _shown(block: Block) -> str:
    match block:
        case Page(number):
            return f"[Page {number}]"
        case Part(name):
            return f"[{name}]"
        case Table(rows, header):
            return "\n".join([header, *rows] if header and block.shows_header else rows)
        case Heading(in_text=True):
            return ""
        case Heading(text, markup=markup):
            return markup or text
        case _:
            return block.text.replace(PAGE_TURN, "").strip("\n")


class _LeadIns:
    """The sentences that introduce lists, found in a whole section at once, since lists run on."""

    def __init__(self, blocks: list[Block]) -> None:
        texts: list[str] = []
        edges = [0]
        self._starts: dict[int, int] = {}
        length = 0
        for block in blocks:
            match block:
                case Prose():
                    self._starts[id(block)] = length
                    texts.append(f"{block.text.rstrip()}\n\n")
                case Page() | Unsearched():
                    continue
                case Heading(in_text=True) if block.level >= Rank.CLAUSE:
                    continue  # A clause may be an item of a list.
                case Table() | Heading(in_text=True, level=Rank.UNNUMBERED):
                    texts.append(_INTERRUPTION)  # Such a heading may be just "REDACTED".
                case _:
                    edges.append(length)
                    continue
            length += len(texts[-1])
        text = "".join(texts)
        self._lines = [
            (start + line, [text[start + a : start + b] for a, b in spans])
            for start, end in pairwise([*edges, length])
            for line, spans in lead_ins(text[start:end])
        ]

    def before(self, prose: Prose, offset: int) -> str:
        """Those that introduce the item at this place, and stand before it."""
        at = self._starts[id(prose)] + offset
        _, found = self._lines[bisect_right(self._lines, at, key=lambda line: line[0]) - 1]
        return "\n".join(" ".join(sentence.replace(PAGE_TURN, "").split()) for sentence in found)


class _Cutter:
    """Walks through the blocks, and keeps track of the place that each passage is in."""

    def __init__(self, source: str, title: str, title_heading: str, blocks: list[Block]) -> None:
        self.source = source
        self.title = title
        self.title_heading = title_heading
        self.blocks = blocks
        self.lead_ins = _LeadIns(blocks)
        self.passages: list[Passage] = []
        self.page: int | None = None
        self.part = ""
        self.headings: list[Heading] = []
        self.bare: tuple[Heading, int | None] | None = None
        """The last heading and its page, until a passage comes under it."""
        self.introduction = ""
        """The prose that stands directly above, which may be a table's caption."""

    def cut(self) -> list[Passage]:
        for block in self.blocks:
            match block:
                case Page(number):
                    self.page = number
                case Part(name):
                    self._close_headings(0)
                    self.part = name
                case Heading(level=level):
                    self._close_headings(level)
                    self.headings.append(block)
                    self.bare = None if block.in_text else (block, self.page)
                case Prose():
                    self._add_prose(block)
                case Table():
                    self._add_table(block)
        self._close_headings(0)
        return self.passages

    def _close_headings(self, level: int) -> None:
        """A heading with nothing under it is a statement, and becomes a passage itself."""
        if self.bare and self.bare[0].level >= level:
            heading, page = self.bare
            for text in split(heading.markup or heading.text):
                self._add(text, page)
        self.headings = [heading for heading in self.headings if heading.level < level]
        self.introduction = ""

    def _location(self) -> str:
        """The two nearest headings. A clause keeps its article, whatever lies between them."""
        headings = [each for each in self.headings if self.part or each.text != self.title_heading]
        names = [heading.text for heading in headings]
        if self.part:
            return ": ".join([self.part, *names[-1:]])
        is_clause = len(names) > 2 and headings[-2].level >= Rank.CLAUSE
        return " > ".join(names[-3:] if is_clause else names[-2:])

    def _add_prose(self, prose: Prose) -> None:
        # What follows a sentence that runs over the page's end, such as a note, is on this page.
        for stretch in _THROUGH_PAGE_TURN.finditer(prose.text):
            at, page = stretch.start(), self.page
            for text in self._split_under_heading(stretch[0], prose.is_raw):
                at = prose.text.index(text, at)
                self._add(text, page, lead_in=self.lead_ins.before(prose, at))
                at += len(text)
                page = page + 1 if page and PAGE_TURN in text else page
        self.introduction = prose.text

    def _split_under_heading(self, text: str, is_wrapped: bool) -> list[str]:
        """A heading that opens the prose stays with its first passage, even if that is full."""
        pieces = split(text, is_wrapped=is_wrapped)
        if len(pieces) > 1 and self.headings and self.headings[-1].in_text:
            first, second, *rest = pieces
            is_heading = first.rstrip(".").endswith(self.headings[-1].text[-20:].rstrip("."))
            if is_heading and size_of(first) <= LONGEST_HEADING:
                end = text.index(second, len(first)) + len(second)
                return [text[:end].strip(), *rest]
        return pieces

    def _add_table(self, table: Table) -> None:
        caption = _caption(self.introduction)
        if self.headings and caption == self.headings[-1].text:
            caption = ""
        lead_in = "\n".join(filter(None, (caption, table.lead_in)))
        for start, end in _row_groups(table.rows):
            rows = ""
            if table.numbers:
                first, last = table.numbers[start], table.numbers[end - 1]
                rows = f"row {first}" if first == last else f"rows {first}–{last}"
            text = "\n".join(table.rows[start:end])
            if size_of(text) <= LONGEST_ROW:
                self._add(
                    text,
                    self.page,
                    rows,
                    table.header,
                    lead_in.removesuffix(cells(text)[0].partition("\n")[0]),
                )
                continue
            first_piece, *others = split(text)
            self._add(first_piece, self.page, rows, table.header, lead_in)
            for piece in others:  # The start of the row says what the rest is about.
                self._add(piece, self.page, rows, lead_in=_start_of(first_piece))

    def _add(
        self, text: str, page: int | None, rows: str = "", header: str = "", lead_in: str = ""
    ) -> None:
        self.bare = None
        location = self._location()
        location = ", ".join(filter(None, (location, rows))) if location else rows.capitalize()
        self.passages.append(
            Passage(
                self.source,
                text.replace(PAGE_TURN, ""),
                len(self.passages),
                self.title,
                page,
                location or None,
                header,
                lead_in=lead_in.strip(),
                next_page_at=text.index(PAGE_TURN) if PAGE_TURN in text else None,
            )
        )


def _caption(prose: str) -> str:
    """The last words above a table, if they end in a colon or are a title and no sentence."""
    line = prose.rstrip().rpartition("\n")[2].strip().replace(PAGE_TURN, "")
    if line.endswith((":", "：")) and (spans := sentence_spans(line)):
        line = line[spans[-1][0] :]
    is_title = not line.endswith((*".!?。！？",)) and any(map(str.isalpha, line))
    return line if is_title and size_of(line) <= 2 * LONGEST_HEADING else ""


def _start_of(row: str) -> str:
    return row[:LONGEST_HEADING].rpartition(" ")[0] or row[: LONGEST_HEADING // 2]


def _row_groups(rows: list[str]) -> Iterator[tuple[int, int]]:
    """Nine rows are cut into five and four, rather than eight and one."""
    most = ceil(len(rows) / ceil(len(rows) / ROWS_PER_PASSAGE)) if rows else 0
    start = used = 0
    for at, row in enumerate(rows):
        size = size_of(row) + 1
        if at > start and (at - start == most or used + size > PASSAGE_SIZE):
            yield start, at
            start, used = at, 0
        used += size
    if rows:
        yield start, len(rows)

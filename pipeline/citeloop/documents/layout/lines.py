"""Pieces of text on a page, and how they join into printed lines."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from citeloop.documents.characters import raised, spell_raised
from citeloop.documents.tables.cells import Cells
from citeloop.text.scripts import WIDE

HYPHEN = "\ufffe"
"""PDFium's mark for a hyphen at a line's end, which may or may not belong to the word."""
STRUCK = "\ufdd3"
"""Stands for a character that is struck out, so that its line keeps its length until the end."""
WORD_GAP, CELL_GAP = 0.45, 1.2
"""In line heights. A gap under the first parts only words, and one over the second parts cells."""

_WIDE = re.compile(f"[{WIDE}]")
_FIGURE = re.compile(r"[-−(]?[$€£¥]? ?\(?\d[\d,.]*(?<!,)\)? ?%?|[$€£¥—–]")
_SENTENCE = re.compile(r"[a-z] [a-z]+\.$")
_CURRENCIES = ("$", "€", "£", "¥", "US$", "($")
_LONGEST_MARK = 12


class Box(NamedTuple):
    """Measures grow to the right and downwards, as the text is read."""

    left: float
    right: float
    top: float
    bottom: float


@dataclass(slots=True)
class PrintedTable:
    rows: list[Cells]
    columns: list[tuple[float, float]]
    """The left and right edge of each."""
    has_header: bool
    """Its type or its layout shows that the first row names the columns."""
    names: Cells | None = None
    """Without rules, the header to look for again on the next page."""


@dataclass(slots=True)
class Line:
    """A printed line, or the part of it that is in one column or cell."""

    text: str
    left: float
    right: float
    top: float
    bottom: float
    order: int = 0
    """Its place in the file."""
    size: float = 0
    """Of its type in points, if it may be a heading."""
    bold: bool = False
    is_turned: bool = False
    """It runs another way than the rest of the page."""
    table: PrintedTable | None = None
    """A ruled table holds its place among the lines as one of them."""
    height: float = field(init=False)

    def __post_init__(self) -> None:
        self.height = max(self.bottom - self.top, 1)


Level = list[Line]
"""What stands side by side, from left to right, with wide gaps between."""


@dataclass
class PrintedPage:
    levels: list[Level] = field(default_factory=list)
    top: float = 0
    bottom: float = 0
    body_size: float = 0
    """The type size of its longest line."""
    turned: list[str] = field(default_factory=list)
    """Text that runs another way than the rest."""


def levels_of(lines: Iterable[Line]) -> list[Level]:
    """From top to bottom, in whatever order the file has them."""
    groups: list[list[Line]] = []
    longest = None
    for line in sorted(lines, key=lambda line: line.top + line.bottom):
        if longest and are_level(longest, line):
            groups[-1].append(line)
            longest = max(longest, line, key=lambda each: len(each.text))
        else:
            groups.append([longest := line])
    starts = Counter(round(line.left) for group in groups for line in group if len(line.text) > 15)
    margins = {at + off for at, count in starts.items() if count > 2 for off in (-2, -1, 0, 1)}
    return [group if len(group) == 1 else _level(group, margins) for group in groups]


def are_level(line: Line, other: Line) -> bool:
    shared = min(line.bottom, other.bottom) - max(line.top, other.top)
    return shared > 0.55 * min(line.height, other.height) and not (line.table or other.table)


def ends_sentence(line: Line) -> bool:
    return line.text.endswith(".") and bool(_SENTENCE.search(line.text))


def _level(group: list[Line], margins: set[int]) -> Level:
    """`margins` are where many lines start. Before those, a narrow gap parts two columns."""
    level: Level = []
    for piece in sorted(group, key=lambda line: (round(line.left), -len(line.text))):
        if not level:
            level.append(piece)
            continue
        last = level[-1]
        if piece.right < last.right + 1 and piece.text in last.text and len(piece.text) > 1:
            continue  # It is printed twice, to look bold or because a page's end cut it.
        if len(last.text) > 5 and round(piece.left) in margins:
            widest_gap = 0.6
        else:  # Typists leave more room after a sentence.
            widest_gap = 2 * CELL_GAP if ends_sentence(last) else CELL_GAP
        level[-1:] = (
            [attached(last, piece)] if _is_one_cell(last, piece, widest_gap) else [last, piece]
        )
    return level


def _is_one_cell(line: Line, piece: Line, widest_gap: float) -> bool:
    """Columns of figures are set closely, and their currency sign far to the left."""
    gap = (piece.left - line.right) / max(line.height, piece.height)
    if line.text in _CURRENCIES and _FIGURE.match(piece.text):
        return gap < 12
    if _FIGURE.fullmatch(line.text) and _FIGURE.fullmatch(piece.text):
        return gap < WORD_GAP and not piece.text.startswith(_CURRENCIES)
    return gap < widest_gap or (piece.text in (")", "%", ")%") and gap < 2 * CELL_GAP)


def attached(line: Line, piece: Line) -> Line:
    """The two as one line. A short piece that stands higher than the other is raised text."""
    before, after = line.text, piece.text
    base = line if len(before) >= len(after) else piece
    if _is_raised(piece, line):
        after, base = raised(after), line
    elif _is_raised(line, piece):
        before, base = raised(before), piece
    gap = (piece.left - line.right) / base.height
    is_spaced = not -0.7 < gap < 0.12 and after[0] not in ",.;)"
    if _WIDE.match(before[-1]) and _WIDE.match(after) and gap < 0.5:
        is_spaced = is_spaced and _is_korean(before[-1])
    text = f"{before} {after}" if is_spaced else before + after
    box = line.left, max(line.right, piece.right), base.top, base.bottom
    return Line(text, *box, line.order, base.size, base.bold)


def _is_raised(mark: Line, base: Line) -> bool:
    is_smaller = mark.height < 0.92 * base.height
    rise = (base.bottom - mark.bottom) / base.height
    is_short = len(mark.text) <= _LONGEST_MARK and mark.height < 1.05 * base.height
    return is_short and rise > (0.18 if is_smaller else 0.25) and mark.text not in "☐☒•"


def _is_korean(character: str) -> bool:
    """Korean, unlike Chinese and Japanese, has spaces between words."""
    return "\uac00" <= character <= "\ud7af"


def join(before: str, after: str) -> str:
    """Two lines of one paragraph as one."""
    if not before or not after:
        return before + after
    last = before[-1]
    if last in "-\u00ad" and before[-2:-1].isalnum():
        return before[:-1] + (HYPHEN if last == "-" else "") + after
    is_unspaced = _WIDE.match(last) and _WIDE.match(after) and not _is_korean(last)
    return before + after if last == HYPHEN or is_unspaced else f"{before} {after}"


def finished(text: str) -> str:
    """A paragraph or a cell without what is struck out, and with its raised text spelled."""
    if STRUCK in text or "  " in text:
        text = " ".join(text.replace(STRUCK + HYPHEN, "").replace(STRUCK, "").split())
    return spell_raised(text.replace("\u00ad", ""))


def text_of(level: Level) -> str:
    return " ".join(line.text for line in level)


def gap_between(above: Level, below: Level) -> float:
    """In line heights."""
    return (below[0].top - above[0].bottom) / min(above[0].height, below[0].height)

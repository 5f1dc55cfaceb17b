"""The text layer of a PDF page, as lines with their places.

For speed, PDFium is asked only about the ends of most lines. It is asked about each word where a
line may have gaps or raised text, and about each character where a word may be raised or struck.
"""

import ctypes
import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from statistics import median_low, mode

import pypdfium2
import pypdfium2.raw as pdfium

from citeloop.documents.forms import symbol
from citeloop.documents.layout.lines import (
    HYPHEN,
    STRUCK,
    WORD_GAP,
    Box,
    Line,
    PrintedPage,
    are_level,
    attached,
    ends_sentence,
    levels_of,
)
from citeloop.documents.layout.ruled_tables import with_ruled_tables
from citeloop.documents.readers.pdf.annotations import Annotations
from citeloop.documents.readers.pdf.boxes import field_lines, with_drawn_marks
from citeloop.documents.readers.pdf.drawn import Drawing
from citeloop.documents.sizes import size_of
from citeloop.documents.tables.cells import is_number
from citeloop.text.scripts import WIDE

_LINE = re.compile(rf"[^\s{HYPHEN}](?:[^\r\n{HYPHEN}]*[^\s{HYPHEN}])?{HYPHEN}?")
_WORD = re.compile(r"\S+")
_DIGIT = re.compile(r"\d")
_MID_SENTENCE = re.compile(rf"[a-zß-ÿа-я]\S*(?: \S+){{2}} [^\W\d]|[{WIDE}]{{14}}")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_UNMAPPED = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f]")
_SYMBOL = re.compile(r"[\uf020-\uf0ff]|[¨þýüoqx£RST](?!\S)(?<!\S.)")
"""What may be a tick box or a bullet in a font of symbols."""
_DOT_LEADER = re.compile(r"\.(?: ?\.){4}")
_MAY_BE_NAME = re.compile(r"(?=.*(?:[^\W\d]|\d{4})).{1,120}(?<![,;])")
"""A heading or a column's name has letters or a year."""
_BOLD = re.compile(r"bold|black|heavy|medi|demi|bx\d", re.IGNORECASE)


class TextLayer:
    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self._page = page
        self.text = ""
        self._drawing = Drawing(page)  # It hides watermarks, so it comes before the text is loaded.
        self._load()
        self._quarter_turns = self._main_direction()
        if page.get_rotation() != (upright := -90 * self._quarter_turns % 360):
            page.set_rotation(upright)  # PDFium orders the text as the page is turned.
            self._load()
        self._rect = pdfium.FS_RECTF()
        self._edges = [ctypes.c_double() for _ in range(4)]
        self._name = ctypes.create_string_buffer(128)
        self._across: list[Box] = []
        """The rules that may strike text out, from top to bottom."""
        self._middles: list[float] = []

    def is_garbled(self) -> bool:
        """Fonts that do not say which characters they draw give nonsense."""
        sample = self.text[:600]
        return 4 * len(_UNMAPPED.findall(sample)) > len(sample)

    def printed(self) -> PrintedPage:
        added = Annotations(self._page)
        rules = [self._upright(*rule) for rule in self._drawing.rules + added.strikes]
        self._across = sorted(
            (r for r in rules if r.right - r.left > r.bottom - r.top), key=_middle
        )
        self._middles = [*map(_middle, self._across)]
        self.text = _SYMBOL.sub(self._symbol, self.text)
        left, bottom, right, top = self._page.get_cropbox()
        paper = self._upright(left, right, top, bottom)
        lines = [
            line
            for line in self._lines()
            if line.bottom > paper.top
            and line.top < paper.bottom
            and line.right > paper.left
            and line.left < paper.right
        ]
        body_size = self._measure_type(lines)
        squares, dots = (
            [self._upright(*box) for box in each]
            for each in (self._drawing.squares, self._drawing.dots)
        )
        lines = with_drawn_marks(lines, squares, dots)
        lines += list(
            field_lines([(text, self._upright(*box)) for text, box in added.texts], lines)
        )
        lines = with_ruled_tables(lines, rules)
        levels = levels_of(line for line in lines if not line.is_turned)
        turned = [line.text for line in lines if line.is_turned]
        return PrintedPage(levels, paper.top, paper.bottom, body_size, turned)

    def _load(self) -> None:
        self._layer = self._page.get_textpage()
        self._raw = self._layer.raw
        self.text = self._layer.get_text_range(errors="replace").replace("\u00a0", " ")
        self._is_aligned = len(self.text) == self._layer.count_chars()
        self._astral = [] if self._is_aligned else [m.start() for m in _ASTRAL.finditer(self.text)]

    def _index(self, at: int) -> int:
        """PDFium counts in UTF-16, and also counts characters that it leaves out of the text."""
        if self._is_aligned:
            return at
        at += bisect_left(self._astral, at)
        return int(pdfium.FPDFText_GetCharIndexFromTextIndex(self._raw, at))

    def _direction_at(self, at: int) -> int:
        """In quarter turns, clockwise."""
        angle: float = pdfium.FPDFText_GetCharAngle(self._raw, self._index(at))
        return round(max(angle, 0) / (math.pi / 2)) % 4

    def _main_direction(self) -> int:
        places = range(0, len(self.text), len(self.text) // 7 + 1)
        return mode([self._direction_at(at) for at in places if not self.text[at].isspace()] or [0])

    def _symbol(self, found: re.Match[str]) -> str:
        shown = symbol(self._font_at(found.start()), found[0])
        return "•" if shown in "\uf0b7\uf0a7\uf0d8" else shown

    def _lines(self) -> list[Line]:
        wholes = [self._piece(*match.span()) for match in _LINE.finditer(self.text)]
        prose = [_looseness(line) for line, _ in wholes[::3] if _MID_SENTENCE.match(line.text)]
        loosest = min(1.08 * median_low(prose), 0.6) if prose else 0.42
        lines: list[Line] = []
        for line, drop in wholes:
            if (drop > 0.5 or line.right - line.left < 2 * line.height) and self._is_turned(
                line, drop
            ):
                line.is_turned = True
                lines.append(line)
                continue
            strikes = self._across and self._strikes_through(line, line)
            is_loose = _looseness(line) > loosest and self._may_have_gaps(line)
            is_plain = not (strikes or is_loose or drop > 0.15 or self._has_breaks(line))
            for piece in [line] if is_plain else self._pieces(line):
                last = lines[-1] if lines else None
                if last and not last.is_turned and _is_next_to(last, piece):
                    lines[-1] = attached(last, piece)
                else:
                    lines.append(piece)
        for line in lines if _CONTROL.search(self.text) else []:
            line.text = _CONTROL.sub("", line.text).strip()
        return [line for line in lines if line.text]

    def _piece(self, start: int, end: int) -> tuple[Line, float]:
        """The text between two places, and how many line heights its ends lie apart."""
        left, right, top, bottom = first = self._box(start)
        last_left, last_right, _, last_bottom = self._box(end - 1) if end - start > 1 else first
        left, right = min(left, last_left), max(right, last_right)
        line = Line(self.text[start:end], left, right, top, bottom, start)
        return line, abs(last_bottom - bottom) / line.height

    def _is_turned(self, line: Line, drop: float) -> bool:
        """Chinese and Japanese may also be written downwards, in upright characters."""
        if self._direction_at(line.order) != self._quarter_turns:
            return True
        is_narrow = line.right - line.left < 1.5 * line.height
        return is_narrow and drop > 1.5 and size_of(line.text) > 2 * len(line.text)

    def _may_have_gaps(self, line: Line) -> bool:
        """Dot leaders and typewriter fonts make a line loose too."""
        if " " not in line.text or _DOT_LEADER.search(line.text):
            return False
        pitch = self._pitch(line)
        excess = line.right - line.left - pitch * len(line.text)
        return abs(excess) > pitch / 4 or "  " in line.text

    def _pitch(self, line: Line) -> float:
        """The room of each character in a typewriter font, where a space is as wide. Else 0."""
        if (length := line.text.find(" ")) < 1:
            return 0
        left, right, _, _ = self._box(line.order + length)
        pitch = (left - line.left) / length
        return pitch if 0.9 * pitch < right - left < 1.1 * pitch else 0

    def _has_breaks(self, line: Line) -> bool:
        """Whether the runs that the line was written in stand apart, or one is raised."""
        if "   " in line.text:
            return True
        count = self._count_runs(line.order, len(line.text))
        if count < 2 or count > len(line.text) / 2.5:  # With so many, words are quicker to look at.
            return count > 1
        reached = line.left
        left, top, right, bottom = self._edges
        for at in range(count):
            pdfium.FPDFText_GetRect(self._raw, at, left, top, right, bottom)
            run = self._upright(left.value, right.value, top.value, bottom.value)
            is_in_line = 0 < line.bottom - run.bottom + 0.2 * line.height < 0.56 * line.height
            if not is_in_line or abs(run.left - reached) > 0.55 * line.height:
                return True
            reached = run.right
        return False

    def _count_runs(self, start: int, length: int) -> int:
        return int(pdfium.FPDFText_CountRects(self._raw, self._index(start), length))

    def _strikes_through(self, part: Line, line: Line) -> list[Box]:
        """A rule that reaches well beyond the line at both ends is a chart's or a table's."""
        start = bisect_left(self._middles, part.top + 0.33 * part.height)
        end = bisect_right(self._middles, part.top + 0.68 * part.height)
        return [
            rule
            for rule in self._across[start:end]
            if rule.left < part.right
            and rule.right > part.left
            and min(line.left - rule.left, rule.right - line.right) < 2 * line.height
        ]

    def _pieces(self, line: Line) -> Iterator[Line]:
        """The line cut wherever it has a gap or changes its level."""
        (run, _), *others = self._words(line)
        pitch = self._pitch(line)
        for piece, is_spaced in others:
            is_even = abs(piece.bottom - run.bottom) < 0.15 * max(run.height, piece.height)
            if is_even and _is_spaced_as_words(run, piece, pitch):
                run.text += " " * is_spaced + piece.text
                run.right = max(run.right, piece.right)
            else:
                yield run
                run = piece
        yield run

    def _words(self, line: Line) -> Iterator[tuple[Line, bool]]:
        """Each word, or where need be each character, and whether a space precedes it."""
        for word in _WORD.finditer(self.text, line.order, line.order + len(line.text)):
            piece, drop = self._piece(*word.span())
            is_mixed = len(word[0]) > 2 and _DIGIT.search(word[0]) and not word[0][-1].isdigit()
            strikes = self._across and self._strikes_through(piece, line)
            if not (
                strikes
                or drop > 0.15
                or (is_mixed and self._count_runs(word.start(), len(word[0])) > 1)
            ):
                yield piece, True
                continue
            for at in range(*word.span()):
                character, _ = self._piece(at, at + 1)
                middle = (character.left + character.right) / 2
                if character.text != HYPHEN and any(
                    rule.left < middle < rule.right for rule in strikes
                ):
                    character.text = STRUCK
                yield character, at == word.start()

    def _box(self, at: int) -> tuple[float, float, float, float]:
        """This is called most, so it takes short cuts for the usual page."""
        rect = self._rect
        pdfium.FPDFText_GetLooseCharBox(
            self._raw, at if self._is_aligned else self._index(at), rect
        )
        if self._quarter_turns:
            return self._upright(rect.left, rect.right, rect.top, rect.bottom)
        return rect.left, rect.right, -rect.top, -rect.bottom

    def _upright(self, left: float, right: float, top: float, bottom: float) -> Box:
        """Left, right, top and bottom for someone who turns the page to read it."""
        match self._quarter_turns:
            case 0:
                return Box(left, right, -top, -bottom)
            case 1:
                return Box(-top, -bottom, -right, -left)
            case 2:
                return Box(-right, -left, bottom, top)
            case _:
                return Box(bottom, top, left, right)

    def _measure_type(self, lines: list[Line]) -> float:
        """Notes the type of the lines that may be headings. Returns the size of the body's."""
        if not lines:
            return 0
        longest = max(lines, key=lambda line: len(line.text))
        middle = longest.order + len(longest.text) // 2
        body_size, is_all_bold = self._size_at(middle), self._is_bold_at(middle)
        for line in lines:
            if not line.text[0].islower() and _MAY_BE_NAME.fullmatch(line.text):
                is_as_tall = abs(line.height - longest.height) < 0.02 * longest.height
                # The text may have gained marks, so the place of its end is only about right.
                places = line.order, line.order + max(len(line.text) - 3, 0)
                line.size = body_size if is_as_tall else min(map(self._size_at, places))
                line.bold = not (is_all_bold and len(longest.text) > 60) and all(
                    map(self._is_bold_at, places)
                )
        return body_size

    def _printed_at(self, at: int) -> int:
        """PDFium's index of the nearest character that is no space, since spaces have no font."""
        at = min(at, len(self.text) - 1)
        while at and self.text[at].isspace():
            at -= 1
        return self._index(at)

    def _size_at(self, at: int) -> float:
        index, matrix = self._printed_at(at), pdfium.FS_MATRIX()
        pdfium.FPDFText_GetMatrix(self._raw, index, matrix)
        size: float = pdfium.FPDFText_GetFontSize(self._raw, index)
        return round(size * math.hypot(matrix.c, matrix.d), 1)

    def _font_at(self, at: int) -> str:
        name = self._name
        length = pdfium.FPDFText_GetFontInfo(self._raw, self._printed_at(at), name, len(name), None)
        return name.value.decode("latin-1") if 0 < length <= len(name) else ""

    def _is_bold_at(self, at: int) -> bool:
        return bool(_BOLD.search(self._font_at(at)))


def _middle(rule: Box) -> float:
    return (rule.top + rule.bottom) / 2


def _may_part(before: str, after: str) -> bool:
    """The currency sign of the next column can stand as close as a word does."""
    return after[0] in "$€£¥" and before[-1] in "0123456789)%—"


def _is_spaced_as_words(run: Line, piece: Line, pitch: float) -> bool:
    """A typist leaves two spaces after a sentence, and maybe just one between two figures."""
    gap, widest = piece.left - run.right, WORD_GAP * run.height
    if pitch and not is_number(run.text):
        widest = max(widest, pitch * (2.5 if ends_sentence(run) else 1.5))
    return -0.6 * run.height < gap < widest and not _may_part(run.text, piece.text)


def _is_next_to(line: Line, piece: Line) -> bool:
    gap = (piece.left - line.right) / max(line.height, piece.height)
    return -0.5 < gap < WORD_GAP and are_level(line, piece) and not _may_part(line.text, piece.text)


def _looseness(line: Line) -> float:
    """The room that a character takes on average, in line heights."""
    return (line.right - line.left) / (size_of(line.text) * line.height)

"""What workbooks, CSV files and Word documents have in common: sheets of cells, counted from 1."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from typing import Literal, NamedTuple, Protocol

from citeloop.text.xml import fit_for_xml

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
_MAX_CELL_UNITS = 32_767
EMPTY_BOXES = ("☐", "□")
TICKED_BOX = "☒"
GRID_SHEETS = ("Grid", "Quotes")

Address = tuple[int, int]
"""A row and a column."""
Look = Literal["heading", "band", "text", "aside", "percent", "good", "open", "absent", "bad"]

_CORNER = re.compile(r"\$?([A-Z]{0,3})\$?(\d*)", re.IGNORECASE)


class Cell(NamedTuple):
    """Something to write. A CSV file takes only the text."""

    text: str
    look: Look = "text"
    link: str = ""


class Area(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def parse(cls, reference: str) -> "Area":
        """Read `B2`, `$B$2:$C$9` or `B:B`, and raise ValueError for anything else."""
        start, _, end = reference.partition(":")
        first, last = _CORNER.fullmatch(start), _CORNER.fullmatch(end or start)
        if not first or not last or not (end or (first[1] and first[2])):
            raise ValueError(f"{reference!r} is no range of cells")
        return cls(
            top=int(first[2] or 1),
            left=column_number(first[1]) or 1,
            bottom=int(last[2] or MAX_ROWS),
            right=column_number(last[1]) or MAX_COLUMNS,
        )

    def __str__(self) -> str:
        return f"{cell_name(self.top, self.left)}:{cell_name(self.bottom, self.right)}"


class SheetSection(NamedTuple):
    title: str = ""
    parent: str = ""


NO_SECTION = SheetSection()


@dataclass
class Outline:
    """Follows the titles down a page. One that is followed at once by another is its parent."""

    section: SheetSection = NO_SECTION
    _is_empty: bool = False

    def enter(self, title: str) -> None:
        self.section = SheetSection(
            title, self.section.title if self._is_empty else self.section.parent
        )
        self._is_empty = True

    def take(self) -> SheetSection:
        """The section of the question that comes next."""
        self._is_empty = False
        return self.section


@dataclass
class Sheet:
    name: str = ""
    rows: dict[int, dict[int, str]] = field(default_factory=dict)
    """The text of each cell that shows any, by row and column, both ascending.

    Row 0 holds headings that stand nowhere in the file, as for questions in a Word text.
    """
    kind: Literal["sheet", "table", "text"] = "sheet"
    """A Word document has tables, and stretches of text between them."""
    width: int = 0
    """The columns of a Word table, empty ones included."""
    section: SheetSection = NO_SECTION
    """The heading that a part of a Word document stands under."""
    hidden: bool = False
    formulas: set[Address] = field(default_factory=set)
    uncomputed: set[Address] = field(default_factory=set)
    """The formulas whose values are not known."""
    bold: set[Address] = field(default_factory=set)
    merged: list[Area] = field(default_factory=list)
    lists: list[tuple[Area, tuple[str, ...]]] = field(default_factory=list)
    """Drop-downs and their values, which are empty where only a formula could tell."""
    feeds_lists: bool = False
    """A drop-down takes its values from this sheet."""
    _lists: dict[int, dict[int, tuple[str, ...]]] = field(default_factory=dict, repr=False)
    _merged: dict[int, dict[int, Area]] = field(default_factory=dict, repr=False)

    def text(self, row: int, column: int | None) -> str:
        return self.rows.get(row, {}).get(column or 0, "").strip()

    def name_row(self, row: int) -> str:
        if self.kind == "text":
            return f"the {self.name.lower()}"
        return f"row {row} of {self.name!r}" if self.name else f"row {row}"

    def lists_in(self, column: int) -> dict[int, tuple[str, ...]]:
        if column not in self._lists:
            self._lists[column] = {
                row: values for area, values in self.lists for row in self._rows_of(area, column)
            }
        return self._lists[column]

    def merged_in(self, column: int) -> dict[int, Area]:
        if column not in self._merged:
            self._merged[column] = {
                row: area for area in self.merged for row in self._rows_of(area, column)
            }
        return self._merged[column]

    def is_closed(self, row: int, column: int) -> bool:
        """Whether the cell holds a formula, or another is merged over it."""
        area = self.merged_in(column).get(row)
        is_covered = area is not None and (area.top, area.left) != (row, column)
        return is_covered or (row, column) in self.formulas

    def _rows_of(self, area: Area, column: int) -> Iterator[int]:
        if area.left <= column <= area.right:
            yield from range(area.top, min(area.bottom, next(reversed(self.rows), 0)) + 1)


@dataclass
class Changes:
    """What to write into one sheet."""

    cells: dict[Address, Cell] = field(default_factory=dict)
    links: dict[Address, str] = field(default_factory=dict)
    """Where each cell leads. An empty target takes its link away."""
    new_columns: dict[int, int] = field(default_factory=dict)
    """The width of each, in characters."""
    our_columns: dict[int, str] = field(default_factory=dict)
    """Where the status, the quote and so on go. Word has no room for them, and takes comments."""
    dropped_columns: set[int] = field(default_factory=set)
    """Those that the copy to send is without."""
    model_column: int = 1
    """The column whose font and borders the new columns take, row by row."""


class Book(Protocol):
    """A file of sheets."""

    sheets: list[Sheet]

    def remarks(self) -> list[str]:
        """Text that stands outside the cells: comments and text boxes."""

    def ledger(self) -> str:
        """The ledger that the file carries, if any."""

    def saved_at(self) -> datetime | None: ...

    def save(self, changes: Mapping[str, Changes], ledger: str, suffix: str) -> bytes:
        """The file with the changes to each named sheet. The book itself stays as it is."""

    def save_clean(
        self,
        changes: Mapping[str, Changes],
        sheets: Collection[str],
        remarks: Collection[str],
        suffix: str,
    ) -> bytes:
        """The same, but without a ledger, these sheets and remarks, or a trace of removed text."""


@cache
def column_number(letters: str) -> int:
    return column_number(letters[:-1]) * 26 + ord(letters[-1].upper()) - 64 if letters else 0


@cache
def column_letters(number: int) -> str:
    return column_letters((number - 1) // 26) + chr(65 + (number - 1) % 26) if number else ""


def text_width(line: str) -> int:
    """In the units of a column's width. A Chinese one has three bytes and takes two."""
    return (len(line) + len(line.encode(errors="replace"))) // 2


def cell_name(row: int, column: int) -> str:
    return f"{column_letters(column)}{row}"


def fit_for_cell(text: str) -> str:
    """The text without what a spreadsheet refuses: control characters and excess length."""
    text = fit_for_xml(text)
    if len(text) * 2 <= _MAX_CELL_UNITS or len(text.encode("utf-16-le")) <= 2 * _MAX_CELL_UNITS:
        return text
    return text.encode("utf-16-le")[: 2 * (_MAX_CELL_UNITS - 2)].decode("utf-16-le", "ignore") + "…"

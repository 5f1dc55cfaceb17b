"""Finds the tables in a sheet of cells, and leaves out what the sheet hides."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from citeloop.documents.model import Block, Part, RawFile, Table
from citeloop.documents.sizes import LONGEST_HEADING
from citeloop.documents.tables.blocks import TableRow, table_blocks
from citeloop.documents.tables.cells import (
    Cells,
    Merged,
    check_size,
    could_be_names,
    filled,
    has_value,
    row_line,
)
from citeloop.documents.tables.labels import header_height

_LONGEST_PREAMBLE = 20


class Merge(NamedTuple):
    rows: range
    columns: range


@dataclass
class Worksheet:
    """Rows and columns count from 0."""

    name: str
    is_hidden: bool = False
    rows: dict[int, dict[int, str]] = field(default_factory=dict)
    merges: list[Merge] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    floating: list[Block] = field(default_factory=list)
    """Its notes and text boxes."""

    def put(self, row: int, column: int, text: str) -> None:
        if text := text.strip():
            self.rows.setdefault(row, {})[column] = text

    def add_note(self, row: int, column: int, blocks: Iterable[Block]) -> None:
        """A note is hidden with its cell."""
        if row not in self.hidden_rows and column not in self.hidden_columns:
            self.floating += blocks


def workbook_blocks(sheets: Iterable[Worksheet], file: RawFile) -> list[Block]:
    """Names in `file.unread` what is hidden, if it holds anything."""
    blocks: list[Block] = []
    for sheet in sheets:
        if sheet.is_hidden:
            if sheet.rows:
                file.unread.append(
                    f"the hidden sheet {sheet.name} is left out; unhide it to have it read"
                )
            continue
        columns = {column for row in sheet.rows.values() for column in row}
        hidden = {
            "rows": sheet.hidden_rows & set(sheet.rows),
            "columns": sheet.hidden_columns & columns,
        }
        if kinds := " and ".join(kind for kind, found in hidden.items() if found):
            file.unread.append(
                f"hidden {kinds} of sheet {sheet.name} are left out; unhide them to have them read"
            )
        rows = _visible_rows(sheet, sorted(columns - sheet.hidden_columns))
        blocks += [Part(sheet.name), *sheet_blocks(rows), *sheet.floating]
    return blocks


def _visible_rows(sheet: Worksheet, columns: list[int]) -> Iterator[TableRow]:
    numbers = sorted(set(sheet.rows) - sheet.hidden_rows)
    check_size(len(numbers) * len(columns))
    places = 0
    for rows, covered in sheet.merges:
        if text := Merged(sheet.rows.get(rows.start, {}).get(covered.start, "")):
            within = columns[
                bisect_left(columns, covered.start) : bisect_left(columns, covered.stop)
            ]
            for row in numbers[bisect_left(numbers, rows.start) : bisect_left(numbers, rows.stop)]:
                sheet.rows[row] |= dict.fromkeys(within, text)
                check_size(places := places + len(within))
    for above, number in pairwise([-1, *numbers]):
        if any(row not in sheet.hidden_rows for row in range(above + 1, number)):
            yield TableRow([])
        yield TableRow([sheet.rows[number].get(column, "") for column in columns], number + 1)


def sheet_blocks(rows: Iterable[TableRow]) -> list[Block]:
    """The tables of a sheet, and the titles above them."""
    blocks: list[Block] = []
    for region in _regions(rows):
        start = _header_index(region)
        titles = [row_line(filled(row.cells)) for row in region[:start]]
        if titles:
            blocks.append(Table(titles, numbers=[row.number for row in region[:start]]))
        lead_in = [title for title in titles[-2:] if len(title) < LONGEST_HEADING]
        for _, block in table_blocks(region[start:]):
            if isinstance(block, Table):
                block.lead_in = "\n".join([*lead_in, block.lead_in]).strip()
            blocks.append(block)
    return blocks


def _regions(rows: Iterable[TableRow]) -> Iterator[list[TableRow]]:
    """An empty row ends a table only if new column names follow, so stray ones change nothing."""
    region: list[TableRow] = []
    titles = 0
    after_gap = False
    last_full: Cells = []
    for row in rows:
        texts = filled(row.cells)
        if not texts:
            after_gap = True
            continue
        if len(texts) == 1:
            titles += after_gap
        else:
            is_header = (
                after_gap and could_be_names(texts) and not any("?" in text for text in texts)
            )
            if is_header and has_value(last_full):
                yield region[: len(region) - titles]
                region = region[len(region) - titles :]
            titles, after_gap, last_full = 0, False, texts
        region.append(row)
    yield region


def _header_index(region: list[TableRow]) -> int:
    """Where the table starts: at the first row that is more than half as full as the fullest.

    The upper rows of a header are emptier than that, and are taken in again.
    """
    sample = [row.cells for row in region[:_LONGEST_PREAMBLE]]
    counts = [len(filled(row)) for row in sample]
    start = next((at for at, count in enumerate(counts) if 2 * count > max(counts)), 0)
    used = sorted({at for row in sample for at, cell in enumerate(row) if cell})
    grid = [[row[at] if at < len(row) else "" for at in used] for row in sample]
    for upper in range(max(start - 3, 0), start):
        is_title = counts[upper] == 1 and grid[upper][0]
        is_adjacent = region[start].number - region[upper].number == start - upper
        if is_adjacent and not is_title and upper + header_height(grid[upper:]) > start:
            return upper
    return start

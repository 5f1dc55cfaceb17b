"""Tables that only the alignment of their text shows: where they start and end, and their rows."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from statistics import median

from citeloop.documents.layout.aligned_columns import Columns
from citeloop.documents.layout.lines import Level, PrintedTable, gap_between, join, text_of
from citeloop.documents.sizes import size_of
from citeloop.documents.tables.cells import Cells, Merged, has_value, is_number
from citeloop.text.sentences import LIST_MARK

_LABEL = re.compile(
    rf"\W{{1,3}}|{LIST_MARK.pattern}|\(?\w{{1,4}}[.)]|\W?\d{{1,2}}(?:\.\d{{1,2}})*\W?"
    r"|(?i:section|article|item|part|note|§) [\dIVX.]+[A-C]?[.:]?|第.{1,6}[条章节]"
)
"""A bullet or a clause's number, after which a gap is no sign of a table."""
_UNITS = re.compile(r"\(.*\b(?:in|except|unaudited)\b.*\)", re.IGNORECASE)
_TALLEST_HEADER = 8
_TALLEST_CELL = 14
"""Both in lines."""


def with_aligned_tables(
    levels: list[Level], running_on: PrintedTable | None = None
) -> Iterator[Level | PrintedTable]:
    """`running_on` is the table with which the page before ended."""
    done = at = 0
    while at < len(levels):
        if table := levels[at][0].table:
            yield from levels[done:at]
            yield table
            done = at + 1
        elif _is_row(levels[at]):
            start, end = _extent(levels, at, done)
            table = _continued(levels[start:end], running_on) if start == 0 else None
            if table := table or _table(levels[start:end]):
                yield from levels[done:start]
                yield table
                done = end
            at = end - 1
        at += 1
    yield from levels[done:]


def is_labelled(level: Level) -> bool:
    """Such as "(a)", a gap, and the text, which may open with a title of its own."""
    if len(level) < 2 or not _LABEL.fullmatch(level[0].text):
        return False
    if not any(map(str.isalpha, level[-1].text)):
        return False
    is_titled = len(level) == 3 and (level[1].text.endswith(".") or _LABEL.fullmatch(level[1].text))
    return len(level) == 2 or bool(is_titled and len(level[2].text) > 30)


def _is_row(level: Level) -> bool:
    return len(level) > 1 and not is_labelled(level)


def _has_values(level: Level) -> bool:
    return has_value(line.text for line in level[1:])


def _is_bold(level: Level) -> bool:
    return all(line.bold for line in level)


def _extent(levels: list[Level], first: int, earliest: int) -> tuple[int, int]:
    """Where the table starts and ends that has its first row here."""
    rows, end = [levels[first]], first + 1
    for at in range(first + 1, len(levels)):
        level, gap = levels[at], gap_between(levels[at - 1], levels[at])
        if gap > 2.6 or level[0].table or at - end > _TALLEST_CELL:
            break
        if not _is_row(level):
            if _crosses_columns(level, rows) or level[0].height > 1.25 * rows[-1][0].height:
                break
        elif (gap > 0.9 or at > end) and _is_new_header(level, rows):
            break
        else:
            rows.append(level)
            end = at + 1
    while end < len(levels) and _ends_last_row(levels[end - 1], levels[end], rows):
        end += 1
    second_column = median(row[1].left for row in rows) - 6 * rows[0][0].height
    first_column = median(row[0].right for row in rows)
    while first > earliest and gap_between(*levels[first - 1 : first + 1]) < 0.9:
        above = levels[first - 1][0]
        if above.table or above.left < max(first_column, second_column) or len(above.text) > 60:
            break
        first -= 1
    return first, end


def _crosses_columns(level: Level, rows: list[Level]) -> bool:
    """As a line of prose does, from the first column into the next."""
    edge, slack = median(row[1].left for row in rows[-5:]), level[0].height
    return any(
        line.left < edge - 3 * slack and line.right > edge + 2 * slack for line in level
    ) and (level[0].left < min(row[0].right for row in rows[-5:]))


def _is_new_header(level: Level, rows: list[Level]) -> bool:
    if _has_values(level) or len(rows) < 2:
        return False
    are_figures = all(is_number(line.text) for line in rows[-1][1:]) and _has_values(rows[-1])
    has_names = all(len(line.text) > 3 for line in level[1:])
    return (are_figures and has_names) or (_is_bold(level) and not _is_bold(rows[-1]))


def _ends_last_row(above: Level, level: Level, rows: list[Level]) -> bool:
    line = level[0]
    if line.table or gap_between(above, level) > 0.4 or _crosses_columns(level, rows):
        return False
    return line.text[0].islower() or line.left > rows[-1][0].right


def _table(levels: list[Level]) -> PrintedTable | None:
    rows = [level for level in levels if _is_row(level)]
    if len(rows) < 2 or not _are_aligned(rows):
        return None
    height = _header_height(levels)
    header = [level for level in levels[:height] if not _UNITS.fullmatch(text_of(level))]
    columns = Columns.of(levels[height:], header)
    if len(columns.edges) < 2:
        return None
    body = _rows(levels[height:], columns)
    _spread_centred_names(body)
    titles = [[text_of(level)] for level in levels[:height] if level not in header]
    names = columns.names(header)
    is_sure = bool(header) and (len(header) > 1 or _is_bold(header[0]) or not names[0])
    return PrintedTable(titles + [names] * bool(header) + body, columns.edges, is_sure, names)


def _continued(levels: list[Level], above: PrintedTable | None) -> PrintedTable | None:
    """The rest of a table, if these levels fit its columns and have no other header."""
    if above is None:
        return None
    columns = Columns(above.columns)
    heights = range(1, min(len(levels), _TALLEST_HEADER))
    repeated = next((at for at in heights if columns.names(levels[:at]) == above.names), 0)
    is_new = (
        not repeated
        and _header_height(levels) > 0
        and (
            _is_bold(levels[0]) or (has_value(above.rows[-1][1:]) and any(map(_has_values, levels)))
        )
    )
    if is_new or not columns.fit(levels[repeated:]):
        return None
    return PrintedTable(_rows(levels[repeated:], columns), above.columns, False, above.names)


def _are_aligned(rows: list[Level]) -> bool:
    """Rather than justified lines, whose wide gaps fall anywhere."""
    for above, below in pairwise(rows):
        for one in above[1:]:
            for other in below[1:]:
                left, right = one.left - other.left, one.right - other.right
                is_short = size_of(one.text) < 25
                if min(abs(left), abs(left + right), abs(right) if is_short else 9) < 3:
                    return True
    return len(rows) > 2 and len({len(row) for row in rows[1:]}) == 1


def _header_height(levels: list[Level]) -> int:
    """How many levels may be the names of the columns."""
    fullest = max(reversed(levels), key=len)
    gaps = [gap_between(above, below) for above, below in pairwise(levels)]
    is_set_off = _is_bold(levels[0]) and 2 * sum(map(_is_bold, levels)) <= len(levels) + 2
    has_figures = any(map(_has_values, levels))

    left = min(fullest[0].right, *(each[0].left + 4 * each[0].height for each in levels))

    def has_first_column(level: Level) -> bool:
        return level[0].left < left or level[0].right < fullest[1].left - 4 * level[0].height

    has_names = False
    for at, (level, below) in enumerate(pairwise(levels[: _TALLEST_HEADER + 1])):
        is_bold = is_set_off and _is_bold(level)
        is_wrapped = at > 0 and gaps[at - 1] < max(gaps[at : at + 2]) - 0.15 and gaps[at - 1] < 0.3
        if _has_values(level) and not (is_bold and not has_first_column(level)):
            return at
        if not has_first_column(level):
            if has_names and not (is_bold or is_wrapped or has_figures):
                return at
        elif _UNITS.fullmatch(text_of(level)):
            continue
        elif len(level) == 1:  # A section's name, unless it stands halfway down the header.
            if has_first_column(below) or _has_values(below):
                return at
        elif has_names and not (is_bold or is_wrapped):
            return at
        else:
            has_names = True
    return min(len(levels) - 1, _TALLEST_HEADER) if is_set_off or has_figures else 1


def _rows(levels: list[Level], columns: Columns) -> list[Cells]:
    """A level starts a row, unless it holds the wrapped ends of the cells above."""
    gaps = [gap_between(above, below) for above, below in pairwise(levels)]
    between_rows = sorted(gaps)[3 * len(gaps) // 4] if gaps else 0
    rows: list[Cells] = []
    held: Level = []  # The lines of the last row.
    for level, gap in zip(levels, [9, *gaps], strict=False):
        cells = columns.cells(level)
        if gap < 0.6 and _continues(
            rows[-1], cells, partial(columns.room_after, held), gap, gap < between_rows - 0.15
        ):
            rows[-1] = [*map(join, rows[-1], cells)]
        else:
            rows.append(cells)
            held = []
        held += level
    return rows


def _continues(
    row: Cells, cells: Cells, room: Callable[[], dict[int, float]], gap: float, is_tight: bool
) -> bool:
    shared = [at for at, cell in enumerate(cells) if cell and row[at]]
    if row[0].endswith(":") and not any(row[1:]):
        return False
    if not shared:  # A label above its figures, or cells that are centred beside a taller one.
        return gap < -0.1 or (not any(row[1:]) and is_tight)
    if any(is_number(row[at]) and is_number(cells[at]) for at in shared):
        return False
    if all(cells[at][0].islower() for at in shared) and (
        not row[shared[0]][0].islower() or is_tight
    ):
        return len(shared) < len(cells) or is_tight or not any(map(is_number, cells))
    are_full = all(room().get(at, 0) < size_of(cells[at].split()[0]) + 2 for at in shared)
    is_sparse = not cells[0] and 2 * len(shared) <= len(cells) and not has_value(cells)
    return are_full and (is_tight or is_sparse or gap < -0.1)


def _spread_centred_names(rows: list[Cells]) -> None:
    """Give each row of a group the name that stands halfway down it, if that accounts for all."""
    groups, start = [], 0
    for at, row in enumerate(rows):
        if row[0]:
            groups.append((row[0], start, end := 2 * at - start + 1))
            start = end
            if end <= at:
                return
    if rows and not rows[0][0] and start == len(rows):
        for text, start, end in groups:
            name = Merged(text)
            for row in rows[start:end]:
                row[0] = name

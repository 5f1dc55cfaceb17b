"""A grid as a workbook: the values on one sheet, each linked to its quote on a second."""

import io
from collections.abc import Mapping, Sequence
from datetime import date
from math import ceil
from typing import Any, NamedTuple
from urllib.parse import unquote

from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.utility import xl_range
from xlsxwriter.worksheet import Worksheet

from citeloop.grid.cells import GridCell, cell_of, heading_of, wordy_columns
from citeloop.grid.plan import Grid
from citeloop.questionnaires.cells import Linker, render
from citeloop.questionnaires.sheets import GRID_SHEETS, Cell, fit_for_cell, text_width
from citeloop.questionnaires.tables import Form, Role
from citeloop.records import Question, Record
from citeloop.text.values import Duration

# Excel's limits.
_LINKS_ON_A_SHEET = 65_530
_NUMBER_FORMATS = 200
_TIP_CHARACTERS = 255
_TALLEST_ROW = 409
_FIRST_DATE = date(1900, 3, 1)

_PRINTED_WIDTH = 300
_TEXT = {
    "text_wrap": True,
    "valign": "top",
    "align": "left",
    "border": 1,
    "border_color": "#D9D9D9",
}
_LOOKS: dict[str, dict[str, Any]] = {
    "heading": {"bold": True, "bg_color": "#1F3A5F", "font_color": "#FFFFFF"},
    "document": {"bold": True, "font_color": "#22599C"},
    "link": {"font_color": "#22599C", "underline": 1},
    "sure": {},
    "doubtful": {"bg_color": "#FFF0C2", "italic": True},
    "absent": {"font_color": "#7A818A"},
    "failed": {"bg_color": "#FBE0DE", "font_color": "#AB2B26"},
}
_QUOTE_COLUMNS = {
    **{"Document": 26, "Question": 36, "Type": 11, "Answer": 36, "Status": 14},
    **{"Confidence": 12, "Quote": 70, "Source": 44, "Review": 10, "Section": 16, "ID": 26},
}


class _Entry(NamedTuple):
    text: str
    look: str = "sure"
    link: str = ""
    tip: str = ""
    value: date | float | None = None
    """Written in place of the text, in this number format."""
    number_format: str = "General"


def grid_workbook(grid: Grid, records: Sequence[Record], link_to: Linker) -> bytes:
    wordy, has_notes = wordy_columns(grid, records), any(row.unread for row in grid.rows)
    columns = [
        ("Document", 30),
        *((heading_of(c), 44 if c.id in wordy else 20) for c in grid.columns),
    ]
    columns += [("Note", 50)] if has_notes else []
    # Where there are too many cells, each row's name leads to the row's quotes.
    links_cells = len(grid.rows) * (len(grid.columns) + 1) <= _LINKS_ON_A_SHEET
    file = io.BytesIO()
    with Workbook(file, {"constant_memory": True}) as book:
        formats = _Formats(book)
        first, second = map(book.add_worksheet, GRID_SHEETS)
        values = _Sheet(first, columns, formats)
        quotes = _Sheet(second, list(_QUOTE_COLUMNS.items()), formats)
        values.sheet.autofilter(0, 0, len(grid.rows), len(columns) - 1)
        for row, own in grid.by_row(records):
            link = _external(link_to(row.document)) if links_cells else quotes.link_to_next_row()
            entries = [_Entry(row.document, "document", link)]
            for question, record in zip(grid.columns, own, strict=True):
                cell, behind = cell_of(record, row), render(record, Form(), link_to)
                link = quotes.link_to_next_row() if links_cells else ""
                tip = _tip(cell, behind["source"].text, behind["quote"].text)
                entries.append(_Entry(cell.text, cell.look, link, tip, *_as_excel_has_it(cell)))
                quotes.add_row(_quote_row(question, cell, behind))
            values.add_row([*entries, _Entry(row.note, "absent")] if has_notes else entries)
    return file.getvalue()


def _quote_row(question: Question, cell: GridCell, behind: Mapping[Role, Cell]) -> list[_Entry]:
    """In the columns of an answered questionnaire, so that `citeloop approve` reads them."""
    confidence, source = behind["confidence"].text, behind["source"]
    return [
        _Entry(cell.record.document or ""),
        _Entry(question.text),
        _Entry(question.type or ""),
        _Entry(behind["answer"].text),
        _Entry(behind["status"].text, cell.look),
        _Entry(confidence, value=float(confidence) if confidence else None, number_format="0%"),
        _Entry(behind["quote"].text),
        _Entry(source.text, "link" if source.link else "sure", _external(source.link)),
        _Entry(""),
        _Entry(question.section),
        _Entry(cell.record.id),
    ]


class _Formats:
    def __init__(self, book: Workbook) -> None:
        self._book = book
        self._made: dict[tuple[str, str], Format] = {}
        self._number_formats = {"General", "0%"}

    def has_room_for(self, number_format: str) -> bool:
        if len(self._number_formats) < _NUMBER_FORMATS:
            self._number_formats.add(number_format)
        return number_format in self._number_formats

    def get(self, look: str, number_format: str = "General") -> Format:
        if (look, number_format) not in self._made:
            properties = {**_TEXT, **_LOOKS[look], "num_format": number_format}
            self._made[look, number_format] = self._book.add_format(properties)
        return self._made[look, number_format]


class _Sheet:
    """Filled from the top, one row at a time."""

    def __init__(
        self, sheet: Worksheet, columns: Sequence[tuple[str, int]], formats: _Formats
    ) -> None:
        self.sheet, self._formats, self._line = sheet, formats, 0
        self._widths = [width for _, width in columns]
        for column, width in enumerate(self._widths):
            sheet.set_column(column, column, width)
        sheet.freeze_panes(1, 1)
        sheet.set_landscape()
        sheet.fit_to_pages(ceil(sum(self._widths) / _PRINTED_WIDTH), 0)
        sheet.repeat_rows(0)
        sheet.repeat_columns(0)
        self.add_row([_Entry(heading, "heading") for heading, _ in columns])

    def link_to_next_row(self) -> str:
        row = xl_range(self._line, 0, self._line, len(self._widths) - 1)
        return f"internal:{self.sheet.name}!{row}"

    def add_row(self, entries: Sequence[_Entry]) -> None:
        """Not every spreadsheet fits a row to its text on opening, so its height is set."""
        lines = max(map(_lines, entries, self._widths))
        self.sheet.set_row(self._line, min(15 * lines + 4, _TALLEST_ROW))
        for column, entry in enumerate(entries):
            self._put(column, entry)
        self._line += 1

    def _put(self, column: int, entry: _Entry) -> None:
        sheet, formats, at = self.sheet, self._formats, (self._line, column)
        if entry.link and self._line <= _LINKS_ON_A_SHEET:
            sheet.write_url(*at, entry.link, tip=entry.tip or None)
        if entry.value is not None and formats.has_room_for(entry.number_format):
            sheet.write(*at, entry.value, formats.get(entry.look, entry.number_format))
        elif text := fit_for_cell(entry.text):
            # XlsxWriter would take text between <r> and </r> for the file's own markup.
            sheet.write_string(*at, text + " " * text.endswith("</r>"), formats.get(entry.look))
        else:
            sheet.write_blank(*at, None, formats.get(entry.look))


def _lines(entry: _Entry, width: int) -> int:
    """Words that wrap leave the ends of lines empty."""
    return sum(ceil(text_width(line) / (width - 3)) or 1 for line in entry.text.split("\n"))


def _as_excel_has_it(cell: GridCell) -> tuple[date | float | None, str]:
    """A cell's value and its number format. Durations count in days, so that they sort."""
    value = cell.value
    if value is None or (isinstance(value, date) and value < _FIRST_DATE):
        return None, "General"
    if isinstance(value, date):
        return value, "yyyy-mm-dd"
    if isinstance(value, Duration):
        days = round(value.days, 6)
        return days, f'[={days:.6f}]"{value}";General" days"'
    number, before, after = value
    decimals = len(f"{number:.6f}".rstrip("0").partition(".")[2])
    digits = "#,##0" if value.has_separators else "0"
    digits += f".{'0' * decimals}" if decimals else ""
    if after.startswith("%"):
        number, digits, after = number / 100, f"{digits}%", after[1:]
    return number, f'"{before}"{digits}"{after}"'.replace('""', "")


def _tip(cell: GridCell, source: str, quote: str) -> str:
    doubts = f"Doubtful: {cell.doubts}." if cell.doubts else ""
    said = (source, quote) if cell.record.status == "answered" else (cell.record.error,)
    tip = fit_for_cell("\n".join(filter(None, (doubts, *said)))) or cell.text
    # Excel counts UTF-16 units.
    return tip.encode("utf-16-le")[: 2 * _TIP_CHARACTERS].decode("utf-16-le", errors="ignore")


def _external(link: str) -> str:
    """XlsxWriter encodes a path itself, and takes what follows a # for a place in the file."""
    if link.startswith(("https://", "http://")):
        return link
    path = unquote(link.removeprefix("file:///"), errors="replace")
    return f"external:{path}" if path and "#" not in path else ""

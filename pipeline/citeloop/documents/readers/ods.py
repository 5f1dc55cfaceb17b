"""OpenDocument spreadsheets, which store each cell's text as it is shown."""

import re
from collections.abc import Iterator

from citeloop.documents.markup import count
from citeloop.documents.model import Block, Content, RawFile
from citeloop.documents.readers.odt import OpenDocumentReader
from citeloop.documents.tables.cells import check_size
from citeloop.documents.tables.sheets import Merge, Worksheet, workbook_blocks
from citeloop.storage.office import Element, attribute

_DATE_IN_FIGURES = re.compile(r"\d+[-/.] ?\d+[-/.] ?\d+")
_ROWS, _COLUMNS = 2**20, 2**14


def read(file: RawFile) -> Iterator[Content]:
    reader = OpenDocumentReader(file.data)
    tables = reader.content.iterfind("{*}body/{*}spreadsheet/{*}table")
    yield Content(workbook_blocks((_worksheet(table, reader) for table in tables), file))


def _worksheet(table: Element, reader: OpenDocumentReader) -> Worksheet:
    is_hidden = reader.look(attribute(table, "style-name")).get("display") == "false"
    sheet = Worksheet(attribute(table, "name"), is_hidden)
    column_styles: dict[int, str] = {}
    for columns, column in _repeated(table.iter("{*}table-column"), "columns", _COLUMNS):
        sheet.hidden_columns.update(columns if _is_hidden(column) else [])
        column_styles |= dict.fromkeys(columns, attribute(column, "default-cell-style-name"))
    places = 0
    for rows, row in _repeated(table.iter("{*}table-row"), "rows", _ROWS):
        sheet.hidden_rows.update(rows if _is_hidden(row) else [])
        for columns, cell in _repeated(iter(row), "columns", _COLUMNS):
            if not len(cell):
                continue
            if not attribute(cell, "style-name"):
                cell.set("style-name", column_styles.get(columns.start, ""))
            text = _shown(cell, reader)
            sheet.add_note(rows.start, columns.start, _floating(cell, "annotation", reader))
            check_size(places := places + len(rows) * len(columns))
            for number in rows:
                for at in columns:
                    sheet.put(number, at, text)
            width, height = (
                count(attribute(cell, f"number-{each}-spanned")) for each in ("columns", "rows")
            )
            if width * height > 1:
                top, left = rows.start, columns.start
                sheet.merges.append(Merge(range(top, top + height), range(left, left + width)))
    sheet.floating += _floating(table, "shapes", reader)
    return sheet


def _floating(parent: Element, kind: str, reader: OpenDocumentReader) -> list[Block]:
    paragraphs = parent.iterfind(f"{{*}}{kind}//{{*}}p")
    return [block for paragraph in paragraphs for block in reader.blocks(paragraph)]


def _repeated(elements: Iterator[Element], unit: str, most: int) -> Iterator[tuple[range, Element]]:
    """Each row, column or cell with the places that it stands for."""
    start = 0
    for element in elements:
        end = min(start + count(attribute(element, f"number-{unit}-repeated")), most)
        yield range(start, end), element
        start = end


def _is_hidden(element: Element) -> bool:
    return attribute(element, "visibility") in ("collapse", "filter")


def _shown(cell: Element, reader: OpenDocumentReader) -> str:
    """A date in figures is written as in the other kinds of workbook."""
    text, date = reader.text(cell), attribute(cell, "date-value")[:10]
    return _DATE_IN_FIGURES.sub(date, text, count=1) if date else text

"""Excel workbooks in the binary format of 1997 to 2003."""

import io
from collections.abc import Iterator
from itertools import pairwise

import xlrd

from citeloop.documents.characters import raised, spell_raised
from citeloop.documents.model import PASSWORD_PROTECTED, Content, Prose, RawFile, UnreadableError
from citeloop.documents.tables.sheets import Merge, Worksheet, workbook_blocks
from citeloop.text.number_formats import BUILT_IN_FORMATS, format_number, format_text

_SUPERSCRIPT = 1


def read(file: RawFile) -> Iterator[Content]:
    try:
        book = xlrd.open_workbook(
            file_contents=file.data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except xlrd.biffh.XLRDError as error:
        if "encrypted" in str(error):
            raise UnreadableError(PASSWORD_PROTECTED) from error
        raise
    yield Content(workbook_blocks((_worksheet(sheet, book) for sheet in book.sheets()), file))


def _worksheet(stored: xlrd.sheet.Sheet, book: xlrd.Book) -> Worksheet:
    sheet = Worksheet(stored.name, is_hidden=bool(stored.visibility))
    sheet.merges = [Merge(range(*each[:2]), range(*each[2:])) for each in stored.merged_cells]
    sheet.hidden_rows = {at for at, row in stored.rowinfo_map.items() if row.hidden}
    sheet.hidden_columns = {at for at, column in stored.colinfo_map.items() if column.hidden}
    for row, cells in enumerate(stored.get_rows()):
        for column, cell in enumerate(cells):
            runs = stored.rich_text_runlist_map.get((row, column), [])
            sheet.put(row, column, _shown(cell, runs, book))
    for (row, column), note in sorted(stored.cell_note_map.items()):
        sheet.add_note(row, column, [Prose(note.text.strip())])
    return sheet


def _shown(cell: xlrd.sheet.Cell, runs: list[tuple[int, int]], book: xlrd.Book) -> str:
    """`runs` are the places where the font changes, each with its font."""
    style = book.xf_list[cell.xf_index or 0]
    code = book.format_map[style.format_key].format_str or BUILT_IN_FORMATS.get(
        style.format_key, ""
    )
    match cell.ctype:
        case xlrd.XL_CELL_DATE | xlrd.XL_CELL_NUMBER:
            text = format_number(float(cell.value), code, from_1904=bool(book.datemode))
        case xlrd.XL_CELL_BOOLEAN:
            text = "TRUE" if cell.value else "FALSE"
        case xlrd.XL_CELL_ERROR:
            text = str(xlrd.error_text_from_code[int(cell.value)])
        case _:
            text = str(cell.value) if runs or not cell.value else format_text(str(cell.value), code)
    pieces = []
    for (start, number), (end, _) in pairwise([(0, style.font_index), *runs, (len(text), 0)]):
        font, piece = book.font_list[number], text[start:end]
        if not font.struck_out:
            pieces.append(raised(piece) if font.escapement == _SUPERSCRIPT else piece)
    return spell_raised("".join(pieces))

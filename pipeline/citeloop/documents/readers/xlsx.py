"""Excel workbooks: the values that were last calculated, and the text boxes and notes."""

import io
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from lxml import etree

from citeloop.documents.characters import raised, spell_raised
from citeloop.documents.forms import box
from citeloop.documents.model import Content, Prose, RawFile
from citeloop.documents.readers.drawings import ShapeReader, embedded
from citeloop.documents.tables.sheets import Merge, Worksheet, workbook_blocks
from citeloop.storage.office import Element, OfficeZip, attribute, find, is_on, relationship_id
from citeloop.text.number_formats import BUILT_IN_FORMATS, format_number, format_text

_ESCAPED = re.compile(r"_x((?![dD][89a-fA-F])[0-9A-Fa-f]{4})_")
_TRUE = ("1", "true")
_COLUMNS = 16_384


class _CellStyle(NamedTuple):
    code: str = ""
    is_struck: bool = False


class _RichText(NamedTuple):
    """A run without a font of its own has the cell's, and so is struck out if the cell is."""

    text: str
    in_struck_cell: str


def read(file: RawFile) -> Iterator[Content]:
    package = OfficeZip(file.data)
    main = package.main_part()
    parts, workbook = package.related(main, "worksheet"), package.xml(main)
    reader = _SheetReader(package, attribute(find(workbook, "workbookPr"), "date1904") in _TRUE)

    def sheets() -> Iterator[Worksheet]:
        for entry in workbook.iterfind("{*}sheets/{*}sheet"):
            if part := parts.get(relationship_id(entry)):
                sheet = Worksheet(entry.get("name", ""), entry.get("state", "visible") != "visible")
                if not reader.fill(sheet, part) and not sheet.is_hidden:
                    file.unread.append(
                        f"the formulas in sheet {sheet.name} have no saved results; "
                        "open the file in a spreadsheet program and save it"
                    )
                _put_controls(package, part, sheet)
                _put_floating(package, part, sheet)
                sheet.floating += embedded(package, part, file)
                yield sheet

    yield Content(workbook_blocks(sheets(), file))


class _SheetReader:
    def __init__(self, package: OfficeZip, from_1904: bool) -> None:
        self._package, self._from_1904 = package, from_1904
        strings = package.first_related(package.main_part(), "sharedStrings")
        self._strings = [*map(_rich_text, package.xml(strings).findall("{*}si"))] if strings else []
        styles = package.first_related(package.main_part(), "styles")
        self._styles = _cell_styles(package.xml(styles)) if styles else {}

    def fill(self, sheet: Worksheet, part: str) -> bool:
        """Returns whether each formula has a result. A script saves them without."""
        is_calculated, number = True, -1
        data, tags = io.BytesIO(self._package.read(part)), ("{*}row", "{*}col", "{*}mergeCell")
        for _, element in etree.iterparse(data, tag=tags, resolve_entities=False):
            is_hidden = element.get("hidden") in _TRUE or "0" in (
                element.get("ht"),
                element.get("width"),
            )
            if element.tag.endswith("row"):
                number = int(element.get("r") or number + 2) - 1
                is_calculated &= self._fill_row(sheet, number, element)
                sheet.hidden_rows.update([number] if is_hidden else [])
            elif element.tag.endswith("mergeCell"):
                first, _, last = element.get("ref").partition(":")
                (top, left), (bottom, right) = _place(first), _place(last or first)
                sheet.merges.append(Merge(range(top, bottom + 1), range(left, right + 1)))
            elif is_hidden:
                last = min(int(element.get("max")), _COLUMNS)
                sheet.hidden_columns.update(range(int(element.get("min")) - 1, last))
            element.clear()
        return is_calculated

    def _fill_row(self, sheet: Worksheet, number: int, row: Element) -> bool:
        is_calculated, column = True, -1
        for cell in row.iterchildren("{*}c"):
            letters = cell.get("r", "").rstrip("0123456789")
            column = _column(letters) if letters else column + 1
            if len(cell):
                stored, kind = cell.findtext("{*}v"), cell.get("t", "n")
                if stored or kind == "inlineStr":
                    sheet.put(number, column, self._shown(cell, kind, stored or ""))
                elif kind != "str" and find(cell, "f") is not None:  # An empty text is a result.
                    is_calculated = False
        return is_calculated

    def _shown(self, cell: Element, kind: str, stored: str) -> str:
        style = self._styles.get(cell.get("s", "0"), _CellStyle())
        if kind in ("s", "inlineStr"):
            inline = find(cell, "is") if kind == "inlineStr" else None
            rich = _rich_text(inline) if inline is not None else self._strings[int(stored)]
            text = rich.in_struck_cell if style.is_struck else rich.text
            return text and format_text(text, style.code)
        if style.is_struck:
            return ""
        if kind == "b":
            return "TRUE" if stored in _TRUE else "FALSE"
        if kind == "n":
            return format_number(float(stored), style.code, from_1904=self._from_1904)
        return stored


def _cell_styles(root: Element) -> dict[str, _CellStyle]:
    codes = {str(number): code for number, code in BUILT_IN_FORMATS.items()} | {
        entry.get("numFmtId", ""): entry.get("formatCode", "")
        for entry in root.iterfind("{*}numFmts/{*}numFmt")
    }
    fonts = enumerate(root.iterfind("{*}fonts/{*}font"))
    struck = {str(at) for at, font in fonts if is_on(find(font, "strike"))}
    return {
        str(at): _CellStyle(codes.get(style.get("numFmtId", ""), ""), style.get("fontId") in struck)
        for at, style in enumerate(root.iterfind("{*}cellXfs/{*}xf"))
    }


def _rich_text(string: Element) -> _RichText:
    every, with_own_font = [string.findtext("{*}t") or ""], []
    for run in string.iterchildren("{*}r"):
        text = "" if is_on(find(run, "rPr/strike")) else run.findtext("{*}t") or ""
        is_raised = attribute(find(run, "rPr/vertAlign"), "val") == "superscript"
        every.append(raised(text) if is_raised else text)
        with_own_font += every[-1:] if find(run, "rPr") is not None else []
    return _RichText(_spelled(every), _spelled(with_own_font))


def _spelled(runs: list[str]) -> str:
    return spell_raised(_ESCAPED.sub(lambda code: chr(int(code[1], 16)), "".join(runs)))


def _place(reference: str) -> tuple[int, int]:
    """The row and column of a cell such as "C7", from 0."""
    letters = reference.rstrip("0123456789")
    return int(reference[len(letters) :]) - 1, _column(letters)


@cache
def _column(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**at for at, letter in enumerate(reversed(letters))) - 1


def _put_controls(package: OfficeZip, part: str, sheet: Worksheet) -> None:
    """Tick boxes and option buttons float above the sheet. Each joins the cell that it is over."""
    for name in package.related(part, "vmlDrawing").values():
        # Excel writes these with unclosed tags.
        for shape in etree.fromstring(package.read(name), etree.HTMLParser()).iter():
            if shape.get("objecttype") not in ("Checkbox", "Radio"):
                continue
            fields = {str(each.tag).rpartition(":")[2]: each.text or "" for each in shape}
            column, _, top, _, _, _, bottom, _ = map(int, fields["anchor"].split(","))
            boxes = (
                each for each in shape.itersiblings(preceding=True) if "textbox" in str(each.tag)
            )
            label = " ".join(str(text) for each in boxes for text in each.itertext())
            row = (top + bottom) // 2
            before = (
                sheet.rows.get(row, {}).get(column, "").removesuffix("TRUE").removesuffix("FALSE")
            )
            shown = before + box(fields.get("checked", "0").strip() == "1") + label
            sheet.put(row, column, " ".join(shown.split()))


def _put_floating(package: OfficeZip, part: str, sheet: Worksheet) -> None:
    for name in package.related(part, "drawing").values():
        sheet.floating += ShapeReader().blocks(package.xml(name))
    for name in package.related(part, "comments").values():
        for note in package.xml(name).iter("{*}comment"):
            texts = (Prose(_rich_text(text).text.strip()) for text in note.findall("{*}text"))
            sheet.add_note(*_place(note.get("ref", "A1")), texts)

"""Word documents, read from their XML: python-docx leaves out text boxes, notes and insertions."""

import re
from collections.abc import Iterator

from citeloop.documents.formats import packed_contents
from citeloop.documents.forms import BLANK, box, symbol
from citeloop.documents.markup import MarkupReader, count, headers_and_footers
from citeloop.documents.model import Block, Content, RawFile
from citeloop.documents.readers import drawings
from citeloop.storage.office import (
    Element,
    OfficeZip,
    attribute,
    find,
    is_on,
    name_of,
    relationship_id,
)
from citeloop.storage.word import WordNumbering, WordStyles

_HEADING_STYLE = re.compile(r"heading ?(\d)|title", re.IGNORECASE)
_BODY_TEXT = 9
"""The outline level of a paragraph that is no heading."""
_CHARACTERS = {"br": "\n", "cr": "\n", "tab": " ", "ptab": " ", "noBreakHyphen": "-"}
_UNSEEN = ("vanish", "strike", "dstrike")
_RAISED = 4
"""In half points. A run that is moved up by less is only being aligned."""
_EMPTY_FIELD = "\N{EN SPACE}" * 5
_SMALLEST_SCAN = 0.4 * 7_560_000 * 10_692_000  # of an A4 page, in Office's units


def read(file: RawFile) -> Iterator[Content]:
    package = OfficeZip(file.data)
    main = package.main_part()
    reader = _WordReader(package, file)
    body = package.xml(main)
    if any(map(_may_be_a_scan, body.iter("{*}inline"))):
        file.unread.append("a picture as large as a scan is not read; save it as a file of its own")
    blocks = reader.blocks(body) + drawings.embedded(package, main, file)
    parts = sorted(package.related(main, "header", "footer").values())
    margins = (block for part in parts for block in reader.blocks(package.xml(part)))
    yield Content(blocks + headers_and_footers(margins))


def _may_be_a_scan(drawing: Element) -> bool:
    size = find(drawing, "extent")
    if size is None or drawing.find(".//{*}pic") is None:
        return False
    return float(size.get("cx", 0)) * float(size.get("cy", 0)) > _SMALLEST_SCAN


class _WordReader(MarkupReader):
    # A fallback repeats, for older programs, the text box before it.
    ignored = frozenset(["del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "tblPr", "rt"])
    paragraphs = frozenset(["p"])
    asides = frozenset(["txbxContent"])
    table_tag, row_tag, cell_tags = "tbl", "tr", frozenset(["tc"])

    def __init__(self, package: OfficeZip, file: RawFile) -> None:
        self._package, self._file = package, file
        self._styles, self._numbering = WordStyles(package), WordNumbering(package)
        main = package.main_part()
        self._notes = {
            (f"{name_of(note)}Reference", attribute(note, "id")): note
            for part in package.related(main, "footnotes", "endnotes").values()
            for note in package.xml(part)
        }
        self._drawings = package.related(main, "chart", "diagramData")
        self._chunks = package.related(main, "aFChunk", "afChunk")
        self._inherited: dict[Element, dict[str, Element]] = {}
        self._last: tuple[Element | None, dict[str, Element]] = None, {}

    def is_ignored(self, element: Element, name: str) -> bool:
        match name:
            case "tr":
                return find(element, "trPr/del") is not None
            case "r":
                return any(is_on(self._look(element).get(switch)) for switch in _UNSEEN)
            case "sdt":
                gallery = find(element, "sdtPr/docPartObj/docPartGallery")
                return attribute(gallery, "val") == "Watermarks"
            case "anchor":
                return drawings.is_unseen(
                    element, find(element, "docPr"), element.find(".//{*}xfrm")
                )
            case _:
                return name in self.ignored

    def stands_for(self, element: Element, name: str) -> str | None:
        match name:
            case "sym":
                return symbol(attribute(element, "font"), chr(int(attribute(element, "char"), 16)))
            case "ffData":
                return _field_value(element)
            case "t":
                return self._run_text(element)
            case _:
                return _CHARACTERS.get(name)

    def is_raised(self, element: Element, name: str) -> bool:
        if name != "r":
            return name == "sup"  # In an equation.
        look = self._look(element)
        position = attribute(look.get("position"), "val")
        is_moved_up = position.isdecimal() and int(position) >= _RAISED
        return is_moved_up or attribute(look.get("vertAlign"), "val") == "superscript"

    def text_in(self, element: Element, text: str) -> str:
        return ""

    def heading_level(self, paragraph: Element) -> int | None:
        for holder in self._styles.behind(paragraph):
            if named := _HEADING_STYLE.fullmatch(attribute(find(holder, "name"), "val")):
                return int(named[1] or 0)
            if outline := attribute(find(holder, "pPr/outlineLvl"), "val"):
                return int(outline) + 1 if int(outline) < _BODY_TEXT else None
        return None

    def label(self, paragraph: Element) -> str:
        label = self._numbering.next_label(paragraph)
        return f"{label} " if label else ""

    def notes_at(self, element: Element, name: str) -> list[Block]:
        if name.endswith("noteReference"):
            note = self._notes.pop((name, attribute(element, "id")), None)
            return [] if note is None else self.blocks(note)
        if name in ("chart", "relIds"):
            part = self._drawings.pop(attribute(element, "dm") or relationship_id(element), None)
            return drawings.chart_or_diagram(self._package.xml(part)) if part else []
        if name == "altChunk" and (part := self._chunks.pop(relationship_id(element), None)):
            found = packed_contents(part, self._package.read(part), self._file, "embedded content")
            return [block for content in found for block in content.blocks]
        return []

    def is_header(self, row: Element) -> bool:
        return is_on(find(row, "trPr/tblHeader"))

    def span(self, cell: Element) -> tuple[int, int]:
        merge = find(cell, "tcPr/vMerge")
        continues = merge is not None and attribute(merge, "val") != "restart"
        return count(attribute(find(cell, "tcPr/gridSpan"), "val")), 0 if continues else 1

    def indent(self, row: Element) -> int:
        return int(attribute(find(row, "trPr/gridBefore"), "val") or 0)

    def _run_text(self, text: Element) -> str:
        shown, run = text.text or "", text.getparent()
        control = next(text.iterancestors("{*}sdt"), None)
        if control is not None:
            if (ticked := find(control, "sdtPr/checkbox/checked")) is not None:
                return box(is_on(ticked))
            if is_on(find(control, "sdtPr/showingPlcHdr")):
                return BLANK if text is next(control.iter("{*}t")) else ""
        font = "" if run is None else attribute(self._look(run).get("rFonts"), "ascii")
        if font.startswith("Wingdings"):
            return "".join(symbol(font, character) for character in shown)
        return shown.replace(_EMPTY_FIELD, BLANK)

    def _look(self, run: Element) -> dict[str, Element]:
        """A run's properties by name: its own, over those of its style and its paragraph's."""
        if run is not self._last[0]:
            paragraph = next(run.iterancestors("{*}p"), run)
            if paragraph not in self._inherited:
                self._inherited = {paragraph: _properties(self._styles.behind(paragraph))}
            self._last = run, self._inherited[paragraph] | _properties(self._styles.behind(run))
        return self._last[1]


def _properties(holders: list[Element]) -> dict[str, Element]:
    return {
        name_of(each): each for holder in reversed(holders) for each in holder.iterfind("{*}rPr/*")
    }


def _field_value(field: Element) -> str:
    """Of an older form field. A text field's value follows it as ordinary text."""
    if (tick_box := find(field, "checkBox")) is not None:
        ticked = find(tick_box, "checked")
        return box(is_on(find(tick_box, "default") if ticked is None else ticked))
    if entries := field.findall("{*}ddList/{*}listEntry"):
        chosen = attribute(find(field, "ddList/result"), "val")
        at = int(chosen or attribute(find(field, "ddList/default"), "val") or 0)
        return (attribute(entries[at], "val").strip() if at < len(entries) else "") or BLANK
    return ""

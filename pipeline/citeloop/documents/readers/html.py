"""Web pages, and the HTML within emails and ebooks."""

from collections.abc import Iterator

from lxml import etree

from citeloop.documents.forms import BLANK, box
from citeloop.documents.markup import MarkupReader, count
from citeloop.documents.model import BULLET, Content, RawFile
from citeloop.documents.readers.css import Linked, PageStyles
from citeloop.documents.sizes import LONGEST_WATERMARK
from citeloop.storage.office import Element
from citeloop.storage.word import spell_number
from citeloop.text.decoding import decode

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_IGNORED = "head script style template noscript nav svg datalist iframe object del s strike rt rp"
_PARAGRAPHS = """address article aside blockquote caption center dd details div dl dt fieldset
figcaption figure footer form header hr legend li main ol p pre section summary td th tr ul"""
_NOT_VALUES = ("hidden", "password", "submit", "button", "reset", "image", "file", "search")
_PREVIEW = 500
"""Hidden text up to this length is a menu or an email's preview, and not worth a report."""


def read(file: RawFile) -> Iterator[Content]:
    yield parse(decode(file.data), file.unread)


def parse(html: str, unread: list[str], linked: Linked = lambda _: "") -> Content:
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    root = etree.fromstring(html.encode(errors="replace") or b" ", parser)
    if root is None:
        return Content([])
    for fault in parser.error_log.filter_from_fatals():
        raise ValueError(fault.message)  # The parser has stopped, and the rest would be lost.
    title = " ".join((root.findtext("head/title") or "").split())
    reader = _HtmlReader(PageStyles(root, linked))
    blocks = reader.blocks(root)
    if reader.hidden_size > _PREVIEW:
        unread.append(f"{reader.hidden_size:,} characters that the page hides are left out")
    return Content(blocks, title or None)


class _HtmlReader(MarkupReader):
    ignored = frozenset(_IGNORED.split())
    paragraphs = frozenset([*_PARAGRAPHS.split(), *_HEADINGS])
    table_tag, row_tag, cell_tags = "table", "tr", frozenset(["td", "th"])

    def __init__(self, styles: PageStyles) -> None:
        self.hidden_size = 0
        self._styles = styles
        self._next_numbers: dict[Element, int] = {}

    def is_ignored(self, element: Element, name: str) -> bool:
        if name in self.ignored or element.get("role") == "navigation":
            return True
        is_struck = self._styles.strikes(element)
        if name in self.cell_tags and (is_struck or self._styles.keeps_place(element)):
            element[:], element.text = [], None  # The cells after it keep their columns.
            return False
        if name not in ("body", "br") and (
            element.get("hidden") in ("", "hidden") or self._styles.hides(element)
        ):
            self.hidden_size += _text_size(element)
            return name != "input" or element.get("type") not in ("checkbox", "radio")
        is_marked = "watermark" in element.get("class", "").split()
        return is_struck or (is_marked and _text_size(element) <= LONGEST_WATERMARK)

    def stands_for(self, element: Element, name: str) -> str | None:
        kind = element.get("type", "").lower()
        match name:
            case "br":
                return "\n"
            case "input" if kind in ("checkbox", "radio"):
                return box(element.get("checked") is not None)
            case "input":
                return "" if kind in _NOT_VALUES else f" {element.get('value') or BLANK} "
            case "select":
                chosen = element.iterfind(".//option[@selected]")
                texts = [self.text(option) for option in chosen if option.get("value") != ""]
                return f" {', '.join(texts) or BLANK} "
            case "textarea":
                return f" {(element.text or '').strip() or BLANK} "
            case _:
                return None

    def is_raised(self, element: Element, name: str) -> bool:
        return name == "sup" or self._styles.raises(element)

    def text_in(self, element: Element, text: str) -> str:
        is_verbatim = "\n" in text and (
            element.tag == "pre" or any(True for _ in element.iterancestors("pre"))
        )
        return text if is_verbatim else super().text_in(element, text)

    def heading_level(self, paragraph: Element) -> int | None:
        return _HEADINGS.get(str(paragraph.tag))

    def label(self, paragraph: Element) -> str:
        parent = paragraph.getparent()
        if (state := paragraph.get("aria-checked")) in ("true", "false"):
            return box(state == "true").lstrip()
        if paragraph.tag != "li" or parent is None:
            return ""
        if "inline-task-list" in parent.get("class", ""):  # As Confluence writes them.
            return box("checked" in paragraph.get("class", "").split()).lstrip()
        indent = "  " * (len(list(parent.iterancestors("ul", "ol"))))
        if parent.tag != "ol":
            return indent + BULLET
        following = self._next_numbers.get(parent, count(parent.get("start")))
        number = count(paragraph.get("value") or str(following))
        self._next_numbers[parent] = number + 1
        return f"{indent}{spell_number(number, parent.get('type', ''))}. "

    def is_header(self, row: Element) -> bool:
        return row.find("td") is None or any(True for _ in row.iterancestors("thead"))

    def span(self, cell: Element) -> tuple[int, int]:
        return count(cell.get("colspan")), count(cell.get("rowspan"))


def _text_size(element: Element) -> int:
    return len(" ".join("".join(map(str, element.itertext())).split()))

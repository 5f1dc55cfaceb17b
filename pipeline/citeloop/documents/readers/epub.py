"""Ebooks: the chapters, in the order of the book's spine."""

import re
from collections.abc import Iterator
from functools import partial

from citeloop.documents.model import Block, Content, RawFile, UnreadableError
from citeloop.documents.readers import html
from citeloop.storage.office import OfficeZip, attribute, find, resolve
from citeloop.text.decoding import decode

_ENCRYPTION = "META-INF/encryption.xml"
_SELF_CLOSED = re.compile(r"<(?:title|script|style)\b[^<>]*/>")
"""Valid in XHTML, but to an HTML parser the rest of the chapter would be inside."""


def read(file: RawFile) -> Iterator[Content]:
    archive = OfficeZip(file.data)
    name = attribute(find(archive.xml("META-INF/container.xml"), "rootfiles/rootfile"), "full-path")
    package = archive.xml(name)
    files = {
        item.get("id"): resolve(name, attribute(item, "href")) for item in package.iter("{*}item")
    }
    chapters = [files[entry.get("idref")] for entry in package.iter("{*}itemref")]
    encrypted = _encrypted(archive)
    if encrypted.intersection(chapters):
        raise UnreadableError("it is copy-protected (DRM)")
    readable = archive.names - encrypted
    sheets = {
        part: archive.read(part).decode("utf-8-sig", "replace")
        for part in readable
        if part.endswith(".css")
    }

    def sheet(chapter: str, link: str) -> str:
        return sheets.get(resolve(chapter, link), "")

    blocks: list[Block] = []
    for chapter in chapters:
        if chapter in archive.names:
            text = _SELF_CLOSED.sub("", decode(archive.read(chapter)))
            blocks += html.parse(text, file.unread, partial(sheet, chapter)).blocks
        else:
            file.unread.append(f"the chapter {chapter} is missing")
    yield Content(blocks, (package.findtext(".//{*}title") or "").strip() or None)


def _encrypted(archive: OfficeZip) -> set[str]:
    """Fonts are often encrypted in books that are otherwise open."""
    if _ENCRYPTION not in archive.names:
        return set()
    references = archive.xml(_ENCRYPTION).iter("{*}CipherReference")
    return {resolve("", attribute(reference, "URI")) for reference in references}

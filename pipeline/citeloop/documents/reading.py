"""From a file on disk to its documents."""

import re
from pathlib import Path, PurePath

from citeloop.documents.assembly import assemble
from citeloop.documents.formats import contents_of, reader_name
from citeloop.documents.model import RawFile, Reading, UnreadableError
from citeloop.documents.sizes import LARGEST_FILE, MEGABYTE, PASSAGE_SIZE, ROWS_PER_PASSAGE
from citeloop.records import Skipped

READING_VERSION = f"11/{PASSAGE_SIZE}/{ROWS_PER_PASSAGE}"
"""Raise the first number with any change that gives a file other passages."""


def read_documents(path: Path, source: str, *, ocr: bool, alone: bool = False) -> Reading:
    """Read one file. Raises `UnreadableError` if it gives no text at all.

    Documents within a corpus or a zip file are named `source#id`, or `id` if the file is `alone`.
    """
    reader_name(path.suffix)  # An unknown kind of file is refused unopened.
    file = RawFile(_load(path), ocr)
    try:
        documents = []
        for content in contents_of(path.suffix, file):
            name = source if content.id is None else f"{source}#{content.id}"
            name = content.id if alone and content.id else name
            documents.append(
                assemble(
                    content,
                    name,
                    _in_words(content.id.rpartition("#")[2] if content.id else path.name),
                )
            )
        if not any(document.passages for document in documents):
            reason = "it is empty: it holds no text, or only a form that is not filled in"
            raise UnreadableError("; ".join(file.unread[:3]) or reason)
    except UnreadableError as error:
        error.needs_ocr = file.tally.needs_ocr
        error.needs_libreoffice = file.tally.needs_libreoffice
        raise
    skipped = [Skipped(source=source, reason=reason) for reason in file.unread]
    return Reading(documents, skipped, file.tally.needs_ocr, file.tally.needs_libreoffice)


def _in_words(name: str) -> str:
    return " ".join(re.split(r"[\s_]+|-(?!\d)|(?<=[a-z])-", PurePath(name).stem)).strip()


def _load(path: Path) -> bytes:
    try:
        size = path.stat().st_size
        if size > LARGEST_FILE:
            raise UnreadableError(
                f"it is too large: {size / MEGABYTE:,.0f} MB, "
                f"and the limit is {LARGEST_FILE // MEGABYTE} MB; split it"
            )
        if size == 0:
            raise UnreadableError("it is empty (0 bytes)")
        return path.read_bytes()
    except OSError as error:
        raise UnreadableError(f"it cannot be opened: {error.strerror}") from error

"""Picks the reader for a kind of file, and turns whatever goes wrong in it into a reason."""

import re
from importlib import import_module
from pathlib import PurePath

from citeloop.documents.model import Block, Content, Page, Part, RawFile, UnreadableError
from citeloop.documents.own_reports import is_own_report
from citeloop.documents.sizes import DEEPEST_PACKING, LARGEST_FILE, MEGABYTE, MOST_PACKED_FILES
from citeloop.text.decoding import UndecodableError

_SUFFIXES = {
    "corpus": ".jsonl .ndjson",
    "csv": ".csv .tsv",
    "converted": ".doc .dot .ppt .pps .odp",
    "docx": ".docx .docm .dotx",
    "eml": ".eml .mht .mhtml",
    "epub": ".epub",
    "html": ".html .htm .xhtml",
    "image": ".png .jpg .jpeg .tif .tiff .bmp .webp",
    "markdown": ".md .markdown .mdx",
    "msg": ".msg",
    "ods": ".ods",
    "odt": ".odt",
    "pdf": ".pdf",
    "plain": ".txt .text .rst",
    "pptx": ".pptx .pptm .ppsx",
    "rtf": ".rtf",
    "xls": ".xls",
    "xlsx": ".xlsx .xlsm",
    "zip": ".zip",
}
"""The files that each module of `readers` reads."""
_READERS = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_SAVE_AS = {".pages": ".docx", ".key": ".pptx", ".numbers": ".xlsx", ".xlsb": ".xlsx"}
_EXPORTS = {
    "rtf": re.compile(rb"\{\\rtf"),
    "eml": re.compile(rb"(?:[\w-]+:.*\n(?:[ \t].*\n)*)*?MIME-Version:", re.IGNORECASE),
    "html": re.compile(rb"(?:<\?xml[^>]*>\s*)?<(?:!|html|head|body|table|meta|div)", re.IGNORECASE),
}
"""What web applications write under the name of a Word or Excel file, by how it starts."""
_NEWER_FORMATS = {".doc": "docx", ".xls": "xlsx", ".ppt": "pptx"}


def is_supported(path: PurePath | str) -> bool:
    return PurePath(path).suffix.lower() in _READERS


def reader_name(suffix: str) -> str:
    suffix = suffix.lower()
    if suffix not in _READERS:
        fix = f"; save it as {_SAVE_AS[suffix]}" if suffix in _SAVE_AS else ""
        raise UnreadableError(f"unsupported file type ({suffix or 'no suffix'}){fix}")
    return _READERS[suffix]


def contents_of(suffix: str, file: RawFile) -> list[Content]:
    from citeloop.storage.office import OfficeFileError

    if is_own_report(file.data):
        raise UnreadableError("it is a report by citeloop, which is never evidence")
    reader = import_module(f"citeloop.documents.readers.{_reader_for(suffix, file.data)}")
    try:
        return list(reader.read(file))
    except UnreadableError:
        raise
    except (UndecodableError, OfficeFileError) as error:
        raise UnreadableError(str(error)) from error
    except RecursionError as error:
        raise UnreadableError("it is nested too deeply") from error
    except Exception as error:  # Each parser has its own ways to fail on a damaged file.
        detail = " ".join(str(error).split())[:120] or type(error).__name__
        raise UnreadableError(f"it is corrupt, or not a {suffix} file ({detail})") from error


def _reader_for(suffix: str, data: bytes) -> str:
    if newer := _NEWER_FORMATS.get(suffix.lower()):
        start = data[:4096].removeprefix(b"\xef\xbb\xbf").lstrip()
        if start.startswith(b"PK"):
            return newer
        for name, pattern in _EXPORTS.items():
            if pattern.match(start):
                return name
    return reader_name(suffix)


def packed_contents(name: str, data: bytes, outer: RawFile, label: str) -> list[Content]:
    """What a file within another holds. What is not read is named in the outer one, by `label`."""
    inner = RawFile(data, outer.ocr, depth=outer.depth + 1, tally=outer.tally)
    try:
        check_room(len(data), outer)
        outer.tally.files += 1
        outer.tally.size += len(data)
        return contents_of(PurePath(name).suffix, inner)
    except UnreadableError as error:
        inner.unread.append(error.reason)
        return []
    finally:
        outer.unread += [f"{label}: {reason}" for reason in inner.unread]


def check_room(size: int, outer: RawFile) -> None:
    """Refuses one more packed file of this size, if it would pass a limit."""
    if outer.depth >= DEEPEST_PACKING:
        limit = f"it is packed more than {DEEPEST_PACKING} files deep"
    elif outer.tally.files >= MOST_PACKED_FILES:
        limit = f"it is packed with more than {MOST_PACKED_FILES:,} other files"
    elif outer.tally.size + size > LARGEST_FILE:
        limit = f"the packed files come to more than {LARGEST_FILE // MEGABYTE} MB with it"
    else:
        return
    raise UnreadableError(f"{limit}; unpack it")


def packed_blocks(name: str, data: bytes, outer: RawFile, label: str) -> list[Block]:
    """A file as a part of the one that it is in. Its pages and sheets join the place's name."""
    blocks: list[Block] = []
    for content in packed_contents(name, data, outer, label[0].lower() + label[1:]):
        place = f"{label}, {content.id}" if content.id else label
        blocks.append(Part(place))
        for block in content.blocks:
            match block:
                case Page(number):
                    blocks.append(Part(f"{place}, page {number}"))
                case Part(part):
                    blocks.append(Part(f"{place}, {part}"))
                case _:
                    blocks.append(block)
    return blocks

"""A JSONL corpus: one document a line, with `id`, `title` and `text`."""

import json
from collections.abc import Iterator

from citeloop.documents.model import Content, Prose, RawFile
from citeloop.documents.readers import markdown
from citeloop.documents.readers.plain import with_unix_line_ends
from citeloop.text.decoding import decode

_MOST_LINES_NAMED = 20


def read(file: RawFile) -> Iterator[Content]:
    seen: set[str | None] = set()
    faults = []
    # Not splitlines(): JSON strings may hold the other characters that it breaks at.
    for number, line in enumerate(with_unix_line_ends(decode(file.data)).split("\n"), 1):
        if not line.strip():
            continue
        try:
            content = _document(line, number, file.unread)
        except ValueError as error:
            faults.append(f"line {number} {error}")
            continue
        if content.id in seen:
            faults.append(f"line {number} repeats the id {content.id!r}")
        else:
            seen.add(content.id)
            yield content
    file.unread += faults[:_MOST_LINES_NAMED]
    if more := len(faults[_MOST_LINES_NAMED:]):
        file.unread.append(f"{more:,} more lines could not be read")


def _document(line: str, number: int, unread: list[str]) -> Content:
    try:
        record = json.loads(line.lstrip("\ufeff"), strict=False)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise ValueError("is not a JSON object (put one on each line, with no comma after it)")
    fields = {key.strip().lower(): value for key, value in record.items() if value is not None}
    text, title = fields.get("text"), _storable(fields.get("title", ""))
    if not isinstance(text, str) or not (text + title).strip():
        raise ValueError('has no "text"')
    content = markdown.parse(_storable(text), unread)
    if not content.blocks:
        content = Content([Prose(title)])
    content.title = title
    content.id = _storable(fields.get("id", fields.get("_id", ""))) or f"line-{number}"
    return content


def _storable(value: object) -> str:
    """JSON can spell half a surrogate pair, which no store accepts."""
    return str(value).encode(errors="replace").decode()

"""An email: who wrote it and when, its body, and its attachments. A saved web page is one too."""

import email.policy
import mimetypes
from collections.abc import Iterator
from email.message import EmailMessage, MIMEPart

from citeloop.documents.formats import packed_blocks
from citeloop.documents.model import Block, Content, Part, Prose, RawFile
from citeloop.documents.readers import html
from citeloop.documents.readers.plain import with_unix_line_ends
from citeloop.text.decoding import decode

_FIELDS = ("Subject", "From", "To", "Cc", "Date")
_BODIES = ("text/html", "text/plain")
"""The first keeps the tables and paragraphs that the second flattens and wraps."""


def read(file: RawFile) -> Iterator[Content]:
    data = file.data.removeprefix(b"\xef\xbb\xbf").lstrip()
    message = email.message_from_bytes(data, policy=email.policy.default)
    if not any(field in message for field in (*_FIELDS, "MIME-Version")):
        raise ValueError("it has no email header")
    is_saved_page = message.get_content_type() == "multipart/related" and "To" not in message
    if is_saved_page and "@" not in str(message.get("From", "")):
        yield _saved_page(message, file)
    else:
        yield Content(_message(message, file), str(message.get("Subject", "")).strip() or None)


def _saved_page(message: MIMEPart, file: RawFile) -> Content:
    """A browser stores each frame and each style sheet as a part, under its address."""
    sheets = {
        str(part["Content-Location"]): _payload(part).decode("utf-8-sig", "replace")
        for part in message.walk()
        if part.get_content_type() == "text/css"
    }
    first, *frames = (
        html.parse(_text(part), file.unread, lambda address: sheets.get(address, ""))
        for part in message.walk()
        if part.get_content_type() == "text/html"
    )
    return Content(first.blocks + [block for each in frames for block in each.blocks], first.title)


def _message(message: MIMEPart, file: RawFile) -> list[Block]:
    fields = [f"{field}: {message[field]}" for field in _FIELDS if message[field]]
    body: list[Block] = [Prose("\n".join(fields))]
    attached: list[Block] = []
    for part in _leaves(message):
        kind, name = part.get_content_type(), part.get_filename()
        if kind.startswith("message/") and isinstance(inner := part.get_content(), EmailMessage):
            attached += [Part("Attached email"), *_message(inner, file)]
        elif kind in _BODIES and not (name or part.is_attachment()):
            text = _text(part)
            is_html = kind == "text/html"
            body += html.parse(text, file.unread).blocks if is_html else [Prose(text, is_raw=True)]
        elif not _is_decoration(part):
            name = name or f"without a name{mimetypes.guess_extension(kind) or ''}"
            attached += packed_blocks(name, _payload(part), file, f"Attachment {name}")
    return body + attached


def _leaves(part: MIMEPart) -> Iterator[MIMEPart]:
    """Of alternatives, the one with HTML, and any attachments that only another one has."""
    if part.get_content_maintype() != "multipart":
        yield part
        return
    children = [list(_leaves(child)) for child in part.iter_parts()]
    if part.get_content_subtype() == "alternative" and children:
        best = min(children, key=_preference)
        children = [
            [leaf for leaf in each if each is best or leaf.get_filename()] for each in children
        ]
    yield from (leaf for child in children for leaf in child)


def _preference(leaves: list[MIMEPart]) -> int:
    kinds = {leaf.get_content_type() for leaf in leaves}
    return next((at for at, kind in enumerate(_BODIES) if kind in kinds), len(_BODIES))


def _is_decoration(part: MIMEPart) -> bool:
    is_logo = part.get_content_maintype() == "image" and not part.is_attachment()
    return is_logo or part.get_content_subtype().endswith("-signature")


def _payload(part: MIMEPart) -> bytes:
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def _text(body: MIMEPart) -> str:
    text: str = body.get_content() if body.get_content_charset() else decode(_payload(body))
    return with_unix_line_ends(text).strip()

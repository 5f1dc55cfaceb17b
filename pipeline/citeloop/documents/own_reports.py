"""Knows citeloop's reports by their marks, whatever they are called or packed in."""

import re

_GENERATOR = b'<meta name="generator" content="citeloop'
_CHECKSUM = re.compile(rb"citeloop [0-9a-f]{16}(?: -->\s*)?\Z")
"""It ends a Markdown report as a comment, and a Word report as its zip file's comment."""
_WITHIN = 1024


def is_own_report(data: bytes) -> bool:
    is_page = data.startswith(b"<") and _GENERATOR in data[:_WITHIN]
    return is_page or bool(_CHECKSUM.search(data[-_WITHIN:]))

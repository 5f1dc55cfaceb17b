"""How large a passage, and a file, may be."""

import re

from citeloop.text.scripts import WIDE

PASSAGE_SIZE = 800
"""In characters, as `size_of` counts them."""
ROWS_PER_PASSAGE = 8
LONGEST_ROW = 2 * PASSAGE_SIZE
"""A longer row is cut like prose, since the models would not see its end."""
LONGEST_HEADING = 200
LONGEST_WATERMARK = 80
"""What is named or slanted like one but is longer holds the text, as a watermarked page does."""

MEGABYTE = 2**20
LARGEST_FILE = 500 * MEGABYTE
"""It holds for one file, and for all the files that are packed within one, together."""
MOST_PACKED_FILES = 10_000
DEEPEST_PACKING = 4
"""A workbook in a Word file in a zip that is attached to an email is three deep."""
MOST_CELLS = 20_000_000
"""In one table, with its empty cells and each place that a merged cell covers."""
MOST_TABLE_CHARACTERS = 500_000_000
"""A small file may store a long text once, and show it in every row."""

_WIDE = re.compile(f"[{WIDE}]")
_WIDE_RUN = re.compile(f"[{WIDE}]+")


def size_of(text: str) -> int:
    """The length, in which a CJK character counts 2.5: it says as much, and costs a token."""
    if text.isascii() or not _WIDE.search(text):
        return len(text)
    return len(text) + (3 * sum(map(len, _WIDE_RUN.findall(text))) + 1) // 2

"""Rows of a CSV file, whichever separator it was saved with."""

import csv
import io
import re
from collections import Counter
from itertools import islice

DELIMITERS = "\t;,|"
"""In order of preference: a comma is the likelier to be part of a cell, as in "1,5"."""
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_SAMPLE_ROWS = 200
_LONGEST_CELL = 2**31 - 1


def csv_rows(text: str) -> tuple[list[list[str]], str]:
    """The rows, empty ones included, and their delimiter. Excel's `sep=` line is no row."""
    csv.field_size_limit(_LONGEST_CELL)
    if declared := _DECLARATION.match(text):
        text, delimiter = text[declared.end() :], declared[1]
    else:
        fits = {delimiter: _fit(text, delimiter) for delimiter in DELIMITERS}
        delimiter = max(fits, key=fits.__getitem__) if any(fits.values()) else ","
    is_spaced = _is_spaced(text, delimiter)
    rows = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=is_spaced
    )
    return list(rows), delimiter


def _is_spaced(text: str, delimiter: str) -> bool:
    """Whether a space stands before quoted cells, as people type it: `1, "If so, how?"`."""
    try:
        return _fit(text, delimiter, is_spaced=True) > _fit(text, delimiter)
    except csv.Error:  # those quotation marks are punctuation
        return False


def _fit(text: str, delimiter: str, *, is_spaced: bool = False) -> float:
    """The share of rows that the delimiter cuts into the same number of cells, two or more.

    `csv.Sniffer` is thrown by a title above the header and by empty rows.
    """
    sample = io.StringIO(text[:200_000], newline="")
    rows = csv.reader(sample, delimiter=delimiter, skipinitialspace=is_spaced, strict=is_spaced)
    widths = Counter(len(row) for row in islice(filter(None, rows), _SAMPLE_ROWS))
    agreeing = max((count for width, count in widths.items() if width > 1), default=0)
    # A rarer delimiter in just a row or two is punctuation.
    if not agreeing or (delimiter != "," and widths[1] > 2 * agreeing):
        return 0
    return agreeing / widths.total()

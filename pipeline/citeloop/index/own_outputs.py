"""Knows answer sheets by their content, for those renamed or written with another home.

Answers that cited earlier answers would look checked, and would outlive the documents behind them.
"""

from citeloop.documents import Document
from citeloop.passages import cells

_COLUMNS = {"Status", "Confidence", "Quote", "Source"}
_SHARE_OF_QUESTIONS = 1 / 3


def why_own_output(document: Document) -> str | None:
    """The reason to leave out a document, if it is an answer sheet."""
    if any(_is_our_header(line) for line in document.text.splitlines() if "Confidence" in line):
        return (
            "it holds citeloop's own answers, which are never evidence; "
            "reuse them with `citeloop approve`"
        )
    return None


def is_question_list(document: Document) -> bool:
    lines = [line for passage in document.passages for line in passage.text.splitlines() if line]
    return sum("?" in line or "？" in line for line in lines) >= _SHARE_OF_QUESTIONS * len(lines)


def _is_our_header(line: str) -> bool:
    """Our columns may carry a mark, as in "Status (citeloop)" and a grid's "Status (1)"."""
    return {cell.partition(" (")[0] for cell in cells(line)} >= _COLUMNS

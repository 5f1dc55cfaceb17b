"""Compares a figure with the limit that a question sets, which small models do unreliably."""

import math
import re

from citeloop.text.figures import CALENDAR_TOLERANCE, Figure, figures_in, in_digits, intervals_in

_AMOUNT = r"(?: an?| of)? (?=[$€£]?\d)"
_AFTER_AN_AMOUNT = r"\d\S*(?: [^\W\d]+){0,2} or "
_MORE = r"(?:(?:more|longer|later|greater|higher|larger|older) than|exceed(?:s|ing)?|over|above)"
_LESS = r"(?:(?:less|fewer|shorter|lower|smaller) than|under|below)"
_NOT = r"(?:no|not|never|without)(?: to)?(?: be)?"
# Each wording, and whether a figure that is lower than, equal to or higher than the limit meets it.
_BOUNDS = {
    rf"\b(?:at least|minimum|{_NOT} {_LESS}){_AMOUNT}"
    rf"|{_AFTER_AN_AMOUNT}(?:more|longer|higher|greater|above)\b": (False, True, True),
    rf"\b(?:within|at most|maximum|{_NOT} {_MORE}){_AMOUNT}"
    rf"|{_AFTER_AN_AMOUNT}(?:less|fewer|shorter|sooner|lower|below)\b": (True, True, False),
    rf"\b{_MORE}{_AMOUNT}": (False, False, True),
    rf"\b{_LESS}{_AMOUNT}": (True, False, False),
}
_AS_OFTEN_OR_MORE = (True, True, False)
_NO_MORE_OFTEN = re.compile(r"\b(?:at most|only|not? more (?:often |frequently )?than)\b", re.I)


def meets_limit(question: str, evidence: str) -> bool | None:
    """False for "at least quarterly?" and "once a year". None where the question sets no single
    limit, or the evidence has no figure of that kind, or has some that meet it and some not."""
    if limits := intervals_in(question):
        stated, outcomes = intervals_in(evidence), _AS_OFTEN_OR_MORE
        if _NO_MORE_OFTEN.search(question):
            return None
    else:
        limits, stated = figures_in(question), figures_in(evidence)
        words = in_digits(question, ["en"], eagerly=False).lower()
        bounds = [outcomes for bound, outcomes in _BOUNDS.items() if re.search(bound, words)]
        if not bounds:
            return None
        outcomes = bounds[0]
    if len(limits) != 1:
        return None
    results = {outcomes[_order(f, limits[0])] for f in stated if _is_comparable(f, limits[0])}
    return results.pop() if len(results) == 1 else None


def _is_comparable(figure: Figure, limit: Figure) -> bool:
    if figure.unit and limit.unit:
        return figure.unit.kind == limit.unit.kind
    counts_the_same = limit.counted and figure.counted.rstrip("s") == limit.counted.rstrip("s")
    return bool(counts_the_same) and figure.unit == limit.unit


def _order(figure: Figure, limit: Figure) -> int:
    """0, 1 or 2 for a figure below, at or above the limit."""
    ours, theirs = _in_english(figure), _in_english(limit)
    tolerance = 0 if figure.unit == limit.unit else CALENDAR_TOLERANCE
    return 1 if math.isclose(ours, theirs, rel_tol=tolerance) else 2 * (ours > theirs)


def _in_english(figure: Figure) -> float:
    """Of the two readings of "1,500" and of "1.500", the one that an English text means."""
    return (min if "." in figure.text else max)(figure.magnitudes)

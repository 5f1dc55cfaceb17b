"""Compares a figure with the limit that a question sets, which small models do unreliably."""

import math
import re

from citeloop.text.figures import CALENDAR_TOLERANCE, Figure, figures_in, in_digits, intervals_in

_Outcomes = tuple[bool | None, bool | None, bool | None]

_AMOUNT = r"(?: an?| of)? (?=[$€£]?\d)"
_AFTER_AN_AMOUNT = r"\d\S{0,20}(?: [^\W\d]+){0,2} or "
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
_AS_OFTEN_OR_MORE, _JUST_AS_OFTEN = (True, True, False), (False, True, False)
_NO_MORE_OFTEN = re.compile(r"\b(?:at most|only|not? more (?:often |frequently )?than)\b", re.I)
# A yearly review is met by a monthly one, but a yearly bill is not.
_OF_PAYMENTS = re.compile(r"\b(?:bill(?:ed|ing|s)?|invoic\w+|pa(?:id|y|yable|yments?)|charged)\b")


def meets_limit(question: str, evidence: str) -> bool | None:
    """False for "at least quarterly?" and "once a year". None where the question sets no single
    limit, or the evidence has no figure of that kind, or leaves it open."""
    outcomes: _Outcomes | None
    if limits := intervals_in(question):
        if _NO_MORE_OFTEN.search(question):
            return None
        is_exact = _OF_PAYMENTS.search(question) and "at least" not in question
        stated, outcomes = intervals_in(evidence), _JUST_AS_OFTEN if is_exact else _AS_OFTEN_OR_MORE
    else:
        limits, stated = figures_in(question), figures_in(evidence)
        outcomes = _bound_in(question)
        if outcomes and (own := _bound_in(evidence)):
            outcomes = _against_a_bound(outcomes, own)
    if not outcomes or len(limits) != 1:
        return None
    results = {outcomes[_order(f, limits[0])] for f in stated if _is_comparable(f, limits[0])}
    return results.pop() if len(results) == 1 else None


def _against_a_bound(asked: _Outcomes, own: _Outcomes) -> _Outcomes:
    """Where the evidence gives a bound too, and not a plain figure."""
    below, at, above = asked
    if own[0] != below:  # "over 12 hours" may be within 24 hours or not, but "over 48" is not
        return None if below else False, None if at and own[1] else False, None if above else False
    return below, True if at or not own[1] else None, above


def _bound_in(text: str) -> _Outcomes | None:
    words = in_digits(text, ["en"], eagerly=False).lower()
    return next((outcomes for bound, outcomes in _BOUNDS.items() if re.search(bound, words)), None)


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

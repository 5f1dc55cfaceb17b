"""Compares the amounts and frequencies of a question and its answer with those of the quotes."""

import re
from collections.abc import Sequence

from citeloop.passages import Passage
from citeloop.text.figures import Figure, figures_in, intervals_in
from citeloop.text.limits import meets_limit

# "(e.g. 15 minutes)" illustrates, and "the annual report" names a thing. Neither asks for a figure.
_NOT_ASKED = re.compile(
    r"\((?!at least|at most|within)[^)]*\)|\b(?:e\.g\.|such as) [^?]*|\b(?:the|your|its|their) \S+"
    r"|\b(?:ensure|confirm|require|verify|guarantee|warrant)s? that\b",
    re.IGNORECASE,
)
# After these a figure is a condition, or the limit is turned round: "if idle for over an hour".
_NO_PLAIN_LIMIT = re.compile(r"\b(?:not?|never|if|when|that|which|who|after)\b|n['’]t\b", re.I)


def bears_out_yes(question: str, excerpts: Sequence[Passage]) -> bool:
    """False where the excerpts have no figure of the kind asked about, or all miss its limit."""
    question = _NOT_ASKED.sub(" ", question)
    quoted = " ; ".join(excerpt.shown_text for excerpt in excerpts)
    clause = _NO_PLAIN_LIMIT.split(question)[0]
    if meets_limit(clause, quoted) is False:
        return False
    sets_a_limit = meets_limit(question, question) is not None
    asked = [figure for figure in _quantities(question) if figure.unit or sets_a_limit]
    return not asked or any(_speaks_of(figure, excerpt) for figure in asked for excerpt in excerpts)


def has_other_interval(answer: str, evidence: str) -> bool:
    """Whether both say how often, and the answer has none of the evidence's frequencies."""
    if not ((claimed := intervals_in(answer)) and (stated := intervals_in(evidence))):
        return False
    known = [*figures_in(evidence), *stated]
    is_quoted = any(interval.equals(other) for interval in claimed for other in known)
    is_implied = "at least" in answer and meets_limit(answer, evidence)
    return not (is_quoted or is_implied)


def _speaks_of(asked: Figure, excerpt: Passage) -> bool:
    def is_like(figure: Figure) -> bool:
        if figure.unit and asked.unit:
            return figure.unit.kind == asked.unit.kind
        # A table gives its unit only once, in its header.
        return figure.unit == asked.unit or bool(excerpt.header) or figure.equals(asked)

    return any(map(is_like, _quantities(excerpt.search_text)))


def _quantities(text: str) -> list[Figure]:
    return [*figures_in(text), *intervals_in(text)]

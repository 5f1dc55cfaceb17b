"""Whether a sentence from another document gives a different answer."""

import re
from collections import defaultdict

from citeloop.engines.local.excerpts import Excerpt
from citeloop.engines.local.need import Need
from citeloop.engines.local.words import terms_in

_NUMBER_WORDS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_HOURS = {
    **{"minute": 1 / 60, "hour": 1, "day": 24, "week": 168, "month": 730, "year": 8760},
    **{"分钟": 1 / 60, "小时": 1, "天": 24, "周": 168, "个月": 730},
}
_PERIODS = {
    **{"hourly": "1 hour", "daily": "1 day", "weekly": "1 week", "monthly": "1 month"},
    **{"quarterly": "3 months", "annually": "1 year", "yearly": "1 year"},
}
_QUANTITY = re.compile(
    r"(?P<currency>[$€£¥])?(?<![a-z\d.-])"
    rf"(?P<amount>\d+(?:[,.]\d+)*|(?:{'|'.join(_NUMBER_WORDS)})\b)"
    r"[\s-]?(?:(?:business|calendar|working) )?"
    r"(?P<unit>%|分钟|小时|个月|[\u3400-\u9fff]|[^\W\d_]+)?"
)
_NEGATION = re.compile(r"\b(?:not|never|no|cannot|prohibited|forbidden)\b|n['’]t\b|不得|禁止")
_SAME_WITHIN = 0.02
_COVERAGE_OF_A_RIVAL = 0.15
_LIKENESS_OF_A_RIVAL = 0.3
_LIKENESS_OF_A_DENIAL = 0.6


def is_rival(need: Need, best: Excerpt, other: Excerpt) -> bool:
    """It is from another document, and speaks of the same thing just as fully."""
    return other.passage.source != best.passage.source and speaks_as_fully(need, best, other)


def speaks_as_fully(need: Need, best: Excerpt, other: Excerpt) -> bool:
    ours, theirs = best.terms_with_topic, other.terms_with_topic
    return (
        all(term in theirs for term in need.name_terms if term in ours)
        and need.coverage(theirs) >= need.coverage(ours) - _COVERAGE_OF_A_RIVAL
    )


def sentences_disagree(first: Excerpt, second: Excerpt) -> bool:
    ours, theirs = ({t for t in e.terms if not t[0].isdigit()} for e in (first, second))
    likeness = len(ours & theirs) / (len(ours | theirs) or 1)
    one_denies = len({bool(_NEGATION.search(e.text.lower())) for e in (first, second)}) == 2
    if likeness >= _LIKENESS_OF_A_DENIAL and one_denies:
        return True
    return likeness >= _LIKENESS_OF_A_RIVAL and _figures_differ(first.text, second.text)


def answers_differ(first: str, second: str) -> bool:
    if _quantities(first) or _quantities(second):
        return _figures_differ(first, second)
    return not terms_in(first, "en") & terms_in(second, "en")


def _figures_differ(first: str, second: str) -> bool:
    """They both give an amount of the same kind, and never the same one."""
    ours, theirs = _quantities(first), _quantities(second)
    return any(
        not any(_is_same(unit, a, b) for a in ours[unit] for b in theirs[unit])
        for unit in ours.keys() & theirs.keys()
    )


def _is_same(unit: str, first: float, second: float) -> bool:
    # A month is not a whole number of days, yet nobody means 30 days to differ from one.
    return abs(first - second) <= (_SAME_WITHIN * first if unit == "time" else 0)


def _quantities(text: str) -> dict[str, set[float]]:
    plain = re.sub(r"[a-z]+ly", lambda word: _PERIODS.get(word[0], word[0]), text.lower())
    found = defaultdict(set)
    for quantity in _QUANTITY.finditer(plain):
        written = quantity["amount"]
        if written in _NUMBER_WORDS:
            amount = float(_NUMBER_WORDS.index(written) + 1)
        else:
            whole, _, fraction = (
                re.sub(r",(?=\d{3}\b)", "", written).replace(",", ".").partition(".")
            )
            amount = float(f"{whole}.{fraction.replace('.', '')}")
        unit = quantity["currency"] or (quantity["unit"] or "").removesuffix("s")
        found["time" if unit in _HOURS else unit].add(amount * _HOURS.get(unit, 1))
    return found

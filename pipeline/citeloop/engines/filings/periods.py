"""The years, quarter and day that a question or a file's name speaks of."""

import re
from dataclasses import dataclass

from citeloop.index.covers import MONTHS, ORDINALS, ReportKind

_YEAR = r"(?:19|20)\d\d"
_FISCAL = r"(?:FY|CY|(?:fiscal|financial|calendar)(?: year)?) ?['’]?"
_CALENDAR_YEAR = re.compile(r"\b(?:CY|calendar(?: year)?) ?['’]?\d\d", re.IGNORECASE)
_QUARTER = re.compile(
    rf"(?<![a-z])Q([1-4])(?={_YEAR}|\D|$)|(?<!\w)([1-4])Q(?![a-z])"
    rf"|\b({'|'.join(ORDINALS)})[ -](?:fiscal )?quarter\b",
    re.IGNORECASE,
)
_YEAR_SO_FAR = {
    2: re.compile(r"\b(?:H1|1H|first (?:half|six months))\b", re.IGNORECASE),
    3: re.compile(r"\bfirst nine months\b", re.IGNORECASE),
}
"""By the quarter whose report gives it."""
_A_YEAR = re.compile(
    rf"(?:(?<![a-z]){_FISCAL})?(?:(?<![\d:$#])(?<!\d[,.])(?<![a-z]-)|(?<=Q\d))({_YEAR})(?!\d|[,.]\d)"
    rf"|(?:(?<![a-z]){_FISCAL}|(?<=Q\d)['’ ]|(?<=\dQ))(\d\d)(?!\d)",
    re.IGNORECASE,
)
_MONTH = rf"\b({'|'.join(MONTHS)})[a-z]*\.?"
_NTH = r"\b(\d\d?)(?:st|nd|rd|th)?"
_DAY = re.compile(rf"(?:{_NTH} (?:of )?{_MONTH}|{_MONTH} {_NTH}),? (?={_YEAR})", re.IGNORECASE)
_KINDS: dict[ReportKind, re.Pattern[str]] = {
    "annual": re.compile(r"\b(?:(?:form )?(?:10[ -]?K|20[ -]?F)|annual report)\b", re.I),
    "quarterly": re.compile(r"\b(?:(?:form )?10[ -]?Q|(?:quarterly|interim) report)\b", re.I),
    "current": re.compile(r"\b(?:form )?8[ -]?K\b", re.I),
    "earnings": re.compile(r"\bearnings (?:release|report|call)\b|\bEARNINGS$", re.I),
}


@dataclass(frozen=True)
class Period:
    years: tuple[int, ...] = ()
    """The latest first."""
    quarter: int | None = None
    day: str = ""
    """As 02-01, for the first of February."""
    kind: ReportKind | None = None


def period_in(text: str) -> Period:
    years = {int(full or f"20{short}") for full, short in _A_YEAR.findall(text)}
    quarters = [
        int(after or before or ORDINALS.index(word.lower()) + 1)
        for after, before, word in _QUARTER.findall(text)
    ]
    quarters += [quarter for quarter, said in _YEAR_SO_FAR.items() if said.search(text)]
    day = "12-31" if _CALENDAR_YEAR.search(text) and not quarters else ""
    if found := _DAY.search(text):
        month = MONTHS.index((found[2] or found[3]).lower()) + 1
        day = f"{month:02}-{int(found[1] or found[4]):02}"
    kind = next((kind for kind, said in _KINDS.items() if said.search(text)), None)
    return Period(tuple(sorted(years, reverse=True)), max(quarters, default=None), day, kind)


def with_plain_years(text: str) -> str:
    """ "FY22" and "fiscal 2022" become "2022"."""
    return _A_YEAR.sub(lambda year: year[1] or f"20{year[2]}", text)


def without_period(text: str) -> str:
    for pattern in (_DAY, *_KINDS.values(), _A_YEAR, _QUARTER):
        text = pattern.sub(" ", text)
    return text

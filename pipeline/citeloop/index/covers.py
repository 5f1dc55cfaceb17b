"""Whose report a document is, of what kind and for which period, from its first pages."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Literal, NamedTuple

from citeloop.text.legal_forms import LEGAL_FORM

COVERS_VERSION = 2
"""Raise it whenever the same text would give another cover: indexes then rebuild."""

ReportKind = Literal["annual", "quarterly", "earnings", "current"]

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
ORDINALS = ("first", "second", "third", "fourth")

_KIND_NAMES: dict[ReportKind, str] = {
    "annual": "annual report",
    "quarterly": "quarterly report",
    "earnings": "earnings release",
    "current": "current report",
}
_FORMS: dict[str, ReportKind] = {
    **dict.fromkeys(("10K", "20F", "40F"), "annual"),
    "10Q": "quarterly",
    **dict.fromkeys(("8K", "6K"), "current"),
}
_ANNOUNCES = r"\b(?:reports|announces|delivers)\b"
_HEADLINES: dict[ReportKind, str] = {
    "annual": r"\b(?:annual|integrated) (?:financial )?(?:report|accounts)(?: and accounts)?\b"
    r"|\b(?:geschäfts|jahres)bericht\b|\brapport annuel\b|\binforme anual\b",
    "quarterly": r"\b(?:quarterly|interim|half.year(?:ly)?) (?:financial )?report\b"
    r"|\b(?:quartals|zwischen|halbjahres)bericht\b",
    "earnings": rf"{_ANNOUNCES}.*\b(?:quarter|Q[1-4]|full.year|fiscal)\b.*"
    r"|\b(?:earnings release|(?:quarter|Q[1-4]|full.year)(?: \w+){0,3} (?:results|earnings))\b",
}
_OF_MONEY = re.compile(
    r"\b(?:revenue|sales|turnover|profit|net (?:income|loss)|per share|cash flow|balance sheet"
    r"|dividend|umsatz|bilan|gewinn|chiffre d.affaires|résultat net|ingresos|beneficio)",
    re.IGNORECASE,
)
_FEWEST_WORDS_OF_MONEY = 2
# A printed annual report puts a letter and pictures before its form's cover.
_FORM_WITHIN = 60_000
_COVER_LENGTH = 5000
_HEADLINE_WITHIN_LINES = 15
_LONGEST_HEADLINE_WORDS = 30
# A year of 52 or 53 weeks may end a few days into the next.
_OVERRUN = timedelta(days=7)

_FORM = re.compile(
    r"securities\s+and\s+exchange\s+commission\s+washington.{0,300}?"
    r"\bform\s*(10|20|40|8|6)\W?([KQF])\b",
    re.IGNORECASE | re.DOTALL,
)
_REGISTRANT = re.compile(r"\(?\s*exact\s+name\s+of\s+(?:the\s+)?registrant", re.IGNORECASE)
_BEFORE_THE_NAME = re.compile(r".*(?:file n\w+\W*|\b\d[\d-]*-\d+\b|_{3,})", re.IGNORECASE)
_NAME_WORD = r"(?:[A-Z][\w&’'.-]*|[a-z\d][A-Z][\w&’'.-]*|&)"
_NAME = re.compile(rf"(?<![\w&])(?:{_NAME_WORD},? ){{1,5}}?(?i:{LEGAL_FORM})(?!\w)")
_DATE = (
    rf"(?:(\d\d?) )?((?:{'|'.join(MONTHS)}))[a-z]*\.?\s*(?:(\d\d?)\s*,?\s*)?((?:19|20)\d\d)(?!\d)"
)
_PERIOD_END = re.compile(
    rf"(?:ended|ending|date of report[^:]{{0,60}}?)\W{{1,4}}{_DATE}", re.IGNORECASE
)
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_FISCAL_YEAR = re.compile(r"\b(?:fiscal(?: year)?|FY) ?((?:19|20)\d\d)\b", re.IGNORECASE)
_QUARTER = re.compile(rf"\b(?:Q([1-4])|({'|'.join(ORDINALS)}).quarter)\b", re.IGNORECASE)
_SO_FAR = {
    2: re.compile(r"\b(?:six months|(?:2[4-8]|twenty-\w+) weeks) ended|half.year", re.IGNORECASE),
    3: re.compile(r"\b(?:nine months|(?:3[6-9]|40|thirty-\w+) weeks) ended", re.IGNORECASE),
}
_TICKER = r"\W{0,3}([A-Z][A-Za-z]{0,3}[A-Z]|[A-Z])\b"
_LISTED_AS = re.compile(rf"\bunder the (?:\w+ )?symbol{_TICKER}")
_QUOTED_AS = re.compile(rf"\((?:NYSE|(?i:nasdaq)\w*|LSE|TSX|ASX) ?:{_TICKER}")
_IN_THE_TABLE = re.compile(
    r"(?i:(?:common|ordinary) (?:stock|shares)).{0,120}?\s(?!NYSE|NEW\b)([A-Z]{1,5})\s+"
    r"(?i:(?:the )?(?:new york|nasdaq|nyse))"
)


class Cover(NamedTuple):
    company: str
    kind: ReportKind
    year: int
    """The fiscal year, as the report itself numbers it."""
    quarter: int | None = None
    ends: str = ""
    """The last day of its period or the day of its event, as 2024-02-01, where it gives one."""
    ticker: str = ""

    @property
    def title(self) -> str:
        quarter = f" Q{self.quarter}" if self.quarter else ""
        return f"{self.company} {self.year}{quarter} {_KIND_NAMES[self.kind]}"


def read_cover(text: str) -> Cover | None:
    """None for any text that does not open as a company's financial report does."""
    form = _FORM.search(text, 0, _FORM_WITHIN)
    return _of_a_form(text, form) if form else _of_a_publication(text)


def _of_a_form(text: str, form: re.Match[str]) -> Cover | None:
    opening = text[form.start() : form.start() + _COVER_LENGTH]
    kind = _FORMS.get(f"{form[1]}{form[2].upper()}")
    company, ends = _registrant(opening), _period_end(opening)
    if not (kind and company and ends):
        return None
    year = ends.year if kind == "current" else _fiscal_year(text, ends, kind)
    quarter = _quarter_of(text) if kind == "quarterly" else None
    return Cover(company, kind, year, quarter, ends.isoformat(), _ticker(opening, text))


def _of_a_publication(text: str) -> Cover | None:
    opening = text[:_COVER_LENGTH]
    lines = [line.strip("#*= ") for line in opening.splitlines() if line[:1] not in "["]
    lines = lines[:_HEADLINE_WITHIN_LINES]
    for at, kind, headline in _headlines(lines):
        near = " ".join(lines[at : at + 3] + lines[max(at - 2, 0) : at])
        said = _QUARTER.search(near) if kind != "annual" else None
        # A headline may also name the year of its guidance.
        of_the_quarter = said and _YEAR.search(near, said.end(), said.end() + len(" fiscal 2022"))
        year = of_the_quarter or _YEAR.search(near)
        is_announced = re.match(_ANNOUNCES, headline[0], re.IGNORECASE)
        named = _NAME.search("\n".join(lines))
        company = lines[at][: headline.start()].strip() if is_announced else named and named[0]
        if year and company and _is_about_money(text):
            quarter = said and int(said[1] or ORDINALS.index(said[2].lower()) + 1)
            quarter = quarter or (_quarter_of(text) if kind == "quarterly" else None)
            return Cover(company, kind, int(year[0]), quarter, ticker=_ticker(opening, text))
    return None


def _is_about_money(text: str) -> bool:
    """False for a security team's "Annual Report", and for "Q3 Penetration Test Results"."""
    return len({word.lower() for word in _OF_MONEY.findall(text)}) >= _FEWEST_WORDS_OF_MONEY


def _headlines(lines: list[str]) -> Iterator[tuple[int, ReportKind, re.Match[str]]]:
    """The lines that name a kind of report as a title would, and not within a sentence."""
    for at, line in enumerate(lines):
        if len(line.split()) <= _LONGEST_HEADLINE_WORDS and not line.endswith((".", ",", ";")):
            for kind, pattern in _HEADLINES.items():
                if (found := re.search(pattern, line, re.IGNORECASE)) and (
                    kind == "earnings" or not found[0].islower()
                ):
                    yield at, kind, found


def _registrant(opening: str) -> str | None:
    """The name stands above its caption, or after it where the caption heads a column."""
    if caption := _REGISTRANT.search(opening):
        above = opening[: caption.start()].rstrip("_ \n").rpartition("\n")[2]
        name = " ".join(_BEFORE_THE_NAME.sub("", above).split()).strip(" ,")
        if any(map(str.isalpha, name)) and len(name.split()) <= 8:
            return name
    after = re.search(r"\b\d+-\d+\b", opening[caption.end() :] if caption else opening)
    named = _NAME.search(after.string, after.end()) if after else None
    return named[0] if named else None


def _period_end(opening: str) -> date | None:
    found = _PERIOD_END.search(opening) or re.search(_DATE, opening, re.IGNORECASE)
    if not found:
        return None
    day, month, year = found[1] or found[3] or 28, MONTHS.index(found[2].lower()) + 1, found[4]
    return date(int(year), month, 1) + timedelta(days=int(day) - 1)


def _fiscal_year(text: str, ends: date, kind: ReportKind) -> int:
    """A retailer's year that ends in January 2023 is its fiscal 2022, and a rival's fiscal 2023."""
    year = (ends - _OVERRUN).year
    if kind == "annual" and ends.month > 2:
        return year
    possible = (year - 1, year) if kind == "annual" else (year - 1, year, year + 1)
    said = Counter(map(int, _FISCAL_YEAR.findall(text)))
    # The year before is named nearly as often, for comparison, and the next only now and then.
    most = max(said[candidate] for candidate in possible)
    return max(y for y in possible if 2 * said[y] >= most) if most >= 5 else year


def _quarter_of(text: str) -> int:
    """A second quarter's report adds up six months, and a third's nine."""
    counts = {quarter: len(pattern.findall(text)) for quarter, pattern in _SO_FAR.items()}
    quarter = max(counts, key=counts.__getitem__)
    return quarter if counts[quarter] >= 2 else 1


def _ticker(opening: str, text: str) -> str:
    found = _IN_THE_TABLE.search(opening) or _QUOTED_AS.search(opening) or _LISTED_AS.search(text)
    return found[1].upper() if found else ""

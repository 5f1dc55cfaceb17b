"""An answer as a date, a number or a list, and the type of answer that a question asks for.

A value is None where the answer is of the wrong type. Where it is of the right type but names no
single value, as "03/04/2021" and "30 to 60 days" do, the value is the answer's own text.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from functools import lru_cache
from threading import Lock
from typing import NamedTuple

from citeloop.records import AnswerType, Question, Value
from citeloop.text.answers import folded, opening_verdict
from citeloop.text.figures import (
    DAY,
    Figure,
    Unit,
    figures_in,
    in_digits,
    intervals_in,
)
from citeloop.text.language import detect_language

_COUNT_OF_TIME: tuple[AnswerType, ...] = ("number", "duration")
# The first wording that matches gives the types that an answer may have, the likeliest first.
# "When" may be answered by "on request", and "how long" by "12 characters".
_WORDINGS: dict[str, tuple[AnswerType, ...]] = {
    r"(?:how|why|describe|explain)\b(?! (?:many|much|long|soon|quickly)\b)": ("text",),
    r"(?:on |by |from )?(?:what|which) date\b": ("date",),
    r"what(?:'s| is| was) (?:\S+ ){1,4}date(?: (?:of|for)\b|\W*$)": ("date",),
    r"(?:until |since |by )?when\b|wann\b|.*(?:何时|什么时候|日期)": ("date", "text"),
    r"(?:for |within |after )?how many (?:\w+ )?(?:hour|day|week|month|year)s\b": _COUNT_OF_TIME,
    r"for how long\b": ("duration",),
    r"how (?:long|soon|quickly|much (?:time|notice))\b|wie lange\b|.*(?:多久|多长时间)": (
        "duration",
        "text",
    ),
    r"what(?:'s| is| was) (?:\S+ ){1,4}(?:period|duration|term)\b": ("duration", "text"),
    r"how many\b|wie viele\b": ("number",),
    r"how much\b|wie ?viel\b|.*多少": ("money", "number", "text"),
    r"what(?:'s| is| are| was| were) (?:\S+ ){1,4}(?:price|fee|cost|rent|salary|revenue|cap)s?\b": (
        "money",
        "text",
    ),
    r"what(?:'s| is| was)? (?:the )?(?:percent(?:age)?|(?:total )?number of)\b": ("number", "text"),
    r"who (?:are|were) the\b": ("list",),
    r"who (?:are|were)\b|list\b": ("list", "text"),
    r"who\b": ("name", "text"),
}

# With every language that it knows, dateparser takes seconds to refuse a word.
_MONTH_LANGUAGES = ("en", "de", "fr", "es", "pt", "it", "nl")
_DATEPARSER = Lock()  # its caches are shared by all threads
_DAY = r"(?P<day>\d{1,2})(?: ?(?:st|nd|rd|th)|er|º|\.)?"
_MONTH = r"(?P<month>[^\W\d_]{3,12})\.?"
_YEAR = r"(?P<year>\d{4})(?!\d)"
_DATES = [
    re.compile(rf"(?<![\d.]){pattern}")
    for pattern in (
        rf"{_YEAR} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)(?!\d)",
        rf"(?P<day>\d\d?)(?P<mark>[-/.]) ?(?P<month>\d\d?)(?P=mark) ?{_YEAR}",
        rf"{_DAY}[ -]?(?:day )?(?:of |de )?{_MONTH}[ ,-]*(?:de )?{_YEAR}",
        rf"{_MONTH} ?(?:the )?{_DAY}[ ,]+{_YEAR}",
    )
]
_BARE_YEAR = r"(?<![\d.,$€£¥])(?:1[5-9]|20)\d\d(?![.,]?\d)"
_ROUGH_DATE = re.compile(
    rf"{_BARE_YEAR}|\d\d?[-/]\d\d?|\d\.\d\d?\.\d\d|\d ?[年月]|\d(?:st|nd|rd|th)\b"
    r"|anniversary|\b(?:date|day|end|start) (?:of|on)\b|^upon\b"
    r"|\b(?:day|week|month|year)s?\b.{0,20}\b(?:from|after|following|before|commencing)\b"
    r"|\b(?:january|february|march|april|june|july|august|(?:septem|octo|novem|decem)ber)\b"
    r"|\bmay \d|\d(?:\w\w)? (?:of )?may\b"
)
_ROUGH_AMOUNT = re.compile(
    r"\b(?:no|none|nil|nothing|all|both|half|twice|once|single|several|few|many|most|free|equal to"
    r"|unlimited|uncapped|(?:dozen|hundred|thousand|million|billion)s?)\b|[无数几]"
)
_ROUGH_DURATION = re.compile(
    r"\b(?:indefinite|perpetu|permanent|immediate|unlimited|forever|until|long as|duration|life"
    r"|(?:hour|day|week|month|quarter|year|decade)s?\b|centur)|永久|立即"
)
_UNREAD_FACTOR = re.compile(
    r"\b(?:half|thirds?|lakhs?|crores?)\b"
    r"|\d ?(?:mm\b|mil(?!es?\b|li(?!o|a))|mld|тыс|мл|мил|[億천만억])"
)
"""Beside a figure that has no scale, one of these changes its value."""
_NO_AMOUNT = re.compile(
    r"\b(?:section|clause|article|schedule|exhibit|annex|appendix|paragraph|page|iso|soc) \d"
    r"|\d(?:st|nd|rd|th)\b"
)
"""A figure that names or ranks something."""
_NO_SUM = re.compile(r"\b(?:times|cents?|pence)\b|\dx\b|×")
"""A multiple of another sum, or one that is not in whole units of its currency."""
_SHIFTED_DATE = re.compile(
    r"anniversary of|\b(?:day|week|month|quarter|year)s? (?:after|before|following|from|prior to)\b"
)
_UNREAD_TIME = re.compile(
    r"\b(?:half|halb\w*|demie?|medi[oa]|mei[oa]|mezz[oa])\b"
    r"|\ban? (?:hour|day|week|month|year),? (?:and|plus|less)\b"
)
_COUNTED_THING = re.compile(
    r"\D{0,16}[\d.,]+ (?![A-Z]{3}\b|per\b|an? |each|in )"
    r"(?!.*(?i:pound|pence|cent|yen|yuan|fran[ck]|kron|rupee|peso|sterling))[^\W\d]+(?: \w+){0,2}"
)
"""Such as "120 named users"."""
_FIGURE_TYPES = ("date", "number", "money", "duration")
_LANGUAGES_OF_UNITS = ("en", "de", "zh")
"""In any other, "30 dni" cannot be told from a figure of the wrong type."""
_POINT_LANGUAGES = ("en", "zh", "ja", "ko")
_CURRENCIES = ("dollar", "euro", "pound", "yuan or yen")
_TIME_UNITS = {
    "second": (1, "PT{}S"),
    "minute": (60, "PT{}M"),
    "hour": (3600, "PT{}H"),
    "day": (DAY, "P{}D"),
    "week": (7 * DAY, "P{}W"),
    "month": (30.4 * DAY, "P{}M"),
    "year": (365 * DAY, "P{}Y"),
}
"""Each unit's seconds, and its form in ISO 8601."""
_WORKING_TIME = re.compile(
    r"\b(?:business|working) (?:day|hour)|werktag|arbeitstag|工作日"
    r"|\bouvr[ée]|\bouvrable|\bh[áa]bil|\blaborable|\b[úu]t(?:il|eis)\b|\blavorativ"
)
_LONGEST_ITEM_WORDS = 10
_LONGEST_SENTENCE_WORDS = 40
# Fewer than `LEGAL_FORM` has, since "company" or "group" may be an item by itself.
_COMPANY_FORM = r"(?i:inc|ltd|llc|llp|l\.l\.c|l\.?p|plc|corp|co|gmbh|s\.a|n\.a|limited|jr|sr)\b"
_RULE = re.compile(r"\b(?:shall|may|must|will)\b")
"""A sentence with one of these may hold a list, but is not one."""
_BULLET = r"^\s*(?:[-•*]|\d\d?[.)]) "
_BETWEEN_CLAUSES = re.compile(rf"[;；]\s*(?:and )?|\n(?={_BULLET})", re.MULTILINE)
_BETWEEN_ITEMS = re.compile(rf",? (?:and|und) |, (?!{_COMPANY_FORM}|an? |\d{{4}})|[、，]")


class Duration(NamedTuple):
    amount: float
    unit: str

    def __str__(self) -> str:
        return f"{self.amount:g} {self.unit}{'' if self.amount == 1 else 's'}"

    @property
    def days(self) -> float:
        return self.amount * _TIME_UNITS[self.unit][0] / DAY


def duration_from(value: str) -> Duration | None:
    """Reads back a value such as "P30D"."""
    for unit, (_, form) in _TIME_UNITS.items():
        if amount := re.fullmatch(form.format(r"(\d+(?:\.\d+)?)"), value):
            return Duration(float(amount[1]), unit)
    return None


def type_of(question: str) -> AnswerType:
    """The type that the wording leaves no doubt about, or else "text"."""
    first, *others = _types_allowed(question)
    return "text" if "text" in others else first


def value_for(question: Question, answer: str, quotes: str = "") -> Value | None:
    """The answer in the question's type. The quotes' language settles whether 1.500 is 1,500."""
    language = detect_language(quotes or f"{question.text} {answer}")
    types = (question.type,) if question.type else _types_allowed(question.text)
    if types == _COUNT_OF_TIME and _has_another_unit(question.text, answer):
        types = ("duration",)
    values = (value_of(answer, kind, language) for kind in types)
    return next((value for value in values if value is not None), None)


def value_of(answer: str, kind: AnswerType, language: str = "en") -> Value | None:
    """A date is "2024-02-01" and a duration "P30D", as in ISO 8601. Money is its amount."""
    if not (answer := answer.strip()):
        return None
    value = _READERS[kind](answer, language)
    if value is None and language not in _LANGUAGES_OF_UNITS and kind in _FIGURE_TYPES:
        return answer if stated_figures(answer, language) else None
    # The one figure of a long clause may be about something else.
    is_prose = kind in _FIGURE_TYPES and len(answer.split()) > _LONGEST_SENTENCE_WORDS
    return answer if is_prose and value is not None else value


def _types_allowed(question: str) -> tuple[AnswerType, ...]:
    wording = re.sub(r"^\W*(?:\w{0,3}[\d.]+[.):]? )?", "", folded(question).replace("’", "'"))
    if re.search(r"\band (?:what|when|who|how|which|where|why)\b|\?.*\?", wording):
        return ("text",)
    return next((kinds for cue, kinds in _WORDINGS.items() if re.match(cue, wording)), ("text",))


def _has_another_unit(question: str, answer: str) -> bool:
    """True for "How many days?" and "3 months", whose value is not 3."""
    asked = {size for unit, (size, _) in _TIME_UNITS.items() if f"{unit}s" in folded(question)}
    return any(f.unit and f.unit.size not in asked for f in _durations(answer, "en"))


def _yes_or_no(answer: str, language: str) -> Value | None:
    verdict = opening_verdict(answer)
    return None if verdict is None else verdict == "yes"


def _date(answer: str, language: str) -> Value | None:
    text = in_digits(answer, {"en", language}, eagerly=True)
    found = (match for pattern in _DATES for match in pattern.finditer(text))
    days = {day for match in found for day in _days_meant(match, language)}
    is_shifted = _SHIFTED_DATE.search(text) or _durations(_without_dates(text), language)
    if len(days) == 1 and not is_shifted:
        return days.pop().isoformat()
    return answer if days or _ROUGH_DATE.search(text) else None


def _days_meant(match: re.Match[str], language: str) -> set[date]:
    """Two for 03/04/2021, and none for the 31st of February."""
    year, day = int(match["year"]), int(match["day"])
    month = int(match["month"]) if match["month"].isdigit() else _month(match["month"], language)
    orders = [(month, day), (day, month)] if "mark" in match.groupdict() else [(month, day)]
    days = set()
    for order in orders:
        with suppress(ValueError):
            days.add(date(year, *order))
    return days


@lru_cache(1024)
def _month(name: str, language: str) -> int:
    """From 1 to 12, or 0 for a word that names no month."""
    from dateparser import parse
    from dateparser.data.languages_info import language_order

    languages = [code for code in (language, *_MONTH_LANGUAGES) if code in language_order]
    strictly = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    with _DATEPARSER:
        day = parse(f"15 {name} 2000", languages=languages, settings=strictly)
    return int(day.month) if day else 0


def _number(answer: str, language: str) -> Value | None:
    return _amount(answer, language, lambda figure: True)


def _money(answer: str, language: str) -> Value | None:
    def may_be_money(figure: Figure) -> bool:
        """A table's cell has no currency, since its header gives it."""
        if figure.unit:
            return figure.unit.kind in _CURRENCIES
        has_a_currency = re.search(r"[A-Z]{3} ?\d|[₠-₿]", answer)
        return bool(has_a_currency or figure.scale) or not _COUNTED_THING.fullmatch(answer)

    if _NO_SUM.search(folded(answer)) and stated_figures(answer, language):
        return answer
    return _amount(answer, language, may_be_money)


def _amount(answer: str, language: str, fits: Callable[[Figure], bool]) -> Value | None:
    figures = stated_figures(answer, language)
    if not any(map(fits, figures)):
        return answer if _ROUGH_AMOUNT.search(folded(answer)) else None
    figure, *others = figures
    if figure.scale:
        is_unclear = not figure.unit and re.search(r"\d ?[bkm]\b", folded(answer))  # "500 m"
    else:
        is_unclear = _UNREAD_FACTOR.search(folded(answer)) or _NO_AMOUNT.search(folded(answer))
    if others or is_unclear or (amount := _reading(figure, language)) is None:
        return answer
    # As accounts write it, in brackets or after a dash.
    is_a_loss = re.fullmatch(r"(?:\W?\(\W?[\d.,]+%?\)|–\W?[\d.,]+)%?( \w+)?", answer)
    return -amount if is_a_loss else amount


def _duration(answer: str, language: str) -> Value | None:
    durations = _durations(answer, language)
    if not durations:
        is_rough = _ROUGH_DURATION.search(folded(answer)) or intervals_in(answer, {"en", language})
        return answer if is_rough else None
    figure, *others = stated_figures(answer, language)
    form = dict(_TIME_UNITS.values()).get(figure.unit.size) if figure.unit else None
    count = _reading(figure, language)
    is_inexact = _WORKING_TIME.search(folded(answer)) or _UNREAD_TIME.search(folded(answer))
    if others or not form or count is None or is_inexact:
        return answer
    return form.format(count)


def _durations(text: str, language: str) -> list[Figure]:
    return [f for f in stated_figures(text, language) if f.unit and f.unit.kind == "time"]


def _name(answer: str, language: str) -> Value | None:
    """Anything but a bare date or figure."""
    text = _without_dates(in_digits(answer, {"en", language}, eagerly=True))
    figures = figures_in(text)
    is_a_quantity = len(text.split()) <= 3 and any(figure.unit for figure in figures)
    return answer if re.search(r"[^\W\d]", text) and not is_a_quantity else None


def _list(answer: str, language: str) -> Value | None:
    lines = answer.splitlines()
    if len(lines) > 2 and not re.search(r"[,;]| and ", answer):
        items = lines
    elif len(items := _BETWEEN_CLAUSES.split(answer)) == 1:
        items = _BETWEEN_ITEMS.split(" ".join(answer.split()))  # a PDF breaks lines anywhere
        if _RULE.search(answer):
            return answer if len(items) > 1 else None
        if any(len(item.split()) > _LONGEST_ITEM_WORDS for item in items):
            return answer
    return [bare for item in items if (bare := " ".join(re.sub(_BULLET, "", item).split()))]


def stated_figures(answer: str, language: str = "en") -> list[Figure]:
    """The distinct figures, without dates, and without years where there are other figures."""
    text = _without_dates(in_digits(answer, {"en", language}, eagerly=True))
    figures: list[Figure] = []
    for figure in figures_in(text):
        if not any(map(figure.equals, figures)):  # "five thousand dollars ($5,000)"
            figures.append(figure)
    others = [f for f in figures if f.unit or not re.fullmatch(_BARE_YEAR, f.text)]
    return others or figures


def _without_dates(text: str) -> str:
    for pattern in _DATES:
        text = pattern.sub(lambda match: " ; " if _days_meant(match, "en") else match[0], text)
    return text


def _reading(figure: Figure, language: str) -> int | float | None:
    """With its scale. None where it may be read in two ways."""
    values = figure.values
    if len(values) > 1:
        if not re.fullmatch(r"\d{1,3}[.,]\d{3}", figure.text):
            return None
        has_point = "." in figure.text
        if has_point and language == "en" and figure.unit == Unit("euro"):
            return None
        is_a_fraction = has_point == (language in _POINT_LANGUAGES)
        values = frozenset([(min if is_a_fraction else max)(values, key=abs)])
    amount = round(next(iter(values)) * (figure.scale or 1), 6)
    return int(amount) if amount.is_integer() else amount


_READERS: dict[AnswerType, Callable[[str, str], Value | None]] = {
    "yes/no": _yes_or_no,
    "date": _date,
    "number": _number,
    "money": _money,
    "duration": _duration,
    "name": _name,
    "list": _list,
    "text": lambda answer, language: answer,
}

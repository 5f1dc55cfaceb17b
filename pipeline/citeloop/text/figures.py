"""The one reader of figures: "thirty days", "$1.5 million", "quarterly", "三十天"."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import permutations, product
from typing import NamedTuple, TypeVar

from text_to_num import alpha2digit

_Meaning = TypeVar("_Meaning")

ENGLISH = ("en",)
DAY = 86_400
CALENDAR_TOLERANCE = 0.02
"""30 days count as a month, and 90 as a quarter."""


class Unit(NamedTuple):
    kind: str
    """Such as "time" or "usd". Figures of different kinds are never equal."""
    size: float = 1
    """In seconds for time, and in bytes for data."""


_UNITS = {
    r"milliseconds?|ms|毫秒": Unit("time", 0.001),
    r"seconds?|secs?|sekunden?|秒": Unit("time"),
    r"minutes?|minuten|mins?|分钟": Unit("time", 60),
    r"hours?|stunden?|hrs?|heures?|horas?|个?小时": Unit("time", 3600),
    r"days?|tag(?:en?)?|jours?|días?|dias|giorn[oi]|dagen|天|个工作日": Unit("time", DAY),
    r"weeks?|wochen?|semaines?|semanas?|settiman[ae]|weken|周|个?星期": Unit("time", 7 * DAY),
    r"months?|monat(?:en?)?|mois|mes(?:es|i)|maand(?:en)?|个月": Unit("time", 30.4 * DAY),
    r"years?|jahr(?:en?)?|ans|années?|años?|anos|anni|jaar|年": Unit("time", 365 * DAY),
    r"%|percent|per cent|prozent": Unit("percent"),
    r"ki?b|kilobytes?": Unit("data", 2**10),
    r"mi?b|megabytes?": Unit("data", 2**20),
    r"gi?b|gigabytes?": Unit("data", 2**30),
    r"ti?b|terabytes?": Unit("data", 2**40),
    r"°\s?c": Unit("celsius"),
    r"°\s?f": Unit("fahrenheit"),
}
_CURRENCIES = {
    r"\$|usd|dollars?|美元": Unit("dollar"),
    r"€|eur|euros?|欧元": Unit("euro"),
    r"£|gbp|sterling": Unit("pound"),
    r"¥|cny|rmb|jpy|yen|元": Unit("yuan or yen"),
}
_SCALES = {
    r"thousand|tausend|k|千": 1e3,
    r"万": 1e4,
    r"millions?|millionen|mio|mn?|百万": 1e6,
    r"亿": 1e8,
    r"billions?|milliarden?|mrd|bn?": 1e9,
    r"trillions?": 1e12,
}
_EACH = r"(?:once (?:an?|per|each|every)|each|every|per)(?: calendar)?"
_TWICE = r"(?:twice|two times) (?:a|per|each|every)"
# The first that matches wins, so "semi-annually" must stand before "annually".
_FREQUENCIES = {
    rf"semi-? ?annual(?:ly)?|bi-?annual(?:ly)?|half-yearly|{_TWICE} year|twice yearly": "6 months",
    r"biennial(?:ly)?|every other year": "2 years",
    r"bi-?weekly|fortnightly|every other week": "2 weeks",
    rf"{_TWICE} day|twice daily": "12 hours",
    rf"hourly|{_EACH} hour": "1 hour",
    rf"daily|nightly|täglich|{_EACH} (?:day|night)": "1 day",
    rf"weekly|wöchentlich|{_EACH} week": "1 week",
    rf"monthly|monatlich|{_EACH} month": "1 month",
    rf"quarterly|vierteljährlich|{_EACH} quarter": "3 months",
    rf"annual(?:ly)?|yearly|jährlich|{_EACH} year": "1 year",
}
_HAN_FREQUENCIES = {
    "每半年": "6 months",
    "每[天日]": "1 day",
    "每周": "1 week",
    "每个?月": "1 month",
    "每季度": "3 months",
    "每年": "1 year",
}
_MONTHS = "january february march april may june july august september october november december"
_IMPLIED = {
    r"\b(?:twice|both|double)\b": "2",
    r"\bhalf\b|半": "50 ; 0.5",
    r"\bdozen\b": "12",
    **{rf"\ban? {unit}\b": f"1 {unit}" for unit in ("hour", "day", "week", "month", "year")},
    **{rf"\b(?:{name}|{name[:3]})\W+\d": str(at) for at, name in enumerate(_MONTHS.split(), 1)},
}

_SPELLING_LANGUAGES = ("en", "de", "fr", "es", "pt", "it", "nl", "da")
_MOST_OPERANDS = 8  # among more figures than this, nearly any number follows from some pair
_NUMBER = re.compile(
    r"(?P<minus>(?<![^\s(])[-−](?=[$€£¥]?\d))?"
    r"(?:(?P<currency>[$€£¥]|\b(?:usd|eur|gbp|cny|rmb)) ?)?"
    r"(?P<digits>\d{1,3}(?:[ ']\d{3})+(?!\d)(?:[.,]\d\d?(?!\d))?|\d+(?:[.,]\d+)*)"
)
_REPEATED_IN_BRACKETS = re.compile(r"\b(\d+) ?\(\1\)")  # "thirty (30) days", once it is in digits
_BEFORE_A_UNIT = r"\)?[ -]?(?:(?:calendar|business|working|consecutive|full) )?"
_NEXT_WORD = re.compile(rf"{_BEFORE_A_UNIT}([^\W\d]+)")
_NOTE_MARK = re.compile(r"(?<![\d⁰¹²³⁴-⁹])[⁰¹²³⁴-⁹]+")  # as in "$500 ¹", and the power of "m²"
_POWER = re.compile(r"(?<![\d.,])(\d{1,2})([⁰¹²³⁴-⁹]{1,2})")
_LIST_NUMBER = re.compile(r"^\s*\d{1,2}[.)]\s(?=\S)|\(\d\)|\[\d\]|\bpassages? \d\b", re.MULTILINE)
_SMALL_NUMBERS = {"one": "1", "two": "2", "three": "3"}
_SMALL_QUANTITY = re.compile(
    rf"\b(one|two|three)\b(?= \(\d\)|{_BEFORE_A_UNIT}(?:{'|'.join([*_UNITS, *_CURRENCIES])})\b)"
)
_HAN_DIGITS = dict(zip("零一二三四五六七八九〇两", [*range(10), 0, 2], strict=True))
_HAN_POWERS = {"十": 10, "百": 100, "千": 1000}
_HAN_NUMBER = "[零一二三四五六七八九〇两十][零一二三四五六七八九〇两十百千]*"
# Without a unit after it, a Chinese numeral is as often part of a word or a name.
_HAN_QUANTITY = rf"(?!一[个次]){_HAN_NUMBER}(?=[天周年万亿元个次秒]|小时|分钟)"


@dataclass(frozen=True)
class Figure:
    text: str
    values: frozenset[float]
    """Each way to read it: "1,500" and "1.500" mean different things in different countries."""
    scale: float | None = None
    """What a word after it, such as "million", multiplies it by."""
    unit: Unit | None = None
    counted: str = field(default="", compare=False)
    """The word after it, such as "characters"."""

    @property
    def amounts(self) -> frozenset[float]:
        """With and without its scale, which a table gives only once, in its header."""
        return self.values | {round(value * (self.scale or 1), 6) for value in self.values}

    @property
    def magnitudes(self) -> frozenset[float]:
        """With its scale, and in its kind's base unit: "2 hours" is 7,200."""
        factor = (self.scale or 1) * (self.unit.size if self.unit else 1)
        return frozenset(value * factor for value in self.values)

    def equals(self, other: "Figure") -> bool:
        """True for "30 days" and "a month" or "30", but not "30 GB" or "30 years"."""
        if self.unit and other.unit and self.unit.kind != other.unit.kind:
            return False
        if self.unit and other.unit and self.unit != other.unit:
            pairs = product(self.magnitudes, other.magnitudes)
            return any(math.isclose(a, b, rel_tol=CALENDAR_TOLERANCE) for a, b in pairs)
        if self.scale and other.scale:
            pairs = product(self.values, other.values)
            return any(math.isclose(a * self.scale, b * other.scale) for a, b in pairs)
        return bool(self.amounts & other.amounts)


def figures_in(text: str, languages: Collection[str] = ENGLISH) -> list[Figure]:
    """Each figure, in digits or words, in order. "No one" and "security" hold none."""
    return list(_figures(in_digits(text, languages, eagerly=False)))


def intervals_in(text: str, languages: Collection[str] = ENGLISH) -> list[Figure]:
    """How often the text says that things recur: "quarterly" and "every 90 days" are equal."""
    plain = _with_intervals(in_digits(text, languages, eagerly=False))
    recurring = re.findall(r"(?:\b(?:every|each|alle)|每隔?) *(?=(\d.{0,30}))", plain)
    first_of_each = (next(_figures(words)) for words in recurring)
    return [figure for figure in first_of_each if figure.unit and figure.unit.kind == "time"]


def currencies_in(text: str) -> set[str]:
    words = set(re.findall(r"[^\W\d_]+|[$€£¥]", text.lower()))
    return {
        unit.kind
        for names, unit in _CURRENCIES.items()
        if any(re.fullmatch(names, word) for word in words)
    }


def figures_differ(one: str, other: str, languages: Collection[str] = ENGLISH) -> bool:
    """Whether each text has a figure or a frequency that the other lacks.

    "28 days" and "35 days" differ. "35 days" and "35 days, in 2 regions" do not.
    """
    ours, theirs = (
        list(_figures(_with_intervals(in_digits(text, languages, eagerly=False))))
        for text in (one, other)
    )
    return _has_more(ours, theirs) and _has_more(theirs, ours)


def unsupported_figures(answer: str, evidence: str, languages: Collection[str]) -> list[str]:
    """The answer's figures that are not in the evidence, and do not follow from it in one step."""
    implied = [figure for words, figure in _IMPLIED.items() if re.search(words, evidence, re.I)]
    readings = [in_digits(evidence, languages, eagerly=eagerly) for eagerly in (True, False)]
    known = list(dict.fromkeys(_figures(_with_intervals(" ; ".join([*readings, *implied])))))
    claimed = figures_in(_LIST_NUMBER.sub(";", answer), languages)
    return [figure.text for figure in claimed if not _is_supported(figure, known)]


def _has_more(figures: list[Figure], others: list[Figure]) -> bool:
    return any(not any(map(figure.equals, others)) for figure in figures)


def _is_supported(figure: Figure, known: list[Figure]) -> bool:
    if any(map(figure.equals, known)):
        return True
    is_percentage = figure.unit == Unit("percent")
    return len(known) <= _MOST_OPERANDS and any(
        _follows(value, a, b, is_percentage=is_percentage)
        for first, second in permutations(known, 2)
        if is_percentage or _shares_a_kind(figure, first, second)
        for value, a, b in product(figure.amounts, first.amounts, second.amounts)
    )


def _shares_a_kind(result: Figure, *operands: Figure) -> bool:
    """No sum or product of days gives gigabytes."""
    kinds = {operand.unit.kind if operand.unit else None for operand in operands}
    return not result.unit or result.unit.kind in kinds or kinds == {None}


def _follows(value: float, a: float, b: float, *, is_percentage: bool) -> bool:
    exact = [a + b, a - b, a * b, a * b / 100, *([a / b] if b else [])]
    rounded = [100 * a / b, 100 * abs(a - b) / b] if b and is_percentage else []
    return any(math.isclose(value, result) for result in exact) or any(
        value == round(result, decimals) for result in rounded for decimals in range(3)
    )


def _figures(text: str) -> Iterator[Figure]:
    for number in _NUMBER.finditer(text):
        digits, after = number["digits"], text[number.end() : number.end() + 32]
        scale, after = _leading(_SCALES, after)
        is_year = after.lstrip().startswith("年") and len(digits) == 4
        unit, _ = _leading({**_UNITS, **_CURRENCIES}, number["currency"] or after)
        values = frozenset(-value if number["minus"] else value for value in _readings(digits))
        counted = _NEXT_WORD.match(after)
        yield Figure(
            digits, values, scale, None if is_year else unit, counted[1] if counted else ""
        )


def _readings(number: str) -> set[float]:
    digits = re.sub("[ ']", "", number)
    forms = [
        digits.replace(group, "").replace(point, ".")
        for group, point in (",.", ".,")
        if re.fullmatch(rf"(\d+|[1-9]\d{{0,2}}([{group}]\d{{3}})+)([{point}]\d+)?", digits)
    ]
    # Anything else is a date or a version, such as 1.2.2024.
    return set(map(float, forms or re.findall(r"\d+", digits)))


def _leading(meanings: dict[str, _Meaning], text: str) -> tuple[_Meaning | None, str]:
    """What the word that opens the text means, if it is listed, and the text after it."""
    for words, meaning in meanings.items():
        if word := re.match(rf"{_BEFORE_A_UNIT}(?:{words})(?![a-z])", text):
            return meaning, text[word.end() :]
    return None, text


def _with_intervals(text: str) -> str:
    for words, interval in _FREQUENCIES.items():
        text = re.sub(rf"\b(?:{words})\b", f"every {interval}", text)
    for words, interval in _HAN_FREQUENCIES.items():
        text = re.sub(words, f" every {interval} ", text)
    return text


def in_digits(text: str, languages: Collection[str], *, eagerly: bool) -> str:
    """Unless `eagerly`, what may be no number at all stays as it is, such as "no one"."""
    text = _POWER.sub(_raised, _NOTE_MARK.sub("", text))
    text = unicodedata.normalize("NFKC", text).lower()
    for language in (known for known in _SPELLING_LANGUAGES if known in languages):
        # Taken alone, the word of "3 million" would become a figure of its own.
        pieces = re.split(r"(\d+ ?[^\W\d]*illi\w+|\d+ (?:thousand|tausend))", text)
        pieces[::2] = [alpha2digit(piece, language, 0 if eagerly else 3) for piece in pieces[::2]]
        text = "".join(pieces)
    text = _SMALL_QUANTITY.sub(lambda word: _SMALL_NUMBERS[word[1]], text)
    text = re.sub(_HAN_NUMBER if eagerly else _HAN_QUANTITY, lambda han: _from_han(han[0]), text)
    return _REPEATED_IN_BRACKETS.sub(r"\1", text)


def _raised(power: re.Match[str]) -> str:
    return str(int(power[1]) ** int(unicodedata.normalize("NFKC", power[2])))


def _from_han(numeral: str) -> str:
    total = pending = 0
    for character in numeral:
        if character in _HAN_POWERS:
            total, pending = total + (pending or 1) * _HAN_POWERS[character], 0
        else:
            pending = 10 * pending + _HAN_DIGITS[character]
    return f" {total + pending} "

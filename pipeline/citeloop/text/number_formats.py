"""A spreadsheet's cell as its number format shows it: "120万元", "36:00", "Q-007", "(1,250)".

One thing differs from the screen. A date that is all figures is written as 2024-02-01, because
01/02/2024 means one day in London and another in New York.
"""

import calendar
import math
import operator
import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import pairwise

BUILT_IN_FORMATS = {
    **{1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00"},
    **{12: "# ?/?", 13: "# ??/??", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM"},
    **{19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss", 22: "yyyy-mm-dd h:mm", 45: "mm:ss"},
    **{46: "[h]:mm:ss", 47: "mm:ss.0", 48: "##0.0E+0", 31: "yyyy年m月d日", 57: "yyyy年m月"},
    **dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0;(#,##0)"),
    **dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00;(#,##0.00)"),
    **dict.fromkeys((14, 27, 28, 29, 30, 36, 50, 51, 52, 53, 54, 58), "yyyy-mm-dd"),
    **dict.fromkeys((32, 33, 34, 35, 55, 56), "h:mm:ss"),
}
"""The codes that a workbook knows by number, and so does not store."""

_TOKEN = re.compile(
    r'"[^"]*"?|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[+-]|(?:g+e+|aaa+)(?![a-z])'
    r"|(?![ymdhstz]+(?:am/pm|a/p|(?![a-z])))[a-z]+\.?"  # An unquoted word: "USD", "Rs.", "Uhr".
    r"|y+|m+|d+|h+|s+|.",
    re.IGNORECASE | re.DOTALL,
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {
    **{"<": operator.lt, "<=": operator.le, "=": operator.eq},
    **{">": operator.gt, ">=": operator.ge, "<>": operator.ne},
}
_TIME_PART = re.compile(r"\[?(y+|m+|d+|h+|s+)\]?")
_JAPANESE_PARTS = {"aaa": "ddd", "aaaa": "dddd"} | {
    "g" * era + "e" * year: "yyyy" for era in (1, 2, 3) for year in (1, 2)
}
"""The weekday, and the year of an era, which is written as the common year."""
_DATE_FIGURE = re.compile(r"y+|mm?|dd?", re.IGNORECASE)
_FRACTION = re.compile(r"(?P<whole>[#0,]+\\? +)?[?#0]+/(?P<below>[?#0]+|\d+)")
_PLACEHOLDERS = ("0", "#", "?")
_SECONDS_IN = {"h": 3600, "m": 60, "s": 1}
_EXACT = Context(prec=1000, rounding=ROUND_HALF_UP)


@dataclass(frozen=True)
class _Section:
    """One of the up to four parts of a code: for positives, negatives, zero and text."""

    tokens: tuple[str, ...]
    condition: tuple[str, float] | None

    def admits(self, number: float) -> bool:
        return not self.condition or _COMPARISONS[self.condition[0]](number, self.condition[1])

    @cached_property
    def is_moment(self) -> bool:
        """Beside the places of a figure, as in `0.0 m` or `DM #,##0`, a letter is a unit."""
        tokens = [token.lower() for token in self.tokens]
        first = next((at for at, token in enumerate(tokens) if _TIME_PART.fullmatch(token)), None)
        if first is None or {"#", "?", "general"} & set(tokens) or "0" in tokens[:first]:
            return False
        return ("0", ".") not in pairwise(tokens)


def format_number(number: float, code: str = "", *, from_1904: bool = False) -> str:
    """`code` is the cell's number format. Dates count days, in old Mac workbooks `from_1904`."""
    sections = [section for section in _sections(code)[:3] if "@" not in section.tokens]
    if not (code and sections and math.isfinite(number)):
        return _general(number)
    section, needs_minus = _section_for(number, sections)
    try:
        if section.is_moment:
            shown = _moment(abs(number), section.tokens, from_1904)
        else:
            shown = _figure(abs(number), section.tokens)
    except OverflowError:  # No date is that far off.
        return _general(number)
    return "-" * (needs_minus and bool(re.search("[1-9]", shown))) + " ".join(shown.split())


def format_text(text: str, code: str) -> str:
    """A format may put words around a text too, or hide it, as ";;;" does."""
    sections = _sections(code)
    if len(sections) < 4 and "@" not in sections[-1].tokens:
        return text
    return "".join(text if token == "@" else _literal(token) for token in sections[-1].tokens)


@lru_cache(maxsize=1024)
def _sections(code: str) -> list[_Section]:
    groups: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            groups.append([])
        else:
            groups[-1].append(_JAPANESE_PARTS.get(token, token))
    sections = []
    for group in groups:
        found = next(filter(None, map(_CONDITION.fullmatch, group)), None)
        # Colours and padding show nothing, and would pass for the sign of a negative section.
        tokens = tuple(t for t in group if _literal(t) or _TIME_PART.fullmatch(t.lower()))
        condition = (found[1], float(found[2])) if found else None
        sections.append(_Section(_in_iso_order(tokens), condition))
    return sections


def _in_iso_order(tokens: tuple[str, ...]) -> tuple[str, ...]:
    shown = [at for at, token in enumerate(tokens) if _literal(token).strip("-/. ")]
    for places in zip(shown, shown[1:], shown[2:], strict=False):
        units = {tokens[at][0].lower() for at in places if _DATE_FIGURE.fullmatch(tokens[at])}
        if len(units) == 3:
            return *tokens[: places[0]], "yyyy", "-", "mm", "-", "dd", *tokens[places[2] + 1 :]
    return tokens


def _section_for(number: float, sections: list[_Section]) -> tuple[_Section, bool]:
    """The section, and whether the minus is left to us. Where only red shows it, it is."""
    if any(section.condition for section in sections):
        section = next((each for each in sections if each.admits(number)), sections[-1])
        return section, number < 0 and not {"-", "("} & set(map(_literal, section.tokens))
    if number < 0 and len(sections) > 1:
        return sections[1], set(sections[1].tokens) <= set(sections[0].tokens)
    return sections[2 if number == 0 and len(sections) > 2 else 0], number < 0


def _literal(token: str) -> str:
    """What a token shows if it stands for no part of the value."""
    match token[0]:
        case '"':
            return token.strip('"')
        case "\\":
            return token[1:]
        case "[":  # A colour or a condition, or a currency and its country: [$CHF-807].
            return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
        case "_" | "*":
            return ""
        case _:
            return token


def _general(number: float) -> str:
    return f"{number:.15g}"


def _figure(number: float, tokens: tuple[str, ...]) -> str:
    places = [at for at, token in enumerate(tokens) if token in _PLACEHOLDERS]
    if not places:
        return "".join(_general(number) if t.lower() == "general" else _literal(t) for t in tokens)
    start, end = places[0] - (tokens[max(places[0] - 1, 0)] == "."), places[-1] + 1
    while end < len(tokens) and re.match(r"[,\d]|/\d", "".join(tokens[end : end + 2])):
        end += 1
    pattern = tokens[start:end]
    value = Decimal(_general(number)).scaleb(2 * tokens.count("%"))
    exponent_at = next((at for at, t in enumerate(pattern) if t.lower() in ("e+", "e-")), 0)
    if fraction := _FRACTION.fullmatch("".join(pattern)):
        digits = _fraction(value, fraction)
    elif exponent_at:
        power = value.adjusted() if value else 0
        power -= power % 3 if pattern[:2] == ("#", "#") else 0  # As engineers write it.
        digits = f"{_digits(value.scaleb(-power), pattern[:exponent_at])}E{power:+03}"
    else:
        digits = _digits(value, pattern)
    return "".join([*map(_literal, tokens[:start]), digits, *map(_literal, tokens[end:])])


def _digits(value: Decimal, pattern: tuple[str, ...]) -> str:
    """The value in a pattern such as `#,##0.0#` or `000-0000`."""
    while pattern[-1:] == (",",):  # Each comma at the end stands for thousands.
        value, pattern = value.scaleb(-3), pattern[:-1]
    point = pattern.index(".") if "." in pattern else len(pattern)
    before, after = pattern[:point], [t for t in pattern[point:] if t in _PLACEHOLDERS]
    rounded = value.quantize(Decimal(1).scaleb(-len(after)), context=_EXACT)
    whole, _, decimals = f"{rounded:f}".partition(".")
    whole = whole.lstrip("0").zfill(before.count("0"))
    decimals = decimals.rstrip("0").ljust(after.count("0"), "0")
    if "," in before:
        whole = f"{int(whole):,}" if whole else ""
    else:
        shown = []
        for token in reversed(before):
            shown.append(whole[-1:] if token in _PLACEHOLDERS else _literal(token))
            whole = whole[:-1] if token in _PLACEHOLDERS else whole
        whole += "".join(reversed(shown))
    return f"{whole}.{decimals}" if decimals else whole


def _fraction(value: Decimal, pattern: re.Match[str]) -> str:
    if pattern["below"].strip("?#0"):
        below = int(pattern["below"])
        above = round(value * below)
    else:
        nearest = Fraction(value).limit_denominator(10 ** len(pattern["below"]) - 1)
        above, below = nearest.as_integer_ratio()
    whole, above = divmod(above, below) if pattern["whole"] else (0, above)
    return f"{whole or ''} {above}/{below}".strip() if above else str(whole)


def _moment(days: float, tokens: tuple[str, ...], from_1904: bool) -> str:
    """A date, a time of day or, with a part in brackets, a duration."""
    seconds = round(days * 86400, 3) if "0" in tokens else round(days * 86400)
    # Excel counts a 29 February 1900, which never was.
    start = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30 + (days < 60))
    moment = start + timedelta(seconds=seconds)
    lowered = [token.lower() for token in tokens]
    units = [part[1][0] for token in lowered if (part := _TIME_PART.fullmatch(token))]
    hour = (moment.hour % 12 or 12) if {"am/pm", "a/p"} & set(lowered) else moment.hour
    clock = {"h": hour, "m": moment.minute, "s": moment.second}
    decimals = iter(f"{moment.microsecond:06}")
    shown, seen = [], 0
    for token, lower in zip(tokens, lowered, strict=True):
        if part := _TIME_PART.fullmatch(lower):
            unit, width = part[1][0], len(part[1])
            # An "m" is the month, unless it follows hours or precedes seconds.
            is_clock = unit in "hs" or (
                unit == "m" and (units[:seen][-1:] == ["h"] or units[seen + 1 :][:1] == ["s"])
            )
            seen += 1
            if lower.startswith("["):
                shown.append(f"{int(seconds // _SECONDS_IN.get(unit, 86400)):0{width}}")
            else:
                shown.append(f"{clock[unit]:0{width}}" if is_clock else _date_part(moment, lower))
        elif lower in ("am/pm", "a/p"):
            shown.append(token.split("/")[moment.hour >= 12])
        else:
            shown.append(next(decimals, "0") if token == "0" else _literal(token))
    return "".join(shown)


def _date_part(moment: datetime, part: str) -> str:
    if part[0] == "y":
        return f"{moment.year % 100:02}" if len(part) < 3 else str(moment.year)
    if len(part) < 3:
        return f"{moment.month if part[0] == 'm' else moment.day:0{len(part)}}"
    name = calendar.month_name[moment.month] if part[0] == "m" else f"{moment:%A}"
    return name[:3] if len(part) == 3 else name

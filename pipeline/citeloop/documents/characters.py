"""Spells what the eye takes from type: raised text, and characters that look like others."""

import re
import unicodedata

_UP, _DOWN = "\ufdd0", "\ufdd1"
"""They enclose raised text until its paragraph is whole. No text uses these code points."""
_RAISED = re.compile(f"{_UP}([^{_UP}{_DOWN}]*){_DOWN}")
_SUPERSCRIPTS = str.maketrans("0123456789+-−–abcdefghijkmnx", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏᵐⁿˣ")
_POWER = re.compile(r"[-−–+]?\d{1,3}|[nkx]")
_BASE = re.compile(
    r"(?:(?<![\w$€£¥.,])(?:10|\d|[a-zA-Z])|(?<![^\W\d])(?:[kcdmµμn]?m|ft|in|yd|mi|s)|(?<=\dx)10)$"
)
"""What a power follows: ten, one digit, a variable or a unit."""
_PART_OF_WORD = re.compile(r"st|nd|rd|th|e|er|re|ère|ème|o|TM|SM|[®™©°ºª]")
_LONGEST_MARK = 12

_RADICALS = (
    "⺁厂⺇几⺌小⺎兀⺏尣⺐尢⺒巳⺓幺⺛旡⺜日⺝月⺞歺⺟母⺠民⺧牛⺩王⺫目⺬示⺮竹⺶羊⺻聿⺼肉⻁虎⻄西⻅见⻆角"
    "⻉贝⻊足⻋车⻑長⻓长⻔门⻗雨⻘青⻙韦⻚页⻛风⻜飞⻝食⻡首⻢马⻣骨⻤鬼⻥鱼⻦鸟⻧卤⻨麦⻩黄⻪黾⻫斉⻬齐⻭歯"
    "⻮齿⻯竜⻰龙⻱龜⻲亀⻳龟⼾户"
)
"""Pairs of a radical and the character that it looks like, which NFKC does not know."""
_ORDINARY = dict(zip(_RADICALS[::2], _RADICALS[1::2], strict=True))
_LOOKALIKE = re.compile(
    "[\u00a0\u2002\u2004-\u200a\u202f\u205f\u2e80-\u2fd5\uf900-\ufaff\ufb00-\ufb06]"
)
"""Spaces, radicals, second codes of Chinese characters, and ligatures."""
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*[mK]")


def ordinary(text: str) -> str:
    """The text in the characters that someone would type for it."""
    text = text.replace("\0", "")  # Exports pad their fields with it.
    if "\x1b" in text:
        text = _COLOUR_CODE.sub("", text)
    if text.isascii():
        return text
    return _LOOKALIKE.sub(
        lambda m: _ORDINARY.get(m[0]) or unicodedata.normalize("NFKC", m[0]), text
    )


def raised(text: str) -> str:
    """Marks the text as raised, for `spell_raised`."""
    return _UP + text.replace(_UP, "").replace(_DOWN, "") + _DOWN


def spell_raised(text: str) -> str:
    """A power stays on its base, as in "10⁶". A note mark is set off, as in "$500 ¹"."""
    if _UP not in text:
        return text
    text = text.replace(_DOWN + _UP, "")
    return _RAISED.sub(_spelled, text).replace(_UP, "").replace(_DOWN, "")


def _spelled(found: re.Match[str]) -> str:
    mark = found[1].strip()
    before = found.string[max(found.start() - 8, 0) : found.start()]
    after = found.string[found.end() : found.end() + 1]
    if not mark or len(mark) > _LONGEST_MARK or _PART_OF_WORD.fullmatch(mark):
        return found[1]
    is_power = _POWER.fullmatch(mark) and (_BASE.search(before) or mark[0] in "-−–")
    shown = mark.translate(_SUPERSCRIPTS)
    if mark[0] in "([" or any(letter.isascii() for letter in shown if letter.isalpha()):
        shown = mark
    opening = "" if is_power or not before[-1:].strip() else " "
    return opening + shown + (" " if after.isalnum() or found[1][-1].isspace() else "")

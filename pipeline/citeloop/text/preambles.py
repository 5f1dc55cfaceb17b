"""Reads the names of an agreement's parties from its opening sentence, in English."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from citeloop.text.legal_forms import LEGAL_FORM
from citeloop.text.sentences import sure_sentence_ends

_LEAD_UP_CHARACTERS, _LONGEST_CLAUSE = 400, 2000
_OPENING = re.compile(r"\b(?:between|among(?:st)?|parties are)\b", re.IGNORECASE)
_AGREEMENT = re.compile(r"\b(?:this|agreement|contract|lease|licen[cs]e|deed)\b", re.IGNORECASE)
_ANOTHER_AGREEMENT = re.compile(r"that certain|reference is made|pursuant to", re.IGNORECASE)
_RECITALS = re.compile(r"\b(?:W(?i:hereas|itnesseth)|R(?i:ecitals)|BACKGROUND|NOW,? THEREFORE)\b")
_BRACKETS = re.compile(r"\((?:[^()]|\([^()]*\))*\)")
_SHORT_NAME = re.compile(  # what a party will be called, as in: (the "Buyer")
    rf"(?=\([^()]*[\"“”]){_BRACKETS.pattern}|(?:called|referred to as) (?:the )?[\"“][^\"”]+[\"”]"
)
_AND = r"(?:[-–] *)?\b(?i:and)\b[ :;–-]*"
_LAST_STOP = re.compile(rf"(?<=\.);(?! *(?:{_AND}|\(?\w[.)] ))|; *(?i:this)\b")
_GOES_ON = re.compile(r"the parties\b|(?!(?:the|each|all|those|you)\b)[a-z]")
_PLAIN_JOINT = re.compile(rf"(?P<joint>{_AND})(?=[A-Z(\[_])")
_SURE_JOINT = re.compile(rf"(?:\b(?i:{LEGAL_FORM})|[,;)\d])\s+{_PLAIN_JOINT.pattern}")
_BEFORE_A_NAME = re.compile(
    r"[\s,;:.]*(?:(?:of|on) the \w+ (?:part|hand)[\s,;]*)?"
    rf"(?P<joint>{_AND})?(?:\(?(?:\d|[a-z]|[ivx]+)[.)]\s+)?(?:the (?=[A-Z]\w+ (?:of|[A-Z])))?"
)
_WORD = r"(?:[A-ZÀ-Þ\d][\w.'’&/-]*|[a-z]+[A-Z.]\w[\w.]*)"
_LINK = r"(?:&|and|of|of the|for|de|van|von|\([A-Z]\w+\))"
_NAME = re.compile(rf"{_WORD}(?:[, ]+(?i:{LEGAL_FORM})| +(?:{_LINK} +)?{_WORD})*")
_FULL_STOP = re.compile(r"(?<=\w\w)(?<!(?i:Inc|Ltd|orp| Co))\.$")


class Preamble(NamedTuple):
    names: list[str]
    start: int
    end: int
    """From "between" to the end of what is said of the last party."""


def preamble_of(text: str) -> Preamble | None:
    """None unless every party has a name, which in a blank form some have not."""
    flat = _RECITALS.split(_on_one_line(text))[0]
    found = list(filter(None, (_read(flat, opening) for opening in _OPENING.finditer(flat))))
    # A title page may name the parties too, but in less orderly text, and with no short names.
    with_short_names = (each for each in found if _SHORT_NAME.search(flat, each.start, each.end))
    return next(with_short_names, found[0] if found else None)


def _on_one_line(text: str) -> str:
    """With the same offsets. No name runs over a paragraph's end, or a line's end after "Ltd"."""
    text = re.sub(r"\n(?=\s*\n)", ";", text)
    return re.sub(r"\s", " ", re.sub(rf"\b({LEGAL_FORM})\n", r"\1,", text))


def _read(text: str, opening: re.Match[str]) -> Preamble | None:
    lead_up = text[: opening.start()][-_LEAD_UP_CHARACTERS:]
    if not _AGREEMENT.search(lead_up) or _ANOTHER_AGREEMENT.search(lead_up):
        return None
    clause = _clause(text[opening.end() :])
    names = list(_names(clause)) if len(clause) <= _LONGEST_CLAUSE else []
    fewest = 3 if opening[0].lower().startswith("among") and not _SHORT_NAME.search(clause) else 2
    if len(names) < fewest or not all(names):
        return None
    return Preamble(names, opening.start(), opening.end() + len(clause))


def _clause(rest: str) -> str:
    """To the sentence's end. Only short names can hold it together over several paragraphs."""
    rest = _LAST_STOP.split(_OPENING.split(rest)[0])[0]
    rest = rest[: min(sure_sentence_ends(rest.replace(";", " ")), default=None)]
    if not _SHORT_NAME.search(rest):
        rest = re.split(rf"(?<=[^:;]);(?! *{_AND})", rest)[0]
    return rest.rstrip(" ;")


def _names(clause: str) -> Iterator[str]:
    """One for each party, and an empty one where a party is not named."""
    bare = _BRACKETS.sub(lambda inside: f"({' ' * (len(inside[0]) - 2)})", clause)
    cuts = {name.end() for name in _SHORT_NAME.finditer(clause)}
    # An "and" may be inside a name, so a plain one counts only where nothing else parts them.
    joints = list(_SURE_JOINT.finditer(bare)) or ([] if cuts else [*_PLAIN_JOINT.finditer(bare)])
    cuts |= {joint.start("joint") for joint in joints}
    for start, end in pairwise(sorted({0, *cuts, len(clause)})):
        before = _BEFORE_A_NAME.match(clause, start, end)
        assert before
        name = _NAME.match(clause, before.end(), end)
        has_short_name = _SHORT_NAME.search(clause, start, end)
        goes_on = not (name or has_short_name) and _GOES_ON.match(clause, before.end())
        # Anything else is an address, or the rest of the sentence, as in "and takes effect today".
        if not start or (name and has_short_name) or (before["joint"] and not goes_on):
            yield _FULL_STOP.sub("", " ".join(name[0].split())) if name else ""

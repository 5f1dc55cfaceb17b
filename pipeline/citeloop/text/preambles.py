"""Finds where an agreement in English says who it is between, and reads the names there."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from citeloop.text.legal_forms import LEGAL_FORM
from citeloop.text.sentences import sure_sentence_ends

_LEAD_UP_CHARACTERS, _FIRST_PAGE_CHARACTERS, _LONGEST_CLAUSE = 400, 1500, 2000

# Where the clause starts and ends.
_AGREEMENT = r"(?i:agreement|contract|lease|licen[cs]e|deed|amendment|addendum|covenant)\b"
_OPENING = re.compile(r"\b(?:between|among(?:st)?|parties are|parties(?=\W+\(1\)))\b", re.I)
_NAMES_ITSELF = re.compile(rf"\b{_AGREEMENT}")
# "Traffic between AWS and Azure" is about something else than the agreement.
_ANOTHER_SUBJECT = re.compile(rf"\b(?!and|made|into|is|signed|executed|{_AGREEMENT})[a-z]+ +$")
_ANOTHER_AGREEMENT = re.compile(r"that certain|reference is made|pursuant to", re.IGNORECASE)
_RECITALS = re.compile(r"\b(?:W(?i:hereas|itnesseth)|R(?i:ecitals)|BACKGROUND|NOW,? THEREFORE)\b")
_AND = r"(?:[-–] *)?\b(?i:and)\b[ :;–-]*"
_LAST_PARAGRAPH = re.compile(rf"(?<=\.);(?! *(?:{_AND}|\(?\w[.)] ))|; *(?i:this)\b")

# Where one party's description ends and the next begins.
_BRACKETS = re.compile(r"\((?:[^()]|\([^()]*\))*\)")
_SHORT_NAME = re.compile(  # what a party will be called, as in: (the "Buyer")
    rf"(?=\([^()]*[\"“‘]){_BRACKETS.pattern}|(?:called|referred to as) (?:the )?[\"“][^\"”]+[\"”]"
)
_NUMBER = re.compile(r"\(\d\)")
_PLAIN_JOINT = re.compile(rf"(?P<joint>{_AND})(?=[A-Z(\[_])")
_FORM = rf"(?![a-z]{{5}})(?i:{LEGAL_FORM})"  # "inc." is one, but "incorporated in" is not
_SURE_JOINT = re.compile(rf"(?:\b{_FORM}|[,;)]|\d{{5}})\s+{_PLAIN_JOINT.pattern}")
_SENTENCE_GOES_ON = re.compile(r"the parties\b|(?!(?:the|each|all|those|you)\b)[a-z]")

# The name that a description opens with.
_BEFORE_A_NAME = re.compile(
    r"[\s,;:.]*(?:(?:of|on) the \w+ (?:part|hand)[\s,;]*)?"
    rf"(?P<joint>{_AND})?(?:\(?(?:\d|[a-z]|[ivx]+)[.)]\s+)?(?:the (?=[A-Z]\w+ (?:of|[A-Z])))?"
)
_WORD = r"(?:[A-ZÀ-Þ\d][\w.'’&/-]*|[a-z]+[A-Z.]\w[\w.]*)"
_LINK = r"(?:&|and|of|of the|the|for|de|van|von|\([A-Z]\w+\))"
_NAME = re.compile(rf"{_WORD}(?:[, ]+{_FORM}| +(?:{_LINK} +)?{_WORD})*")
_AFTER_A_NAME = re.compile(r"[ ,]*(?:$|[(;\d]|(?!at\b)[a-z])")
_A_COMPANY = re.compile(rf"(?P<kind>\ban? (?:[A-Z]\w+ )*)?\b[A-Z][\w.]*[ ,&]+{LEGAL_FORM}")
_FULL_STOP = re.compile(r"(?<=\w\w)(?<!(?i:Inc|Ltd|orp| Co))\.$")


class Preamble(NamedTuple):
    names: list[str]
    """Empty unless every party's name is sure, which in a blank form it is not."""
    start: int
    end: int
    """From "between" to the end of what is said of the last party."""


def preamble_of(text: str) -> Preamble | None:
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
    if opening[0] in ("between", "among", "amongst"):  # in running text, its own sentence counts
        lead_up = lead_up[max(sure_sentence_ends(lead_up), default=0) :]
        if _ANOTHER_SUBJECT.search(lead_up):
            return None
    if not _NAMES_ITSELF.search(lead_up) or _ANOTHER_AGREEMENT.search(lead_up):
        return None
    clause = _clause(text[opening.end() :])
    if len(clause) > _LONGEST_CLAUSE or not re.search("[A-Z]", clause):
        return None
    names = list(_names(clause))
    fewest = 3 if opening[0].lower().startswith("among") and not _SHORT_NAME.search(clause) else 2
    is_sure = len(names) >= fewest and all(names) and not _has_another_company(clause, names)
    if not is_sure and opening.start() > _FIRST_PAGE_CHARACTERS:  # it may be of another agreement
        return None
    return Preamble(names if is_sure else [], opening.start(), opening.end() + len(clause))


def _clause(rest: str) -> str:
    """To the sentence's end. Only short names or numbers hold it together over paragraphs."""
    rest = _LAST_PARAGRAPH.split(_OPENING.split(rest)[0])[0]
    rest = rest[: min(sure_sentence_ends(rest.replace(";", " ")), default=None)]
    if not (_SHORT_NAME.search(rest) or _NUMBER.search(rest)):
        rest = re.split(rf"(?<=[^:;]);(?! *{_AND})", rest)[0]
    return rest.rstrip(" ;")


def _names(clause: str) -> Iterator[str]:
    """One for each party, and an empty one where its name is missing or unclear."""
    if numbers := [number.start() for number in _NUMBER.finditer(clause)]:
        yield from (_name_in(clause[start:end]) for start, end in pairwise([*numbers, None]))
        return
    bare = _without_brackets(clause)
    cuts = {name.end() for name in _SHORT_NAME.finditer(clause)}
    joints = list(_SURE_JOINT.finditer(bare))
    # An "and" may be inside a name, so a plain one counts only where nothing else could part them.
    if not (cuts or joints) and len(plain := list(_PLAIN_JOINT.finditer(bare))) == 1:
        joints = plain
    cuts |= {joint.start("joint") for joint in joints}
    for start, end in pairwise(sorted({0, *cuts, len(clause)})):
        before = _BEFORE_A_NAME.match(clause, start, end)
        assert before
        is_joined = before["joint"] and not _SENTENCE_GOES_ON.match(clause, before.end())
        # Anything else is an address, or the rest of the sentence, as in "and takes effect today".
        if not start or is_joined or _is_labelled(clause[start:end]):
            yield _name_in(clause[start:end])


def _is_labelled(description: str) -> bool:
    """A short name with nothing before it, as in (together, the "Parties"), adds no party."""
    label = _SHORT_NAME.search(description)
    return bool(label and re.search("[A-Z_]", description[: label.start()]))


def _name_in(description: str) -> str:
    before = _BEFORE_A_NAME.match(description)
    name = before and _NAME.match(description, before.end())
    if not name:
        return ""
    is_whole = re.search(rf"\b{_FORM}$", name[0]) or _AFTER_A_NAME.match(description, name.end())
    return _FULL_STOP.sub("", " ".join(name[0].split())) if is_whole else ""


def _has_another_company(clause: str, names: list[str]) -> bool:
    """ "A Delaware LLC" is a kind of company, and no further one."""
    companies = _A_COMPANY.finditer(_without_brackets(clause))
    spelt = (" ".join(found[0].split()).rstrip(".") for found in companies if not found["kind"])
    return any(all(company not in name for name in names) for company in spelt)


def _without_brackets(text: str) -> str:
    return _BRACKETS.sub(lambda inside: f"({' ' * (len(inside[0]) - 2)})", text)

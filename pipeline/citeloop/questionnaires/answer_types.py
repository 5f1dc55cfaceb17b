"""Reads a question file's `type` column, which may be the customer's own and say "Mandatory"."""

from collections.abc import Mapping
from difflib import SequenceMatcher

from citeloop.errors import InputError
from citeloop.questionnaires.wording import plain
from citeloop.records import AnswerType

_NAMES: dict[AnswerType, tuple[str, ...]] = {
    "yes/no": ("yesno", "yn", "yesorno", "boolean", "bool"),
    "date": ("date",),
    "number": ("number", "numeric", "integer"),
    "money": ("money", "amount", "currency"),
    "duration": ("duration", "period"),
    "name": ("name",),
    "list": ("list",),
    "text": ("text", "freetext"),
}
_TYPES = {name: type for type, names in _NAMES.items() for name in names}
_LEAST_LIKENESS = 0.8
"""Lower, "data" and "test" would pass for slips."""


def type_named(text: str) -> AnswerType | None:
    return _TYPES.get(_letters(text).removesuffix("s"))


def check_types(given: Mapping[str, str], file: str) -> list[str]:
    """Refuse a misspelt type. Give a line on the other words in a column that has types too.

    `given` is each question's cell, by id.
    """
    words = dict.fromkeys(filter(None, given.values()))
    others = [word for word in words if not type_named(word)]
    slips = {word: meant for word in others if (meant := _meant_by(word))}
    if slips and (len(others) - len(slips)) * 2 < len(words):
        id, word = next((id, word) for id, word in given.items() if word in slips)
        raise InputError(
            f"Question {id} of {file} has the type {word!r}. Write {slips[word]}, or another of "
            f"{', '.join(_NAMES)}. If the column is about something else, rename it."
        )
    if len(others) in (0, len(words)):
        return []
    shown = ", ".join(map(repr, others[:10]))
    return [f"Left out the type {shown}: the types are {', '.join(_NAMES)}."]


def _meant_by(text: str) -> AnswerType | None:
    """The type that it spells, but for a letter that is missing, added, wrong or out of place."""
    word = _letters(text)
    for name, type in _TYPES.items():
        if abs(len(word) - len(name)) <= 1 and len(name) > 2:
            is_alike = SequenceMatcher(None, word, name).ratio() >= _LEAST_LIKENESS
            if is_alike or sorted(word) == sorted(name):
                return type
    return None


def _letters(text: str) -> str:
    return plain(text).replace(" ", "")

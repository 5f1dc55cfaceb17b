"""Terms that mean the same: the shipped ones, the user's, and those the documents define."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import chain, compress, repeat
from pathlib import Path

from citeloop.engines.local.words import WORD, stems
from citeloop.errors import InputError
from citeloop.index import Index
from citeloop.text.decoding import decode
from citeloop.text.terms import terms

_SHIPPED = Path(__file__).with_name("glossary.txt")
_RELATED = "~"
_SEPARATOR = r"[,;=\t|，；、：]|:\s"
_CELL = re.compile(rf'(?:^|{_SEPARATOR})( *"[^"]*"|(?:(?!{_SEPARATOR}).)*)')
LONGEST_TERM_WORDS = 6
_HEADING_OF_TERMS = re.compile(
    r"(?:our |their |other )?(?:term|abbreviation|acronym|synonym|meaning|definition|alias|"
    r"description|(?:short|long|full) (?:form|name)|stands for|expansion)e?s? ?\d*"
    r"|术语|缩写|全称|同义词|含义",
    re.IGNORECASE,
)
_MINOR_WORDS = {"of", "and", "the", "for", "in", "on", "to"}
_PASSAGES_SEARCHED_FOR_A_DEFINITION = 30

Groups = tuple[tuple[str, ...], ...]


class Glossary:
    def __init__(self, own: Path | None) -> None:
        """A term in the user's file loses its shipped synonyms, even on a line by itself."""
        theirs = _groups(_read(own)) if own else ()
        redefined = {term.casefold() for group in theirs for term in group}
        lines = _read(_SHIPPED)
        same = _groups([line for line in lines if not line.startswith(_RELATED)])
        shipped = (tuple(t for t in group if t.casefold() not in redefined) for group in same)
        self.groups = (*theirs, *shipped)
        self._related = _groups([line[1:] for line in lines if line.startswith(_RELATED)])

    def synonyms(self, language: str) -> dict[tuple[str, ...], list[str]]:
        """From the stems of each term to the other terms of its groups."""
        return _by_stems(self.groups, language)

    def related_to(self, text: str, language: str) -> list[str]:
        """Words that often stand near those of the text, though they do not mean the same."""
        words, related = stems(text, language), _by_stems(self._related, language)
        lengths = range(1, LONGEST_TERM_WORDS + 1)
        phrases = (words[at : at + length] for at in range(len(words)) for length in lengths)
        return [term for phrase in phrases for term in related.get(phrase, [])]


def _read(path: Path) -> list[str]:
    try:
        return decode(path.read_bytes()).splitlines()
    except (OSError, ValueError) as error:
        raise InputError(
            f"The glossary {path} cannot be read ({error}). Name a text file with lines such as: "
            "MFA, two-factor authentication"
        ) from error


def _groups(lines: list[str]) -> Groups:
    rows = [
        [cell.strip().strip("\"'") for cell in _CELL.findall(line.replace("\xa0", " "))]
        for line in lines
        if not line.lstrip().startswith("#")
    ]
    # A quoted cell may list several terms, but the pieces of a long note are none.
    groups = (
        tuple(term.strip() for cell in filter(_is_a_term, row) for term in _CELL.findall(cell))
        for row in _under_the_headings(rows)
    )
    return tuple(filter(None, (tuple(filter(_is_a_term, group)) for group in groups)))


def _under_the_headings(rows: list[list[str]]) -> list[list[str]]:
    """Without a table's title and headings, and without a column such as "Owner" or "Status"."""
    at = next((at for at, row in enumerate(rows) if len(list(filter(None, row))) > 1), 0)
    headings = rows[at] if rows else []
    of_terms = [bool(_HEADING_OF_TERMS.fullmatch(cell)) for cell in headings]
    if sum(of_terms) < 2:
        return rows[at + 1 :] if any(of_terms[:1]) else rows
    # Unquoted, the last column's terms spill over into further cells.
    return [list(compress(row, chain(of_terms, repeat(of_terms[-1])))) for row in rows[at + 1 :]]


def _is_a_term(cell: str) -> bool:
    """Not an empty cell, and not a note beside the terms."""
    return 0 < len(WORD.findall(cell)) <= LONGEST_TERM_WORDS and cell.isprintable()


@cache
def _by_stems(groups: Groups, language: str) -> dict[tuple[str, ...], list[str]]:
    synonyms: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for group in groups:
        for term in group:
            key = stems(term, language)
            synonyms[key] += [other for other in group if stems(other, language) != key]
    return dict(synonyms)


def initials(phrase: str) -> str:
    words = WORD.findall(phrase)
    return "".join(word[0] for word in words if word.lower() not in _MINOR_WORDS).upper()


def defined_in_documents(abbreviation: str, index: Index) -> str | None:
    """What the documents say it stands for, as in "Recovery Time Objective (RTO)"."""
    wanted = [term for term in terms(abbreviation, "en") if index.frequency(term)]
    if not wanted:
        return None
    found = index.keyword_search(dict.fromkeys(wanted, 1.0), _PASSAGES_SEARCHED_FOR_A_DEFINITION)
    candidates = (phrase for p, _ in found for phrase in _phrases_beside(abbreviation, p.text))
    return next((phrase for phrase in candidates if initials(phrase) == abbreviation), None)


def _phrases_beside(abbreviation: str, text: str) -> Iterator[str]:
    short = re.escape(abbreviation)
    for bracketed in re.finditer(rf"\(\W?{short}s?\W?\)", text):
        before = text[max(bracketed.start() - 120, 0) : bracketed.start()].split()
        yield from (" ".join(before[-n:]).strip("*_") for n in range(1, len(before) + 1))
    for defining in re.finditer(rf"\b{short}\W*(?:\(|[:|–—] |stands for |means )([\w -]+)", text):
        after = defining[1].split()
        yield from (" ".join(after[:n]) for n in range(1, len(after) + 1))

"""A collection's dated documents, by company or series, and which of those a question names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from citeloop.engines.filings.periods import period_in, without_period
from citeloop.index.covers import Cover, ReportKind
from citeloop.text.legal_forms import LEGAL_FORM

_WORD = re.compile(r"[^\W_]+(?:[&’'][^\W_]+)*")
_POSSESSIVE = re.compile(r"['’]s$", re.IGNORECASE)
_NOT_OF_THE_NAME = re.compile(rf"^the\b|(?<=\w)(?:\W+(?:com\b|{LEGAL_FORM}))+\W*$", re.IGNORECASE)
_REST_OF_THE_NAME = re.compile(rf"(?:\.com)?(?:,? (?=[A-Z])(?i:{LEGAL_FORM}))*(['’]s?(?!\w))?")
_LONGEST_NAME = 6
_SHORTEST_CLIPPED_NAME = 5


@dataclass(frozen=True)
class Edition:
    """A document that is one period's report, or one year's in a series such as price lists."""

    source: str
    year: int
    kind: ReportKind | None
    """None for what is no financial report."""
    quarter: int | None = None
    ends: str = ""
    other_years: frozenset[int] = frozenset()
    """What else its year may be called, as where that ends in January."""


class Naming(NamedTuple):
    """Where a question names a company or a series, with any "Inc." or "'s" after it."""

    key: str
    start: int
    end: int
    is_possessive: bool


class Companies:
    def __init__(self, titles: Mapping[str, str], covers: Mapping[str, Cover]) -> None:
        self.editions: dict[str, list[Edition]] = defaultdict(list)
        """By the key of their company or series."""
        self.names: dict[str, str] = {}
        self._by_name: dict[str, str] = {}
        self._by_ticker: dict[str, str] = {}
        self._by_short_name: dict[str, set[str]] = defaultdict(set)
        for source in sorted(titles, key=lambda source: source not in covers):
            self._add(source, titles[source], covers.get(source))

    @cached_property
    def reporting(self) -> list[str]:
        """The keys of those that have financial reports."""
        return [key for key, found in self.editions.items() if any(e.kind for e in found)]

    @cached_property
    def series(self) -> list[str]:
        """The keys of other documents that come in several years. One dated file is no series."""
        return [
            key
            for key, found in self.editions.items()
            if not any(e.kind for e in found) and len({e.year for e in found}) > 1
        ]

    def sources_of(self, keys: Iterable[str]) -> set[str]:
        return {edition.source for key in keys for edition in self.editions[key]}

    def named_in(self, question: str) -> list[Naming]:
        """By full name, ticker or short name. A name in small letters counts only among such."""
        words = list(_WORD.finditer(question))
        is_in_small_letters = not any(word[0].istitle() for word in words[1:])
        written_out = self._namings(question, words, any_case=False)
        return written_out or self._namings(question, words, any_case=is_in_small_letters)

    def _namings(self, text: str, words: list[re.Match[str]], *, any_case: bool) -> list[Naming]:
        found: list[Naming] = []
        for at, first in enumerate(words):
            if (first[0].islower() and not any_case) or (found and first.start() < found[-1].end):
                continue
            for last in reversed(words[at : at + _LONGEST_NAME]):
                written = text[first.start() : last.end()]
                rest = _REST_OF_THE_NAME.match(text, last.end())
                assert rest
                is_possessive = bool(rest[1] or _POSSESSIVE.search(written))
                # "General Motors" is not short for General Mills.
                is_whole = is_possessive or not re.match(r" (?!FY|Q\d)[A-Z]", text[rest.end() :])
                may_be_short = is_whole and not written.islower() and (at > 0 or is_possessive)
                if keys := self._keys_of(written, may_be_short=may_be_short):
                    found += [Naming(key, first.start(), rest.end(), is_possessive) for key in keys]
                    break
        return found

    def _keys_of(self, written: str, *, may_be_short: bool) -> list[str]:
        bare = _POSSESSIVE.sub("", written)
        key = self._by_name.get(_key(written)) or self._by_name.get(_key(bare))
        if not key and sum(map(str.isupper, bare)) > 1 and bare.isalpha():
            key = self._by_ticker.get(bare.upper())
        if key:
            return [key]
        return sorted(self._by_short_name.get(_key(bare), ())) if may_be_short else []

    def _add(self, source: str, title: str, cover: Cover | None) -> None:
        label = _label(source, title)
        labelled = period_in(label)
        in_label = " ".join(_words(without_period(label)))
        if cover:
            names = [cover.company, *([in_label] if labelled.years else [])]
            edition = _edition(source, cover, labelled.years)
        elif labelled.years and _key(in_label):
            names = [in_label]
            edition = Edition(source, labelled.years[0], labelled.kind, labelled.quarter)
        else:
            return
        keys = [key for name in names if (key := _key(_NOT_OF_THE_NAME.sub("", name)))]
        ticker = cover.ticker if cover else ""
        known = self._by_name.get(keys[0]) or self._by_ticker.get(ticker) if keys else None
        company = known or (keys[0] if keys else source)
        self.editions[company].append(edition)
        self.names.setdefault(company, _NOT_OF_THE_NAME.sub("", names[0]).strip())
        for key in keys:
            self._by_name.setdefault(key, company)
        if ticker:
            self._by_ticker[ticker] = company
        if edition.kind:
            for short in _short_names(self.names[company]):
                self._by_short_name[short].add(company)


def _edition(source: str, cover: Cover, labelled: Iterable[int]) -> Edition:
    is_in_doubt = cover.kind != "annual" or "01-07" < cover.ends[5:] < "03"
    others = {*labelled, *([int(cover.ends[:4])] if cover.ends else [])} if is_in_doubt else set()
    return Edition(source, cover.year, cover.kind, cover.quarter, cover.ends, frozenset(others))


def _label(source: str, title: str) -> str:
    """The first of a file's name, path and title that has both a year and a word."""
    path = PurePosixPath(source.rpartition("#")[2])
    if not path.suffix[1:].isalpha():
        return ""  # an entry of a corpus file, whose title may well hold a year
    name, whole = (re.sub(r"[_/-]", " ", text) for text in (path.stem, str(path.with_suffix(""))))
    dated = (text for text in (name, whole, title) if period_in(text).years)
    return next((text for text in dated if _words(without_period(text))), "")


def _words(label: str) -> list[str]:
    return [word for word in _WORD.findall(label) if not word.isdigit() and word != "dated"]


def _key(name: str) -> str:
    """The same for "Coca-Cola" and COCACOLA, and for "Johnson & Johnson" and JOHNSON_JOHNSON."""
    return "".join(filter(str.isalnum, re.sub(r"\band\b", "", name.casefold())))


def _short_names(name: str) -> Iterator[str]:
    """For "American Express": american, ae and amex. For "PepsiCo": pepsi."""
    words = [key for word in _WORD.findall(name) if (key := _key(word))]
    yield from ("".join(words[:count]) for count in range(1, len(words)))
    if len(words) > 1:
        yield "".join(word[0] for word in words)
        yield words[0][:2] + words[1][:2]
    elif words and len(clipped := words[0].removesuffix("co")) >= _SHORTEST_CLIPPED_NAME:
        yield clipped

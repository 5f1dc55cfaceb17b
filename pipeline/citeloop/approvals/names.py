"""Finds the names in an answer that may be a customer's, since the documents do not have them."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import PurePath

from citeloop.approvals.approval import Approval
from citeloop.index import Index
from citeloop.text.answers import verdict_of
from citeloop.text.figures import figures_in, intervals_in
from citeloop.text.scripts import HAN
from citeloop.text.terms import terms

_PASSAGES_READ_FOR_A_NAME = 20

_WORD = re.compile(rf"[^\W_{HAN}]+(?:[-&][^\W_{HAN}]+)*")
_BETWEEN_JOINED_WORDS = re.compile(r"_|(?<=[a-z])(?=[A-Z])")
_ADVERB = re.compile(r"\w{5,}ly|However|Therefore|Furthermore|Moreover|Otherwise|Please")
_WITHOUT_CAPITALS = re.compile(
    rf"""(?:[a-z\d][a-z\d-]{{0,62}}\.){{1,8}} [a-z]{{2,24}} (?![a-z])  # a host name
    | [{HAN}][{HAN}] (?<![本贵我该有限]) (?:有限)? (?:公司|集团|银行|大学|学院|医院)""",
    re.VERBOSE,
)


class NameFinder:
    """For one state of the collection."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._is_in_documents = cache(self._search_for)

    def unknown(self, approval: Approval) -> list[str]:
        """Those that neither the documents nor the question have.

        Only an answer from a questionnaire was written for someone. A grid's cell was not. Where a
        person approved it for reuse, only a name in the questionnaire's own name is doubted.
        """
        if not (approval.answer and approval.origin) or approval.question.document:
            return []
        telling = set() if approval.imported else self._telling_words(approval.origin)
        if not (approval.imported or telling):
            return []
        at_hand = " ".join([approval.subject, *(cited.quote for cited in approval.citations)])

        def is_known(name: str) -> bool:
            return _holds(at_hand, name, "en") or self._is_in_documents(name)

        names = _WITHOUT_CAPITALS.findall(approval.answer)
        for words, opens_sentence in _capitalised(approval.answer):
            is_ordinary = opens_sentence and (_is_no_name(words[0]) or is_known(words[0]))
            names.append(" ".join(words[is_ordinary:]))
        if not approval.imported:
            names = [name for name in names if telling.intersection(_terms(name, "en"))]
        return [name for name in dict.fromkeys(names) if not is_known(name)]

    def _telling_words(self, file: str) -> set[str]:
        """Those of a file's name that no document has."""
        words = _terms(_BETWEEN_JOINED_WORDS.sub(" ", PurePath(file).stem), "en")
        return {term for term in words if not self._index.frequency(term)}

    def _search_for(self, name: str) -> bool:
        forms = [_terms(name, language) for language in self._index.languages()]
        weights = {term: 1.0 for form in forms for term in form}
        hits = self._index.keyword_search(weights, _PASSAGES_READ_FOR_A_NAME)
        return not all(forms) or any(_holds(p.search_text, name, p.language) for p, _ in hits)


def _capitalised(text: str) -> Iterator[tuple[list[str], bool]]:
    """Each run of words with capitals, and whether a sentence opens with it."""
    runs: list[list[re.Match[str]]] = []
    for word in _WORD.finditer(text):
        if word[0] != word[0].lower() and len(word[0]) > 1:
            if runs and text[runs[-1][-1].end() : word.start()] == " ":
                runs[-1].append(word)
            else:
                runs.append([word])
    for run in runs:
        before = text[: run[0].start()].rstrip(" \t-*•“\"'(")
        yield [word[0] for word in run], not before or before[-1] in ".!?:;)\n"


def _is_no_name(word: str) -> bool:
    """Such as Yes, Five, Weekly or However, which the documents need not spell out."""
    is_spelt_out = word.replace("-", "").isalpha()  # unlike 3M
    return is_spelt_out and bool(
        _ADVERB.fullmatch(word)
        or verdict_of(word)
        or figures_in(f"{word} days")
        or intervals_in(word)
    )


def _holds(text: str, name: str, language: str) -> bool:
    """As a phrase, since a name such as First National Bank is made of ordinary words."""
    wanted = _terms(name, language)
    return not wanted or f" {' '.join(wanted)} " in f" {' '.join(_terms(text, language))} "


def _terms(text: str, language: str) -> list[str]:
    return list(filter(str.isalpha, terms(text, language)))

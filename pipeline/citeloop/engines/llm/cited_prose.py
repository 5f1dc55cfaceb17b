"""Prose that cites passages as [1][2]. Code finds each sentence's quotes, and checks it on them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from citeloop.engines.llm import grounding
from citeloop.engines.llm.quantities import bears_out_yes, has_other_interval
from citeloop.passages import Passage
from citeloop.ports import Draft, Quote
from citeloop.records import TOOL_SOURCE
from citeloop.text.answers import contradicts, opening_verdict, split_verdict
from citeloop.text.language import detect_language
from citeloop.text.sentences import sentence_spans
from citeloop.text.terms import terms

_MARKER = re.compile(r" ?[\[【]\d{1,4}(?:, ?\d{1,4})*[\]】]")
_MARKERS_AFTER_A_STOP = re.compile(rf"([.!?。！？])((?:{_MARKER.pattern})+)")
_SENTENCES_A_PASSAGE = 3

QuotedText = tuple[Passage, str]


def draft_of(prose: str, question: str, passages: Sequence[Passage]) -> Draft:
    """The prose without its markers, and without unmarked sentences that no passage bears out."""
    prose = _MARKERS_AFTER_A_STOP.sub(r"\2\1", prose)
    if any(not 1 <= number <= len(passages) for number in _numbers(prose)):
        return Draft(prose, fault="A number in brackets names no passage.")
    if re.search(r"</?passage\b", prose):
        return Draft(prose, fault="It repeats the passages instead of answering.")
    kept, done = "", 0
    quoted: list[QuotedText] = []
    for start, end in sentence_spans(prose, detect_language(prose)):
        numbers, claim = _numbers(prose[start:end]), _MARKER.sub("", prose[start:end])
        cited = [passages[number - 1] for number in numbers or _numbers(prose)]
        excerpts = _excerpts(claim, cited if numbers else _closest(claim, cited or passages))
        excerpts = excerpts or [(passage, passage.text) for passage in cited if numbers]
        fault = _fault(claim, question, excerpts)
        if fault and (numbers or re.search(r"\d", claim)):
            return Draft(prose, fault=fault)
        if not fault:
            kept += prose[done:start] + claim
            quoted += excerpts
        done = end
    quoted += _operands(quoted, question, passages)
    quotes = tuple(Quote(text, passage.id) for passage, text in dict.fromkeys(quoted))
    answer = kept.strip() or prose
    read = [_as_read(passage, text) for passage, text in quoted]
    if opening_verdict(answer) == "yes" and read and not bears_out_yes(question, read):
        answer = split_verdict(answer)[1] or read[0].text
    return Draft(answer, quotes)


def _numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", " ".join(_MARKER.findall(text)))]


def _fault(claim: str, question: str, excerpts: list[QuotedText]) -> str | None:
    quoted = [_as_read(passage, text) for passage, text in excerpts]
    if grounding.invented_figures(claim, question, quoted):
        return "A figure neither occurs in the cited passages nor follows from them."
    if has_other_interval(claim, " ; ".join(passage.search_text for passage in quoted)):
        return "A sentence says how often, and its passages give another frequency."
    if any(contradicts(claim, text) for _, text in excerpts):
        return "A sentence says the opposite of its passage."
    if quoted:
        is_borne_out = grounding.is_drawn_from(claim, question, quoted) is not False
    else:  # a bare yes or no leans on the sentences around it
        is_borne_out = len(terms(claim, detect_language(claim))) < 2
    return None if is_borne_out else "The cited passages do not say what a sentence says."


def _as_read(passage: Passage, text: str) -> Passage:
    """Passages from the web and from tools come with no language of their own."""
    return replace(passage, text=text, language=detect_language(passage.text, [passage.language]))


def _closest(claim: str, passages: Sequence[Passage]) -> list[Passage]:
    """One passage only: terms gathered from several would bear out almost anything."""
    wanted = _terms(claim, claim)
    return sorted(passages, key=lambda p: -len(wanted & _terms(p.search_text, claim)))[:1]


def _excerpts(claim: str, passages: Sequence[Passage]) -> list[QuotedText]:
    """From each passage, the fewest sentences that hold the claim's terms."""
    excerpts = []
    for passage in passages:
        sentences = {text: _terms(text, claim) for text in _sentences(passage)}
        wanted, chosen = _terms(claim, claim), set()
        for _ in range(_SENTENCES_A_PASSAGE):
            gains = {text: len(wanted & held) for text, held in sentences.items()}
            if any(gains.values()):
                chosen.add(best := max(gains, key=gains.__getitem__))
                wanted -= sentences[best]
        excerpts += [(passage, text) for text in sentences if text in chosen]
    return excerpts


def _operands(
    quoted: list[QuotedText], question: str, passages: Sequence[Passage]
) -> list[QuotedText]:
    """Where each figure in a cited calculation comes from, so that a reader can check the sum."""
    sums = " ".join(p.title for p, _ in quoted if p.source == f"{TOOL_SOURCE}calculator")
    sources = [
        (p, s) for p in passages if not p.source.startswith(TOOL_SOURCE) for s in _sentences(p)
    ]
    asked = _terms(question, question)
    sources.sort(key=lambda found: -len(asked & _terms(f"{found[0].topic} {found[1]}", question)))
    figures = sorted(term for term in _terms(sums, question) - asked if term[0].isdigit())
    holding = ([f for f in sources if figure in _terms(f[1], question)] for figure in figures)
    return [found[0] for found in holding if found]


def _sentences(passage: Passage) -> list[str]:
    return [passage.text[a:b] for a, b in sentence_spans(passage.text, passage.language)]


def _terms(text: str, like: str) -> set[str]:
    return set(terms(text, detect_language(like)))

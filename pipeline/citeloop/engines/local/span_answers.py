"""Answers a factual question with a span of a sentence, or a cell of a table."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from citeloop.engines.local.confidence import LIKELY, SUREST, Candidate, Odds, log_odds
from citeloop.engines.local.conflicts import answers_differ, has_figure, is_rival
from citeloop.engines.local.evidence import EvidenceReader, Sentence, lead_of, sentences_of
from citeloop.engines.local.excerpts import Excerpt, excerpts_of
from citeloop.engines.local.grader import rank_score
from citeloop.engines.local.links import bridge_of, gain_of
from citeloop.engines.local.phrasing import NEGATION, is_denial
from citeloop.engines.local.question import Concept, ParsedQuestion
from citeloop.engines.local.vetoes import is_about_another
from citeloop.engines.local.words import terms_in, terms_of
from citeloop.models.onnx.encoders import ModelStore
from citeloop.models.onnx.reader import read
from citeloop.ports import Hit
from citeloop.records import Question
from citeloop.text.values import value_for

CERTAIN = 0.75
"""Above this, the reader and the cross-encoder agree so well that the judge is not asked."""

_MOST_READ, _MOST_HOPS_READ, _MOST_RIVALS_READ = 3, 2, 4
_READ_WITHIN_LOGITS = 4.0
_WIDEST_MARGIN, _CELL_MARGIN = 18.0, 10.0
NO_SPAN_MARGIN = -10.0
_WHOLE_QUESTION = 0.85
_TRAILING = re.compile(r"(?:(?<=[a-z]{4})|(?<=\d))\.$| [¹²³⁰-⁹]+$")  # not the stop of "Inc."
_SIGN = re.compile(r"(?<!\S)[-−±<>≤≥]\Z")
_CLAUSE_BREAK = re.compile(r"[,;:()]|\b(?:but|and|which|who|because|instead)\b")
_REFERS_TO_A_CLAUSE = re.compile(r"(?:\b(?:section|clause|article|paragraph)s?|§) ?$", re.I)
_ASKS_FOR_A_COUNT = re.compile(r"\bhow many (?!dollars|euros|pounds)", re.IGNORECASE)
_ASKS_HOW_OFTEN = re.compile(r"\bhow (?:often|frequently)\b", re.IGNORECASE)
_MONEY = re.compile(r"[$€£¥] ?\d")
_LABEL_AND_VALUE = re.compile(
    r"\W*(?P<label>[^:|]{2,50})(?::\**| \|) +(?P<value>[^:|]{1,50}?)[ .|]*"
)


@dataclass(frozen=True)
class Span:
    text: str
    sentence: Sentence
    margin: float = _CELL_MARGIN
    certainty: float = 1.0

    @property
    def stands_alone(self) -> bool:
        """Whether it is better than its whole sentence as an answer."""
        return self.margin > 0 or (self.certainty > LIKELY and has_figure(self.text))


class SpanAnswers:
    def __init__(self, model: str, models: ModelStore, evidence: EvidenceReader) -> None:
        self._model, self._models, self._evidence = model, models, evidence

    def best(self, question: ParsedQuestion, kept: Sequence[Hit]) -> Candidate | None:
        """The likeliest span of the best few passages. Reading stops at one that is certain."""
        direct = [hit for hit in kept if not hit.query.link]
        floor = rank_score(question, direct[0]) - _READ_WITHIN_LOGITS if direct else 0
        close = [hit for hit in direct[:_MOST_READ] if rank_score(question, hit) > floor]
        hops = [hit for hit in kept if hit.query.link][:_MOST_HOPS_READ]
        spans: list[Span] = []
        for hit in close:
            spans += filter(None, [self._span_in(question, hit, kept)])
            if any(_odds(span, kept).chance > CERTAIN for span in spans):
                hops = [hop for hop in hops if hop.query.source]
                break
        further = list(filter(None, (self._span_in(question, hop, kept) for hop in hops)))
        spans = [s for s in spans if not any(_leads_to(question, s, end) for end in further)]
        best = max(spans + further, key=lambda span: _odds(span, kept).logit, default=None)
        return self._checked(question, best, kept) if best else None

    def within(self, question: ParsedQuestion, sentence: Sentence) -> Span | None:
        return self._read(question, sentence.hit, sentence.excerpt)

    def rivals(
        self, question: ParsedQuestion, best: Candidate, kept: Sequence[Hit]
    ) -> Iterator[Candidate]:
        """The other answers that other passages give to the same thing, just as surely."""
        answers = [best.answer]
        alike = (
            s
            for s in sentences_of(question, kept)
            if is_rival(question, best.excerpts[0], s.excerpt)
        )
        fullest = {s.hit.passage: s for s in reversed([s for s in alike if not s.hit.query.link])}
        for sentence in [*reversed(fullest.values())][:_MOST_RIVALS_READ]:
            # Two names may both be true, so they conflict only where both fit the whole question.
            if not has_figure(best.answer) and sentence.coverage < _WHOLE_QUESTION:
                continue
            span = self._read(question, sentence.hit, sentence.excerpt)
            if span and all(answers_differ(answer, span.text) for answer in answers):
                rival = self._checked(question, span, [sentence.hit], always=True)
                if rival.confidence >= LIKELY:
                    answers.append(rival.answer)
                    yield rival

    def _checked(
        self, question: ParsedQuestion, span: Span, kept: Sequence[Hit], *, always: bool = False
    ) -> Candidate:
        """The judge is asked wherever its opinion could change the outcome."""
        odds, sentence = _odds(span, kept), span.sentence
        candidate = Candidate(span.text, sentence.excerpts, odds)
        at_best = Odds("judged_span", {"read": odds.logit, "judge": log_odds(SUREST)})
        is_plain = (
            odds.chance > CERTAIN
            and question.kind == "fact"
            and not NEGATION.search(sentence.excerpt.text)
        )
        if at_best.chance < LIKELY or (is_plain and not always):
            return candidate
        [(_, judgement)] = self._evidence.judged(question, [sentence])
        signals = {"read": odds.logit, "judge": log_odds(judgement.yes)}
        return replace(candidate, odds=Odds("judged_span", signals, earlier=odds))

    def _span_in(self, question: ParsedQuestion, hit: Hit, kept: Sequence[Hit]) -> Span | None:
        # A long table is cut into passages, and the grade says little about which has the row.
        table = hit.passage.source, hit.passage.header
        same = [h for h in kept if (h.passage.source, h.passage.header) == table and table[1]]
        parts = sentences_of(question, same or [hit])
        if not (fullest := max(parts, key=lambda part: part.coverage, default=None)):
            return None
        line = fullest.excerpt
        if line.labelled_cells or line.passage.header or _value_of_label(question, line):
            return self._read(question, fullest.hit, line)
        return self._read(question, hit, None) or self._read(question, hit, line)

    def _read(self, question: ParsedQuestion, hit: Hit, line: Excerpt | None) -> Span | None:
        """The span in that sentence or row, or else anywhere in the passage."""
        if line and (value := _cell_asked_for(question, line) or _value_of_label(question, line)):
            span = Span(value, Sentence.of(question, line, hit))
            return span if _is_fit(question, value, line, hit) else None
        passage, link = hit.passage, hit.query.link
        text = line.spelled_out if line else passage.text
        bridge = link.passage.search_text if link else ""
        topic = f"{passage.topic}:" if passage.topic else ""
        before = " ".join(filter(None, (bridge, topic, line.context if line else passage.lead_in)))
        context = f"{before} {text}".lstrip()
        at, asked = len(context) - len(text), question.in_words_of(terms_of(passage))
        reading = read(self._models, self._model, asked, context, at, len(context))
        start, end = reading.start - at, reading.end - at
        if not line:
            # A span that runs on into the next sentence or row is cut where its own ends.
            if not (line := next((e for e in excerpts_of(passage) if e.end > start), None)):
                return None
            start, end = max(start, line.start), min(end, line.end)
        signed = _SIGN.search(text[:start])  # the reader drops the minus of "-30 °C"
        answer = text[signed.start() if signed else start : end].strip(" \n*_`|,;:")
        answer = _TRAILING.sub("", answer)
        if not _is_fit(question, answer, line, hit):
            return None
        # The reader takes a referral itself for the answer, so after one its doubt says nothing.
        floor = 0 if link and link.is_referral else -_WIDEST_MARGIN
        margin = min(max(reading.margin, floor), _WIDEST_MARGIN)
        return Span(answer, Sentence.of(question, line, hit), margin, reading.certainty)


def has_type_asked_for(question: ParsedQuestion, answer: str) -> bool:
    return value_for(Question(text=question.text, type=question.type), answer) is not None


def _leads_to(question: ParsedQuestion, span: Span, end: Span) -> bool:
    """Whether the span is only a step on the way: a referral, as in "as long as the Schedule
    says", or the name whose own passage answers the rest of the question."""
    if not (link := end.sentence.hit.query.link):
        return False
    if link.is_referral:
        return span.sentence.excerpt.overlaps(bridge_of(link))
    is_the_name = not answers_differ(span.text, link.name)
    return is_the_name and end.margin > 0 and gain_of(question, end.sentence.hit) > 0


def _odds(span: Span, kept: Sequence[Hit]) -> Odds:
    hit = span.sentence.hit
    signals = {
        "margin": span.margin,
        "certainty": span.certainty,
        "lead": lead_of(hit, kept),
        "coverage": span.sentence.coverage,
    }
    return Odds("span", signals)


def _is_fit(question: ParsedQuestion, answer: str, line: Excerpt, hit: Hit) -> bool:
    """False for a span that repeats the question, is of the wrong type, or is denied."""
    if not answer or answer not in line.text or line.only_asks:
        return False
    before = line.text[: line.text.index(answer)]
    words = terms_in(answer, question.language)
    repeats = words and words <= terms_in(question.text, question.language)
    is_denied = is_denial(_CLAUSE_BREAK.split(before)[-1] + answer[:1]) and not has_figure(answer)
    return not (
        (repeats and question.kind != "choice")
        or (is_denied and not NEGATION.search(question.text))
        or (answer[0].isdigit() and _REFERS_TO_A_CLAUSE.search(before) and " " not in answer)
        or (answer.isdigit() and not line.is_statement)
        or (_ASKS_FOR_A_COUNT.search(question.text) and _MONEY.search(before[-2:] + answer))
        or (_ASKS_HOW_OFTEN.search(question.text) and answer.istitle() and not has_figure(answer))
        or is_about_another(question, line, hit)
        or not has_type_asked_for(question, answer)
    )


def _value_of_label(question: ParsedQuestion, line: Excerpt) -> str | None:
    """In "Notice period: 45 days", the value, where the question asks for just that label."""
    if not (pair := _LABEL_AND_VALUE.fullmatch(line.text)):
        return None
    label = terms_in(pair["label"], line.passage.language)
    matched = list(filter(None, (concept.wording_in(label) for concept in question.concepts)))
    is_asked = matched and label <= {term for wording in matched for term in wording.terms}
    return pair["value"] if is_asked and 2 * len(matched) >= len(question.concepts) else None


def _names(concept: Concept, column: frozenset[str]) -> bool:
    """Stems are also compared by their start, so that "coverage" meets "Limit of cover"."""
    starts = {term[:5] for term in column if term.isalpha()}
    return bool(concept.wording_in(column)) or {term[:5] for term in concept.own.terms} <= starts


def _cell_asked_for(question: ParsedQuestion, row: Excerpt) -> str | None:
    """The cell where the question names its row by another cell, and its column by the header."""
    language = row.passage.language
    rest = question.uncovered(terms_in(row.text, language))
    if len(rest) == len(question.concepts):
        return None
    asked = terms_in(question.text, language)
    fits = {
        value: question.share([c for c in rest if _names(c, terms_in(name, language))])
        for name, value in row.labelled_cells
        if value and not (terms_in(value, language) and terms_in(value, language) <= asked)
    }
    first, second, *_ = *sorted(fits.values(), reverse=True), 0, 0
    return max(fits, key=lambda value: fits[value]) if first > second else None

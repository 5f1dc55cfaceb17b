"""Grades passages with the cross-encoder, a few at a time, until the winner is clear.

Every weight and threshold here is in the cross-encoder's logits.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from citeloop.engines.local.excerpts import excerpts_of
from citeloop.engines.local.links import bridge_of, chain_terms, gain_of, leads_from
from citeloop.engines.local.phrasing import parts_of
from citeloop.engines.local.question import ParsedQuestion, QuestionParser
from citeloop.engines.local.relevance import Relevance, grade_of, logit_of
from citeloop.engines.local.versions import Versions, asks_about_the_past
from citeloop.engines.local.vetoes import may_answer
from citeloop.engines.local.words import terms_in, terms_of
from citeloop.index import Index
from citeloop.ports import Grading, Hit, Inquiry, Link, Query

_WAVE = 2
_MOST_GRADED, _MOST_GRADED_FOR_A_FACT = 12, 8
_MOST_HOPS_GRADED = 6
_MOST_KEPT = 10
_CLEAR_LOGIT = 3.0
_BEHIND_IN_SEARCH = 0.6
_SUFFICIENT_LOGIT = 3.0
_SUFFICIENT_COVERAGE = 0.7
_HOPELESS_LOGIT = -10.5
_KEPT_WITHIN_LOGITS = 12.0
_GAIN_THAT_MAKES_A_HOP = 0.1

# The cross-encoder learnt from short factual questions. For others, the search counts for more.
_SEARCH_FOR_A_FACT, _SEARCH_OTHERWISE = 4.0, 12.0
_NAMED_BY_THE_QUESTION = 4.0
_MERE_CONTENTS = 4.0
_ANOTHER_LANGUAGE = 4.0  # the multilingual cross-encoder is kinder to unrelated text


def rank_score(question: ParsedQuestion, hit: Hit) -> float:
    """The grade and the search score together."""
    is_short_question = question.kind != "explain" and question.text.endswith(("?", "？"))
    parts = excerpts_of(hit.passage)
    only_lists_topics = len(parts) > 1 and not any(part.is_statement for part in parts)
    return (
        logit_of(hit.grade)
        + (_SEARCH_FOR_A_FACT if is_short_question else _SEARCH_OTHERWISE) * hit.score
        - _MERE_CONTENTS * only_lists_topics
        - _ANOTHER_LANGUAGE * (hit.passage.language != question.language)
    )


class LocalGrader:
    def __init__(self, questions: QuestionParser, relevance: Relevance, index: Index) -> None:
        self._questions, self._relevance, self._index = questions, relevance, index
        self._versions = Versions(index)

    def rank(self, inquiry: Inquiry, hits: Sequence[Hit], limit: int) -> list[Hit]:
        """The best `limit` hits, every one of them graded."""
        question = self._questions.parse(inquiry)
        graded = self._read(question, hits[: max(limit, _MOST_GRADED)])
        return sorted(graded, key=partial(rank_score, question), reverse=True)[:limit]

    def grade(self, inquiry: Inquiry, hits: Sequence[Hit]) -> Grading:
        question = self._questions.parse(inquiry)
        graded = [hit for hit in hits if hit.grade is not None]
        waiting = [hit for hit in hits if hit.grade is None]
        if graded:
            graded += self._grade_rewrites(inquiry, graded, waiting)
        else:
            graded = self._grade_until_clear(question, waiting)
        read = {hit.passage for hit in graded}
        unread = [hit for hit in waiting if hit.passage not in read and not hit.query.link]
        ranked = _in_order(question, graded)
        kept = self._keep(question, ranked)
        missing = question.uncovered(chain_terms(kept[0]) if kept else set())
        return Grading(
            hits=[*ranked, *unread],
            kept=kept,
            sufficient=bool(kept) and self._settles(question, kept[0]),
            missing=" ".join(dict.fromkeys(concept.own.text for concept in missing)),
        )

    def _grade_until_clear(self, question: ParsedQuestion, hits: Sequence[Hit]) -> list[Hit]:
        """The search seldom ranks a fact's passage low, so for a fact the grading ends sooner."""
        most = _MOST_GRADED_FOR_A_FACT if question.kind == "fact" else _MOST_GRADED
        graded: list[Hit] = []
        for start in range(0, min(len(hits), most), _WAVE):
            has_winner = any(logit_of(hit.grade) > _CLEAR_LOGIT for hit in graded)
            if has_winner and hits[start].score < _BEHIND_IN_SEARCH:
                break
            graded += self._read(question, hits[start : start + _WAVE])
        return graded

    def _grade_rewrites(
        self, inquiry: Inquiry, known: Sequence[Hit], hits: Sequence[Hit]
    ) -> list[Hit]:
        question = self._questions.parse(inquiry)
        first, read = Query(inquiry.text), {hit.passage for hit in known}
        unread = [hit for hit in hits if hit.passage not in read and not hit.query.link]
        of_source = {hit.passage.source: hit for hit in reversed(unread)}
        named = [of_source[source] for source in question.subjects if source in of_source]
        further = [hit for hit in unread if hit.query != first and not hit.query.stands_alone]
        graded = self._read(question, [*{hit.passage: hit for hit in named + further}.values()])
        for query in dict.fromkeys(hit.query for hit in hits if hit.query.stands_alone):
            own = [hit for hit in hits if hit.query == query]
            graded += self._read(self._questions.parse_query(inquiry, query), own)
        return graded + self._read(question, _likely_hops(question, hits))

    def _read(self, question: ParsedQuestion, hits: Sequence[Hit]) -> list[Hit]:
        logits = self._relevance.logits(question, [(_as_graded(hit), hit.passage) for hit in hits])
        return [replace(hit, grade=grade_of(x)) for hit, x in zip(hits, logits, strict=True)]

    def _keep(self, question: ParsedQuestion, ranked: dict[Hit, float]) -> list[Hit]:
        titles = self._questions.titles
        possible = [
            hit
            for hit in ranked
            if logit_of(hit.grade) > _HOPELESS_LOGIT or question.coverage(terms_of(hit.passage))
            if may_answer(question, hit, self._index, titles)
        ]
        if not asks_about_the_past(question.text):
            current = [hit for hit in possible if not self._versions.is_outdated(hit.passage)]
            possible = current or possible
        if not possible:
            return []
        floor = ranked[possible[0]] - _KEPT_WITHIN_LOGITS
        close = [h for h in possible if ranked[h] > floor or h.passage.source in question.subjects]
        best_of_each_part = {hit.query: hit for hit in reversed(possible) if hit.query.hop}
        kept = [*close[:_MOST_KEPT], *best_of_each_part.values()]
        bridges = {hit.query.link.passage for hit in kept if hit.query.link}
        return list(dict.fromkeys([*kept, *(hit for hit in ranked if hit.passage in bridges)]))

    def _settles(self, question: ParsedQuestion, best: Hit) -> bool:
        leads = leads_from(best.passage, question, self._questions.titles)
        is_simple = len(parts_of(question.text)) == 1 and not any(lead.source for lead in leads)
        is_covered = question.coverage(chain_terms(best)) > _SUFFICIENT_COVERAGE
        return is_simple and is_covered and logit_of(best.grade) > _SUFFICIENT_LOGIT


def _as_graded(hit: Hit) -> str:
    """The far end of a link makes sense only after the sentence that led to it."""
    link = hit.query.link
    return f"{bridge_of(link).with_topic if link else ''} {hit.passage.search_text}".strip()


def _likely_hops(question: ParsedQuestion, hits: Sequence[Hit]) -> list[Hit]:
    """For each link, the passage that really is its other end and adds the most to it."""
    best: dict[Query, tuple[float, Hit]] = {}
    for hit in hits:
        if not (link := hit.query.link) or hit.query in best:
            continue
        passage, gain = hit.passage, gain_of(question, hit)
        if hit.query.source or (
            passage.source != link.passage.source
            and terms_in(link.name, passage.language) <= terms_of(passage)
            and gain >= _GAIN_THAT_MAKES_A_HOP
        ):
            best[hit.query] = link.promise + 4 * gain, hit
    return [hit for _, hit in sorted(best.values(), key=lambda pair: -pair[0])[:_MOST_HOPS_GRADED]]


def _in_order(question: ParsedQuestion, hits: Sequence[Hit]) -> dict[Hit, float]:
    """Each hit's score, best first. The far end of a link never comes before its start."""
    scores: dict[Hit, float] = {}
    best_of_passage: dict[str, Hit] = {}
    subjects = set(question.subjects)
    direct = (hit for hit in hits if not hit.query.link)
    for hit in sorted(direct, key=partial(rank_score, question), reverse=True):
        is_named = hit.passage.source in subjects
        scores[hit] = rank_score(question, hit) + _NAMED_BY_THE_QUESTION * is_named
        subjects.discard(hit.passage.source)
        best_of_passage.setdefault(hit.passage.id, hit)
    for hit in hits:
        if (link := hit.query.link) and (start := best_of_passage.get(link.passage.id)):
            score = _link_score(question, hit, link, start)
            # A good link stands just behind its start, with the better of two good ones first.
            scores[hit] = scores[start] + min(score, score / 100 - 0.2)
            best_of_passage.setdefault(hit.passage.id, hit)
    return dict(sorted(scores.items(), key=lambda pair: -pair[1]))


def _link_score(question: ParsedQuestion, hit: Hit, link: Link, start: Hit) -> float:
    """Above 0 where the hit looks like the next step from `start` towards the answer."""
    rise = logit_of(hit.grade) - logit_of(start.grade)
    return link.promise + bool(hit.query.source) + 6 * gain_of(question, hit) + 0.4 * rise - 4

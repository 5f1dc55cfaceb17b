"""Answers with whole sentences: for how and why, for lists, and for facts that no span holds."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from citeloop.engines.local.confidence import LIKELY, SUREST, Candidate, Odds, log_odds
from citeloop.engines.local.conflicts import is_rival, sentences_disagree
from citeloop.engines.local.evidence import EvidenceReader, Sentence, lead_of, sentences_of
from citeloop.engines.local.excerpts import (
    LONGEST_QUOTE_WORDS,
    Excerpt,
    as_one_text,
    excerpts_of,
    whole_list,
    word_count,
)
from citeloop.engines.local.grader import rank_score
from citeloop.engines.local.question import ParsedQuestion
from citeloop.engines.local.relevance import Relevance, logit_of
from citeloop.engines.local.span_answers import CERTAIN, has_type_asked_for
from citeloop.engines.local.vetoes import is_about_another
from citeloop.models.onnx.embedder import LocalEmbedder
from citeloop.ports import Hit
from citeloop.records import Flag

_MOST_CONSIDERED, _MOST_JUDGED, _MOST_JUDGED_FOR_A_FACT = 12, 6, 3
_MOST_GRADED = 6
_FRAGMENT_WORDS = 6
_SECOND_WITHIN_LOGITS = 2.5


class Scored(NamedTuple):
    sentence: Sentence
    odds: Odds


def is_reworded(kept: Sequence[Hit]) -> bool:
    """No passage has a good grade, as when the question is put in other words than the text."""
    return all(logit_of(hit.grade) < 0 for hit in kept)


def judged_sentences(
    question: ParsedQuestion, kept: Sequence[Hit], reader: EvidenceReader
) -> list[Scored]:
    """Best first. A sentence is judged only if the judge's full approval could make it the best."""
    among = _MOST_CONSIDERED * (4 if question.kind == "explain" or is_reworded(kept) else 1)
    most = _MOST_JUDGED_FOR_A_FACT if question.kind == "fact" else _MOST_JUDGED
    scored: list[Scored] = []
    to_beat = LIKELY
    for sentence in reader.shortlist(question, kept, among)[:_MOST_CONSIDERED]:
        if len(scored) == most or (to_beat > CERTAIN and len(scored) > 1):
            break
        if not has_type_asked_for(question, _completed(question, sentence).spelled_out):
            continue
        odds = partial(_odds, question, sentence, kept, reader)
        if odds(SUREST).chance > to_beat:
            [(_, judgement)] = reader.judged(question, [sentence])
            # A part of a description is still a description, but a part of a fact is nothing.
            answers = judgement.yes + judgement.no + judgement.partly * (question.kind == "explain")
            scored.append(Scored(sentence, odds(answers)))
            to_beat = max(to_beat, scored[-1].odds.chance)
    return sorted(scored, key=lambda each: -each.odds.logit)


def compared(
    question: ParsedQuestion, kept: Sequence[Hit], reader: EvidenceReader
) -> Candidate | None:
    """Where the question compares two things that each have a document, a sentence from each.
    The judge reads one at a time, so a person must decide."""
    hits = [hit for hit in kept if hit.passage.source in question.subjects and not hit.query.link]
    if len({hit.passage.title for hit in hits}) < 2:
        return None
    shortlist = reader.shortlist(question, hits, _MOST_CONSIDERED)
    of_each = {sentence.hit.passage.title: sentence for sentence in reversed(shortlist)}
    best = sorted(of_each.values(), key=shortlist.index)[:2]
    if len(best) < 2:
        return None
    excerpts = tuple(sentence.excerpt for sentence in best)
    together = question.coverage(excerpts[0].terms_in_context | excerpts[1].terms_in_context)
    odds = _odds(question, replace(best[0], coverage=together), hits, reader, answers=0.5)
    text = "\n".join(f"{e.passage.title}: {as_one_text([e], whole=True)}" for e in excerpts)
    return Candidate(text, excerpts, odds, ("to_decide",))


def graded_sentences(
    question: ParsedQuestion, kept: Sequence[Hit], relevance: Relevance, embedder: LocalEmbedder
) -> list[Scored]:
    """Best first, by the cross-encoder, for the languages that the judge does not read."""
    found = sentences_of(question, kept)
    is_across = question.language != kept[0].passage.language
    if is_across:  # no shared word points to the sentence, so its meaning must
        found = found[: _MOST_CONSIDERED * 2]
        cosines = embedder.closeness(question.text, [s.excerpt.spelled_out for s in found])
        measured = (replace(s, closeness=x) for s, x in zip(found, cosines, strict=True))
        found = sorted(measured, key=lambda sentence: -sentence.closeness)
    found = found[:_MOST_GRADED]
    logits = relevance.logits(question, [(s.excerpt.in_context, s.excerpt.passage) for s in found])
    scored = []
    for sentence, logit in zip(found, logits, strict=True):
        signals = {
            "sentence": logit,
            "grade": logit_of(sentence.hit.grade),
            "lead": lead_of(sentence.hit, kept),
        }
        if is_across:
            odds = Odds("across_languages", signals | {"closeness": sentence.closeness})
        else:
            odds = Odds("other_language", signals | {"coverage": sentence.coverage})
        scored.append(Scored(sentence, odds))
    return sorted(scored, key=lambda each: -each.odds.logit)


def as_answer(question: ParsedQuestion, scored: Sequence[Scored]) -> Candidate:
    """The best sentence, with one that contradicts it or else the next best."""
    best, *others = scored
    first = _completed(question, best.sentence)
    close = [
        other.sentence.excerpt
        for other in others
        if other.odds.logit > best.odds.logit - _SECOND_WITHIN_LOGITS
        and not first.overlaps(other.sentence.excerpt)
    ]
    rivals = [
        excerpt
        for excerpt in close
        if is_rival(question, best.sentence.excerpt, excerpt)
        and sentences_disagree(best.sentence.excerpt, excerpt)
    ]
    flags: list[Flag] = ["to_decide"] if question.kind in ("yes_no", "choice") else []
    excerpts = [first, *(rivals or close)[:1]]
    return Candidate(
        as_one_text(excerpts, whole=bool(rivals)),
        (*excerpts, *best.sentence.excerpts[1:]),
        best.odds,
        (*flags, "conflict") if rivals else tuple(flags),
    )


def _odds(
    question: ParsedQuestion,
    sentence: Sentence,
    kept: Sequence[Hit],
    reader: EvidenceReader,
    answers: float,
) -> Odds:
    first = max(rank_score(question, hit) for hit in kept)
    signals = {
        "judge": log_odds(answers),
        "reader": 0.0,  # its margin, once it has been asked
        "closeness": sentence.closeness,
        "passage_closeness": reader.closeness(question, sentence.hit.passage),
        "coverage": sentence.coverage,
        "rank": rank_score(question, sentence.hit) - first,
        "is_fact": question.kind in ("fact", "list"),
    }
    return Odds("sentence", signals)


def _completed(question: ParsedQuestion, sentence: Sentence) -> Excerpt:
    """A lead-in takes its list, a fragment what follows it, and an explanation runs on."""
    excerpt = sentence.excerpt
    if excerpt.passage.header or excerpt.labelled_cells:
        return excerpt
    listed = whole_list(excerpt)
    if listed and (question.kind == "list" or listed.start == excerpt.start):
        return listed
    wanted = LONGEST_QUOTE_WORDS // 2 if question.kind == "explain" else _FRAGMENT_WORDS
    for following in (e for e in excerpts_of(excerpt.passage) if e.start >= sentence.excerpt.end):
        longer = Excerpt(excerpt.passage, excerpt.start, following.end)
        is_enough = word_count(excerpt.text) >= wanted and not excerpt.text.endswith((":", "："))
        if (
            is_enough
            or word_count(longer.text) > LONGEST_QUOTE_WORDS
            or is_about_another(question, following, sentence.hit)
        ):
            break
        excerpt = longer
    return excerpt

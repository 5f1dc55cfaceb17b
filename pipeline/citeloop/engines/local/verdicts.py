"""Decides a yes/no question or a requirement, and gives the deciding text as the explanation."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from citeloop.engines.local.confidence import LIKELY, Candidate, Odds, log_odds
from citeloop.engines.local.conflicts import is_rival
from citeloop.engines.local.evidence import EvidenceReader, Sentence
from citeloop.engines.local.excerpts import LONGEST_QUOTE_WORDS, Excerpt, as_one_text, word_count
from citeloop.engines.local.phrasing import is_denial
from citeloop.engines.local.question import ParsedQuestion
from citeloop.models.onnx.judge import Judgement
from citeloop.ports import Hit
from citeloop.records import Verdict
from citeloop.text.limits import meets_limit

SURE_ENOUGH = 0.55
"""Below this confidence, a person gets the evidence and no verdict."""

_FEWEST_JUDGED, _MOST_JUDGED = 4, 10
_MOST_CONSIDERED = 50
_SETTLED = 0.9
_CONTRADICTS = 0.7
_WORTH_CITING = 0.15


class _Finding(NamedTuple):
    sentence: Sentence
    judgement: Judgement

    @property
    def verdict(self) -> Verdict:
        return "yes" if self.judgement.yes >= self.judgement.no else "no"

    def support(self, verdict: Verdict) -> float:
        return self.judgement.yes if verdict == "yes" else self.judgement.no

    def odds(self, second: float = 0.0) -> Odds:
        """That it decides the question, where another sentence gives this much support."""
        signals = {
            "judge": log_odds(self.judgement.yes + self.judgement.no),
            "partly": self.judgement.partly,
            "second": second,
            "closeness": self.sentence.closeness,
            "coverage": self.sentence.coverage,
            "denies": self.verdict == "no",
        }
        return Odds("verdict", signals)


def decide(
    question: ParsedQuestion, kept: Sequence[Hit], reader: EvidenceReader
) -> Candidate | None:
    findings: list[_Finding] = []
    for sentence, judgement in reader.judged(
        question, reader.shortlist(question, kept, _MOST_CONSIDERED)
    ):
        findings.append(_Finding(sentence, _with_figures_compared(question, sentence, judgement)))
        is_settled = any(finding.judgement.decides > _SETTLED for finding in findings)
        if len(findings) >= (_FEWEST_JUDGED if is_settled else _MOST_JUDGED):
            break
    return _weighed(question, findings) if findings else None


def _with_figures_compared(
    question: ParsedQuestion, sentence: Sentence, judgement: Judgement
) -> Judgement:
    """The judge says whether the text is about the thing asked, and code whether it is enough."""
    text = sentence.excerpt.spelled_out
    meets = meets_limit(question.text, text)
    if meets is None or is_denial(question.text) or is_denial(f"{sentence.excerpt.context} {text}"):
        return judgement
    decides = judgement.yes + judgement.no
    return judgement._replace(yes=decides * meets, no=decides * (not meets))


def _deciding_text(finding: _Finding, findings: list[_Finding]) -> Excerpt:
    """The judge reads "They are kept…" after the sentence before, which may be what decides."""
    own = finding.sentence.excerpt
    if not (before := own.leans_on):
        return own
    if any(f.sentence.excerpt == before and f.support(finding.verdict) > LIKELY for f in findings):
        return before
    both = Excerpt(own.passage, before.start, own.end)
    return both if word_count(both.text) <= LONGEST_QUOTE_WORDS and not before.only_asks else own


def _weighed(question: ParsedQuestion, findings: list[_Finding]) -> Candidate:
    best, *others = sorted(findings, key=lambda finding: -finding.odds().logit)
    verdict = best.verdict
    opposite: Verdict = "no" if verdict == "yes" else "yes"
    against = max(findings, key=lambda finding: finding.support(opposite))
    is_conflict = against.support(opposite) > _CONTRADICTS and is_rival(
        question, best.sentence.excerpt, against.sentence.excerpt
    )
    agreeing = [f for f in others if f.verdict == verdict and f.support(verdict) > _WORTH_CITING]
    first, *seconds = (
        _deciding_text(f, findings) for f in (best, *([against] if is_conflict else agreeing[:1]))
    )
    excerpts = [first, *(e for e in seconds if is_conflict or not e.overlaps(first))]
    is_second_clear = is_conflict or any(f.support(verdict) > LIKELY for f in agreeing[:1])
    direction = {
        "judge": log_odds(best.support(verdict) / (best.judgement.yes + best.judgement.no or 1)),
        "opposed": against.support(opposite),
        "denies": verdict == "no",
    }
    evidence = Candidate(
        as_one_text(excerpts if is_second_clear else excerpts[:1], whole=is_conflict),
        (*excerpts, *best.sentence.excerpts[1:]),
        best.odds(max((finding.support(verdict) for finding in others), default=0.0)),
        ("to_decide", "conflict") if is_conflict else ("to_decide",),
        direction=Odds("direction", direction),
    )
    decided = replace(evidence, flags=(), verdict=verdict)
    return decided if decided.confidence >= SURE_ENOUGH and not is_conflict else evidence

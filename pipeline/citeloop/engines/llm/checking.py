"""Turns the model's reply into a draft, with a fault where its quotes do not carry it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from citeloop.engines.llm import grounding
from citeloop.engines.llm.answer_schema import Answer, Calculation
from citeloop.engines.llm.arithmetic import results_in
from citeloop.engines.llm.confidence import confidence_from, support
from citeloop.engines.llm.evidence import RankHits
from citeloop.engines.llm.grounding import RejectedError
from citeloop.engines.llm.quantities import bears_out_yes, has_other_interval
from citeloop.models.onnx.defaults import ENGLISH
from citeloop.models.onnx.judge import Judge
from citeloop.passages import Passage
from citeloop.ports import Draft, Hit, Inquiry, Query, Quote
from citeloop.records import Flag, Verdict
from citeloop.text.answers import opening_verdict, split_verdict
from citeloop.text.figures import unsupported_figures

_RELEVANT_GRADE = 0.5
_LIKELY = 0.5
_LONGEST_REPLY_SHOWN = 2000

_DECLINES = re.compile(
    r"(null|n/a|unknown|not (found|stated|specified|mentioned))\W*$|i (don't|do not) know"
    r"|the passages? (does|do) not\b",
    re.IGNORECASE,
)
_SURELY_OPEN = re.compile(r"(what|who|when|where|which|how|why)\b[^,?]*\??$", re.IGNORECASE)
_SURELY_YES_NO = re.compile(
    r"(is|are|was|were|do|does|did|has|have|can|will|may|must)\b(?!.* or )", re.IGNORECASE
)


class AnswerChecker:
    def __init__(self, rank: RankHits, judge: Judge) -> None:
        self._rank, self._judge = rank, judge

    def check(self, reply: Answer, inquiry: Inquiry, passages: Sequence[Passage]) -> Draft:
        """`passages` are in the order in which the prompt numbers them."""
        answer = (reply.answer or "").strip()
        if not answer or (_DECLINES.match(answer) and not reply.conflict):
            return Draft(None, missing=reply.missing or "", searches=tuple(reply.searches))
        try:
            return self._checked(answer, reply, inquiry, passages)
        except RejectedError as error:
            shown = reply.model_dump_json(exclude_defaults=True, exclude={"number"})
            feedback = f"{error.fault} {error.hint}\nIt was: {shown[:_LONGEST_REPLY_SHOWN]}"
            return Draft(answer, fault=error.fault, feedback=feedback)

    def _checked(
        self, answer: str, reply: Answer, inquiry: Inquiry, passages: Sequence[Passage]
    ) -> Draft:
        places = _places(reply, passages, f"{inquiry.text} {answer}")
        excerpts = [replace(passage, text=text) for passage, text in places]
        gap = (reply.missing or "").strip() if reply.partial else ""
        if reply.verdict and opening_verdict(answer) not in (None, reply.verdict):
            raise RejectedError("The verdict contradicts the answer.")
        is_open = inquiry.type not in (None, "yes/no") or _SURELY_OPEN.match(inquiry.question)
        is_conflict = reply.conflict and len(places) > 1
        verdict = (
            None
            if is_open or reply.partial or is_conflict
            else reply.verdict or opening_verdict(answer)
        )
        whole = answer if gap in answer else f"{answer} {gap}"
        _check_figures(whole, reply, verdict, inquiry, excerpts)
        if not self._bears(answer, verdict, inquiry, excerpts):
            raise RejectedError("The quotes do not say what the answer says.")
        is_yes_no = verdict or inquiry.type == "yes/no" or _SURELY_YES_NO.match(inquiry.question)
        confidence = self._confidence(verdict, inquiry, excerpts)
        if verdict == "yes" and not _meets_the_figure(answer, reply, inquiry, excerpts):
            # A person decides, so a quote that says No is as good as one that says Yes.
            confidence = max(confidence or 0, self._confidence("no", inquiry, excerpts) or 0)
            verdict, whole = None, split_verdict(whole)[1] or excerpts[0].text
        flags: dict[Flag, object] = {
            "to_decide": is_yes_no and not (verdict or reply.partial or is_open),
            "partial": reply.partial,
            "conflict": is_conflict,
        }
        return Draft(
            whole,
            tuple(Quote(text, passage.id) for passage, text in places),
            verdict,
            confidence,
            flags=tuple(flag for flag, holds in flags.items() if holds),
            short=reply.short or ""
            if grounding.repeats(reply.short or "", answer, excerpts)
            else "",
        )

    def _bears(
        self, answer: str, verdict: Verdict | None, inquiry: Inquiry, excerpts: list[Passage]
    ) -> bool:
        is_drawn = grounding.is_drawn_from(answer, inquiry.text, excerpts)
        adds_nothing = is_drawn is None and not verdict
        if is_drawn or (adds_nothing and grounding.shares_a_term(inquiry.text, excerpts)):
            return True
        # Words cannot tell a paraphrase or a translation from an invention, so a model is asked.
        if _is_english(inquiry, excerpts):
            if support(self._judge, answer, "yes", excerpts) > _LIKELY and is_drawn is False:
                return True
            return (
                bool(verdict or adds_nothing)
                and support(self._judge, inquiry.text, verdict, excerpts) > _LIKELY
            )
        hits = [Hit(excerpt, Query(inquiry.text)) for excerpt in excerpts]
        return bool(verdict or adds_nothing) and any(
            (hit.grade or 0) > _RELEVANT_GRADE for hit in self._rank(inquiry, hits, 1)
        )

    def _confidence(
        self, verdict: Verdict | None, inquiry: Inquiry, excerpts: list[Passage]
    ) -> float | None:
        if not _is_english(inquiry, excerpts):
            return None
        return confidence_from(support(self._judge, inquiry.text, verdict, excerpts))


def _is_english(inquiry: Inquiry, excerpts: Sequence[Passage]) -> bool:
    """The judge reads no other language."""
    return grounding.languages_of(inquiry.text, excerpts) == {ENGLISH}


def _meets_the_figure(
    answer: str, reply: Answer, inquiry: Inquiry, excerpts: list[Passage]
) -> bool:
    """The result of a calculation, which has been checked, is in the answer alone."""
    stating = [Passage("", answer)] if _calculation(reply) else excerpts
    return not _is_english(inquiry, excerpts) or bears_out_yes(inquiry.question, stating)


def _calculation(reply: Answer) -> Calculation | None:
    """A small model fills it in with words, where it has made none."""
    made = reply.calculation
    return made if made and re.search(r"\d", "".join(made.operands)) else None


def _places(reply: Answer, passages: Sequence[Passage], topic: str) -> list[tuple[Passage, str]]:
    places = []
    for quote in reply.quotes:
        found = grounding.locate(quote.text, passages, quote.passage, topic)
        if found is None:
            raise RejectedError("A quote is in none of the passages.", f"It is {quote.text!r}.")
        places += found
    if not places:
        raise RejectedError("The answer has no quote.")
    return list(dict.fromkeys(places))


def _check_figures(
    answer: str, reply: Answer, verdict: Verdict | None, inquiry: Inquiry, excerpts: list[Passage]
) -> None:
    languages = grounding.languages_of(inquiry.text, excerpts)
    # An answer may repeat the question's figures, but "Yes, 90 days" needs a quote that has 90.
    asked = "" if verdict == "yes" else inquiry.text
    evidence = " ; ".join([asked, *(excerpt.search_text for excerpt in excerpts)])
    short = reply.short or ""
    worked_out = {str(len(short.split(";")))} if ";" in short else set()
    if calculation := _calculation(reply):
        results = results_in(answer, calculation, evidence, languages)
        worked_out |= {figure.text for figure in results}
    unsupported = unsupported_figures(answer, evidence, languages)
    if invented := [figure for figure in unsupported if figure not in worked_out]:
        raise RejectedError(
            "A figure in the answer neither occurs in the quotes nor follows from them.",
            f"It is {invented[0]}.",
        )
    if languages == {ENGLISH} and has_other_interval(answer, evidence):
        raise RejectedError("The answer says how often, and the quotes give another frequency.")

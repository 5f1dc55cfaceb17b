"""Turns a reviewer's marks into approvals and rejections."""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from citeloop.answer_store.question_key import key_of
from citeloop.answer_store.store import Store, Stored
from citeloop.approvals.approval import Approval, disagree, says
from citeloop.approvals.decisions import ReviewDecision
from citeloop.approvals.entries import Entries
from citeloop.approvals.grounds import Ground, LapsedError
from citeloop.errors import InputError
from citeloop.pipeline import Pipeline
from citeloop.questionnaires import Review
from citeloop.records import Citation, Question, Record
from citeloop.text.answers import folded, spoken, verdict_of


class Refusal(NamedTuple):
    question: Question
    reason: str


@dataclass(frozen=True)
class Receipt:
    approved: list[Approval] = field(default_factory=list)
    rejected: list[Question] = field(default_factory=list)
    refused: list[Refusal] = field(default_factory=list)
    """Marked rows that could not be taken."""


class _RefusedError(Exception):
    """The message is the reason."""


class Marks:
    """The marks that one reviewer hands in together."""

    def __init__(
        self, pipeline: Pipeline, database: sqlite3.Connection, reviewer: str = "", origin: str = ""
    ) -> None:
        self._store, self._entries = Store(database), Entries(pipeline, database)
        self._decisions, self._finder = self._entries.decisions, self._entries.finder
        self._now = self._store.note_version(pipeline.index)
        self._reviewer, self._origin = reviewer, origin

    def take(self, reviews: Sequence[Review], seen: Record | None = None) -> Receipt:
        """`seen` is the record under review. A file's rows are traced to the last run instead."""
        rows: dict[str, list[Review]] = defaultdict(list)
        for review in reviews:
            rows[key_of(review.question)].append(review)
        shown, receipt = self._store.shown(rows), Receipt()
        for key, [review, *repeats] in rows.items():
            try:
                if any(_gist(repeat) != _gist(review) for repeat in repeats):
                    raise _RefusedError(
                        "Its repeats are marked or answered differently. Make them agree."
                    )
                if review.mark == "reject":
                    self._reject(review, shown.get(key))
                    receipt.rejected.append(review.question)
                else:
                    receipt.approved.append(self._approve(review, seen, shown.get(key)))
            except _RefusedError as refusal:
                receipt.refused.append(Refusal(review.question, str(refusal)))
        return receipt

    def renew(self, review: Review, seen: Record, held: Approval) -> Approval:
        """Approve for the documents as they are now, whatever the last run showed."""
        try:
            approval = self._approval(review, seen, self._now, held)
        except _RefusedError as refusal:
            raise cannot_approve(str(refusal)) from None
        self._decisions.approve(approval)
        return approval

    def is_outdated(self, review: Review) -> bool:
        decision = self._entries.decision_for(review.question)
        if decision and decision.approval and _repeats(review, decision.approval):
            return self._entries.entry(decision).state == "lapsed"
        try:
            self._grounds(review.question, review.citations, "")
        except _RefusedError:
            return True
        return review.stale

    def _reject(self, review: Review, shown: Stored | None) -> None:
        # "No" beside a correction is about what citeloop wrote. Only "ok" signs the correction.
        answer = spoken(shown.record) if review.corrected and shown else review.answer
        with self._decisions.changing():
            held = self._entries.decision_for(review.question)
            # A record that is rejected without its section is the one whose approval it showed.
            key = held.key if held and not review.question.section else key_of(review.question)
            before = self._decisions.latest(key) or ReviewDecision(action="reject")
            kept = before.approval
            if kept and _is_answer_of(kept, answer):
                kept = None
            rejected = list(dict.fromkeys([*before.rejected, answer]))
            if (kept, rejected) != (before.approval, before.rejected):
                after = ReviewDecision(
                    action="reject",
                    approval=kept,
                    rejected=rejected,
                    reviewer=self._reviewer,
                    lapse=before.lapse if kept else "",
                )
                self._decisions.add(key, after)

    def _approve(self, review: Review, seen: Record | None, shown: Stored | None) -> Approval:
        decision = self._entries.decision_for(review.question)
        held = decision.approval if decision else None
        if review.stale:
            raise _RefusedError(
                "Its answer has changed since it was marked. Empty its Review cell, run `answer` "
                "again and review it."
            )
        if review.undecided:
            raise _RefusedError("It has evidence, but no answer. Fill in its answer cell.")
        # Marks stay in a file, so approving it again must neither renew nor revive them.
        if decision and held and not seen and _repeats(review, held):
            if (entry := self._entries.entry(decision)).state == "lapsed":
                raise _RefusedError(
                    f"Its approval has lapsed ({entry.reason}), and this mark may be the old one. "
                    f"If it still holds, run `citeloop approvals withdraw {held.id}` and approve "
                    "it again."
                )
            if held.origin == self._origin and not (held.imported or held.dispute):
                return held
        approval = self._approval(review, *self._under_review(review, seen, shown), held)
        if held and not approval.origin:  # only `renew` frees an answer from its questionnaire
            approval = approval.model_copy(update={"origin": held.origin})
        with self._decisions.changing():
            self._decisions.approve(approval)
        return approval

    def _under_review(
        self, review: Review, seen: Record | None, shown: Stored | None
    ) -> tuple[Record | None, str]:
        """The record that the reviewer had before them, and the state of the collection then."""
        if shown is None:
            return seen, self._now
        before_them = seen.citations if seen else review.citations
        is_latest = _quotes(before_them) == _quotes(shown.record.citations)
        if is_latest or (review.corrected and not seen):
            return seen or shown.record, shown.version
        return seen, ""

    def _approval(
        self, review: Review, draft: Record | None, version: str, held: Approval | None
    ) -> Approval:
        is_gap = review.corrected or (draft is not None and draft.status == "not_found")
        if not review.answer and not is_gap:
            raise _RefusedError("It has no answer. Give it one.")
        answer = review.answer
        if draft and not review.corrected and says(answer, draft):
            answer = spoken(draft)  # in full, where a cell held just "Yes"
        offered = draft.citations if draft else review.citations
        chosen = [
            cited for cited in review.citations if folded(cited.quote) not in _quotes(offered)
        ]
        # A rewording keeps its quotes. Another figure or name keeps only those chosen for it.
        quoted = " ".join(cited.quote for cited in offered)
        is_backed = not (review.corrected and disagree(answer, quoted))
        citations = [] if not answer else review.citations if is_backed else chosen
        grounds = self._grounds(review.question, citations, version)
        if held and draft and "approved" in draft.flags:
            drafted, quotes = held.draft, [*held.draft_quotes, *(c.quote for c in offered)]
        else:
            drafted, quotes = draft.answer if draft else None, [c.quote for c in offered]
        return Approval(
            question=review.question,
            answer=answer or None,
            verdict=review.verdict,
            choices=dict(review.choices),
            citations=[ground.citation for ground in grounds],
            contexts=[ground.context for ground in grounds],
            reviewer=self._reviewer,
            origin=self._origin,
            version=version,
            draft=drafted,
            draft_quotes=list(dict.fromkeys(quotes)),
        )

    def _grounds(self, question: Question, citations: list[Citation], version: str) -> list[Ground]:
        try:
            grounds = [
                self._finder.find(question, cited, None, version)
                for cited in citations
                if not cited.source.startswith(("https://", "http://"))  # cannot be checked again
            ]
        except LapsedError as lapse:
            reason = str(lapse)
            raise _RefusedError(
                f"{reason[0].upper()}{reason[1:]}. Answer it again, or correct the quote."
            ) from None
        # A row's quote does not show its column names, so a change in them would go unnoticed.
        for _, passage in grounds:
            if passage.header and version and passage.source in self._finder.edited_since(version):
                raise _RefusedError(
                    f"{passage.source} has changed since it was answered. Answer it again."
                )
        return grounds


def cannot_approve(reason: str) -> InputError:
    return InputError(f"This answer cannot be approved. {reason}")


def _repeats(review: Review, held: Approval) -> bool:
    """Whether the row is just what the approval was made from."""
    places = {(cited.source, cited.location) for cited in held.citations}
    return (
        _is_answer_of(held, review.answer)
        and dict(review.choices) == held.choices
        and _quotes(review.citations)
        <= _quotes(held.citations) | set(map(folded, held.draft_quotes))
        and (not places or all((c.source, c.location) in places for c in review.citations))
    )


def _is_answer_of(approval: Approval, answer: str) -> bool:
    """A drop-down holds just the "Yes" of a fuller answer."""
    is_verdict = approval.verdict is not None and approval.verdict == verdict_of(answer)
    return is_verdict or folded(answer) == folded(approval.answer or "")


def _gist(review: Review) -> tuple[str, str, dict[str, str]]:
    return review.mark, folded(review.answer), dict(review.choices)


def _quotes(citations: Sequence[Citation]) -> set[str]:
    return {folded(cited.quote) for cited in citations}

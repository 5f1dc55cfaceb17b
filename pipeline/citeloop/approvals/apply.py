"""Applies the reviewers' decisions to a question, for as long as they hold."""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from citeloop.answer_store.question_key import key_of, without_section
from citeloop.approvals.approval import Approval, disagree, dispute_with, says
from citeloop.approvals.decisions import ReviewDecision
from citeloop.approvals.entries import Entries, Entry
from citeloop.approvals.grounds import LapsedError
from citeloop.approvals.similar import SimilarQuestions
from citeloop.pipeline import Pipeline
from citeloop.records import Precedent, Question, Record
from citeloop.text.answers import brief, spoken
from citeloop.text.quotes import find_quote

_PRECEDENTS = 3


class Applier:
    """For one state of the collection."""

    def __init__(self, pipeline: Pipeline, database: sqlite3.Connection) -> None:
        self._pipeline = pipeline
        self._entries = Entries(pipeline, database)
        self._decisions, self._finder = self._entries.decisions, self._entries.finder

    def settled(self, question: Question) -> Record | None:
        """The approved record, if no new text could contradict it and so no engine is needed."""
        decision = self._entries.decision_for(question)
        if not (decision and (approval := decision.approval)) or approval.imported:
            return None
        is_borrowed = question.section and not approval.question.section
        if is_borrowed or self._finder.edited_since(approval.version, question.document):
            return None
        if approval.dispute or not self._in_scope(approval):
            return None
        entry = self._entries.entry(decision.model_copy(update={"lapse": ""}), question)
        return _reused(entry, entry.record) if entry.record else None

    def apply(self, question: Question, fresh: Record) -> Record:
        """What to show, given the engine's answer from the documents as they are now."""
        if fresh.status == "error":
            return fresh
        decision = self._entries.decision_for(question)
        if decision and (record := self._reconsider(decision, question, fresh)):
            return record
        rejected = self._entries.rejected(question)
        suggestion = self._suggest(question, fresh)
        if suggestion and not any(says(answer, suggestion) for answer in rejected):
            return suggestion
        if any(says(answer, fresh) for answer in rejected):
            return _to_review(fresh, "A reviewer rejected this answer.")
        return fresh

    def with_precedents(self, question: Question) -> Question:
        """With the approved answers that an LLM should follow.

        A question with an approval of its own gets none, since the engine is asked to check it.
        """
        if not self._pipeline.llm or self._entries.decision_for(question):
            return question
        entries = self._usable(self._similar.related(question, _PRECEDENTS), question)
        precedents = tuple(
            Precedent(question=entry.approval.subject, answer=entry.approval.answer)
            for entry in entries
            if entry.approval.answer and entry.state != "disputed"
        )
        return question.model_copy(update={"precedents": precedents})

    def _reconsider(
        self, decision: ReviewDecision, question: Question, fresh: Record
    ) -> Record | None:
        """None where the approval is not for this run's sources, or not for this section."""
        approval = decision.approval
        assert approval
        is_borrowed = question.section and not approval.question.section
        if not self._in_scope(approval) or (is_borrowed and _points_elsewhere(approval, fresh)):
            return None
        checked = decision.model_copy(
            update={
                "approval": self._with_support(approval, fresh),
                "lapse": self._contradiction(approval, fresh),
            }
        )
        # A run on only some sources cannot tell what the others say.
        if checked != decision and (checked.lapse or self._scope is None):
            self._decisions.amend(checked)
        entry = self._entries.entry(checked, question)
        if not entry.record:
            answer = brief(approval.answer or "not found")
            return _to_review(
                fresh, f"The library's answer, “{answer}”, has lapsed: {entry.reason}."
            )
        return _in_place_of(fresh, _reused(entry, entry.record))

    def _with_support(self, approval: Approval, fresh: Record) -> Approval:
        """An imported answer takes the engine's quotes where the two agree."""
        is_sure = not {"web", "to_decide", "partial", "conflict"}.intersection(fresh.flags)
        if not (approval.imported and is_sure and approval.agrees_with(fresh)):
            return approval
        with suppress(LapsedError):
            grounds = [self._finder.find(approval.question, c, None, "") for c in fresh.citations]
            return approval.model_copy(
                update={
                    "citations": [g.citation for g in grounds],
                    "contexts": [g.context for g in grounds],
                }
            )
        return approval

    def _contradiction(self, approval: Approval, fresh: Record) -> str:
        """How text that the reviewer never saw gives another answer, or "" if none does."""
        edited = self._finder.edited_since(approval.version, approval.question.document)
        sources = ", ".join(source for source in _unseen(approval, fresh) if source in edited)
        if not sources:
            return ""
        if "conflict" in fresh.flags or not approval.answer or _overturns(fresh, approval):
            return f"it differs from {sources}, which gives “{brief(spoken(fresh))}”"
        # With no record of what the reviewer saw, nearly all text would count as new.
        knows_what_was_seen = approval.format > 1 and not approval.imported
        if knows_what_was_seen and not approval.agrees_with(fresh):
            return f"new text in {sources} bears on it"
        return ""

    def _suggest(self, question: Question, fresh: Record) -> Record | None:
        if "conflict" in fresh.flags:
            return None
        entries = [
            entry
            for entry in self._usable(self._similar.same(question), question)
            if not self._similar.may_differ_in_subject(question, entry.approval.question)
        ]
        if not entries:
            return None
        entry = max(entries, key=lambda entry: entry.approval.approved_at)
        approval = entry.approval
        asked = f"“{brief(approval.subject)}”"
        if _overturns(fresh, approval) and not says(approval.draft, fresh):
            if without_section(key_of(approval.question)) == without_section(key_of(question)):
                return None  # the section makes the difference
            note = f"The library's answer to {asked} differs: “{brief(approval.answer or '')}”."
            return _to_review(fresh, note)
        assert entry.record
        note = f"Suggested from the answer to {asked}. {approval.provenance}."
        record = _suggestion(entry, entry.record).model_copy(update={"note": note})
        rival = next((e for e in entries if disagree(e.approval.answer, approval.answer)), None)
        if dispute := dispute_with(rival.approval) if rival else entry.reason:
            record = _to_review(record, f"{note} But {dispute}.")
        return _in_place_of(fresh, record)

    def _usable(self, keys: list[str], asked: Question) -> Iterator[Entry]:
        for decision in map(self._decisions.latest, keys):
            if decision and decision.approval:
                entry = self._entries.entry(decision, asked)
                if entry.record and entry.approval.answer and self._in_scope(entry.approval):
                    yield entry

    def _in_scope(self, approval: Approval) -> bool:
        """With `--source`, an approval counts only if it has quotes, and all are in those."""
        sources = {cited.source for cited in approval.citations}
        return self._scope is None or bool(sources and sources <= self._scope)

    @cached_property
    def _scope(self) -> frozenset[str] | None:
        patterns = self._pipeline.settings.source
        return frozenset(self._pipeline.index.sources_matching(patterns)) if patterns else None

    @cached_property
    def _similar(self) -> SimilarQuestions:
        approvals = (decision.approval for decision in self._decisions.in_force())
        questions = [approval.question for approval in approvals if approval and approval.answer]
        return SimilarQuestions(self._pipeline, questions)


def _overturns(fresh: Record, approval: Approval) -> bool:
    """Whether the engine gives an answer that cannot be right if the approved one is."""
    if "to_decide" in fresh.flags:  # a sentence on the subject, whose figures may be about anything
        return False
    return disagree(approval.answer, spoken(fresh))


def _points_elsewhere(approval: Approval, fresh: Record) -> bool:
    """Whether the engine, reading the question's section, no longer finds what was approved."""
    if says(approval.draft, fresh):
        return False
    return _overturns(fresh, approval) or bool(approval.citations and not fresh.answer)


def _unseen(approval: Approval, fresh: Record) -> list[str]:
    """The sources of the quotes that the reviewer did not have before them."""
    seen = [*approval.draft_quotes, *(context.sentences for context in approval.contexts)]
    seen += [cited.quote for cited in approval.citations]
    new = (c for c in fresh.citations if not any(find_quote(c.quote, text) for text in seen))
    return list(dict.fromkeys(cited.source for cited in new))


def _reused(entry: Entry, record: Record) -> Record:
    """A doubt about a name leaves the verdict standing, and one about the answer does not."""
    if entry.state != "disputed":
        return record
    if not entry.approval.dispute:
        return _to_review(record, f"{record.note} But {entry.reason}.")
    note = f"The answer in the library is in doubt: {entry.reason}."
    return _to_review(_suggestion(entry, record), note)


def _suggestion(entry: Entry, record: Record) -> Record:
    """It decides nothing, so its Yes or No is only a part of its words."""
    undecided: dict[str, object] = {"verdict": None, "value": None, "choices": {}}
    return record.model_copy(
        update={"answer": entry.approval.answer, "flags": ["suggested"], **undecided}
    )


def _to_review(record: Record, note: str) -> Record:
    return record.model_copy(update={"flags": [*record.flags, "review"], "note": note})


def _in_place_of(fresh: Record, approved: Record) -> Record:
    work = {"queries": fresh.queries, "llm_calls": fresh.llm_calls, "tokens": fresh.tokens}
    return approved.model_copy(update=work)

"""Which approval a question has, and whether its quotes still bear it out."""

import sqlite3
from itertools import zip_longest
from typing import Literal

from citeloop.answer_store.question_key import key_of, without_section
from citeloop.answer_store.store import Store
from citeloop.approvals.approval import Approval
from citeloop.approvals.decisions import Decisions, ReviewDecision
from citeloop.approvals.grounds import Ground, GroundFinder, LapsedError
from citeloop.approvals.names import NameFinder
from citeloop.pipeline import Pipeline
from citeloop.records import Evidence, Frozen, Question, Record
from citeloop.text.values import value_for

State = Literal["standing", "unsourced", "disputed", "lapsed"]


class Entry(Frozen):
    """An approval, and how it stands with the documents as they are now."""

    id: str
    approval: Approval
    state: State
    reason: str = ""
    """Why it is disputed or has lapsed."""
    record: Record | None = None
    """The approved answer, citing where its quotes are now. None if it has lapsed."""
    revision: int
    """The number of the decision that put it in force."""


class Entries:
    """For one state of the collection. No engine is asked."""

    def __init__(self, pipeline: Pipeline, database: sqlite3.Connection) -> None:
        self._evidence = pipeline.settings.evidence
        self._names = NameFinder(pipeline.index)
        self.decisions = Decisions(database)
        self.finder = GroundFinder(pipeline.index, Store(database).hashes)

    def decision_for(self, question: Question) -> ReviewDecision | None:
        """The decision with this question's approval.

        Lacking one, the same words may lend theirs, if only one of the two stands under a section.
        """
        key = key_of(question)
        kin = self.decisions.in_any_section(key)
        approved = {other: decision for other, decision in kin.items() if decision.approval}
        if key in approved:
            return approved[key]
        if question.leans_on_section or (key in kin and kin[key].rejected):
            return None
        if key != without_section(key):
            return approved.get(without_section(key))
        if len(approved) != 1:
            return None
        [only] = approved.values()
        return None if only.approval and only.approval.question.leans_on_section else only

    def entry(self, decision: ReviewDecision, asked: Question | None = None) -> Entry:
        """`decision` must have an approval. The record answers `asked`, if that is given."""
        approval, record, reason = decision.approval, None, decision.lapse
        assert approval
        try:
            grounds = self._grounds(decision)
            record = None if reason else self._record_of(approval, grounds, asked)
        except LapsedError as lapse:
            reason = str(lapse)
        state: State = "unsourced" if approval.is_unsourced else "standing"
        doubt = "; and ".join(filter(None, (approval.dispute, self._doubt_on_names(approval))))
        return Entry(
            id=approval.id,
            approval=approval,
            state="lapsed" if reason else "disputed" if doubt else state,
            reason=reason or doubt,
            record=record,
            revision=decision.number,
        )

    def rejected(self, question: Question) -> list[str]:
        """The answers rejected for it, or for the same words if either has no section."""
        key = key_of(question)
        kin = self.decisions.in_any_section(key)
        return [
            answer
            for other, decision in kin.items()
            if other in (key, without_section(key)) or key == without_section(other)
            for answer in decision.rejected
        ]

    def _doubt_on_names(self, approval: Approval) -> str:
        names = ", ".join(f"“{name}”" for name in self._names.unknown(approval))
        return names and f"it may be meant for one customer, as no document mentions {names}"

    def _grounds(self, decision: ReviewDecision) -> list[Ground]:
        approval = decision.approval
        assert approval
        grounds = [
            self.finder.find(approval.question, cited, context, approval.version)
            for cited, context in zip_longest(approval.citations, approval.contexts)
        ]
        if grounds and not approval.contexts:  # format 1: from now on, changes are noticed
            known = approval.model_copy(update={"contexts": [ground.context for ground in grounds]})
            self.decisions.amend(decision.model_copy(update={"approval": known}))
        return grounds

    def _record_of(
        self, approval: Approval, grounds: list[Ground], asked: Question | None
    ) -> Record:
        asked, quotes = asked or approval.question, " ".join(g.citation.quote for g in grounds)
        evidence = dict.fromkeys(Evidence.of(ground.passage) for ground in grounds)
        return Record(
            id=asked.id,
            question=asked.text,
            document=asked.document,
            status="answered" if approval.answer else "not_found",
            answer=approval.explanation,
            value=value_for(asked, approval.answer or "", quotes),
            verdict=approval.verdict,
            choices=approval.choices,
            citations=[ground.citation for ground in grounds],
            evidence=list(evidence)[: self._evidence],
            flags=["approved"],
            note=f"{approval.provenance}.",
        )

"""A question's row, with which of its cells are ours and which a person's."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from citeloop.questionnaires import wording
from citeloop.questionnaires.cells import CHANGED, LEAD, SUGGESTED, join_answer, parse_status
from citeloop.questionnaires.drop_downs import words_of
from citeloop.questionnaires.edits.ledger import (
    LedgerEntry,
    Origin,
    fingerprint,
    joint_fingerprint,
)
from citeloop.questionnaires.header import ADDED, OUR_STATUS
from citeloop.questionnaires.sheets import Cell
from citeloop.questionnaires.tables import Form, QuestionTable, Role
from citeloop.records import Question
from citeloop.text.answers import verdict_of
from citeloop.text.quotes import find_quote

ANSWER_ROLES = ("answer", "explanation")

_CONFIDENCE = re.compile(r"[01](?:[.,]\d+)?|\d+ ?%")


@dataclass
class TracedRow:
    question: Question
    table: QuestionTable
    number: int
    origin: Origin | None = None
    entry: LedgerEntry | None = None
    """With `origin`, what the ledger knows. None where the row is new, or the ledger is gone."""

    @property
    def place(self) -> str:
        return self.table.sheet.name_row(self.number)

    @cached_property
    def form(self) -> Form:
        return self.table.form(self.number)

    @property
    def free_form(self) -> Form:
        """The form without a comments cell that holds a note of the customer's."""
        is_taken = "explanation" in self.given
        columns = {
            r: at for r, at in self.form.columns.items() if r != "explanation" or not is_taken
        }
        return self.form._replace(columns=columns)

    @cached_property
    def texts(self) -> dict[Role, str]:
        return self.table.texts(self.number)

    @cached_property
    def rest(self) -> str:
        return joint_fingerprint(self.table.other_texts(self.number).values())

    @cached_property
    def typed(self) -> dict[Role, str]:
        """The cells that a person filled, or may have."""
        return {role: text for role, text in self.texts.items() if not self._is_ours(role, text)}

    @cached_property
    def given(self) -> frozenset[Role]:
        """The cells that the questionnaire came with."""
        if self.entry:
            return frozenset(self.entry.given).intersection(self.texts)
        return frozenset(() if self.table.added else self.texts)

    @property
    def askers(self) -> frozenset[Role]:
        """The cells that stood beside an empty answer, and so are the customer's."""
        return frozenset() if "answer" in self.given else self.given

    @property
    def said(self) -> dict[Role, str]:
        """The respondent's cells."""
        theirs = self.askers
        return {role: text for role, text in self.texts.items() if role not in (*ADDED, *theirs)}

    @property
    def answer(self) -> str:
        return self.answer_with({})

    def answer_with(self, cells: Mapping[Role, Cell]) -> str:
        return join_answer(self.said | {r: cell.text for r, cell in cells.items()}, self.form)

    @property
    def status(self) -> set[str]:
        return parse_status(self.texts.get("status", ""))

    @property
    def mark(self) -> wording.Mark | None:
        return wording.mark_of(self.texts.get("review", ""))

    @property
    def is_pinned(self) -> bool:
        """A mark is given to one answer and its quote, and a quote stands for one answer."""
        return not self.typed.keys().isdisjoint(("review", "quote", "source"))

    @property
    def is_persons(self) -> bool:
        """Whether a person wrote the answer, or a part of it."""
        return any(role in self.typed and role in self.said for role in ANSWER_ROLES)

    @property
    def has_our_words(self) -> bool:
        """Whether the answer may hold more of citeloop's than a yes or no."""
        ours = (r for r in ANSWER_ROLES if r in self.said and not (self.entry and r in self.typed))
        return not all(verdict_of(words_of(self.said[role])) for role in ours)

    @property
    def is_edited(self) -> bool:
        """Whether the answer was changed since citeloop last wrote the file."""
        return bool(self.entry and self.entry.shown not in (None, fingerprint(self.answer)))

    @property
    def is_stale(self) -> bool:
        return CHANGED in self.status and not self.is_edited

    @property
    def is_approved(self) -> bool:
        """Whether it holds an approved answer from the library, untouched and undisputed."""
        return self.status == {"answered", "approved"} and not self.is_edited

    @property
    def is_only_evidence(self) -> bool:
        """Whether it has just our comment, where a yes, a no or a listed value is wanted."""
        comment = self.said.get("explanation", "")
        if not comment or "answer" in self.texts or "explanation" in self.typed:
            return False
        needs_no_verdict = self.form.values == () or wording.is_open_question(self.question.text)
        return not (needs_no_verdict or comment.startswith(SUGGESTED))

    @property
    def is_corrected(self) -> bool:
        """Whether the answer is another than the one that the quote was given for."""
        if self.entry is None:
            is_quoted = find_quote(self.answer, self.texts.get("quote", ""))
            return bool(self.answer) and bool(verdict_of(self.answer) or not is_quoted)
        is_ours = all(
            fingerprint(self.said.get(role, "")) == self.entry.cells.get(role, "")
            for role in ANSWER_ROLES
        )
        return not is_ours and fingerprint(self.answer) != self.entry.backs

    def _is_ours(self, role: Role, text: str) -> bool:
        if role == "review":
            return False
        if self.entry:
            return fingerprint(text) == self.entry.cells.get(role)
        if role == "status":
            return bool(OUR_STATUS.match(text))
        if role == "confidence":
            return bool(_CONFIDENCE.fullmatch(text))
        return role in ADDED and self.texts.get("quote", "").startswith(LEAD)

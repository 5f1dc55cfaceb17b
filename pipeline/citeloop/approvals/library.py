"""A collection's answer library: giving, listing, changing, moving and withdrawing approvals."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from os import PathLike
from pathlib import Path

from citeloop.answer_store.database import open_database
from citeloop.answer_store.question_key import key_of
from citeloop.answer_store.store import Store
from citeloop.approvals import exchange
from citeloop.approvals.answering import Answering
from citeloop.approvals.approval import Approval, id_of
from citeloop.approvals.decisions import Decisions, ReviewDecision
from citeloop.approvals.entries import Entries, Entry, State
from citeloop.approvals.marks import Marks, Receipt, cannot_approve
from citeloop.errors import InputError
from citeloop.pipeline import Pipeline
from citeloop.questionnaires import Layout, Review, read_reviews
from citeloop.questionnaires.layout import AUTOMATIC
from citeloop.records import Citation, Question, Record
from citeloop.storage.home import ledger_of, remember_own_file
from citeloop.text.answers import folded, opening_verdict, spoken

Name = str | Question
"""An approval's id, the words of its question, or the question itself."""


class ChangedError(InputError):
    """Someone else has decided on the question since the caller last looked."""


class Approvals:
    """Any thread or process may use them at any time. `reviewer` is kept in the history."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline, self._settings = pipeline, pipeline.settings

    def approve(
        self,
        record: Record,
        correction: str | None = None,
        *,
        question: Question | None = None,
        choices: Mapping[str, str] | None = None,
        citations: Sequence[Citation] | None = None,
        reviewer: str = "",
        origin: str = "",
    ) -> Approval:
        """Sign off a record, with another answer, other `choices` or other `citations` if given.

        `question` is needed where it stands under a section, or leans on the one before it.
        `origin` names the questionnaire that the answer was written for, if there is one.
        """
        review = _approving(
            record, question or _question_of(record), correction, choices, citations
        )
        receipt = self._take([review], reviewer, origin, seen=record)
        if receipt.refused:
            raise cannot_approve(receipt.refused[0].reason)
        return receipt.approved[0]

    def reject(
        self, record: Record, *, question: Question | None = None, reviewer: str = ""
    ) -> None:
        """The answer loses its approval, is not suggested again, and is flagged if it returns."""
        question = question or _question_of(record)
        review = Review(question, "reject", spoken(record), record.verdict, [], corrected=False)
        self._take([review], reviewer, seen=record)

    def approve_file(
        self, path: str | PathLike[str], layout: Layout = AUTOMATIC, *, reviewer: str = ""
    ) -> Receipt:
        """Take the rows that are marked in the Review column of an answers file."""
        file = Path(path).expanduser()
        reviews = read_reviews(file, layout, ledger_of(self._settings, file))
        remember_own_file(self._settings, file)
        return self._take(reviews, reviewer, origin=file.name)

    def list(self) -> Sequence[Approval]:
        """The oldest first. The documents are not read."""
        with self._decisions() as decisions:
            return [decision.approval for decision in decisions.in_force() if decision.approval]

    def entries(self, search: str = "", state: State | None = None) -> Sequence[Entry]:
        """Each approval that holds all the words of `search`, with how it stands now."""
        words = folded(search).split()
        with self._in_force() as in_force:
            entries = [
                in_force.entry(decision)
                for decision in in_force.decisions.in_force()
                if decision.approval and all(map(_text_of(decision.approval).__contains__, words))
            ]
        return [entry for entry in entries if state in (None, entry.state)]

    def entries_for(
        self, questions: Iterable[Question], *, sync: bool = True
    ) -> Sequence[Entry | None]:
        """For each question, its approval with how it stands now, or None if it has none.

        Without `sync`, the documents are taken as the last job found them.
        """
        with self._in_force(sync) as in_force:
            found = ((in_force.decision_for(question), question) for question in questions)
            return [in_force.entry(held, asked) if held else None for held, asked in found]

    def outdated(self, reviews: Iterable[Review]) -> set[str]:
        """The ids of the rows that quote what is gone, or repeat an approval that has lapsed."""
        self._pipeline.index.sync_passages()
        with open_database(self._settings) as database:
            marks = Marks(self._pipeline, database)
            return {review.question.id for review in reviews if marks.is_outdated(review)}

    def unsupported(self) -> Sequence[Approval]:
        """Those that have lapsed."""
        return [entry.approval for entry in self.entries(state="lapsed")]

    def check(self, approvals: Iterable[Approval] | None = None) -> Sequence[Entry]:
        """Have the engine look for text that contradicts these, or all. Its answers are stored."""
        questions = [a.question for a in (self.list() if approvals is None else approvals)]
        with open_database(self._settings) as database:
            answering = Answering(self._pipeline, database, questions)
            records = {key_of(question): record for question, record, _ in answering.known()}
            with self._pipeline.progress.task("Checking", len(answering.pending)) as advance:
                for question, record, _ in answering.ask():
                    records[key_of(question)] = record
                    advance(1)
        return [
            entry.model_copy(update={"record": records.get(key_of(entry.approval.question))})
            for entry in self.entries_for(questions, sync=False)
            if entry
        ]

    def edit(
        self,
        name: Name,
        answer: str | None = None,
        *,
        choices: Mapping[str, str] | None = None,
        citations: Sequence[Citation] | None = None,
        reviewer: str = "",
        revision: int | None = None,
    ) -> Approval:
        """Approve it anew for the documents as they are, changing what is given.

        A quote that has lapsed is dropped, and the answer is no longer one questionnaire's.
        `revision` is that of the `Entry` that the caller saw.
        """
        self._pipeline.index.sync_passages()
        with open_database(self._settings) as database:
            in_force, marks = (
                Entries(self._pipeline, database),
                Marks(self._pipeline, database, reviewer),
            )
            decision = _named(in_force.decisions, name, revision)
            if not (held := decision.approval):
                raise _unknown(name)
            quoted = in_force.entry(decision.model_copy(update={"lapse": ""})).record
            seen = quoted or Record(
                id=held.question.id, question=held.question.text, status="not_found"
            )
            correction = (held.answer or "") if answer is None else answer
            choices = held.choices if choices is None else choices
            review = _approving(seen, held.question, correction, choices, citations)
            with in_force.decisions.changing():
                _named(in_force.decisions, name, revision)  # again, now that nobody else can write
                return marks.renew(review, seen, held)

    def withdraw(self, *names: Name, reviewer: str = "") -> Sequence[Approval]:
        """Take back approvals and rejections. If one name is unknown, none is withdrawn."""
        with self._decisions() as decisions, decisions.changing():
            found = {}
            for name in names:
                decision = _named(decisions, name)
                if not (decision.approval or decision.rejected):
                    raise _unknown(name)
                found[decision.key] = decision.approval
            for key in found:
                decisions.add(key, ReviewDecision(action="withdraw", reviewer=reviewer))
        return [approval for approval in found.values() if approval]

    def history(self, name: Name) -> Sequence[ReviewDecision]:
        """Every decision on the question, the oldest first."""
        with self._decisions() as decisions:
            key = key_of(name) if isinstance(name, Question) else _named(decisions, name).key
            return decisions.history(key)

    def undo(
        self, name: Name, *, reviewer: str = "", revision: int | None = None
    ) -> ReviewDecision:
        """Take back the last decision on the question. Each further call goes one step back."""
        with self._decisions() as decisions, decisions.changing():
            key = _named(decisions, name, revision).key
            steps: list[ReviewDecision] = []
            for decision in decisions.history(key):
                steps = steps[:-1] if decision.action == "undo" else [*steps, decision]
            if not steps:
                raise InputError("Every decision on this question is undone already.")
            restored = steps[-2] if len(steps) > 1 else ReviewDecision(action="undo")
            state = {name: getattr(restored, name) for name in ("approval", "rejected", "lapse")}
            return decisions.add(key, ReviewDecision(action="undo", reviewer=reviewer, **state))

    def export(self, path: str | PathLike[str]) -> int:
        """Write them all as JSONL, and give their number."""
        file, approvals = Path(path).expanduser(), self.list()
        exchange.write_export(approvals, file)
        remember_own_file(self._settings, file)
        return len(approvals)

    def import_(
        self,
        path: str | PathLike[str],
        layout: Layout = AUTOMATIC,
        *,
        date: datetime | None = None,
        reviewer: str = "",
    ) -> Sequence[Approval]:
        """Add those of an export or a completed questionnaire, and give the ones taken.

        `date` is when the questionnaire was answered. By default, it is when it was last saved.
        """
        file = Path(path).expanduser()
        offered = exchange.read_approvals(file, layout, ledger_of(self._settings, file), date)
        remember_own_file(self._settings, file)
        self._pipeline.index.sync_passages()
        with open_database(self._settings) as database:
            Store(database).note_version(self._pipeline.index)
            return exchange.merge(Decisions(database), offered, reviewer)

    def _take(
        self, reviews: Sequence[Review], reviewer: str, origin: str = "", seen: Record | None = None
    ) -> Receipt:
        self._pipeline.index.sync_passages()
        with open_database(self._settings) as database:
            return Marks(self._pipeline, database, reviewer, origin).take(reviews, seen)

    @contextmanager
    def _decisions(self) -> Iterator[Decisions]:
        with open_database(self._settings) as database:
            yield Decisions(database)

    @contextmanager
    def _in_force(self, sync: bool = True) -> Iterator[Entries]:
        if sync:
            self._pipeline.index.sync_passages()
        with open_database(self._settings) as database:
            yield Entries(self._pipeline, database)


def _approving(
    record: Record,
    question: Question,
    correction: str | None,
    choices: Mapping[str, str] | None,
    citations: Sequence[Citation] | None,
) -> Review:
    """As if it had been typed into a workbook. What is None stays as the record has it."""
    answer = spoken(record) if correction is None else correction.strip()
    corrected = answer != spoken(record)
    return Review(
        question,
        "approve",
        answer,
        opening_verdict(answer) or (None if corrected else record.verdict),
        list(record.citations if citations is None else citations),
        corrected,
        choices=record.choices if choices is None else choices,
    )


def _question_of(record: Record) -> Question:
    return Question(id=record.id, text=record.question, document=record.document)


def _named(decisions: Decisions, name: Name, revision: int | None = None) -> ReviewDecision:
    """The latest decision on the question of that name."""
    if isinstance(name, Question):
        found = list(filter(None, [decisions.latest(key_of(name))]))
    else:
        wanted = name.strip().lower()
        key = next((key for key in decisions.questions() if id_of(key) == wanted), None)
        same_words = decisions.in_any_section(key_of(Question(text=name))).values()
        found = decisions.history(key)[-1:] if key else list(same_words)
        found = [d for d in found if d.approval or d.rejected] or found
    if not found:
        raise _unknown(name)
    if len(found) > 1:
        ids = ", ".join(id_of(decision.key) for decision in found)
        raise InputError(f"{name!r} stands under several sections. Name one by its id: {ids}.")
    if revision not in (None, found[0].number):
        by = f" by {found[0].reviewer}" if found[0].reviewer else ""
        raise ChangedError(f"This answer has just been changed{by}. Look at it again.")
    return found[0]


def _unknown(name: Name) -> InputError:
    words = name.text if isinstance(name, Question) else name
    return InputError(
        f"No approval has the id or question {words!r}. `citeloop approvals list` shows them."
    )


def _text_of(approval: Approval) -> str:
    question = approval.question
    asked = (question.section, question.previous, question.text, question.document)
    given = (approval.id, approval.answer, approval.reviewer, approval.origin)
    return folded(" ".join(filter(None, (*asked, *given))))

"""An uploaded question file, and the rows that a job makes of it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from unicodedata import category

from citeloop.answer_store.question_key import key_of
from citeloop.approvals.approval import says
from citeloop.grid.plan import Grid
from citeloop.questionnaires import Questionnaire, needs_decision, preview
from citeloop.questionnaires.previews import QuestionPreview
from citeloop.records import Question, Record
from citeloop.server.job_store import JobRow
from citeloop.text.answers import folded

_LONGEST_STEM_BYTES = 150
_UNSAFE = ("Cc", "Cf", "Cs")
"""Control characters, invisible ones, and halves of surrogate pairs."""


@dataclass(frozen=True)
class Upload:
    questionnaire: Questionnaire
    """For a grid, it has a question for each cell."""
    grid: Grid | None = None

    @cached_property
    def numbers(self) -> dict[str, int]:
        """The number of each question's row, by its id."""
        return {q.id: number for number, q in enumerate(self.questionnaire.questions, 1)}

    @cached_property
    def existing(self) -> dict[str, str]:
        """The answers that the file came with, by id."""
        return {q.id: q.existing for q in self._previews if q.existing}

    def would_leave_out(self, record: Record) -> bool:
        """Whether the file has its own text in this answer's place, which only a mark replaces."""
        if own := self.existing.get(record.id):
            return not says(own, record)
        return record.status == "answered" and record.id in self._with_placeholders

    def holds(self, row: JobRow) -> bool:
        number = self.numbers.get(row.question.id)
        return number == row.number and row.question == self.questionnaire.questions[number - 1]

    def repeats_of(self, question: Question) -> list[int]:
        """The numbers of all the rows that ask this."""
        return self._numbers_by_key.get(key_of(question), [])

    def row_for(self, record: Record) -> JobRow:
        number, draft = self.numbers[record.id], record.model_copy(update={"trace": None})
        return JobRow(
            number=number,
            question=self.questionnaire.questions[number - 1],
            draft=draft,
            record=draft,
            to_decide=needs_decision(self.questionnaire, draft),
            note="" if draft.flags == ["approved"] else draft.note or "",
        )

    def realigned(self, rows: list[JobRow]) -> list[JobRow]:
        """Rows of an earlier version, which read the file differently, each at its question.

        A row whose question is no longer asked comes after the others, if it has a mark.
        """
        places = defaultdict[str, list[Question]](list)
        for question in self.questionnaire.questions:
            places[folded(question.text)].append(question)
        moved, spare = [], len(self.numbers)
        for row in sorted(rows, key=lambda row: row.number):
            if same_words := places[folded(row.question.text)]:
                question = same_words.pop(0)
                moved.append(_addressed(row, question).changed(number=self.numbers[question.id]))
            elif row.mark or row.lapse:
                moved.append(row.changed(number=(spare := spare + 1)))
        return moved

    @cached_property
    def _previews(self) -> list[QuestionPreview]:
        return preview(self.questionnaire).questions

    @cached_property
    def _with_placeholders(self) -> set[str]:
        return {q.id for q in self._previews if q.placeholder}

    @cached_property
    def _numbers_by_key(self) -> dict[str, list[int]]:
        numbers = defaultdict(list)
        for number, question in enumerate(self.questionnaire.questions, 1):
            numbers[key_of(question)].append(number)
        return numbers


def _addressed(row: JobRow, question: Question) -> JobRow:
    """The row with its answers given to `question`."""
    row, names = row.without_lapse(), {"id": question.id, "question": question.text}
    draft, record = (held.model_copy(update=names) for held in (row.draft, row.record))
    return row.changed(question=question, draft=draft, record=record, undo_points=[])


@contextmanager
def saved_briefly(name: str, content: bytes, folder: Path) -> Iterator[Path]:
    """An upload as a file, which is gone after the block."""
    with TemporaryDirectory(dir=folder) as scratch:
        path = Path(scratch, plain_name(name))
        path.write_bytes(content)
        yield path


def plain_name(name: str) -> str:
    """The name as near as any system can store it, since the customer gets it back."""
    last = re.split(r"[/\\]", name)[-1]
    plain = "".join("_" if c in '<>:"|?*' or category(c) in _UNSAFE else c for c in last)
    stem, suffix = re.findall(r"(.*?)(\.[A-Za-z0-9]{1,8})?[. ]*$", plain)[0]
    short = stem.encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore")
    return f"{short.strip('. ') or 'questions'}{suffix}"

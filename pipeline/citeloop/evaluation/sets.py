"""Labelled questions, from citeloop's JSONL, ragas's columns, or a sheet with references."""

import ast
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path

from pydantic import Field

from citeloop.errors import InputError
from citeloop.questionnaires import Layout, Questionnaire, read_questionnaire, read_responses
from citeloop.records import Citation, Evidence, Frozen, Question, Verdict
from citeloop.text.answers import opening_verdict, verdict_of

# Each label's column names, the most specific first.
_COLUMNS = {
    "answerable": ("answerable",),
    "or_no": ("or_no",),
    "answers": ("answers", "accepted_answers", "ground_truths"),
    "parts": ("parts",),
    "verdict": ("verdict",),
    "quotes": ("quotes",),
    "spans": ("spans",),
    "pages": ("pages", "page"),
    "sources": ("sources", "source", "reference_context_ids", "documents"),
    "reference": (
        *("reference_answer", "ground_truth", "expected_answer", "gold_answer", "correct_answer"),
        *("参考答案", "标准答案", "expected", "reference"),
    ),
    "reference_contexts": ("reference_contexts", "reference_context"),
    "kind": ("kind",),
    "labels": ("labels",),
}
# Without the columns above, a column of answers is a person's, unless these show it to be a run's.
_SIGNS_OF_A_RUN = {"contexts", "citations", "evidence"}
_LIST_ITEM = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")
_BINARY = {"1": "yes", "1.0": "yes", "0": "no", "0.0": "no"}
# What people, pandas and spreadsheets put where there is nothing.
_BLANK = re.compile(r"[-–—?]+|#?n/a|nan", re.IGNORECASE)
_PAGES = re.compile(
    r"(?:p{1,2}\.?|pages?|S\.|第)? ?(\d{1,4})(?:\.0+)?(?: ?[-–] ?(\d{1,4}))? ?页?", re.I
)
_NO_ANSWER = {"not found", "not_found", "unanswerable", "no answer", "未找到", "无法回答"}


class Labelled(Frozen):
    """A question, and whatever is known about its right answer."""

    question: Question
    answerable: bool = True
    or_no: bool = False
    """The documents are silent, but a verdict of no is as right as "not found"."""
    answers: list[str] = Field(default_factory=list)
    """Accepted short answers."""
    parts: list[str] = Field(default_factory=list)
    """Names or items that must all be given."""
    verdict: Verdict | None = None
    quotes: list[str] = Field(default_factory=list)
    """Key phrases of the answering sentences."""
    spans: list[str] = Field(default_factory=list)
    """Whole clauses that answer it."""
    pages: list[int] = Field(default_factory=list)
    sources: list[str] = Field(default_factory=list)
    reference: str = ""
    """A right answer, as a person would write it."""
    reference_contexts: list[str] = Field(default_factory=list)
    kind: str = ""
    labels: str = ""
    """Where the labels came from, as in "model-labelled"."""

    @property
    def id(self) -> str:
        return self.question.id

    def is_on_its_page(self, found: Citation | Evidence) -> bool:
        return found.page in self.pages and (found.source in self.sources or not self.sources)

    @property
    def references(self) -> list[str]:
        """Every text that an answer can be compared with."""
        return list(dict.fromkeys(filter(None, (self.reference, *self.answers))))


def read_set(path: str | PathLike[str]) -> list[Labelled]:
    """The questions of a JSONL, CSV or Excel file, in order, with their labels.

    A completed or reviewed questionnaire is a set too: its answers are the references.
    """
    path = Path(path)
    rows = read_rows(path)
    columns = {name for _, cells in rows for name in cells}
    if columns.intersection(_COLUMNS["reference"]) or _is_a_run(columns):
        return [_labelled(question, cells, path) for question, cells in rows]
    if path.suffix.lower() in (".jsonl", ".ndjson") or columns & {"user_input", "ground_truths"}:
        typed = {q.id: first_cell(cells, ("answer", "答案")) for q, cells in rows}
    else:  # a questionnaire, of which only what people wrote or approved counts
        typed = {row.question.id: row.answer for row in read_responses(path)}
    is_working_copy = {"status", "confidence", "quote"} <= columns
    return [
        _labelled(q, ({} if is_working_copy else cells) | {"reference": typed.get(q.id, "")}, path)
        for q, cells in rows
    ]


def _is_a_run(columns: set[str]) -> bool:
    """Its `answer` column is what is to be graded, and so cannot be the reference as well."""
    return not columns.isdisjoint(_SIGNS_OF_A_RUN) and "response" not in columns


def read_rows(path: Path) -> list[tuple[Question, dict[str, str]]]:
    """Each question with its cells, by column name in snake case."""
    questionnaire = _read_questions(path)
    rows = [(q, _by_plain_name(questionnaire.cells(q))) for q in questionnaire.questions]
    headings = {
        table.headings.get(table.id_column or 0, "") for table, _ in questionnaire.places.values()
    }
    if "reference" not in map(str.casefold, headings):
        return rows
    # In a questionnaire, a column "Reference" numbers the questions. In a set, it answers them.
    ids = [cells.get("id", "") for _, cells in rows]
    if not all(ids) or len(set(ids)) < len(ids):
        ids = [str(position) for position in range(1, len(rows) + 1)]
    return [
        (q.model_copy(update={"id": id}), cells) for id, (q, cells) in zip(ids, rows, strict=True)
    ]


def first_cell(cells: Mapping[str, str], names: Sequence[str]) -> str:
    """The cell of the first of these columns that there is."""
    return next((cells[name] for name in names if name in cells), "")


def says_no_answer(text: str) -> bool:
    return text.casefold().rstrip(".。") in _NO_ANSWER


def listed(cell: str, separator: str = r"\n") -> list[str]:
    """The items of a list as JSON, pandas or numpy writes it, or as a person types it."""
    if cell.startswith("[") and cell.endswith("]"):
        for parse in (json.loads, _python_list):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return [str(item) for item in parse(cell) if item not in (None, "")]
    return [item.strip() for item in re.split(separator, cell) if item.strip()]


def _python_list(cell: str) -> list[object]:
    """numpy writes no commas, and Python would join ['a' 'b'] into one item."""
    if _LIST_ITEM.sub("", cell[1:-1]).strip():
        return list(ast.literal_eval(cell))
    return [ast.literal_eval(item) for item in _LIST_ITEM.findall(cell)]


def _read_questions(path: Path) -> Questionnaire:
    try:
        return read_questionnaire(path, Layout(question_column="user_input"))  # as ragas names it
    except InputError:
        return read_questionnaire(path)


def _by_plain_name(cells: Mapping[str, str]) -> dict[str, str]:
    return {
        re.sub(r"[\W_]+", "_", name.casefold()).strip("_"): text.strip()
        for name, text in cells.items()
    }


def _labelled(question: Question, cells: Mapping[str, str], path: Path) -> Labelled:
    given = {field: first_cell(cells, names) for field, names in _COLUMNS.items()}
    label = {field: "" if _BLANK.fullmatch(text) else text for field, text in given.items()}

    def unclear(field: str, advice: str) -> InputError:
        return InputError(
            f"In {path.name}, {field} is {label[field]!r} for question {question.id}. "
            f"Write {advice}, or leave it empty."
        )

    def pages() -> Iterator[int]:
        for item in listed(label["pages"], r"[\n,;、，]| and "):
            if not (found := _PAGES.fullmatch(item)):
                raise unclear("pages", "numbers such as 3, 7-9")
            first, last = sorted((int(found[1]), int(found[2] or found[1])))
            yield from range(first, last + 1)

    def yes_or_no(field: str) -> Verdict | None:
        text = label[field]
        verdict = verdict_of(_BINARY.get(text, text))
        if text and not verdict:
            raise unclear(field, "yes or no")
        return verdict

    about = Labelled(question=question, kind=label["kind"], labels=label["labels"])
    reference, answers = label["reference"], listed(label["answers"])
    answerable = yes_or_no("answerable")
    if answerable == "no" or (not answerable and says_no_answer(reference)):
        silent = {"answerable": False, "or_no": yes_or_no("or_no") == "yes"}
        return about.model_copy(update={**silent, "verdict": yes_or_no("verdict")})
    return about.model_copy(
        update={
            "answers": answers,
            "verdict": yes_or_no("verdict") or (None if answers else opening_verdict(reference)),
            "parts": listed(label["parts"], r"[\n;]"),
            "spans": listed(label["spans"], r"\n\s*\n"),
            "pages": list(pages()),
            "quotes": listed(label["quotes"]),
            "sources": listed(label["sources"], r"[\n;]"),
            "reference": reference,
            "reference_contexts": listed(label["reference_contexts"], r"\n\s*\n"),
        }
    )

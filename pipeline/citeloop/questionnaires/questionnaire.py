"""A list of questions, from a file or from Python."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from citeloop.errors import InputError
from citeloop.questionnaires import wording
from citeloop.questionnaires.answer_types import check_types, type_named
from citeloop.questionnaires.books import BOOKS, CsvBook, open_book
from citeloop.questionnaires.follow_ups import leans_on
from citeloop.questionnaires.layout import AUTOMATIC, Layout
from citeloop.questionnaires.selection import select_tables
from citeloop.questionnaires.sheets import NO_SECTION, Book, Outline, SheetSection
from citeloop.questionnaires.tables import Form, QuestionTable
from citeloop.records import Question
from citeloop.storage.files import read_text
from citeloop.text.answers import folded

MAX_QUESTIONS = 100_000

_JSON_LINES = (".jsonl", ".ndjson")
_TEXT = (".txt", ".md", "")
_LINE_END = re.compile(r"\r\n?|\n")
_REFERENCE = re.compile(r"\b[A-Z&]{2,8}-\d+(?:\.\d+)*\b")
_BULLET = re.compile(r"^(?:[-*•]|\d{1,4}[.)])\s+")


class Place(NamedTuple):
    table: QuestionTable
    row: int


@dataclass(frozen=True)
class Questionnaire:
    questions: list[Question]
    """In order, with unique ids."""
    path: Path | None = None
    book: Book | None = field(default=None, repr=False)
    places: Mapping[str, Place] = field(default_factory=dict, repr=False)
    """Where each question stands in the book, by id."""
    fields: Mapping[str, Mapping[str, str]] = field(default_factory=dict, repr=False)
    """Each question's line of a JSONL file, by id."""
    left_out: Sequence[str] = ()
    """A line for each sheet or row that is not asked, with the reason."""

    @classmethod
    def of(cls, questions: Iterable[str | Question]) -> "Questionnaire":
        """Questions given in Python. Those without an id are numbered from 1."""
        given = [Question(text=item) if isinstance(item, str) else item for item in questions]
        ids = _unique_ids([q.id if "id" in q.model_fields_set else "" for q in given])
        return cls([q.model_copy(update={"id": id}) for q, id in zip(given, ids, strict=True)])

    def form(self, id: str) -> Form:
        """The cells that a question has for its answer. One from a plain list has none."""
        return self.places[id].table.form(self.places[id].row) if id in self.places else Form()

    def cells(self, question: Question) -> Mapping[str, str]:
        """The question's row by heading. Of a JSONL line, what is not a string comes as JSON."""
        if question.id not in self.places:
            return self.fields.get(question.id, {})
        table, row = self.places[question.id]
        return {name: table.sheet.text(row, column) for column, name in table.names.items()}


class _Item(NamedTuple):
    text: str
    label: str = ""
    section: SheetSection = NO_SECTION
    sheet: str = ""
    document: str = ""
    type: str = ""


def read_questionnaire(path: Path, layout: Layout = AUTOMATIC) -> Questionnaire:
    """Read a workbook, a Word, CSV, TSV or JSONL file, or text with a question on each line."""
    suffix = path.suffix.lower()
    if suffix in BOOKS:
        return from_book(open_book(path), layout, path)
    if suffix not in _JSON_LINES + _TEXT:
        raise InputError(
            f"Cannot read questions from {path.name}. Save it as .xlsx, .docx, .csv or .txt."
        )
    text = read_text(path)
    lines = ["" if wording.is_markup(line) else line for line in _LINE_END.split(text)]
    if suffix in _JSON_LINES:
        return _from_json_lines(lines, layout, path)
    if "\t" in lines[0] and any(map(_is_question_heading, lines[0].split("\t"))):
        return from_book(CsvBook.parse(text, path.name), layout, path)  # Excel's "Unicode text"
    return Questionnaire(_questions(list(_text_items(lines)), path), path)


def from_book(book: Book, layout: Layout, path: Path) -> Questionnaire:
    tables, left_out = select_tables(book.sheets, layout, path.name, has_ledger=bool(book.ledger()))
    found = from_tables(book, tables, path)
    types = {id: table.under("type", row) for id, (table, row) in found.places.items()}
    return replace(found, left_out=[*left_out, *check_types(types, path.name)])


def from_tables(book: Book, tables: Sequence[QuestionTable], path: Path) -> Questionnaire:
    places = [Place(table, row) for table in tables for row in table.rows]
    items = [
        _Item(
            table.question(row),
            table.label(row),
            table.rows[row],
            table.sheet.name,
            table.under("document", row),
            table.under("type", row),
        )
        for table, row in places
    ]
    questions = _questions(items, path)
    by_id = {question.id: place for question, place in zip(questions, places, strict=True)}
    return Questionnaire(questions, path, book, by_id)


def _text_items(lines: Iterable[str]) -> Iterator[_Item]:
    outline = Outline()
    for at, line in enumerate(filter(None, map(str.strip, lines))):
        if re.match(r"#+\s", line) and not wording.ends_in_question_mark(line):
            outline.enter(line.lstrip("#").strip())
        elif at > 0 or not _is_question_heading(line):
            yield _Item(_BULLET.sub("", line), section=outline.take())


def _is_question_heading(text: str) -> bool:
    return wording.question_tier(text) == 0


def _from_json_lines(lines: Sequence[str], layout: Layout, path: Path) -> Questionnaire:
    wanted = layout.question_column or "question"
    rows, items = [], []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        row = _json_fields(line, f"Line {number} of {path.name}")
        by_name = {folded(name): value.strip() for name, value in row.items()}
        if not (text := by_name.get(folded(wanted))):
            raise InputError(
                f"Line {number} of {path.name} has no {wanted!r}. Its fields are: "
                f"{', '.join(row)}. Fill it in, or choose a field with --question-column."
            )
        rows.append(row)
        label, section, document, type = (
            by_name.get(name, "") for name in ("id", "section", "document", "type")
        )
        items.append(_Item(text, label, SheetSection(section), "", document, type))
    questions = _questions(items, path)
    fields = {question.id: row for question, row in zip(questions, rows, strict=True)}
    types = {question.id: item.type for question, item in zip(questions, items, strict=True)}
    return Questionnaire(questions, path, fields=fields, left_out=check_types(types, path.name))


def _json_fields(line: str, place: str) -> dict[str, str]:
    try:
        fields = {
            name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            for name, value in json.loads(line).items()
            if value is not None
        }
        "".join(fields.values()).encode()  # half of a surrogate pair could never be written out
    except (ValueError, AttributeError, RecursionError) as error:
        raise InputError(
            f'{place} is not a JSON object. Write each line as {{"id": "1", "question": "…"}}.'
        ) from error
    return fields


def _questions(items: Sequence[_Item], path: Path) -> list[Question]:
    if not items:
        raise InputError(f"{path.name} has no questions. Put one on each line.")
    if len(items) > MAX_QUESTIONS:
        raise InputError(f"{path.name} has over {MAX_QUESTIONS:,} questions. Split it.")
    sheets_using = Counter(label for label, _ in {(item.label, item.sheet) for item in items})
    labels = [
        f"{item.sheet}!{item.label}" if item.label and sheets_using[item.label] > 1 else item.label
        for item in items
    ]
    items = [i._replace(text=_LINE_END.sub("\n", i.text).replace("\xa0", " ")) for i in items]
    leanings = list(_leanings(items, is_data_set=path.suffix.lower() in _JSON_LINES))
    # The same words under two sections, or on two sheets, are two questions.
    homes = defaultdict[tuple[str, str], set[tuple[str, str, str]]](set)
    for item, (previous, _) in zip(items, leanings, strict=True):
        homes[folded(item.text), previous].add(_home(item))
    questions = []
    for item, id, (previous, leans) in zip(items, _unique_ids(labels), leanings, strict=True):
        places = homes[folded(item.text), previous]
        section = _distinct_section(item, places)
        questions.append(
            Question(
                id=id,
                text=item.text,
                previous=previous,
                section=section,
                leans_on_section=bool(section) and not previous and (leans or len(places) > 1),
                document=item.document or None,
                type=type_named(item.type),
            )
        )
    return questions


def _leanings(items: Sequence[_Item], *, is_data_set: bool) -> Iterator[tuple[str, bool]]:
    """For each item, the question that it leans on, and whether it leans on anything."""
    by_label = {item.label: item.text for item in items}
    anchor = _Item("")
    for item in items:
        # Several follow-ups in a row all lean on the last question that stands by itself.
        is_near = _home(anchor) == _home(item) and anchor.document == item.document
        above = anchor.text if is_near else ""
        cited = (label for label in _REFERENCE.findall(item.text) if label != item.label)
        previous = next(filter(None, map(by_label.get, cited)), "")
        is_unordered = is_data_set and not item.section.title
        leans = bool(previous) or leans_on(
            item.text, above or item.section.title, is_unordered=is_unordered
        )
        previous = previous or (above if leans else "")
        anchor = anchor if previous else item
        yield previous, leans


def _home(item: _Item) -> tuple[str, str, str]:
    return item.sheet, item.section.parent, item.section.title


def _distinct_section(item: _Item, places: Collection[tuple[str, str, str]]) -> str:
    """Its title, after as much of its parent's and its sheet's as tells these places apart."""
    depth = next(n for n in (1, 2, 3) if len({place[-n:] for place in places}) == len(places))
    return ": ".join(filter(None, _home(item)[-depth:]))


def _unique_ids(labels: Sequence[str]) -> list[str]:
    """Each label as it is, a missing one as its position, and a repeated one as "7 (2)"."""
    reserved, uses = set(labels), Counter[str]()
    ids: dict[str, None] = {}
    for position, label in enumerate(labels, 1):
        id = stem = label or str(position)
        while id in ids or (id != label and id in reserved):
            uses[stem] += 1
            id = f"{stem} ({uses[stem] + 1})"
        ids[id] = None
    return list(ids)

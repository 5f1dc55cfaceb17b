"""A file that citeloop filled before, with each row traced to what was written there."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from citeloop.errors import InputError
from citeloop.questionnaires.books import open_book
from citeloop.questionnaires.edits.ledger import (
    Ledger,
    Origin,
    fingerprint,
    joint_fingerprint,
    ledgers_in,
    load_beside,
)
from citeloop.questionnaires.edits.traced_row import TracedRow
from citeloop.questionnaires.layout import AUTOMATIC, Layout
from citeloop.questionnaires.questionnaire import from_tables
from citeloop.questionnaires.selection import select_tables
from citeloop.questionnaires.sheets import Book, Sheet
from citeloop.questionnaires.tables import QuestionTable
from citeloop.records import Question

Item = TypeVar("Item")


@dataclass
class FilledFile:
    book: Book
    ledger: Ledger | None
    rows: list[TracedRow]
    """Those of the tables that have citeloop's columns, if any have."""

    @cached_property
    def tables(self) -> dict[str, QuestionTable]:
        return {row.table.sheet.name: row.table for row in self.rows}

    def as_asked(self, row: TracedRow) -> Question:
        """The question in the context that it had, since sorting gives a row other neighbours."""
        if row.origin is None:
            return row.question
        previous, section = (
            self._texts.get(mark, "") for mark in (row.origin.previous, row.origin.section)
        )
        return row.question.model_copy(update={"previous": previous, "section": section})

    @cached_property
    def _texts(self) -> dict[str, str]:
        questions = [row.question for row in self.rows]
        read = (text for question in questions for text in (question.text, question.section))
        return _cell_texts(self.book) | {fingerprint(text): text for text in read}


def open_filled(
    path: Path, layout: Layout, ledger_file: Path | None, *, may_be_renamed: bool = False
) -> FilledFile:
    """A CSV file that `may_be_renamed` is given the likeliest ledger beside `ledger_file`."""
    book = open_book(path)
    ledger = Ledger.decode(book.ledger()) or load_beside(ledger_file, path)
    if ledger is None and ledger_file and may_be_renamed:
        ledger = _ledger_of_original(book, ledger_file.parent)
    tables = [table for sheet in book.sheets if (table := _filled_table(sheet, ledger, layout))]
    if not tables:
        return FilledFile(book, ledger, [])
    found = from_tables(book, tables, path)
    rows = [TracedRow(question, *found.places[question.id]) for question in found.questions]
    trace(rows, ledger)
    return FilledFile(book, ledger, rows)


def identify(question: Question) -> Origin:
    parts = (question.id, question.text, question.previous, question.section)
    return Origin(*map(fingerprint, parts))


def trace(rows: Sequence[TracedRow], ledger: Ledger | None) -> None:
    """Find each row in the ledger, wherever sorting has put it and whichever cells were edited."""
    if ledger is None:
        return
    seen = [
        (
            identify(row.question)._replace(rest=row.rest),
            *(fingerprint(row.texts.get(role, "")) for role in ("answer", "quote")),
        )
        for row in rows
    ]
    known = [(o, e.cells.get("answer", ""), e.cells.get("quote", "")) for o, e in ledger.rows]
    keys: list[Callable[[Origin, str, str], Hashable]] = [
        lambda o, answer, quote: (o.id, o.text, o.previous, o.section, o.rest, answer, quote),
        lambda o, _, quote: (o.text, o.rest, quote) if quote else None,
        lambda o, *_: (o.text, o.rest, o.previous, o.section),
        lambda o, *_: (o.text, o.rest),
        lambda o, _, quote: (o.text, quote) if quote else None,
        lambda o, *_: (o.text, o.id),
        lambda o, *_: o.text,
        lambda _, answer, quote: (answer, quote) if quote else None,  # the question was reworded
    ]
    unpacking = [lambda item, key=key: key(*item) for key in keys]
    for at, match in pair_up(seen, known, unpacking).items():
        rows[at].origin, rows[at].entry = ledger.rows[match]


def pair_up(
    left: Sequence[Item], right: Sequence[Item], keys: Iterable[Callable[[Item], Hashable]]
) -> dict[int, int]:
    """Match positions one to one by each key in turn. Equal keys pair in order, and None never."""
    pairs: dict[int, int] = {}
    for key in keys:
        if len(pairs) in (len(left), len(right)):
            break
        taken = set(pairs.values())
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for at, item in enumerate(right):
            if at not in taken and (value := key(item)) is not None:
                waiting[value].append(at)
        for at, item in enumerate(left):
            if at not in pairs and (queue := waiting.get(key(item))):
                pairs[at] = queue.popleft()
    return pairs


def other_content(book: Book, rows: Iterable[TracedRow]) -> Iterator[tuple[str, str]]:
    """The fingerprint and the place of all that stands outside the questions' rows."""
    tables = {row.table.sheet.name: row.table for row in rows}
    for sheet in book.sheets:
        yield from sheet_content(sheet, tables.get(sheet.name))
    for remark in filter(str.strip, book.remarks()):
        yield remark_fingerprint(remark), "a comment or text box"


def sheet_content(sheet: Sheet, table: QuestionTable | None) -> Iterator[tuple[str, str]]:
    """One sheet's share of `other_content`."""
    heading_rows = {0, *table.heading_rows} if table else set()
    for number, cells in sheet.rows.items():
        place = sheet.name_row(number)
        if table and number in heading_rows:
            ours = (table.question_column, table.answer_column, *table.added.values())
            yield from ((fingerprint(cells[at]), place) for at in cells if at not in ours)
        elif not table or number not in table.rows:
            texts = [text for at, text in cells.items() if (number, at) not in sheet.formulas]
            if texts:
                yield joint_fingerprint(texts), place
    if sheet.formulas:
        yield fingerprint(f"{len(sheet.formulas)} formulas"), f"the formulas of {sheet.name!r}"


def remark_fingerprint(remark: str) -> str:
    return fingerprint("".join(remark.split()))


def _filled_table(sheet: Sheet, ledger: Ledger | None, layout: Layout) -> QuestionTable | None:
    """Try the columns that were used in writing, then the user's flags, then the headings."""
    texts = {text for cells in sheet.rows.values() for text in cells.values()}
    if not any(text.strip().casefold().startswith(("status", "review")) for text in texts):
        return None
    layouts = [replace(layout, sheet=None), AUTOMATIC]
    for name, (question, answer, *comments) in ledger.columns.items() if ledger else ():
        known = Layout(None, question, answer, None, *comments)
        layouts.insert(0 if name == sheet.name else len(layouts), known)
    asked = {origin.text for origin, _ in ledger.rows} if ledger else set()
    fallback = None
    for candidate in dict.fromkeys(layouts):
        try:
            [table], _ = select_tables(
                [replace(sheet, hidden=False)], candidate, "", has_ledger=bool(ledger)
            )
        except InputError:
            continue
        if table.added:
            # A column's letter is wrong once a reviewer has inserted another before it.
            if not asked or any(fingerprint(table.question(row)) in asked for row in table.rows):
                return table
            fallback = fallback or table
    return fallback


def _cell_texts(book: Book) -> dict[str, str]:
    cells = (text for sheet in book.sheets for row in sheet.rows.values() for text in row.values())
    return {fingerprint(text): text.strip() for text in cells}


def _ledger_of_original(book: Book, folder: Path) -> Ledger | None:
    """A reviewer often sends a CSV file back under another name, which has no ledger."""
    texts = _cell_texts(book)

    def likeness(ledger: Ledger) -> int:
        return sum(o.text in texts and e.cells.get("quote") in texts for o, e in ledger.rows)

    best = max(ledgers_in(folder), key=likeness, default=None)
    return best if best and likeness(best) else None

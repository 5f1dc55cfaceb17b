"""Results as a person reads them on a terminal. Users' text is never taken for markup."""

import re
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from citeloop.records import GradedPassage, Record, Skipped, Trace, place_of

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_STATUS_STYLES = {"answered": "green", "not_found": "yellow", "error": "red"}
_FLAG_NOTES = {
    "to_decide": "yours to decide",
    "partial": "it covers only a part of the question",
    "conflict": "the documents disagree",
    "approved": "approved by a person",
    "suggested": "suggested from a similar approved question",
    "review": "review it again",
    "web": "from the web",
}
_LEAD_CHARACTERS = 200


def printable(text: str) -> str:
    """The text without the control characters by which a document could drive the terminal."""
    return _CONTROL.sub("", text)


def print_record(record: Record) -> None:
    _print(_answer(record))
    _print(_support(record), indent=2)


def print_table(records: Iterable[Record]) -> None:
    table = Table("ID", "Question", "Answer", "Quote and source", show_lines=True)
    for column in table.columns:
        column.overflow = "fold"
    for record in records:
        table.add_row(_text(record.id), _text(record.question), _answer(record), _support(record))
    Console().print(table)


def print_passages(passages: Sequence[GradedPassage]) -> None:
    for rank, passage in enumerate(passages, 1):
        _print(_text(f"{rank}. {place_of(passage)} (grade {_grade(passage)})", "bold"))
        _print(_text(passage.text + "\n"), indent=3)


def print_trace(trace: Trace) -> None:
    for number, round_ in enumerate(trace.rounds, 1):
        _print(_text(f"Round {number}{' (web)' if round_.web else ''}", "bold"))
        lines = [f"query: {query}" for query in round_.queries]
        lines += [f"grade {_grade(p)}  {place_of(p)}" for p in round_.passages[:5]]
        missing = f"; missing: {round_.missing}" if round_.missing else ""
        lines.append("sufficient" if round_.sufficient else f"not sufficient{missing}")
        _print(_text("\n".join(lines)), indent=2)
    for reason in trace.rejected:
        _print(_text(f"Rejected a draft: {reason}"))
    if trace.withheld:
        _print(_text(f"Withheld an answer with confidence {trace.withheld.confidence:.2f}."))
    _print(_text(f"Stopped because {trace.stopped}.\n"))


def unread_lines(skipped: Sequence[Skipped]) -> list[str]:
    return [printable(f"Not read: {item.source}: {item.reason}") for item in skipped]


def _answer(record: Record) -> Text:
    style = _STATUS_STYLES[record.status]
    verdict = f"[{record.verdict}] " if record.verdict else ""
    said = {"not_found": "Not found.", "error": f"Error: {record.error}"}
    notes = [_FLAG_NOTES[flag] for flag in record.flags]
    if record.confidence is not None:
        notes.insert(0, f"confidence {record.confidence:.2f}")
    return _text(said.get(record.status, f"{verdict}{record.answer}"), style) + _text(
        f" ({'; '.join(notes)})" if notes else "", "dim"
    )


def _support(record: Record) -> Text:
    lines = []
    for citation in record.citations:
        lines += [_text(f"“{citation.quote}”"), _text(f"— {place_of(citation)}", "cyan")]
    if record.note:
        lines.append(_text(record.note, "dim"))
    if record.status == "not_found" and record.evidence:
        lead = record.evidence[0]
        start = " ".join(lead.text.split())
        start = f"{start[:_LEAD_CHARACTERS]}…" if start[_LEAD_CHARACTERS:] else start
        lines.append(_text(f"A lead, not an answer: {place_of(lead)}: {start}", "dim"))
    return Text("\n").join(lines)


def _grade(passage: GradedPassage) -> str:
    return "none" if passage.grade is None else f"{passage.grade:.2f}"


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def _print(text: Text, indent: int = 0) -> None:
    console = Console()
    if not text:
        return
    if console.is_terminal:
        console.print(Padding(text, (0, 0, 0, indent), expand=False))
    else:  # a pipe gets whole lines, so that a quote can be searched for
        console.print(
            Text("\n").join(Text(" " * indent) + line for line in text.split()), soft_wrap=True
        )

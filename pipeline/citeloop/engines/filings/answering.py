"""A grader and an answerer that go by the statements' rows where those decide a question."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from citeloop.engines.filings.lookup import Lookup
from citeloop.engines.filings.questions import Filings
from citeloop.engines.filings.statements import StatementRow
from citeloop.ports import Answerer, Draft, Grader, Grading, Hit, Inquiry, Quote

_PLACES_BEFORE_THE_STATEMENTS = 3


class RankingGrader(Grader, Protocol):
    def rank(self, inquiry: Inquiry, hits: Sequence[Hit], limit: int) -> list[Hit]: ...


class FilingGrader:
    def __init__(self, grader: RankingGrader, filings: Filings) -> None:
        self._grader, self._filings = grader, filings

    def rank(self, inquiry: Inquiry, hits: Sequence[Hit], limit: int) -> list[Hit]:
        deciding, others = _split(self._filings.read(inquiry).lookup, hits)
        return [*deciding, *self._grader.rank(inquiry, others, limit)][:limit]

    def grade(self, inquiry: Inquiry, hits: Sequence[Hit]) -> Grading:
        lookup = self._filings.read(inquiry).lookup
        deciding, others = _split(lookup, hits)
        if deciding:
            return Grading([*deciding, *others], deciding, sufficient=True)
        grading = self._grader.grade(inquiry, hits)
        # A reader wants the figures beside what is said about them.
        best, others = (
            grading.hits[:_PLACES_BEFORE_THE_STATEMENTS],
            grading.hits[_PLACES_BEFORE_THE_STATEMENTS:],
        )
        rows = set(lookup.passages)
        return replace(grading, hits=best + sorted(others, key=lambda hit: hit.passage not in rows))


class FilingAnswerer:
    def __init__(self, answerer: Answerer, filings: Filings) -> None:
        self._answerer, self._filings = answerer, filings

    def answer(self, inquiry: Inquiry, kept: Sequence[Hit], rejected: Sequence[str]) -> Draft:
        asked = self._filings.read(inquiry)
        lookup = asked.lookup
        if lookup.decides and {hit.passage for hit in kept}.issuperset(lookup.passages):
            return _from_rows(lookup)
        draft = self._answerer.answer(inquiry, kept, rejected)
        in_reports = {hit.passage.id for hit in kept if hit.passage.source in asked.reports}
        quotes_a_report = any(quote.passage_id in in_reports for quote in draft.quotes)
        evidence = "\n".join(quote.text for quote in draft.quotes)
        if draft.answer and quotes_a_report and lookup.is_left_open_by(draft.answer, evidence):
            flags = tuple(dict.fromkeys([*draft.flags, "to_decide"]))
            return replace(draft, answer=evidence, verdict=None, flags=flags)
        return draft


def _split(lookup: Lookup, hits: Sequence[Hit]) -> tuple[list[Hit], list[Hit]]:
    """The hits whose rows decide the question, if any do, and the others."""
    first_hits = {hit.passage: hit for hit in reversed(hits)}
    deciding = lookup.passages if lookup.decides else []
    graded = [replace(first_hits[p], grade=1.0) for p in deciding if p in first_hits]
    return graded, [hit for hit in hits if hit.passage not in deciding]


def _from_rows(lookup: Lookup) -> Draft:
    quotes = tuple(Quote(row.text, row.passage.id) for row in lookup.rows)
    if lookup.figure:
        return Draft(lookup.figure, quotes)
    names_reports = len({row.passage.source for row in lookup.rows}) > 1
    lines = [
        f"{row.passage.title}: {_spelled_out(row)}" if names_reports else _spelled_out(row)
        for row in lookup.rows
    ]
    lines += [f"No row was found for {name.replace('_', ' ')}." for name in lookup.missing]
    return Draft("\n".join(lines), quotes, flags=("to_decide",))


def _spelled_out(row: StatementRow) -> str:
    """For example "Inventories, in millions: 4,946 (2022), 6,580 (2021)"."""
    figures = ", ".join(f"{figure} ({year})" for year, figure in row.by_year.items())
    if not figures:
        columns = f" (columns: {row.statement.columns})" if row.statement.columns else ""
        figures = ", ".join(row.figures) + columns
    return f"{row.label}{f', in {row.scale}s' if row.scale else ''}: {figures}"

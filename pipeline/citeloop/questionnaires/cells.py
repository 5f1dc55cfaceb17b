"""How a record reads in a row of cells, and how those cells are read back."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from urllib.parse import quote as url_quoted

from citeloop.questionnaires import wording
from citeloop.questionnaires.drop_downs import opening_value, value_for, words_of
from citeloop.questionnaires.sheets import Cell, Look
from citeloop.questionnaires.tables import CHOICE, Form, Role
from citeloop.records import Citation, Record
from citeloop.text.answers import (
    brief,
    in_turn,
    opening_verdict,
    repeats_its_quotes,
    split_verdict,
    spoken,
    verdict_of,
)

Linker = Callable[[str], str]

SUGGESTED = "Suggested: "
TO_DECIDE = "to decide"
CHANGED = "changed since review"
KEPT = "kept"
LEAD = "Lead, not an answer: "
"""Starts the quote of a row that was not found, in files that version 1 of the ledger describes."""

_UNDECIDED = frozenset(("to_decide", "suggested", "conflict"))
_LONGEST_LINK = 2_000
_SOURCE = re.compile(
    r"(?P<source>.+?)(?:(?: ·|,)? (?:p\.|page) ?(?P<page>\d{1,9}))?(?: · (?P<location>.+))?",
    re.DOTALL,
)
_NOTE = " — "


def render(record: Record, form: Form, link_to: Linker) -> dict[Role, Cell]:
    """Passages that are only leads stay out, since they may be about anything."""
    cells = {role: Cell(text) for role, text in answer_texts(record, form).items()}
    cells |= {"status": _status(record, form), "confidence": Cell("", "percent")}
    cells |= {"quote": Cell(""), "source": Cell(""), "review": Cell("")}
    if record.status != "answered":
        return cells
    if record.confidence is not None:
        cells["confidence"] = Cell(f"{record.confidence:.2f}", "percent")
    if cited := record.citations:
        cells["quote"] = Cell(_numbered([citation.quote for citation in cited]))
        sources = _numbered([_place(citation) for citation in cited])
        # A cell holds just one link, and LibreOffice shows a linked cell on one line.
        cells["source"] = Cell(sources, link=link_to(cited[0].source) if len(cited) == 1 else "")
    elif "approved" in record.flags:
        look: Look = "open" if "review" in record.flags else "aside"
        cells["source"] = Cell(record.note or "Approved by a person, without a source", look)
    return cells


def answer_texts(record: Record, form: Form) -> dict[Role, str]:
    """What goes into the customer's own cells."""
    said = spoken(record) if record.status == "answered" else ""
    is_decided = _UNDECIDED.isdisjoint(record.flags)
    if is_decided:
        texts = split_answer(said, form, record.question, has_verdict=bool(record.verdict))
    else:
        is_suggested = "suggested" in record.flags
        # Evidence to decide on reads better as a comment, and a suggestion as an answer.
        is_comment = form.values is not None or ("explanation" in form.columns and not is_suggested)
        texts = {"answer": "", "explanation": ""}
        texts["explanation" if is_comment else "answer"] = SUGGESTED * is_suggested + said
    given = {wording.plain(heading): value for heading, value in record.choices.items()}
    for heading, values in form.choices.items():
        wanted = given.get(wording.plain(heading), "" if record.verdict else said)
        texts[CHOICE + heading] = opening_value(wanted, values)[0] if is_decided and said else ""
    if "explanation" not in form.columns:
        del texts["explanation"]
    return texts


def split_answer(said: str, form: Form, question: str, *, has_verdict: bool) -> dict[Role, str]:
    """A decided answer as the text of the answer cell and that of the comments cell."""
    word, rest = split_verdict(said) if has_verdict else ("", said)
    if form.values is None:
        value, rest = (word, rest) if word and "explanation" in form.columns else (said, "")
    else:
        value, after = opening_value(said, form.values)
        if not value and (verdict := verdict_of(word)):
            value = value_for(verdict, form.values, question)
            after = opening_value(rest, [value])[1]
        rest = after if value else said
    if value and word and said.startswith(word + ","):  # "Yes, we do." becomes two sentences
        rest = rest[:1].upper() + rest[1:]
    return {"answer": value, "explanation": rest}


def join_answer(texts: Mapping[Role, str], form: Form) -> str:
    """The answer cell and the comments cell as one text, which `split_answer` parts again."""
    answer, explanation = (
        texts.get(role, "").removeprefix(SUGGESTED) for role in ("answer", "explanation")
    )
    if form.values is not None or verdict_of(words_of(answer)):  # a CSV file has "1) Yes" too
        answer = words_of(answer)
    chosen, opening = verdict_of(answer), opening_verdict(explanation)
    if chosen and chosen == opening:
        explanation = split_verdict(explanation)[1]
    elif chosen and opening and texts["explanation"].startswith(SUGGESTED):
        explanation = ""  # a person has chosen against the suggestion
    return in_turn(answer, explanation)


def is_undecided(record: Record, form: Form) -> bool:
    if record.status != "answered":
        return False
    is_unlisted = form.values is not None and not answer_texts(record, form)["answer"]
    return is_unlisted or "to_decide" in record.flags or "suggested" in record.flags


def _status(record: Record, form: Form) -> Cell:
    if record.status == "error":
        return Cell(f"error: {record.error or 'unknown'}", "bad")
    if "rejected" in record.flags:
        return Cell("rejected", "bad")
    if record.status == "not_found":
        return Cell(labelled("not found", record) + _note(record), "absent")
    undecided = is_undecided(record, form)
    is_doubtful = undecided or not {"conflict", "review", "partial"}.isdisjoint(record.flags)
    look: Look = "open" if is_doubtful else "good"
    status = labelled(TO_DECIDE if undecided else "answered", record)
    has_no_cell = form.values is not None and "explanation" not in form.columns
    if undecided and has_no_cell and not repeats_its_quotes(record):
        status += f": {brief(spoken(record))}"
    return Cell(status + _note(record), look)


def _note(record: Record) -> str:
    """What a reviewer should know of an approval, unless the Source cell says it."""
    is_in_source = "approved" in record.flags and not record.citations
    return _NOTE + record.note if record.note and not is_in_source else ""


def labelled(status: str, record: Record) -> str:
    implied = ("to_decide", "review") if status == CHANGED else ("to_decide",)
    return ", ".join([status, *(flag for flag in record.flags if flag not in implied)])


def parse_status(text: str) -> set[str]:
    """The status and the flags of a cell such as "to decide, suggested: Yes"."""
    return set(text.partition(_NOTE)[0].partition(":")[0].split(", "))


def parse_citations(quotes: str, sources: str) -> list[Citation]:
    if not quotes or not sources or quotes.startswith(LEAD):
        return []
    places = _unnumbered(sources.removeprefix("Lead: "))
    texts = _unnumbered(quotes) if sources.startswith("[1] ") else [quotes]
    return [
        Citation.model_validate({**parts.groupdict(), "quote": text})
        for place, text in zip(places, texts, strict=False)
        if text and (parts := _SOURCE.fullmatch(place))
    ]


def linker(docs: Path | None, output: Path, *, discreet: bool = False) -> Linker:
    """Links are relative. A `discreet` one is left out if it would name a folder above `docs`."""
    if docs and discreet and not output.resolve().is_relative_to(docs.resolve().parent):
        docs = None

    @cache
    def link_to(source: str) -> str:
        if source.startswith(("https://", "http://")):
            link = url_quoted(source, safe="%/:?#[]@!$&'()*+,;=")
            return link if len(link) <= _LONGEST_LINK else ""
        if docs is None:
            return ""
        file = docs.resolve() if docs.is_file() else docs.resolve() / source
        if not os.access(file, os.F_OK):
            return ""
        if file.anchor != output.resolve().anchor:
            return file.as_uri()
        relative = os.path.relpath(file, output.parent.resolve())
        return url_quoted(os.fsencode(Path(relative).as_posix()))

    return link_to


def _place(cited: Citation) -> str:
    page = f"p. {cited.page}" if cited.page else None
    return " · ".join(filter(None, (cited.source, page, cited.location)))


def _numbered(texts: Sequence[str]) -> str:
    if len(texts) == 1:
        return texts[0]
    return "\n".join(f"[{number}] {text}" for number, text in enumerate(texts, 1))


def _unnumbered(text: str) -> list[str]:
    if not text.startswith("[1] "):
        return [text]
    texts: list[str] = []
    rest = text.removeprefix("[1] ")
    while rest:
        first, _, rest = rest.partition(f"\n[{len(texts) + 2}] ")
        texts.append(first.strip())
    return texts

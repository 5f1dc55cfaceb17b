"""A run as one HTML page: a list with what most needs a person's eye first, or a grid."""

import re
import unicodedata
from datetime import date
from difflib import SequenceMatcher
from functools import reduce
from pathlib import Path

from markupsafe import Markup

from citeloop.errors import InputError
from citeloop.grid.cells import cell_of, heading_of, wordy_columns
from citeloop.pages import render
from citeloop.questionnaires.cells import linker
from citeloop.records import Citation, Evidence, Record
from citeloop.runs.run import Run
from citeloop.storage.files import check_writable, is_sealed, sealed, write_atomically
from citeloop.text.answers import repeats_its_quotes, spoken
from citeloop.text.scripts import HAN

_UNSEALED_REPORT = b'<meta name="citeloop-page" content="answers">'
"""The mark of version 0.1's reports."""
_DOUBTS = ("review", "suggested", "to_decide", "partial")
_WORD = re.compile(rf"[^\W{HAN}]+(?:[.,]\d+)*|\s+|.")


def check_report(output: Path) -> None:
    check_writable(output)
    page = output.read_bytes() if output.exists() else b""
    if page and not is_sealed(page) and _UNSEALED_REPORT not in page:
        raise InputError(
            f"{output} is not a report as citeloop wrote it, and may hold someone's work. "
            "Move it away, or choose another output."
        )


def write_report(run: Run, output: Path, docs: Path) -> None:
    check_report(output)
    link_to = linker(docs, output)

    def link_to_page(found: Citation | Evidence) -> str:
        link = link_to(found.source)
        is_pdf = found.page and link.lower().endswith(".pdf")
        return f"{link}#page={found.page}" if is_pdf else link

    answered = (r for r in run.records if r.status == "answered" and "conflict" not in r.flags)
    page = render(
        "grid.html" if run.grid else "answers.html",
        run=run,
        name=run.questionnaire.path.name if run.questionnaire.path else "Answers",
        collection=docs.name,
        today=date.today(),
        folder_checksum=_checksum(output.parent),
        answers=sorted(answered, key=_certainty),
        backgrounds={question.id: question.background for question in run.questions},
        cell_of=cell_of,
        heading_of=heading_of,
        wordy_columns=wordy_columns,
        link_to=link_to,
        link_to_page=link_to_page,
        passages_of=_passages_of,
        with_changes_marked=with_changes_marked,
        repeats_its_quotes=repeats_its_quotes,
        spoken=spoken,
    )
    write_atomically(output, sealed(f"{page}\n".encode(errors="replace")))


def with_changes_marked(before: str, after: str) -> tuple[Markup, Markup]:
    """Both texts as HTML, with the words that only one has in <del> or <ins>."""
    old, new = _WORD.findall(before), _WORD.findall(after)
    was, now = Markup(), Markup()
    for step, *at in SequenceMatcher(None, old, new).get_opcodes():
        gone, come = "".join(old[at[0] : at[1]]), "".join(new[at[2] : at[3]])
        was += Markup("<del>%s</del>") % gone if gone and step != "equal" else gone
        now += Markup("<ins>%s</ins>") % come if come and step != "equal" else come
    return was, now


def _checksum(folder: Path) -> int:
    """Of its name, as answers.js works it out to tell whether the page is still in that folder."""
    name = unicodedata.normalize("NFC", folder.resolve().name)
    return reduce(lambda total, letter: (total * 31 + ord(letter)) % 1_000_003, name, 0)


def _certainty(record: Record) -> tuple[bool, list[bool], float]:
    undoubted = [flag not in record.flags for flag in _DOUBTS]
    return record.flags == ["approved"], undoubted, record.confidence or 0


def _passages_of(record: Record) -> dict[tuple[str, str], list[Citation]]:
    """The citations by source and passage. One outside the evidence is its own passage."""
    passages: dict[tuple[str, str], list[Citation]] = {}
    for cited in record.citations:
        there = (
            e.text for e in record.evidence if (e.source, e.page) == (cited.source, cited.page)
        )
        text = next((text for text in there if cited.quote in text), cited.quote)
        passages.setdefault((cited.source, text), []).append(cited)
    return passages

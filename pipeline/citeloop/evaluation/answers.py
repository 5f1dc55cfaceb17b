"""Answers that exist already: citeloop's JSONL, or ragas's columns from any other pipeline."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from pathlib import Path

from pydantic import ValidationError

from citeloop.errors import InputError
from citeloop.evaluation.sets import Labelled, first_cell, listed, read_rows, says_no_answer
from citeloop.records import Citation, Evidence, Question, Record
from citeloop.storage.files import read_text
from citeloop.text.answers import folded, opening_verdict


def read_answers(path: Path, questions: Sequence[Labelled]) -> list[Record]:
    """The records of the file, each under the id of the question that it answers."""
    text = read_text(path) if path.suffix.lower() in (".jsonl", ".ndjson") else ""
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if lines and '"status"' in lines[0][1]:
        records = [_record(line, f"Line {number} of {path.name}") for number, line in lines]
    else:
        records = _from_columns(path)
    records = _under_ids_of(questions, records)
    if {record.id for record in records}.isdisjoint(labelled.id for labelled in questions):
        raise InputError(f"{path.name} answers none of the set's questions. Check both files.")
    return records


def _under_ids_of(questions: Sequence[Labelled], records: Sequence[Record]) -> list[Record]:
    """Two files without ids number their rows differently, so the words count first."""
    waiting = defaultdict[str, list[Question]](list)
    for labelled in questions:
        waiting[_wording(labelled.question.text)].append(labelled.question)

    def take_question(record: Record) -> str | None:
        alike = waiting[_wording(record.question)]
        fitting = [q for q in alike if q.document == record.document or not q.document]
        if not (fitting := fitting or ([] if record.document else alike)):
            return None
        question = next((q for q in fitting if q.id == record.id), fitting[0])
        alike.remove(question)
        return question.id

    ids = list(map(take_question, records))
    taken = set(ids)

    def own_id(record: Record) -> str:
        """A row's number does not make other words the same question."""
        is_another = record.id in taken or (record.id.isdigit() and record.question.strip())
        return f"{record.id} of the answers" if is_another else record.id

    return [
        record.model_copy(update={"id": id or own_id(record)})
        for record, id in zip(records, ids, strict=True)
    ]


def _wording(question: str) -> str:
    """Without the spacing, letter case and kinds of quotation marks that saving a file changes."""
    return re.sub(r"[\s'‘’\"“”\-–—]", "", folded(question))


def _record(line: str, place: str) -> Record:
    try:
        fields = json.loads(line)
        record = Record.model_validate({"question": ""} | fields | {"id": str(fields["id"])})
        record.model_dump_json()  # half of a surrogate pair could never be written out
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))
        raise InputError(f"{place} has a bad {where!r}: {problem['msg']}. Correct it.") from error
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise InputError(
            f"{place} is not an answer. Use the JSONL that citeloop answer writes."
        ) from error
    if not 0 <= (record.confidence or 0) <= 1:
        raise InputError(f"{place} has a confidence of {record.confidence}. Give one from 0 to 1.")
    return record


def _from_columns(path: Path) -> list[Record]:
    rows = read_rows(path)
    if not any("response" in cells or {"answer", "contexts"} <= cells.keys() for _, cells in rows):
        raise InputError(
            f"{path.name} holds no answers to score. Use the JSONL that citeloop answer writes, "
            "or ragas's columns user_input, response and retrieved_contexts."
        )
    return [_from_cells(question, cells) for question, cells in rows]


def _from_cells(question: Question, cells: Mapping[str, str]) -> Record:
    texts = listed(first_cell(cells, ("retrieved_contexts", "contexts")), r"\n\s*\n")
    sources = listed(cells.get("retrieved_context_ids", ""), r"[\n;]")
    evidence = [
        Evidence(source=source, text=text)
        for source, text in zip_longest(sources, texts, fillvalue="")
    ]
    declined = Record(
        id=question.id,
        question=question.text,
        document=question.document,
        status="not_found",
        evidence=evidence,
    )
    response = first_cell(cells, ("response", "answer"))
    if not response or says_no_answer(response):
        return declined
    # These columns have no citations, so an answer is taken to rest on its best passage.
    cited = [Citation(source=best.source, quote=best.text) for best in evidence[:1]]
    answer = {"answer": response, "verdict": opening_verdict(response), "citations": cited}
    return declined.model_copy(update={"status": "answered", **answer})

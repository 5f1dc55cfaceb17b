"""Seconds for each job through the command line, Python and HTTP.

    python -m scripts.benchmarks.interfaces --docs DOCUMENTS --questions SET.jsonl

Each interface starts with an empty home and does the jobs in order. A command is a whole process,
while Python and the server keep their models loaded after the first question.
"""

import subprocess
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import click
import httpx
from openpyxl import Workbook

from citeloop import Citeloop
from scripts.benchmarks.harness import (
    CITELOOP,
    docs_option,
    limit_option,
    questions_option,
    read_questions,
    serving_process,
    timed,
    wait_until,
)
from scripts.benchmarks.sets import print_table

Jobs = dict[str, Callable[[], object]]

_PATIENCE_SECONDS = 3600


@dataclass(frozen=True)
class Inputs:
    docs: Path
    labelled: Path
    workbook: Path
    singles: list[str]
    """Questions that are not in the workbook, so that no job finds another's work done."""


@contextmanager
def command_line(given: Inputs, folder: Path) -> Iterator[Jobs]:
    def run(*words: object, typed: str = "") -> None:
        command = [*CITELOOP, *map(str, words)]
        done = subprocess.run(command, cwd=folder, input=typed, capture_output=True, text=True)
        if done.returncode:
            raise click.ClickException(done.stderr)

    docs = "--docs", given.docs
    answer = partial(run, "answer", given.workbook, *docs, "-o", "answers.xlsx")
    yield {
        "ingest": partial(run, "ingest", *docs),
        "ingest, with nothing new": partial(run, "ingest", *docs),
        "ask, the first": partial(run, "ask", given.singles[0], *docs),
        "ask": partial(run, "ask", given.singles[1], *docs),
        "search": partial(run, "search", given.singles[2], *docs),
        "chat": partial(run, "chat", *docs, typed=given.singles[3]),
        "questions": partial(run, "questions", given.workbook),
        "answer": answer,
        "answer, with nothing new": answer,
        "export": partial(run, "export", "answers.xlsx", *docs, "-o", "to-send.xlsx"),
        "research": partial(run, "research", given.singles[4], *docs, "-o", "brief.md"),
        "eval": partial(run, "eval", given.labelled, *docs, "-o", "report"),
    }


@contextmanager
def python(given: Inputs, folder: Path) -> Iterator[Jobs]:
    collection, answers = Citeloop(given.docs, home=folder / "home"), folder / "answers.xlsx"
    yield {
        "ingest": collection.ingest,
        "ingest, with nothing new": collection.ingest,
        "ask, the first": partial(collection.ask, given.singles[0]),
        "ask": partial(collection.ask, given.singles[1]),
        "search": partial(collection.search, given.singles[2]),
        "chat": lambda: collection.chat().send(given.singles[3]),
        "questions": partial(collection.questions, given.workbook),
        "answer": partial(collection.answer, given.workbook, answers),
        "answer, with nothing new": partial(collection.answer, given.workbook, answers),
        "export": partial(collection.export, answers, folder / "to-send.xlsx"),
        "research": partial(collection.research, given.singles[4], output=folder / "brief.md"),
        "eval": partial(collection.evaluate, given.labelled, folder / "report"),
    }


@contextmanager
def http(given: Inputs, folder: Path) -> Iterator[Jobs]:
    upload = {"file": (given.workbook.name, given.workbook.read_bytes())}
    with ExitStack() as stack:
        client = stack.enter_context(httpx.Client(timeout=_PATIENCE_SECONDS))

        def get(route: str) -> httpx.Response:
            return client.get(route).raise_for_status()

        def post(route: str, **body: Any) -> httpx.Response:
            return client.post(route, **body).raise_for_status()

        def start() -> None:
            served = serving_process("--docs", given.docs, folder=folder)
            client.base_url = httpx.URL(stack.enter_context(served)[0])
            post("/ingest")

        def answer() -> None:
            job = f"/jobs/{post('/jobs', files=upload).json()['id']}"
            wait_until(lambda: get(job).json()["state"] == "done", _PATIENCE_SECONDS)
            get(f"{job}/download")

        yield {
            "ingest": start,
            "ingest, with nothing new": partial(post, "/ingest"),
            "ask, the first": partial(post, "/ask", json={"question": given.singles[0]}),
            "ask": partial(post, "/ask", json={"question": given.singles[1]}),
            "search": partial(post, "/search", json={"query": given.singles[2]}),
            "chat": partial(post, "/threads/timed", json={"message": given.singles[3]}),
            "questions": partial(post, "/jobs/preview", files=upload),
            "answer": answer,
            "answer, with nothing new": answer,
            "export": lambda: get(f"/jobs/{get('/jobs').json()[0]['id']}/download?copy=send"),
        }


Interface = Callable[[Inputs, Path], AbstractContextManager[Jobs]]
INTERFACES: dict[str, Interface] = {"Command line": command_line, "Python": python, "HTTP": http}


def measure(name: str, given: Inputs) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder, INTERFACES[name](given, Path(folder)) as jobs:
        return {job: f"{timed(work)[0]:.2f}" for job, work in jobs.items()}


def write_inputs(docs: Path, question_file: Path, limit: int | None, folder: Path) -> Inputs:
    texts = [question.text for question in read_questions(question_file, None)]
    asked, singles = texts[:-5][:limit], texts[-5:]
    given = Inputs(docs.resolve(), folder / "set.jsonl", folder / "questions.xlsx", singles)
    given.labelled.write_bytes(b"\n".join(question_file.read_bytes().splitlines()[: len(asked)]))
    book = Workbook()
    for row in [("Question", "Answer"), *zip(asked)]:
        book.worksheets[0].append(row)
    book.save(given.workbook)
    return given


@click.command(help=__doc__)
@docs_option
@questions_option
@limit_option
def main(docs: Path, question_file: Path, limit: int | None) -> None:
    # A process for each, so that none gains from what another has loaded.
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, max_tasks_per_child=1) as processes,
    ):
        given = write_inputs(docs, question_file, limit, Path(folder))
        columns = list(processes.map(partial(measure, given=given), INTERFACES))
    rows = ([job, *(column.get(job, "") for column in columns)] for job in columns[0])
    print_table(["Job", *INTERFACES], rows)


if __name__ == "__main__":
    main()

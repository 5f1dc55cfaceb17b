"""What it costs to answer the same questions again."""

import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from itertools import cycle
from pathlib import Path

import click

from citeloop.answer_store.database import open_database
from citeloop.answer_store.question_key import key_of
from citeloop.answer_store.store import Store, Stored
from citeloop.api import Citeloop
from citeloop.records import Question, Record
from scripts.benchmarks.harness import (
    CITELOOP,
    ROOT,
    SAMPLE,
    docs_option,
    questions_option,
    read_questions,
    timed,
)
from scripts.benchmarks.sets import print_table

REALLY_ANSWERED = 20
FORMATS = ("jsonl", "csv", "xlsx", "html")


def finish_questions(count: int, home: Path) -> list[str]:
    collection = Citeloop(SAMPLE, home=home)
    sample = read_questions(ROOT / "evals" / "questionnaire.jsonl", REALLY_ANSWERED)
    records = collection.answer(sample).records
    fingerprint, version = collection.pipeline.fingerprint, collection.pipeline.index.version
    texts = []
    with open_database(collection.settings) as database:
        for number, record in zip(range(count), cycle(records)):
            texts.append(f"For site {number}: {record.question}")
            Store(database).save(
                key_of(Question(text=texts[-1])), Stored(fingerprint, version, record)
            )
    return texts


def time_rerun(folder: Path, output: str, count: int) -> float:
    command = [*CITELOOP, "answer", "questions.txt", "-o", output, "--docs", str(SAMPLE)]
    seconds, done = timed(
        lambda: subprocess.run(
            [*command, "--home", "home"], cwd=folder, capture_output=True, text=True
        )
    )
    if done.returncode or f" {count:,} reused" not in done.stderr:
        raise click.ClickException(f"That was no plain rerun:\n{done.stderr}")
    return seconds


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.option("--questions", "count", default=10_000, show_default=True)
def unchanged(count: int) -> None:
    """Every question is already finished. Each figure is a whole process.

    A few questions are really answered, and their records are stored for all the others, so that
    the store is as full as after a real run.
    """
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        texts = finish_questions(count, folder / "home")
        (folder / "questions.txt").write_text("\n".join(texts), encoding="utf-8")

        def row(suffix: str) -> list[str]:
            times = (time_rerun(folder, f"answers.{suffix}", count) for _ in range(2))
            return [f".{suffix}", *(f"{seconds:.1f}" for seconds in times)]

        headings = [f"Rerun of {count:,} questions", "To a new file (s)", "Over that file (s)"]
        print_table(headings, map(row, FORMATS))


def model_results(home: Path) -> int:
    with closing(sqlite3.connect(home / "model-results.sqlite")) as database:
        return int(database.execute("SELECT count(*) FROM results").fetchone()[0])


def evidence_of(record: Record) -> object:
    """What each round searched for and graded, and what it passed on to be answered from."""
    assert record.trace
    return [
        (each.queries, [(p.text, p.kept) for p in each.passages if p.grade is not None])
        for each in record.trace.rounds
    ]


@main.command()
@docs_option
@questions_option
@click.option("--replace", nargs=2, required=True, metavar="OLD NEW", help="The edit.")
def edited(docs: Path, question_file: Path, replace: tuple[str, str]) -> None:
    """One phrase of one document is changed. The questions are asked one at a time."""
    old, new = (text.encode() for text in replace)
    texts = [question.text for question in read_questions(question_file, None)]
    with tempfile.TemporaryDirectory() as name:
        copy, home = Path(name, docs.name), Path(name, "home")
        (shutil.copytree if docs.is_dir() else shutil.copyfile)(docs, copy)
        collection = Citeloop(copy, home=home)
        first_seconds, first = timed(lambda: [collection.ask(text) for text in texts])
        files = (path for path in [copy, *sorted(copy.rglob("*"))] if path.is_file())
        if not (file := next((path for path in files if old in path.read_bytes()), None)):
            raise click.ClickException(f"No document has {replace[0]!r}.")
        file.write_bytes(file.read_bytes().replace(old, new, 1))

        def ask_again(text: str) -> tuple[Record, bool]:
            known = model_results(home)
            return collection.ask(text), model_results(home) > known

        collection = Citeloop(copy, home=home)
        seconds, results = timed(lambda: list(map(ask_again, texts)))
        fresh = list(map(Citeloop(copy, home=Path(name, "fresh")).ask, texts))
    again, reached = zip(*results, strict=True)
    changed = [evidence_of(a) != evidence_of(b) for a, b in zip(first, again, strict=True)]
    figures = {
        "Questions": len(texts),
        "Evidence changed": sum(changed),
        "Reached a model": sum(reached),
        "Of those, with the same evidence": sum(
            r and not c for r, c in zip(reached, changed, strict=True)
        ),
        "Same as a fresh run": sum(a == b for a, b in zip(again, fresh, strict=True)),
        "Seconds": f"{first_seconds:.1f}, then {seconds:.1f}",
    }
    print_table([*figures], [[*figures.values()]])


if __name__ == "__main__":
    main()

"""How well waiting for an LLM overlaps with local work, against a stand-in with a fixed delay.

    python -m scripts.benchmarks.concurrency $CITELOOP_PUBLIC_DATA/sets/squad

A run with instant replies gives the local work. The waiting is calls x delay / concurrency.
"""

import os
import tempfile
from pathlib import Path

import click

from citeloop.pipeline import Pipeline
from citeloop.records import Question
from citeloop.settings import Settings
from scripts.benchmarks.harness import read_questions, timed
from scripts.benchmarks.sets import print_table
from tests.standins import LLM_KEY, LlmStandIn, Reply, quote_first_passage


def timed_run(settings: Settings, questions: list[Question], delay: float) -> tuple[float, int]:
    """Seconds and calls, in an empty home, so that no reply or model's result is remembered."""
    with LlmStandIn(lambda request: Reply(quote_first_passage(request), delay=delay)) as server:
        os.environ.update(OPENAI_BASE_URL=server.url, OPENAI_API_KEY=LLM_KEY)
        pipeline = Pipeline(settings)
        pipeline.ingest()
        pipeline.answer(Question(text="Are the models loaded?"))
        return timed(lambda: sum(record.llm_calls for _, record in pipeline.answer_all(questions)))


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--size", default=200, help="How many questions.")
@click.option("--concurrency", default=16)
@click.option("--delay", default=1.0, help="Seconds for each reply.")
def main(folder: Path, size: int, concurrency: int, delay: float) -> None:
    questions = read_questions(folder / "questions.jsonl", size)
    with tempfile.TemporaryDirectory() as home:
        settings = Settings.load(
            docs=folder / "corpus.jsonl", home=Path(home), model="standin", concurrency=concurrency
        )
        local, _ = timed_run(settings.updated(home=Path(home, "instant")), questions, 0)
        total, calls = timed_run(settings, questions, delay)
    waiting = calls * delay / concurrency
    times = (f"{seconds:.1f} s" for seconds in (waiting, local, total))
    print_table(
        ["Questions", "Calls", "Waiting", "Local work", "Total", "Total / the longer"],
        [[len(questions), calls, *times, f"{total / max(waiting, local):.2f}"]],
    )


if __name__ == "__main__":
    main()

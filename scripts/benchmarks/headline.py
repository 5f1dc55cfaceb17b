"""The local engine's quality, its ablation, and its speed alone and beside Haystack.

python -m scripts.benchmarks.headline quality
python -m scripts.benchmarks.headline ablation --only policies --only hotpotqa
python -m scripts.benchmarks.headline rates --only squad --only cmrc
python -m scripts.benchmarks.headline speed --peer PYTHON

The public sets are read from $CITELOOP_PUBLIC_DATA/sets.
"""

import json
import os
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import click

from citeloop import Citeloop
from citeloop.evaluation.answers import read_answers
from citeloop.evaluation.scoring import mean_scores
from citeloop.evaluation.sets import Labelled, read_set
from citeloop.pipeline import Pipeline
from citeloop.ports import Grading, Hit, Inquiry
from citeloop.settings import Settings
from scripts.benchmarks.harness import CITELOOP
from scripts.benchmarks.sets import QuestionSet, print_table, question_sets

BASELINE = Path(__file__).with_name("haystack_baseline.py")
METRICS = (
    "right",
    "wrong",
    "declined",
    "decided",
    "misstated",
    "accuracy",
    "ece",
    "hit4",
    "page5",
    "recall5",
    "ndcg10",
)


def quality(sets: Sequence[QuestionSet], home: Path) -> Iterator[list[str]]:
    for question_set in sets:
        evidence = 30 if question_set.name == "scifact" else 5
        run = Citeloop(question_set.docs, home=home, evidence=evidence).answer(
            question_set.questions
        )
        scores = mean_scores(read_set(question_set.questions), run.records)
        figures = [f"{scores[name]:.3f}" if name in scores else "" for name in METRICS]
        conflicts = sum("conflict" in record.flags for record in run.records) / len(run.records)
        yield [
            question_set.name,
            *figures,
            f"{conflicts:.3f}",
        ]


@dataclass(frozen=True)
class EvidenceOnly:
    """A grader that keeps nothing, since an ablation of retrieval needs no answers."""

    pipeline: Pipeline | None = None

    def grade(self, inquiry: Inquiry, hits: Sequence[Hit]) -> Grading:
        if not self.pipeline:
            return Grading(list(hits), [], sufficient=False)
        return replace(self.pipeline.local.grader.grade(inquiry, hits), kept=[])


def ablation(sets: Sequence[QuestionSet], home: Path) -> Iterator[list[str]]:
    for question_set in sets:
        questions = read_set(question_set.questions)
        full = Pipeline(Settings(docs=question_set.docs, home=home, evidence=30))
        full.sync()
        steps = [(False, None, 0), (True, None, 0), (True, full, 0), (True, full, 2)]
        scores = []
        for vectors, graded_by, rewrites in steps:
            settings = full.settings.model_copy(
                update={"vectors": vectors, "max_rewrites": rewrites}
            )
            pipeline = Pipeline(settings, index=full.index, grader=EvidenceOnly(graded_by))
            answered = pipeline.answer_all(labelled.question for labelled in questions)
            scores.append(mean_scores(questions, [record for _, record in answered]))
        metric = {"scifact": "ndcg10", "policies": "hit4", "squad": "hit4"}.get(
            question_set.name, "recall5"
        )
        yield [question_set.name, metric, *(f"{step[metric]:.3f}" for step in scores)]


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: float
    output: str


def measure(*command: object) -> Measured:
    """One whole process, from its start to its exit."""
    started = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True)
    output = process.stdout.read() if process.stdout else ""
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"{shlex.join(map(str, command))} failed.")
    return Measured(time.perf_counter() - started, usage.ru_maxrss / 1024, output)


def scores_of(answers: Path, questions: list[Labelled]) -> Mapping[str, float]:
    return mean_scores(questions, read_answers(answers, questions))


def speed(squad: QuestionSet, peer: str, peer_questions: int) -> Iterator[list[str]]:
    count = len(questions := read_set(squad.questions))
    with tempfile.TemporaryDirectory() as scratch:
        docs, out = ("--docs", squad.docs), Path(scratch, "answers.jsonl")
        ingest = measure(*CITELOOP, "ingest", *docs, "--home", Path(scratch, "asked"))
        # Each is another question, since a repeat would find the models' results remembered.
        asks = [
            measure(
                *CITELOOP, "ask", one.question.text, *docs, "--home", Path(scratch, "asked")
            ).seconds
            for one in questions[:5]
        ]
        answer = (*CITELOOP, "answer", squad.questions, *docs, "--home")
        ours = measure(*answer, Path(scratch, "before"), "-o", out)
        own_scores = scores_of(out, questions[:peer_questions])
        theirs = measure(peer, BASELINE, squad.docs, squad.questions, out, peer_questions)
        peer_scores = scores_of(out, questions[:peer_questions])
        # A shared machine's pace drifts during the peer's long run, so we run on both sides of it.
        own_seconds = (ours.seconds + measure(*answer, Path(scratch, "after")).seconds) / 2
    parts = json.loads(theirs.output.splitlines()[-1])
    # Where the peer answers only some of the questions, only its answering time is scaled up.
    peer_seconds = theirs.seconds + parts["answer_s"] * (count / parts["questions"] - 1)
    for name, own, other in (
        ("Questions a second, whole process", count / own_seconds, count / peer_seconds),
        ("Seconds: our `ask`, the peer's start-up", statistics.median(asks), parts["start_s"]),
        ("Seconds: our whole `ingest`, the peer's embedding", ingest.seconds, parts["ingest_s"]),
        ("Peak memory, MB", ours.megabytes, theirs.megabytes),
        *((name, own_scores[name], peer_scores[name]) for name in ("right", "wrong")),
    ):
        yield [name, f"{own:.4g}", f"{other:.4g}", f"{own / other:.2f}"]


def rates(sets: Sequence[QuestionSet]) -> Iterator[list[str]]:
    """Each is a whole process that starts with no index."""
    for question_set in sets:
        with tempfile.TemporaryDirectory() as home:
            asked = "answer", question_set.questions, "--docs", question_set.docs
            run = measure(*CITELOOP, *asked, "--home", home)
        rate = len(read_set(question_set.questions)) / run.seconds
        yield [question_set.name, f"{rate:.1f}", f"{run.megabytes:.0f}"]


@click.command(help=__doc__)
@click.argument("table", type=click.Choice(["quality", "ablation", "rates", "speed"]))
@click.option("--public", type=Path, envvar="CITELOOP_PUBLIC_DATA", required=True)
@click.option("--only", multiple=True, help="Just the set of this name.")
@click.option("--home", type=Path, default=Path(".citeloop"))
@click.option("--peer", help="The Python that has Haystack, for the speed table.")
@click.option("--peer-questions", default=400, help="How many questions the peer answers.")
def main(
    table: str, public: Path, only: list[str], home: Path, peer: str | None, peer_questions: int
) -> None:
    sets = [found for found in question_sets(public / "sets") if not only or found.name in only]
    if table == "quality":
        print_table(["Set", *METRICS, "conflicts"], quality(sets, home))
    elif table == "ablation":
        steps = ["Keywords", "+ vectors", "+ grading", "+ rewrite loop"]
        print_table(["Set", "Metric", *steps], ablation(sets, home))
    elif table == "rates":
        print_table(["Set", "Questions a second", "Peak memory, MB"], rates(sets))
    elif peer:
        squad = next(found for found in sets if found.name == "squad")
        print_table(["", "citeloop", "Haystack", "Ratio"], speed(squad, peer, peer_questions))
    else:
        raise click.UsageError("The speed table needs --peer.")


if __name__ == "__main__":
    main()

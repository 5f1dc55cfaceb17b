"""What the benchmarks share: a clock, the questions, and servers on loopback."""

import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import click

from citeloop.records import Question

T = TypeVar("T")
Process = subprocess.Popen[bytes]

ROOT = Path(__file__).resolve().parents[2]
SAMPLE = ROOT / "corpora" / "sample"
CITELOOP = (sys.executable, "-m", "citeloop")
START_SECONDS = 120

docs_option = click.option("--docs", type=click.Path(exists=True, path_type=Path), default=SAMPLE)
questions_option = click.option(
    "--questions", "question_file", type=Path, default=ROOT / "evals" / "questionnaire-more.jsonl"
)
limit_option = click.option("--limit", type=int, help="Use only this many questions.")


def timed(work: Callable[[], T]) -> tuple[float, T]:
    """The seconds that it took, and its result."""
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def read_questions(path: Path, limit: int | None) -> list[Question]:
    from citeloop.questionnaires import read_questionnaire

    return read_questionnaire(path).questions[:limit]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port: int = listener.getsockname()[1]
        return port


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_until(is_ready: Callable[[], object], seconds: int = START_SECONDS) -> None:
    deadline = time.monotonic() + seconds
    while not is_ready():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Nothing came of {seconds} seconds of waiting.")
        time.sleep(0.05)


@contextmanager
def running(program: str, *arguments: object, folder: Path) -> Iterator[Process]:
    """A program of this environment, which is killed at the end of the `with` block."""
    command = [str(Path(sys.executable).with_name(program)), *map(str, arguments)]
    with (
        (folder / f"{program}.log").open("ab") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as process,
    ):
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def serving_process(*options: object, folder: Path) -> Iterator[tuple[str, Process]]:
    """`citeloop serve` and its URL, once it answers."""
    import httpx

    port = free_port()
    with running("citeloop", "serve", *options, "--port", port, folder=folder) as process:
        wait_until(lambda: is_listening(port))
        url = f"http://127.0.0.1:{port}"
        httpx.get(f"{url}/health", timeout=None).raise_for_status()  # it indexes first
        yield url, process

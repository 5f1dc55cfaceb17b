"""From files on disk to answers, as a user meets it."""

import json
import os
from zipfile import ZipFile

import pytest

from citeloop.api import Citeloop
from tests.documents.files import pdf, picture


@pytest.fixture
def run(cli):
    def run(*arguments):
        result = cli(*arguments, "--docs", "docs", "--json")
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    return run


def test_answers_follow_an_edit_and_a_deletion(write_docs, run):
    question = "How long does the warranty last?"
    path = write_docs({"warranty.md": "The warranty lasts 24 months."}) / "warranty.md"
    assert "24 months" in run("ask", question)["answer"]

    before = path.stat()
    path.write_text("The warranty lasts 36 months.")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert run("ingest") == {"added": 0, "changed": 1, "removed": 0, "unchanged": 0, "skipped": []}
    assert "36 months" in run("ask", question)["answer"]

    path.unlink()
    assert run("ingest")["removed"] == 1
    assert (run("ask", question)["status"], run("search", question)) == ("not_found", [])


@pytest.fixture
def collection(write_docs):
    docs = write_docs(
        {
            "oslo/hours.txt": "Oslo opens at 08:00",
            "lima/hours.txt": "Lima opens at 10:00",
            "valves.txt": "Valve KV-2041 tolerates 6 bar. Valve KV-2014 tolerates 9 bar.",
        }
    )
    return Citeloop(docs)


def test_files_of_the_same_name_are_kept_apart(collection, workdir):
    def cited(city):
        return [c.source for c in collection.ask(f"When does {city} open?").citations]

    assert (cited("Oslo"), cited("Lima")) == (["oslo/hours.txt"], ["lima/hours.txt"])
    (workdir / "docs/oslo/hours.txt").unlink()
    assert (cited("Oslo"), cited("Lima")) == ([], ["lima/hours.txt"])


def test_a_similar_identifier_never_stands_in(collection):
    def ask(code):
        return collection.ask(f"What pressure does valve {code} tolerate?")

    assert [ask(code).answer for code in ("KV-2014", "kv-2014")] == ["9 bar", "9 bar"]
    assert ask("KV-2015").status == "not_found"


def test_chinese_is_found_and_quoted(write_docs, run):
    sentence = "差旅费须在十五天内报销。"
    filler = "".join(f"第{at}号仓库的员工应当按时参加安全培训。" for at in range(40))
    write_docs({"制度.txt": filler + sentence + filler})
    assert sentence in run("search", "差旅费多久内报销？", "--no-vectors")[0]["text"]
    record = run("ask", "差旅费多久内报销？")
    assert [citation["quote"] for citation in record["citations"]] == [sentence]


def test_unread_files_and_pages_are_named_every_time(write_docs, run, cli):
    scan = picture("Lantern 45")
    write_docs(
        {
            "normal.pdf": pdf(["The deposit is 300 euros."]),
            "zero.pdf": b"",
            "scan.pdf": pdf(scan),
            "mixed.pdf": pdf(["The rent is 900 euros."], scan),
        }
    )
    options = ("--no-ocr", "--no-vectors")
    report = run("ingest", *options)
    reasons = {skipped["source"]: skipped["reason"] for skipped in report["skipped"]}
    assert (report["added"], list(reasons)) == (2, ["mixed.pdf", "scan.pdf", "zero.pdf"])
    assert "page 2" in reasons["mixed.pdf"]
    assert "pip install" in reasons["scan.pdf"]
    assert "empty" in reasons["zero.pdf"]

    result = cli("ask", "How much is the rent?", "--docs", "docs", *options)
    assert "900 euros" in result.stdout
    assert all(name in result.stderr for name in reasons)


def test_a_query_with_another_embedder_says_so(write_docs, run, cli):
    write_docs({"pets.txt": "Dogs are welcome in the office.", "pay.txt": "Wages come monthly."})
    run("ingest")
    result = cli(
        "search", "puppy", "--docs", "docs", "--embedder", "intfloat/e5-small-v2", "--json"
    )
    assert "all-MiniLM-L6-v2" in result.stderr
    assert "e5-small-v2" in result.stderr
    assert json.loads(result.stdout)[0]["source"] == "pets.txt"


@pytest.mark.parametrize("output", ["answers.csv", "answers.xlsx", "answers.html"])
def test_questions_and_answers_among_the_documents_are_never_evidence(write_docs, run, cli, output):
    docs = write_docs(
        {"a.txt": "Apples are red.", "questions.csv": "Question\nWhat colour are apples?\n"}
    )
    cli("answer", docs / "questions.csv", "-o", docs / output, "--docs", docs, "--no-vectors")
    assert (docs / output).exists()
    assert run("search", "colour", "--no-vectors") == []

    (docs / "questions.csv").unlink()
    report = run("ingest", "--no-vectors", "--home", "another")
    [skipped] = report["skipped"]
    assert (report["added"], skipped["source"]) == (1, output)
    assert "never evidence" in skipped["reason"]


@pytest.mark.parametrize("report", ["report.html", "report.md", "report.docx"])
def test_a_report_is_no_evidence_under_another_name_or_in_a_zip(write_docs, run, cli, report):
    docs = write_docs({"a.txt": "Apples are red."})
    cli("research", "What colour are apples?", "-o", docs / report, "--docs", docs, "--no-vectors")
    with ZipFile(docs / "all.zip", "w") as archive:
        archive.write((docs / report).rename(docs / f"old-{report}"), report)
    ingested = run("ingest", "--no-vectors", "--home", "another")
    assert ingested["added"] == 1
    assert [each["source"] for each in ingested["skipped"]] == ["all.zip", f"old-{report}"]
    assert all("never evidence" in each["reason"] for each in ingested["skipped"])

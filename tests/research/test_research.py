import asyncio
import json
import signal
import subprocess
import sys
import threading

import docx
import pytest

from citeloop import Citeloop, InputError, RunStoppedError
from citeloop.research import aresearch, research, to_markdown
from tests.chat.plans import BIRCH, CEDAR, FILES, OFFICE, UNKNOWN
from tests.standins import Fault, Reply, answer

FACTS = {
    BIRCH: answer("$20 a month", "The Birch plan costs $20 a month."),
    CEDAR: answer("$90 a month", "The Cedar plan costs $90 a month."),
    OFFICE: answer("Leeds", "The head office is in Leeds."),
}
SOUND = "The Birch plan costs $20 a month [1]. The Cedar plan costs $90 a month [2]."


def model(plan=(BIRCH, CEDAR), further=(), paragraphs=(SOUND,), facts=FACTS):
    def reply(request):
        if request.schema == "Answer":
            question = request.last.rpartition("Question: ")[2].partition("\n")[0]
            return facts.get(question, answer(None))
        return {
            "Plan": {"questions": list(plan)},
            "FurtherQuestions": {"questions": list(further)},
            "Searches": {"queries": []},
            "Manuscript": {"sections": [{"heading": "Prices", "paragraphs": list(paragraphs)}]},
        }[request.schema]

    return reply


def schemas(llm):
    return [request.schema for request in llm.requests]


@pytest.fixture
def run(cli, plans):
    return lambda *options, docs=plans.settings.docs, **more: cli(
        "research", "Plans", "--docs", docs, "--no-vectors", *options, **more
    )


@pytest.fixture
def outline(workdir):
    path = workdir / "outline.md"
    path.write_text(f"# Prices\n\n- {BIRCH}\n- {BIRCH}\n\n# Company\n\n- {OFFICE}\n- {UNKNOWN}\n")
    return path


def test_with_no_key_an_outline_gives_a_cited_digest(run, outline):
    result = run("--outline", outline)
    assert result.exit_code == 0
    headings = [line for line in result.stdout.splitlines() if line.startswith("#")]
    assert headings == ["# Plans", "## Prices", "## Company", "## Open questions", "## Sources"]
    assert result.stdout.count(BIRCH) == 1
    assert f"- {UNKNOWN} Not found." in result.stdout
    assert "2. “The head office is in Leeds.” — company.md" in result.stdout


LOCKERS = {
    "lockers.md": "# Lockers\n\nEach locker has its own key. Lockers are emptied every Friday.\n\n"
    "A locker must never hold:\n\n- food or drink of any kind;\n- a company laptop overnight.\n",
    "handbook.md": "# Handbook\n\n## Lockers\n\nEach locker has its own key.\n\n"
    "## Pay\n\nSalaries are paid on the last working day of the month.\n",
}


def test_with_no_key_a_bare_topic_gives_whole_statements_once_and_its_gaps(write_docs):
    report = Citeloop(write_docs(LOCKERS)).research("Lockers and submarines")
    brief = to_markdown(report).partition("## Sources")[0]
    assert brief.count("Each locker has its own key.") == 1
    assert "A locker must never hold:\n\n- food or drink of any kind;" in brief
    assert "Salaries" not in brief
    assert report.gaps == ["What is said about “submarines”? Not found."]
    assert all(cited.quote in LOCKERS[cited.source] for cited in report.references)


def test_a_question_can_be_added_to_a_plan_of_sections(write_docs):
    pay = "When are salaries paid?"
    report = Citeloop(write_docs(LOCKERS)).research("Lockers", edit_plan=lambda plan: [*plan, pay])
    assert f"**{pay}** Salaries are paid on the last working day" in to_markdown(report)
    assert "emptied every Friday" in to_markdown(report)


def test_a_word_report_is_replaced_only_until_someone_saves_it(run, outline):
    options = ("--outline", outline, "-o", "report.docx")
    assert [run(*options).exit_code for _ in range(2)] == [0, 0]
    report = docx.Document("report.docx")
    assert f"{OFFICE} The head office is in Leeds. [2]" in [p.text for p in report.paragraphs]
    report.save("report.docx")
    assert "did not write" in run(*options).stderr


def test_an_outline_or_report_among_the_documents_is_never_evidence(run, cli, write_docs):
    docs = write_docs(FILES | {"outline.txt": BIRCH, "broken.pdf": "not a PDF"})
    options = ("--outline", docs / "outline.txt", "-o", docs / "report.html")
    assert [run(*options, docs=docs).exit_code for _ in range(2)] == [0, 0]
    assert "broken.pdf" in (docs / "report.html").read_text()
    counts = json.loads(cli("ingest", "--docs", docs, "--no-vectors", "--json").stdout)
    assert (counts["added"], counts["unchanged"]) == (0, len(FILES))


def test_an_edited_report_is_not_overwritten(run, outline, workdir):
    report = workdir / "report.md"
    run("--outline", outline, "-o", report)
    report.write_text(edited := report.read_text().replace("Leeds", "Leeds, UK"))
    for path in (report, outline):
        result = run("--outline", outline, "-o", path)
        assert (result.exit_code, "did not write" in result.stderr) == (2, True)
    assert report.read_text() == edited


@pytest.mark.parametrize(
    ("options", "fix"),
    [
        (("--outline", "absent.txt"), "Cannot read absent.txt"),
        (("--outline", "outline.md", "-o", "report.pdf"), ".md, .html or .docx"),
    ],
)
def test_bad_usage_names_the_fix(run, outline, options, fix):
    result = run(*options)
    assert (result.exit_code, fix in result.stderr) == (2, True)


def test_planner_researchers_reviewer_and_writer_each_do_their_part(reopen, llm):
    llm.script(model(plan=[BIRCH, CEDAR, UNKNOWN], further=[OFFICE, BIRCH, "Birch is best."]))
    report = asyncio.run(aresearch(reopen(model="m"), "Plans"))
    assert [record.question for record in report.records] == [BIRCH, CEDAR, UNKNOWN, OFFICE]
    assert schemas(llm).count("FurtherQuestions") == 1
    prices, further = report.sections
    [paragraph] = prices.paragraphs
    assert paragraph.text == SOUND.replace(" [1]", "").replace(" [2]", "")
    assert [c.quote in FILES[c.source] for c in paragraph.citations] == [True, True]
    assert (further.heading, further.paragraphs[0].text) == ("Further findings", "Leeds")
    assert [record.question for record in report.open_questions] == [UNKNOWN]
    assert (report.llm_calls, report.tokens) == (len(llm.requests), llm.tokens)


def test_researchers_work_at_the_same_time(reopen, llm):
    both_in_flight = threading.Barrier(2, timeout=30)

    def reply(request):
        if request.schema == "Answer":
            both_in_flight.wait()
        return model()(request)

    llm.script(reply)
    assert not research(reopen(model="m"), "Plans").open_questions


@pytest.mark.parametrize(
    "unsound",
    [
        "The Birch plan costs $15 a month [1].",
        "The Birch plan costs $90 a month [1].",
        "The Birch plan never costs $20 a month [1].",
        "Customers adore its generous refunds [1].",
        "The Birch plan costs $20 a month [7].",
        "Everyone should upgrade immediately.",
    ],
)
def test_a_paragraph_that_fails_its_check_gives_way_to_the_findings(reopen, llm, unsound):
    llm.script(model(paragraphs=[unsound]))
    report = research(reopen(model="m"), "Plans")
    assert [p.text for s in report.sections for p in s.paragraphs] == ["$20 a month", "$90 a month"]
    assert len(report.rejected) == 1


def test_conflicts_and_errors_have_their_own_sections(run, llm, write_docs):
    old = "The Birch plan costs $15 a month."
    both = answer("$20 or $15", "The Birch plan costs $20 a month.", old, conflict=True)
    llm.script(model(facts={BIRCH: both, CEDAR: Fault(400)}))
    result = run("--model", "m", docs=write_docs(FILES | {"old.md": old}))
    assert result.exit_code == 1
    assert f"## Conflicts\n\n**{BIRCH}** $20 or $15 [1, 2]" in result.stdout
    assert f"## Open questions\n\n- {CEDAR} Error:" in result.stdout


def test_the_plan_is_edited_in_the_users_editor(run, llm, monkeypatch):
    llm.script(model())
    monkeypatch.setenv("VISUAL", f"sed -i.bak 's/.*Cedar.*/{OFFICE}/'")
    report = json.loads(run("--model", "m", "--edit", "--json").stdout)
    assert [record["question"] for record in report["records"]] == [BIRCH, OFFICE]


def test_an_emptied_plan_can_be_edited_again(reopen, llm):
    llm.script(model())
    with pytest.raises(InputError, match="no questions"):
        research(reopen(model="m"), "Plans", edit_plan=lambda _: [" "])
    report = research(reopen(model="m"), "Plans", edit_plan=lambda planned: planned[1:])
    assert [record.question for record in report.records] == [CEDAR]


def test_nothing_written_after_reading_goes_to_the_web(reopen, llm, tavily):
    llm.script(model(plan=[UNKNOWN], further=["Who rivals the secret project?"]))
    research(reopen(model="m", web=True), "Peaks")
    assert tavily.queries == [UNKNOWN]
    assert "Plans" not in llm.requests[0].prompt


def test_the_budget_stops_a_run_that_then_goes_on(reopen, llm):
    llm.script(model())
    left = []
    for budget in range(3000, 20_000, 250):
        before = llm.tokens
        try:
            report = research(reopen(model="m", token_budget=budget, concurrency=1), "Plans")
            break
        except RunStoppedError:
            left.append(budget - (llm.tokens - before))
    assert min(left) >= 0
    assert schemas(llm) == ["Plan", "Answer", "Answer", "FurtherQuestions", "Manuscript"]
    assert report.sections[0].heading == "Prices"


def test_a_killed_run_keeps_its_findings(run, llm, plans):
    def kill_at_cedar(request):
        if request.schema == "Answer" and CEDAR in request.last:
            process.kill()
            return Reply("")
        return model()(request)

    options = ["--model", "m", "--concurrency", "1"]
    llm.script(kill_at_cedar)
    command = ["-m", "citeloop", "research", "Plans", "--docs", plans.settings.docs, "--no-vectors"]
    process = subprocess.Popen([sys.executable, *command, *options])
    assert process.wait(120) == -signal.SIGKILL
    llm.script(model())
    result = run(*options)
    assert "earlier run" in result.stderr
    assert BIRCH not in result.stderr
    assert "The Cedar plan costs $90 a month. [1, 2]" in result.stdout


def test_findings_are_not_resumed_once_the_documents_change(llm, write_docs):
    collection = Citeloop(write_docs(FILES), model="m", vectors=False)
    llm.script(
        lambda request: Fault(401) if request.schema == "FurtherQuestions" else model()(request)
    )
    with pytest.raises(RunStoppedError):
        research(collection, "Plans", outline=[BIRCH])
    write_docs({"plans.md": (new := "The Birch plan costs $25 a month.")})
    llm.script(model(facts={BIRCH: answer("$25", new)}, paragraphs=[]))
    report = research(collection, "Plans", outline=[BIRCH])
    assert [citation.quote for citation in report.references] == [new]


def test_a_real_model_writes_only_checked_citations(plans, reopen, chat_server, monkeypatch):
    # The tiny model plans, reviews and writes. It declines too often to do the answering as well.
    reader = plans.pipeline.local.answerer
    model = chat_server.use(monkeypatch)
    collection = reopen(model=model, answerer=reader, max_rewrites=0, context_window=1024)
    report = research(collection, "The head office", edit_plan=lambda _: [OFFICE])
    assert report.llm_calls >= 3
    assert report.references
    assert all(citation.quote in FILES[citation.source] for citation in report.references)


def test_an_answer_from_a_table_is_not_given_as_its_bare_row(write_docs):
    table = (
        "| Record | Kept for |\n|---|---|\n| Backups | 35 days |\n| Visitor logs | 12 months |\n"
    )
    collection = Citeloop(write_docs({"retention.md": table}), vectors=False)
    [section] = collection.research("Backups", outline=["How long are backups kept?"]).sections
    assert section.paragraphs[0].text == "35 days"

import json
import os
import pty
import subprocess
import sys

import pytest

from tests.chat.plans import BIRCH, CEDAR, OFFICE, SEATS, UNKNOWN
from tests.standins import Fault, quote_first_passage


@pytest.fixture
def chat(cli, plans):
    def chat(lines, *options, encoding="utf-8"):
        piped = "\r\n".join(lines).encode(encoding)
        return cli("chat", "--docs", plans.settings.docs, "--no-vectors", *options, input=piped)

    return chat


def turns_in(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.mark.parametrize(
    ("word", "encoding"), [("quit", "utf-8-sig"), ("EXIT", "utf-16"), ("q", "ascii")]
)
def test_piped_questions_are_answered_until_a_word_ends_the_chat(chat, word, encoding):
    result = chat([BIRCH, "", SEATS, word, OFFICE], encoding=encoding)
    assert result.exit_code == 0
    assert "“It includes 5 seats.”" in result.stdout
    assert "Leeds" not in result.stdout
    assert "Searching" in result.stderr
    assert "Searching" not in result.stdout


def test_threads_are_listed_exported_and_deleted(chat, cli):
    chat([BIRCH], "--thread", "audit")
    chat([SEATS], "--thread", "audit")
    assert [(t["name"], t["turns"]) for t in turns_in(cli("threads", "--json"))] == [("audit", 2)]
    exported = turns_in(cli("threads", "export", "audit", "--json"))
    assert [turn["message"] for turn in exported] == [BIRCH, SEATS]
    assert "“It includes 5 seats.”" in cli("threads", "export", "audit").stdout
    assert cli("threads", "delete", "audit").exit_code == 0
    assert cli("threads").stdout == ""
    missing = cli("threads", "export", "audit")
    assert (missing.exit_code, "no thread 'audit'" in missing.stderr) == (2, True)


def test_going_back_branches(chat, cli):
    lines = [BIRCH, OFFICE, f"/back 2 {SEATS}", f"/query 2 {CEDAR}", "/steps"]
    turns = turns_in(chat(lines, "--json"))
    assert "Birch" in turns[2]["record"]["question"]
    assert (turns[3]["message"], turns[3]["record"]["question"]) == (SEATS, CEDAR)
    assert turns[4:] == [turns[0], turns[3]]
    assert len(cli("threads").stdout.splitlines()) == 3


def test_a_query_needs_its_text(chat, cli):
    assert "/query N QUERY" in chat([BIRCH, "/query 1"]).stderr
    assert len(cli("threads").stdout.splitlines()) == 1


def test_a_pause_outlives_the_process_and_never_swallows_a_question(chat, tavily):
    options = ("--web", "--thread", "t", "--json")
    assert "pause is saved" in chat([UNKNOWN], *options).stderr
    outcomes = turns_in(chat(["edit peak height", UNKNOWN, OFFICE], *options))
    assert [outcome["type"] for outcome in outcomes] == ["pause", "turn", "pause", "turn", "turn"]
    assert tavily.queries == ["peak height"]
    assert "Leeds" in outcomes[-1]["record"]["answer"]


def test_an_error_sets_the_status_and_the_chat_goes_on(chat, llm):
    def reply(request):
        failing = request.schema == "Routing" or BIRCH in request.last
        return Fault(400) if failing else quote_first_passage(request)

    llm.script(reply)
    result = chat([BIRCH, "/nonsense", OFFICE], "--model", "m")
    assert result.exit_code == 1
    assert "Leeds" in result.stdout
    assert "no command" in result.stderr


def test_a_chat_needs_documents_or_the_web(cli):
    result = cli("chat", input="hi")
    assert (result.exit_code, "--docs" in result.stderr) == (2, True)


def test_a_terminal_edits_lines_marks_drafts_and_ends_on_ctrl_d(llm, tavily):
    llm.script("Hello there.")
    keyboard, terminal = pty.openpty()
    command = [sys.executable, "-m", "citeloop", "chat", "--model", "m", "--web"]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    with subprocess.Popen(command, env=os.environ | {"TERM": "xterm"}, **streams) as process:
        os.close(terminal)

        def press(keys):
            screen = b""
            while not screen.endswith(b"> "):
                screen += os.read(keyboard, 4096)
            os.write(keyboard, keys)
            return screen.decode()

        try:
            press(b"ello\x01h\r")  # Ctrl-A goes to the start of the line
            screen = press(b"\x04")
            assert process.wait(60) == 0
        finally:
            process.kill()
            os.close(keyboard)
    assert llm.requests[0].last == "hello"
    assert screen.index("Draft, not yet checked") < screen.index("(no source)")

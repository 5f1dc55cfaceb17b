"""The MCP server, through the SDK's own client."""

import asyncio
import os
import shutil
import sys

from mcp import Client, StdioServerParameters

from citeloop import Citeloop, Record, mcp_server
from tests.conftest import ROOT
from tests.documents.files import pdf

LEASE, CLEANING = "dunmore-lease.pdf", "alder-cleaning.pdf"
LAW = "Which law governs the agreement?"


def call(server, *calls):
    """The result of each (tool, arguments), or its message where it failed."""

    async def session():
        async with Client(server) as client:
            return [await client.call_tool(tool, arguments) for tool, arguments in calls]

    results = asyncio.run(session())
    return [r.content[0].text if r.is_error else r.structured_content for r in results]


def serving(docs, **settings):
    return mcp_server.build_server(Citeloop(docs, vectors=False, **settings))


def contracts(write_docs):
    docs = write_docs({"scan.pdf": b""})
    for name in (LEASE, CLEANING):
        shutil.copy(ROOT / "corpora/contracts" / name, docs)
    return docs


def test_the_command_serves_checked_answers_on_stdio_and_stays_off_the_web(write_docs, tavily):
    arguments = ["-m", "citeloop", "mcp", "--docs", str(contracts(write_docs))]
    environment = {**os.environ, "CITELOOP_WEB": "true"}
    program = StdioServerParameters(command=sys.executable, args=arguments, env=environment)
    law, moon, found = call(
        program,
        ("ask", {"question": LAW, "document": CLEANING}),
        ("ask", {"question": "How far away is the Moon?"}),
        ("search", {"query": "deposit", "limit": 1}),
    )
    record = Record.model_validate(law)
    assert "England and Wales" in record.answer
    assert [(cited.source, cited.page) for cited in record.citations] == [(CLEANING, 2)]
    assert (moon["status"], "scan.pdf" in moon["note"]) == ("not_found", True)
    assert not tavily.requests
    assert [(passage["source"], passage["page"]) for passage in found["result"]] == [(LEASE, 1)]


def test_every_tool_is_read_only_and_described(write_docs):
    async def listed():
        async with Client(serving(contracts(write_docs))) as client:
            return (await client.list_tools()).tools

    tools = asyncio.run(listed())
    assert [t.name for t in tools] == [
        "ask",
        "search",
        "read_page",
        "list_documents",
        "check_quote",
    ]
    assert all(tool.annotations.read_only_hint and tool.description for tool in tools)


def test_a_page_is_read_and_a_quote_is_placed_or_refused(write_docs):
    listing, page, beyond, true, altered, elsewhere = call(
        serving(contracts(write_docs)),
        ("list_documents", {}),
        ("read_page", {"document": LEASE, "page": 2}),
        ("read_page", {"document": LEASE, "page": 3}),
        ("check_quote", {"document": LEASE, "quote": "any rent is  UNPAID for 21 days"}),
        ("check_quote", {"document": LEASE, "quote": "any rent is unpaid for 28 days"}),
        ("check_quote", {"document": CLEANING, "quote": "any rent is unpaid for 21 days"}),
    )
    assert list(listing["documents"]) == [CLEANING, LEASE]
    assert [item["source"] for item in listing["unread"]] == ["scan.pdf"]
    assert (page["pages"], "Scotland" in page["text"], "Glasgow" in page["text"]) == (
        2,
        True,
        False,
    )
    assert "ends on page 2" in beyond
    assert [(c["page"], c["quote"]) for c in true["citations"]] == [
        (2, "any rent is unpaid for 21 days")
    ]
    assert altered == elsewhere == {"found": False, "citations": []}


def test_long_texts_and_lists_come_in_parts_that_leave_nothing_out(write_docs, monkeypatch):
    monkeypatch.setattr(mcp_server, "DOCUMENTS_AT_ONCE", 1)
    text = " ".join(f"Rule {number} applies to all staff." for number in range(400))
    one, two, whole, first, second = call(
        serving(write_docs({"rules.txt": text, "short.txt": "Hello."})),
        *[("read_page", {"document": "rules.txt", "page": page}) for page in (1, 2)],
        ("check_quote", {"document": "rules.txt", "quote": text[: text.index("Rule 90")]}),
        *[("list_documents", {"offset": offset}) for offset in (0, 1)],
    )
    assert (one["pages"], one["is_printed_page"]) == (2, False)
    assert f"{one['text']} {two['text']}".split() == text.split()
    assert whole["found"]
    assert (first["next_offset"], second["next_offset"]) == (1, None)
    assert [*first["documents"], *second["documents"]] == ["rules.txt", "short.txt"]


def test_nothing_outside_the_documents_or_the_source_setting_is_reached(write_docs, workdir):
    docs = write_docs({"open/a.txt": "The code is 1.", "closed/b.txt": "The code is 2."})
    (workdir / "outside.txt").write_text("The code is 3.")
    names = ["../outside.txt", str(workdir / "outside.txt"), "closed/b.txt", ""]
    listing, *refusals = call(
        serving(docs, source=["open/"]),
        ("list_documents", {}),
        *[("read_page", {"document": name}) for name in names],
        *[("check_quote", {"document": name, "quote": "The code is"}) for name in names],
    )
    assert list(listing["documents"]) == ["open/a.txt"]
    assert all(isinstance(message, str) and "code is" not in message for message in refusals)


def test_a_missing_folder_or_extra_is_named_at_the_start(cli, monkeypatch):
    assert "does not exist" in cli("mcp", "--docs", "nowhere").stderr
    monkeypatch.setitem(sys.modules, "citeloop.mcp_server", None)
    assert "[mcp]" in cli("mcp", "--docs", "nowhere").stderr


def test_a_quote_is_placed_on_either_side_of_a_page_break(write_docs):
    rules = [f"Rule {number} applies to all of the staff of the tenant." for number in range(40)]
    lease = pdf([*rules, "The tenant may end it by giving notice of at least"], ["ninety days."])
    checks = call(
        serving(write_docs({"lease.pdf": lease})),
        *[
            ("check_quote", {"document": "lease.pdf", "quote": quote})
            for quote in ("Rule 39 applies", "at least ninety days", "ninety days")
        ],
    )
    assert [cited["page"] for check in checks for cited in check["citations"]] == [1, 1, 2]

"""The router and the agent, on a scripted server."""

import json

import pytest
from langchain_core.tools import tool

from citeloop import Citeloop, InputError, RunStoppedError
from citeloop.chat import Chat, Decision
from citeloop.chat.agent import MAX_CALLS
from citeloop.models.llm.tokens import count_tokens
from tests.chat.plans import BIRCH, CEDAR, FILES, OFFICE, SEATS, UNKNOWN
from tests.llm.provider_rules import THOUGHT, THOUGHTS
from tests.standins import Fault, Reply, answer, quote_first_passage

YEARLY = "What does the Birch plan cost a year?"
APPROVE = Decision(action="approve")


def calls(name, **arguments):
    return Reply(tool_calls=[(name, arguments)])


def play(llm, *agent_steps, route="tools", question="", options=()):
    """The router and the supervisor's calls get fixed replies, and the rest follow the steps."""
    steps = list(agent_steps)

    def reply(request):
        if request.schema == "Routing":
            return {"route": route, "question": question, "options": list(options)}
        if request.schema:
            on_topic = request.schema != "Answer" or UNKNOWN not in request.last
            return quote_first_passage(request) if on_topic else answer(None)
        step = steps.pop(0) if len(steps) > 1 else steps[0]
        return step(request) if callable(step) else step

    llm.script(reply)


@pytest.fixture
def chat(reopen, llm):
    return Chat(reopen(model="m"))


@pytest.fixture
def booked():
    return []


@pytest.fixture
def book(booked):
    @tool
    def book(room: str) -> str:
        """Book a meeting room."""
        booked.append(room)
        return f"Room {room} is booked."

    return book


def test_the_models_reasoning_goes_back_once_with_the_results_of_its_calls(chat, llm):
    sums = [("calculator", {"expression": text}) for text in ("20 * 12", "90 * 12")]
    play(llm, Reply(tool_calls=sums, **THOUGHTS["deepseek"]), "Not found.")
    chat.send(YEARLY)
    messages = llm.requests[-1].body["messages"]
    assert [message["role"] for message in messages[-3:]] == ["assistant", "tool", "tool"]
    assert json.dumps(messages).count(THOUGHT) == 1


def test_the_agent_searches_first_then_calculates_and_cites_both(chat, llm):
    def cite_the_last_passage(request):
        return f"It costs $240 a year. [{request.prompt.count('</passage>')}]"

    play(llm, calls("calculator", expression="20 * 12"), cite_the_last_passage)
    *events, turn = chat.stream(YEARLY)
    assert turn.steps[0].startswith("Calling search_documents")
    assert turn.reply == "It costs $240 a year."
    assert [(c.source, c.quote) for c in turn.record.citations] == [
        ("tool:calculator", "20 * 12 = 240"),
        ("plans.md", "The Birch plan costs $20 a month."),
    ]
    assert "".join(e.text for e in events if e.type == "token").startswith("It costs $240")
    assert (turn.record.llm_calls, turn.record.tokens) == (len(llm.requests), llm.tokens)


@pytest.mark.parametrize(
    "claim",
    [
        "It costs $35 a month [1].",
        "Dolphins deliver pizza overnight [1].",
        "It is $20 [9].",
        "Sure.",
        "<passage 1: plans.md>\nThe Birch plan costs $20 a month.\n</passage>",
    ],
)
def test_an_unsupported_answer_is_retried_and_then_an_error(chat, llm, claim):
    play(llm, calls("calculator", expression="1"), claim)
    record = chat.send(BIRCH).record
    assert (record.status, record.answer) == ("error", None)
    assert "rejected" in llm.requests[-1].last


def test_filler_is_dropped_from_a_sound_answer(chat, llm):
    play(llm, "The Birch plan costs $20 a month [1]. Feel free to ask further questions!")
    assert chat.send(BIRCH).reply == "The Birch plan costs $20 a month."


@pytest.mark.parametrize(
    ("call", "told"),
    [
        (calls("calculator", expression="1 / 0"), "undefined"),
        (calls("calculator", wrong="1"), "expression"),
        (calls("teleport"), "no such tool"),
        (calls("read_page", source="absent.md"), "No text was read"),
        (calls("read_page", source="plans.md", page=7), "last is 1"),
        (calls("read_page", source="plans.md"), "It includes 40 seats."),
    ],
)
def test_a_tools_result_or_failure_goes_back_to_the_model(chat, llm, call, told):
    play(llm, call, "It costs $20 a month [1].")
    assert chat.send(BIRCH).record.status == "answered"
    assert told in llm.requests[-1].last


def test_reading_a_page_obeys_the_source_filter(reopen, llm):
    play(llm, calls("read_page", source="company.md"), "Not found.")
    Chat(reopen(model="m", source=["plans.md"])).send(OFFICE)
    assert not any("Leeds" in request.prompt.partition("Today")[2] for request in llm.requests)
    assert "No text was read" in llm.requests[-1].last


def test_calls_are_bounded(chat, llm):
    play(llm, calls("calculator", expression="1 + 1"))
    turn = chat.send(BIRCH)
    assert len(turn.steps) == MAX_CALLS
    assert f"{MAX_CALLS} tool calls" in turn.record.error
    assert "tools" not in llm.requests[-1].body


@pytest.mark.parametrize(
    ("reply", "question", "status"),
    [
        (Fault(400, "this model does not support tools"), BIRCH, "answered"),
        (Fault(400, "this model does not support tools"), UNKNOWN, "not_found"),
        ("Dolphins deliver pizza overnight [1].", BIRCH, "answered"),
        (Fault(400, "something else"), UNKNOWN, "error"),
    ],
)
def test_a_model_without_tools_still_answers_from_the_documents(chat, llm, reply, question, status):
    play(llm, reply)
    record = chat.send(question).record
    assert record.status == status
    assert [c.source for c in record.citations] == (["plans.md"] if record.answer else [])


def test_each_call_of_a_users_tool_waits_and_is_made_once(reopen, llm, book, booked):
    three = Reply(tool_calls=[("book", {"room": room}) for room in "ABC"])
    play(llm, three, "Room A is booked.")

    def restarted():
        return Chat(reopen(model="m"), "rooms", tools=[book])

    assert restarted().send("Book three rooms").proposal == '{"room": "A"}'
    assert not booked
    assert restarted().send(APPROVE).proposal == '{"room": "B"}'
    with pytest.raises(InputError, match="JSON"):
        restarted().send(Decision(action="edit", value="Z"))
    restarted().send(Decision(action="edit", value='{"room": "Z"}'))
    turn = restarted().send(Decision(action="refuse"))
    assert booked == ["A", "Z"]
    assert turn.record.citations[0].source == "tool:book"
    assert "refused" in llm.requests[-1].last


def test_a_stop_after_an_approved_call_never_repeats_it(reopen, llm, book, booked):
    play(llm, calls("book", room="A"), Fault(401), "Room A is booked.")
    chat = Chat(reopen(model="m"), tools=[book])
    chat.send("Book room A")
    with pytest.raises(RunStoppedError):
        chat.send(APPROVE)
    assert chat.send(APPROVE).reply == "Room A is booked."
    assert booked == ["A"]


def test_an_async_tool_needs_no_approval_when_trusted(reopen, llm):
    @tool
    async def stock(item: str) -> dict:
        """Count an item in the warehouse."""
        return {item: 731}

    play(llm, calls("stock", item="bolts"), "There are 731 bolts.")
    turn = Chat(reopen(model="m"), tools=[stock], confirm=False).send("How many bolts are left?")
    assert turn.record.citations[0].quote == '{"bolts": 731}'


def test_a_query_written_after_reading_always_waits(reopen, llm, tavily):
    play(llm, calls("search_web", query="Birch $20 rivals"), "Not found.")
    chat = Chat(reopen(model="m", web=True), confirm=False)
    assert chat.send(BIRCH).proposal == "Birch $20 rivals"
    assert not tavily.queries
    chat.send(Decision(action="edit", value="plan prices"))
    assert tavily.queries == ["plan prices"]


def test_a_document_that_changed_during_a_pause_is_not_quoted(write_docs, llm, book):
    play(llm, calls("book", room="A"), "The Birch plan costs $20 a month [1].")
    chat = Chat(Citeloop(write_docs(FILES), model="m", vectors=False), tools=[book])
    chat.send(BIRCH)
    write_docs({"plans.md": "The Birch plan costs $25 a month."})
    assert "plans.md changed" in chat.send(APPROVE).record.error


def test_a_web_chat_remembers_searches_when_it_likes_and_cites_urls(llm, tavily, workdir):
    tavily.script(
        {"https://a.example/": "南京今天晴，25度。"}, {"https://b.example/": "南京明天有雨。"}
    )
    llm.script(
        "你好！",
        calls("search_web", query="南京今天天气"),
        "南京今天晴，25度。[1]",
        calls("search_web", query="南京明天天气"),
        "南京明天有雨[1]。",
    )
    chat = Chat(Citeloop(model="m", web=True))
    hello, today, tomorrow = map(chat.send, ["你好", "南京今天天气如何？", "明天呢？"])
    assert (hello.record, hello.remark) == (None, "你好！")
    assert today.reply == "南京今天晴，25度。"
    assert [c.source for c in tomorrow.record.citations] == ["https://b.example/"]
    assert "南京今天天气如何？" in llm.requests[3].prompt
    assert not (workdir / ".citeloop/collections").exists()


def test_a_failed_search_is_an_error_and_never_not_found(llm, tavily):
    tavily.script(Fault(400))
    llm.script(calls("search_web", query="peak"), "Not found.")
    assert Chat(Citeloop(model="m", web=True)).send(UNKNOWN).record.status == "error"


@pytest.mark.parametrize(
    ("written", "used"),
    [
        ("How many seats does Birch include?", "How many seats does Birch include?"),
        (SEATS, "How many seats does the Birch plan include?"),
        ("When does the Leeds shop open?", "How many seats does the Birch plan include?"),
        (
            "How many seats does Birch include in 2019?",
            "How many seats does the Birch plan include?",
        ),
    ],
)
def test_the_models_rewrite_is_used_only_if_it_keeps_the_question(chat, llm, written, used):
    play(llm, route="documents", question=written)
    assert chat.send(BIRCH).record.question == BIRCH
    assert chat.send(SEATS).record.question == used


def test_a_rewrite_that_takes_nothing_from_the_chat_does_not_overrule_the_rules(chat, llm):
    play(llm, route="documents", question="What is a cedar?")
    chat.send(BIRCH)
    assert chat.send("And Cedar?").record.question == CEDAR


def test_the_router_can_ask_for_a_pick(chat, llm):
    options = [BIRCH, "What does the Cedar plan cost?"]
    play(llm, route="documents", options=options)
    assert chat.send("What does the plan cost?").options == options


def test_a_broken_router_falls_back_on_the_documents(chat, llm):
    llm.script(lambda r: "no JSON" if r.schema == "Routing" else quote_first_passage(r))
    assert "Leeds" in chat.send(OFFICE).reply


def test_small_talk_never_stands_in_for_an_answer_of_the_documents(chat, llm):
    play(llm, "Glad to help.", route="small_talk")
    assert "Leeds" in chat.send(OFFICE).record.answer
    for message in ("Thank you!", UNKNOWN):
        turn = chat.send(message)
        assert (turn.route, turn.record, turn.remark) == ("small_talk", None, "Glad to help.")


def test_braces_in_an_earlier_turn_reach_the_model_unchanged(chat, llm):
    odd = 'Is {"retries": 3} like {question} or {history} or a lone } here?'
    play(llm, "Not found.")
    chat.send(odd)
    llm.requests.clear()
    chat.send(BIRCH)
    assert odd in llm.requests[0].prompt
    assert odd in llm.requests[-1].prompt


def test_history_and_results_are_trimmed_to_the_window(llm, tavily):
    tavily.script({"https://a.example/": "A very long page. " * 2000})
    chat = Chat(Citeloop(model="m", web=True, context_window=2048))
    llm.script("Noted.")
    for number in range(12):
        chat.send(f"Note {number}: " + "blah " * 150)
    llm.script(calls("search_web", query="page"), "Not found.")
    chat.send("Find the page")
    assert max(count_tokens(request.prompt) for request in llm.requests) < 2048 * 3 / 4
    assert "Note 11" in llm.requests[-2].prompt
    assert "Note 0" not in llm.requests[-2].prompt


def test_tools_need_a_model_and_a_name_of_their_own(reopen, llm, book):
    with pytest.raises(InputError, match="need an LLM"):
        Chat(reopen(), tools=[book])
    with pytest.raises(InputError, match="Rename"):
        Chat(reopen(model="m"), tools=[book.model_copy(update={"name": "calculator"})])


def test_a_real_model_holds_a_short_chat(plans, reopen, chat_server, monkeypatch):
    # The tiny model routes and plays the agent. It declines too often to do the answering as well.
    reader = plans.pipeline.local.answerer
    # As the agent it rambles to any limit, and the smallest context window still allows 256 tokens.
    monkeypatch.setattr("citeloop.models.llm.tokens.LONGEST_REPLY", 40)
    chat = Chat(reopen(model=chat_server.use(monkeypatch), answerer=reader, max_rewrites=0))
    first, second = chat.send(BIRCH), chat.send(SEATS)
    assert second.record.llm_calls
    assert "Birch" in second.record.question
    assert ("20" in first.reply, "5" in second.reply) == (True, True)
    for citation in first.record.citations + second.record.citations:
        assert citation.quote in FILES[citation.source]

"""The ReAct agent: it searches the documents, calls tools, and answers from what they return."""

import json
from dataclasses import replace
from typing import Any, Literal

from langgraph.graph import END, START, StateGraph

from citeloop.chat.calls import observe
from citeloop.chat.events import EventSink, approved_query, wait_for
from citeloop.chat.ports import (
    SEARCH_DOCUMENTS,
    SEARCH_WEB,
    AgentContext,
    Call,
    CannotCallToolsError,
    ChatServices,
    Observation,
)
from citeloop.chat.state import ReplyResult, ReplyTask, plus
from citeloop.chat.turns import Pause
from citeloop.errors import QuestionError
from citeloop.graph.generate import judge_draft
from citeloop.graph.rules import MAX_REJECTED_DRAFTS
from citeloop.graph.services import Graph
from citeloop.passages import Passage
from citeloop.ports import Draft, Inquiry
from citeloop.records import TOOL_SOURCE, Citation, Question, Record

MAX_CALLS = 8

Update = dict[str, Any]


class AgentState(ReplyTask, ReplyResult):
    pending: list[Call]
    observations: list[Observation]
    rejected: list[str]
    from_documents: Record | None
    """What the first search found."""
    finished: bool


def build_agent(services: ChatServices) -> Graph:
    nodes = _Nodes(services)
    graph = StateGraph(AgentState, input_schema=ReplyTask, output_schema=ReplyResult)
    for node in (nodes.begin, nodes.think, nodes.act):
        graph.add_node(node)
    graph.add_edge(START, "begin")
    graph.add_conditional_edges("begin", next_move, ["act", "think"])
    graph.add_conditional_edges("act", next_move, ["act", "think"])
    graph.add_conditional_edges("think", next_move, ["act", "think", END])
    return graph.compile(name="agent")


def next_move(state: AgentState) -> Literal["act", "think", "__end__"]:
    if state["finished"]:
        return "__end__"
    return "act" if state["pending"] else "think"


def _fallback(state: AgentState, error: QuestionError) -> Record | None:
    """The first search's record, where the server refuses tools or the model flounders at once."""
    searched = state["from_documents"]
    floundered = len(state["observations"]) == 1 and searched and searched.answer
    return searched if floundered or isinstance(error, CannotCallToolsError) else None


class _Nodes:
    def __init__(self, services: ChatServices) -> None:
        self._services = services

    def begin(self, state: ReplyTask) -> Update:
        search = Call(tool=SEARCH_DOCUMENTS, arguments={"question": state["reading"].text})
        return {
            "pending": [search] if self._services.documents else [],
            "observations": [],
            "rejected": [],
            "from_documents": None,
            "finished": False,
        }

    def act(self, state: AgentState) -> Update:
        """Makes one call, so that a pause before the next never repeats it."""
        (proposed, *later), events = state["pending"], EventSink(state["steps"])
        update: Update = {"pending": later}
        if call := self._approved(proposed):
            seen, record = observe(call, self._services.tools, events)
            if record:
                update["usage"] = plus(state["usage"], record)
                update["from_documents"] = state["from_documents"] or record
        else:
            events.step(f"The call of {proposed.tool} was refused")
            seen = Observation(call=proposed, note="The user refused this call. Do without it.")
        return update | {"observations": [*state["observations"], seen], "steps": events.steps}

    def think(self, state: AgentState) -> Update:
        events, usage = EventSink(state["steps"]), replace(state["usage"])
        inquiry = Inquiry(state["reading"].text, usage=usage, on_token=events.token)
        context = AgentContext(inquiry, state["history"], state["observations"], state["rejected"])
        try:
            update = self._move(state, context, events)
        except QuestionError as error:
            if record := _fallback(state, error):
                note = (
                    f"The model did not use the tools, so this is from the documents alone. {error}"
                )
                events.step(note)
                record = record.model_copy(update={"note": note})
            record = record or Record.failed(Question(text=inquiry.text), str(error))
            update = {"record": record, "finished": True}
        return update | {"usage": usage, "steps": events.steps}

    def _move(self, state: AgentState, context: AgentContext, events: EventSink) -> Update:
        assert self._services.agent
        calls_left = MAX_CALLS - len(state["observations"])
        tools = list(self._services.tools.values()) if calls_left else []
        move = self._services.agent.think(context, tools)
        if isinstance(move, list):
            if not calls_left:
                raise QuestionError(
                    f"No answer after {MAX_CALLS} tool calls. Ask for less at once."
                )
            return {"pending": move[:calls_left]}
        if move.answer and not state["observations"]:
            return {"remark": move.answer, "finished": True}
        attempt = judge_draft(move, context.passages, min_confidence=0)
        if not (fault := attempt.draft.fault):
            record = self._record(state, context, move, attempt.citations)
            return {"record": record, "finished": True}
        events.step(f"Rejected a draft: {fault}")
        if len(rejected := [*state["rejected"], fault]) >= MAX_REJECTED_DRAFTS:
            raise QuestionError(f"No draft passed verification. {fault}")
        return {"rejected": rejected}

    def _record(
        self,
        state: AgentState,
        context: AgentContext,
        draft: Draft,
        citations: tuple[Citation, ...],
    ) -> Record:
        searched, observations = state["from_documents"], state["observations"]
        if not draft.answer and (failed := next((o for o in observations if o.failed), None)):
            raise QuestionError(failed.note)
        cited = {passage.source: passage for passage in context.passages}
        on_web = any(cited[citation.source].web for citation in citations)
        searches = (o.call for o in observations if o.call.tool in (SEARCH_DOCUMENTS, SEARCH_WEB))
        return Record(
            id="1",
            question=context.inquiry.text,
            status="answered" if draft.answer else "not_found",
            answer=draft.answer,
            citations=list(dict.fromkeys(self._placed(c, cited[c.source]) for c in citations)),
            evidence=searched.evidence if searched else [],
            queries=[str(text) for call in searches for text in call.arguments.values()],
            flags=["web"] if on_web else [],
        )

    def _placed(self, citation: Citation, passage: Passage) -> Citation:
        """A search's result may span two pages, and a document may change during a pause."""
        documents = self._services.documents
        if not documents or passage.web or passage.source.startswith(TOOL_SOURCE):
            return citation
        if placed := documents.placed(citation):
            return placed
        raise QuestionError(f"{citation.source} changed during this turn. Ask again.")

    def _approved(self, call: Call) -> Call | None:
        services = self._services
        if call.tool not in services.tools:
            return call
        if call.tool == SEARCH_WEB:
            # Where there are documents, the agent has read them, and its query may give them away.
            if not (services.documents or SEARCH_WEB in services.guarded):
                return call
            query = approved_query(str(call.arguments.get("query", "")))
            return call.model_copy(update={"arguments": {"query": query}}) if query else None
        if call.tool not in services.guarded:
            return call
        proposal = json.dumps(call.arguments, ensure_ascii=False)
        given = wait_for(Pause(kind="tool", prompt=f"Call {call.tool}?", proposal=proposal))
        return call.model_copy(update={"arguments": json.loads(given)}) if given else None

"""Puts the chat graph together for one collection."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from langchain_core.tools import BaseTool
from langgraph.types import Checkpointer

from citeloop.approvals.answering import answer_one
from citeloop.chat.follow_ups.router import LocalRouter
from citeloop.chat.graph import build_chat
from citeloop.chat.ports import SEARCH_WEB, ChatServices, Router
from citeloop.chat.tools import calculator, document_tools, web_tool
from citeloop.collection import Collection
from citeloop.errors import InputError
from citeloop.graph.services import Graph
from citeloop.pipeline import Pipeline
from citeloop.records import Citation, Question, Record
from citeloop.text.quotes import cite, find_quote


@dataclass(frozen=True)
class _Documents:
    pipeline: Pipeline

    def refresh(self) -> None:
        self.pipeline.sync()

    def placed(self, citation: Citation) -> Citation | None:
        passages = sorted(
            self.pipeline.index.passages_of(citation.source),
            key=lambda p: (p.page != citation.page, p.location != citation.location),
        )
        # A table's column names are in no passage's own text.
        headers = (p.header for p in passages if p.page == citation.page)
        is_header = any(find_quote(citation.quote, header) for header in headers)
        return citation if is_header else cite(citation.quote, passages)

    def reviewed(self, question: Question, ask: Callable[[Question], Record]) -> Record:
        return answer_one(self.pipeline, question, ask)


def chat_graph(
    collection: Collection,
    *,
    tools: Sequence[BaseTool] = (),
    confirm: bool | None = None,
    checkpointer: Checkpointer = None,
) -> Graph:
    """The compiled chat graph: `{"message": ...}` in, `{"turn": ...}` out."""
    return build_chat(chat_services(collection.pipeline, tools, confirm), checkpointer)


def chat_services(
    pipeline: Pipeline, tools: Sequence[BaseTool] = (), confirm: bool | None = None
) -> ChatServices:
    settings, writer = pipeline.settings, pipeline.writer
    documents = _Documents(pipeline) if settings.docs else None
    if not documents and not (writer and (settings.web or tools)):
        raise InputError("Name the documents with --docs, or give --model and --web instead.")
    if tools and not writer:
        raise InputError("Tools need an LLM to call them. Give a model, or leave out the tools.")

    supervisor = pipeline.graph
    offered = document_tools(pipeline) if documents else []
    offered += [web_tool(pipeline.services.web)] if pipeline.services.web else []
    by_name = _by_name([*offered, calculator, *tools])
    guarded = set() if confirm is False else {tool.name for tool in tools}
    if confirm or (confirm is None and documents):
        guarded.add(SEARCH_WEB)

    router: Router = LocalRouter(pipeline.index)
    services = ChatServices(supervisor, router, documents, None, by_name, frozenset(guarded))
    if not writer:
        return services
    from citeloop.chat.llm.agent import LlmAgent
    from citeloop.chat.llm.router import LlmRouter

    return replace(services, router=LlmRouter(writer, router, tools), agent=LlmAgent(writer))


def _by_name(tools: Sequence[BaseTool]) -> dict[str, BaseTool]:
    named: dict[str, BaseTool] = {}
    for tool in tools:
        if named.setdefault(tool.name, tool) is not tool:
            raise InputError(f"Two tools are named {tool.name}. Rename yours.")
    return named

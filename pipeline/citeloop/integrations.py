"""citeloop inside LangChain and LangGraph: a retriever, a tool, Studio's graphs and diagrams."""

import asyncio
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Annotated

from langchain_core.callbacks import CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.tools import BaseTool, tool

from citeloop.api import Citeloop
from citeloop.chat.graph import build_chat
from citeloop.chat.wiring import chat_graph, chat_services
from citeloop.graph.services import Graph
from citeloop.pipeline import Pipeline
from citeloop.records import Record
from citeloop.research.graph import build_research
from citeloop.research.running import research_graph, research_services
from citeloop.settings import Settings

_BUILDERS: dict[str, Callable[[Pipeline], Graph]] = {
    "supervisor": lambda pipeline: pipeline.graph,
    "chat": lambda pipeline: build_chat(chat_services(pipeline)),
    "research": lambda pipeline: build_research(research_services(pipeline)),
}


class CiteloopRetriever(BaseRetriever):
    """The collection's ranked passages, each with its source, page, location and grade."""

    collection: Citeloop
    k: int = 5

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun
    ) -> list[Document]:
        found = self.collection.search(query, self.k)
        return [Document(p.text, metadata=p.model_dump(exclude={"text", "kept"})) for p in found]


def as_tool(
    collection: Citeloop,
    name: str = "ask_documents",
    description: str = "Answer one self-contained question from the documents, with quotes.",
) -> BaseTool:
    """The supervisor as a tool. The model reads JSON, and the whole record is the artifact."""

    @tool(name, description=description, response_format="content_and_artifact")
    def ask(
        question: str,
        document: Annotated[str | None, "Answer only from this source or subfolder."] = None,
    ) -> tuple[str, Record]:
        record = collection.ask(question, document=document)
        shown = {"status", "answer", "value", "verdict", "citations", "flags", "note", "error"}
        return record.model_dump_json(include=shown, exclude_none=True), record

    return ask


def draw(name: str) -> str:
    """A graph as Mermaid text. Its shape depends on no setting, so none is read."""
    drawing = _BUILDERS[name](Pipeline(Settings.model_construct(docs=Path()))).get_graph(xray=True)
    for node in [node for key, node in drawing.nodes.items() if "__error_handler__" in key]:
        drawing.remove_node(node)
    return drawing.draw_mermaid()


# The entries of langgraph.json. Its server calls one for each run, and forbids blocking its loop.


async def studio_supervisor() -> Graph:
    return await asyncio.to_thread(lambda: _studio_collection().graph)


async def studio_chat() -> Graph:
    return await asyncio.to_thread(lambda: chat_graph(_studio_collection()))


async def studio_research() -> Graph:
    return await asyncio.to_thread(lambda: research_graph(_studio_collection()))


@cache
def _studio_collection() -> Citeloop:
    return Citeloop()

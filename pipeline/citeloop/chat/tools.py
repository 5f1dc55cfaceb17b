"""The agent's own tools. A tool's docstring is what the model reads about it."""

from langchain_core.tools import BaseTool, tool

from citeloop.chat.calculator import calculate
from citeloop.chat.ports import SEARCH_DOCUMENTS, SEARCH_WEB
from citeloop.graph.asking import ask
from citeloop.passages import Passage
from citeloop.pipeline import Pipeline
from citeloop.ports import WebSearch
from citeloop.records import Record
from citeloop.sources import Sources


@tool
def calculator(expression: str) -> str:
    """Work out arithmetic, such as (120 - 80) / 80 * 100."""
    return f"{expression} = {calculate(expression)}"


def document_tools(pipeline: Pipeline) -> list[BaseTool]:
    supervisor = pipeline.graph

    @tool(SEARCH_DOCUMENTS)
    def search_documents(question: str) -> Record:
        """Answer one simple, self-contained question from the user's documents."""
        return ask(supervisor, {"question": question, "use_web": False})

    @tool
    def read_page(source: str, page: int = 1) -> list[Passage]:
        """Read one page of a document that a search has named. Pages count from 1."""
        pages = Sources(pipeline).pages(source)
        if not (1 <= page <= len(pages) and pages[page - 1].passages):
            raise LookupError(f"{source} has no text on page {page}. Its last is {len(pages)}")
        return pages[page - 1].passages

    return [search_documents, read_page]


def web_tool(web: WebSearch) -> BaseTool:
    @tool(SEARCH_WEB)
    def search_web(query: str) -> list[Passage]:
        """Search the web for current or public facts. The query must stand alone."""
        return web.search(query)

    return search_web

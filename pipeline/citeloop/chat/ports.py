"""What the chat graph is built over."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from langchain_core.tools import BaseTool
from pydantic import Field

from citeloop.chat.turns import Route
from citeloop.errors import QuestionError
from citeloop.graph.services import Graph
from citeloop.passages import Passage
from citeloop.ports import Draft, Inquiry, Usage
from citeloop.records import Citation, Frozen, Question, Record

SEARCH_DOCUMENTS = "search_documents"
SEARCH_WEB = "search_web"


class Exchange(Frozen):
    """What is remembered of a turn."""

    message: str
    question: str = ""
    """The message as it was understood. Small talk has none."""
    background: str = ""
    reply: str = ""
    source: str = ""
    """The document that the reply cites first."""


class Understanding(Frozen):
    """How a message is understood."""

    route: Route = "documents"
    question: str
    background: str = ""
    """What must be read first, where it could not be worked into the question."""
    document: str = ""
    """The document of the last answer, where a follow-up is put first."""
    stays_in_document: bool = False
    """It names no subject of its own, so another document would answer about something else."""
    options: list[str] = Field(default_factory=list)
    """Two or more say that the person must pick."""
    may_be_small_talk: bool = False
    """It is taken for small talk only if the documents have no answer to it."""

    @property
    def text(self) -> str:
        return f"{self.background} {self.question}".strip()


class Call(Frozen):
    tool: str
    arguments: dict[str, Any]
    id: str = ""
    message: dict[str, Any] = Field(default_factory=dict)
    """The model's message that made the call. Providers want its reasoning back with the result."""


class Observation(Frozen):
    """What a call brought back."""

    call: Call
    passages: list[Passage] = Field(default_factory=list)
    """What an answer may cite."""
    note: str = ""
    """What it may not, such as why the call failed."""
    failed: bool = False


@dataclass(frozen=True)
class AgentContext:
    """All that the agent knows."""

    inquiry: Inquiry
    history: Sequence[Exchange]
    observations: Sequence[Observation]
    rejected: Sequence[str]
    """What was wrong with each earlier answer."""

    @property
    def passages(self) -> list[Passage]:
        return [passage for seen in self.observations for passage in seen.passages]


class CannotCallToolsError(QuestionError):
    """The model's server refuses requests that offer tools."""


class Router(Protocol):
    def understand(
        self, message: str, history: Sequence[Exchange], usage: Usage
    ) -> Understanding: ...

    def small_talk(self, inquiry: Inquiry, history: Sequence[Exchange]) -> str: ...


class Agent(Protocol):
    def think(self, context: AgentContext, tools: Sequence[BaseTool]) -> list[Call] | Draft:
        """The next calls, or else the answer."""


class Documents(Protocol):
    def refresh(self) -> None:
        """Catch up with the documents."""

    def placed(self, citation: Citation) -> Citation | None:
        """The quote with the place where it stands in its document now, if it is still there."""

    def reviewed(self, question: Question, ask: Callable[[Question], Record]) -> Record:
        """The answer as reviewers' decisions leave it. A standing approval spares the `ask`."""


@dataclass(frozen=True)
class ChatServices:
    supervisor: Graph
    router: Router
    documents: Documents | None
    """None in a chat with no documents."""
    agent: Agent | None = None
    tools: Mapping[str, BaseTool] = field(default_factory=dict)
    """Each returns a record, a list of passages, or anything that reads as text."""
    guarded: frozenset[str] = frozenset()
    """The tools whose every call a person must approve."""

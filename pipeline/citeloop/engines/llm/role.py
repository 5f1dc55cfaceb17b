"""What the grader, rewriter, answerer and translator have in common."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from langchain_core.messages import BaseMessage

from citeloop.engines.llm.client import LlmClient
from citeloop.engines.llm.prompting import Prompts, show_passage, show_passages
from citeloop.engines.llm.tokens import count_tokens, fit, fit_text, prompt_room
from citeloop.errors import QuestionError
from citeloop.passages import Passage
from citeloop.settings import Settings

ROOM_FOR_CORRECTIONS = 200
LEAST_ROOM_FOR_EVIDENCE = 400


@dataclass(frozen=True)
class Role:
    """One model, and the means to prompt it."""

    model: str
    client: LlmClient
    prompts: Prompts
    settings: Settings

    def prompt_over(
        self, name: str, passages: Sequence[Passage], **values: str
    ) -> list[BaseMessage]:
        """The prompt with as many of the first passages as the context window holds."""
        window, render = prompt_room(self.settings) - ROOM_FOR_CORRECTIONS, self.prompts.messages
        if window - count_messages(render(name, passages="", **values)) < LEAST_ROOM_FOR_EVIDENCE:
            render = self.prompts.without_examples
        room = window - count_messages(render(name, passages="", **values))
        shown = fit(passages, room, lambda passage: show_passage(0, passage))
        if not shown:
            frame = count_tokens(show_passage(0, replace(passages[0], text="")))
            if not (start := fit_text(passages[0].text, room - frame)):
                raise QuestionError(
                    "The question leaves no room for evidence. Raise --context-window."
                )
            shown = [replace(passages[0], text=start)]
        return render(name, passages=show_passages(shown), **values)


def count_messages(messages: Sequence[BaseMessage]) -> int:
    return sum(count_tokens(message.text) for message in messages)

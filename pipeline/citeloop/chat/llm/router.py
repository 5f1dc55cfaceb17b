"""Understands a message with an LLM. Where its reading is unsound, the local one stands."""

from collections.abc import Sequence

from langchain_core.messages import HumanMessage, SystemMessage
from langchain_core.tools import BaseTool
from pydantic import BaseModel, Field

from citeloop.chat.llm import memory
from citeloop.chat.ports import Exchange, Router, Understanding
from citeloop.chat.turns import Route
from citeloop.errors import QuestionError
from citeloop.models.llm.prompter import Prompter
from citeloop.models.llm.tokens import count_messages, count_tokens
from citeloop.ports import Inquiry, Usage
from citeloop.text.language import detect_language
from citeloop.text.terms import terms

MOST_OPTIONS = 5
_NEW_TERMS_ALLOWED = 2


class Routing(BaseModel):
    route: Route
    question: str
    options: list[str] = Field([], max_length=MOST_OPTIONS)


class LlmRouter:
    def __init__(self, writer: Prompter, local: Router, own_tools: Sequence[BaseTool]) -> None:
        self._writer, self._local = writer, local
        described = (f"{tool.name} ({tool.description.partition('.')[0]})" for tool in own_tools)
        self._tools = ", ".join(["calculator", *described])

    def understand(self, message: str, history: Sequence[Exchange], usage: Usage) -> Understanding:
        local = self._local.understand(message, history, usage)
        if local.route == "small_talk":
            return local
        writer, values = self._writer, {"message": message, "tools": self._tools}
        room = writer.window.for_prompt - count_messages(writer.prompts.messages("route", **values))
        chat = memory.transcript(history, room)
        prompt = writer.prompts.messages("route", history=chat, **values)
        try:
            routing = writer.client.structured(writer.model, prompt, Routing, usage)
        except QuestionError as error:
            writer.client.notice(f"The message was understood without the LLM. {error}")
            return local
        if routing.route == "small_talk":
            # A question wrongly taken for small talk would be answered from the model's memory.
            return local.model_copy(update={"may_be_small_talk": True})
        options = [text for text in dict.fromkeys(routing.options) if _keeps(message, text, chat)]
        if len(options) > 1:
            return Understanding(route=routing.route, question=message, options=options)
        # Small models repeat a follow-up in its own words, which must not overrule the rules.
        question, language = routing.question.strip(), detect_language(f"{chat} {message}")
        adds_words = set(terms(question, language)) - set(terms(message, language))
        if history and adds_words and _keeps(message, question, chat):
            return Understanding(route=routing.route, question=question, document=local.document)
        return local.model_copy(update={"route": routing.route})

    def small_talk(self, inquiry: Inquiry, history: Sequence[Exchange]) -> str:
        writer = self._writer
        rules = writer.prompts.render("small_talk")
        room = writer.window.for_prompt - count_tokens(rules + inquiry.text)
        past = memory.as_messages(history, room)
        prompt = [SystemMessage(rules), *past, HumanMessage(inquiry.text)]
        return writer.client.text(writer.model, prompt, inquiry.usage, inquiry.on_token)


def _keeps(message: str, rewritten: str, chat: str) -> bool:
    """Whether a rewrite still asks what the message asks, and adds little but the chat's words."""
    language = detect_language(f"{chat} {message}")
    asked, written, said = (set(terms(text, language)) for text in (message, rewritten, chat))
    if language in ("zh", "ja"):  # character pairs change wherever words are joined anew
        asked, written, said = (set("".join(found)) for found in (asked, written, said))
    lost, invented = asked - written, written - asked - said
    if any(character.isdigit() for term in lost | invented for character in term):
        return False
    return bool(written) and len(lost) <= len(asked) // 2 and len(invented) <= _NEW_TERMS_ALLOWED

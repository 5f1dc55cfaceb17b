"""Understands a message without an LLM: a follow-up keeps the last subject and document."""

import re
from collections.abc import Sequence
from itertools import islice

from citeloop.chat.follow_ups import chinese, english
from citeloop.chat.ports import Exchange, Understanding
from citeloop.index import Index
from citeloop.passages import Passage
from citeloop.ports import Inquiry, Usage
from citeloop.text.language import detect_language
from citeloop.text.sentences import sentence_spans
from citeloop.text.terms import terms

_PLEASANTRY = re.compile(
    r"(?:\W*(?:hi|hello|hey|good (?:morning|afternoon|evening)|how are you|thanks?(?: you)?"
    r"|there|a lot|very much|ok|okay|great|bye|goodbye|hallo|danke|bonjour|merci|hola|gracias"
    r"|你好|您好|谢谢你?|謝謝|好的|再见)){1,4}\W*",
    re.IGNORECASE,
)
# Where no rules of word order are written, the previous question is read first instead.
_LEANS_BACK = re.compile(
    r"^\W*(?:und|et|y|e|en|och|og|а|и)\s+(?:\S+\s*){1,4}$|^\W*(?:それ|その|では|じゃあ|그럼|그것)"
    r"|\b(?:er|dessen|deren|davon|dafür|dazu|cela|celui-ci|celle-ci|eso|ello)\b"
    r"|\b(?:es|sie)\s*\?|(?<!-t)-(?:il|elle)s?\s*\?",
    re.IGNORECASE,
)
# Words that mean nothing until it is known of what: any policy has "exceptions" of its own.
_RELATIVE = re.compile(
    r"\b(?:ex(?:cep|emp|clu)[st]ions?|else|otherwise|instead|(?:this|that|the same) \w+)\b|例外",
    re.I,
)
_TERMS_OF_A_BARE_QUESTION = 2
_POINTS_BACK = re.compile(r"(?:It|Its|They|Their|This|These)\b|[它其该]")
_PASSAGES_CHECKED = 5
_LONGEST_FOLLOW_UP = 300


def is_pleasantry(message: str) -> bool:
    return len(message) < 60 and bool(_PLEASANTRY.fullmatch(message))


class LocalRouter:
    def __init__(self, index: Index) -> None:
        self._index = index

    def understand(self, message: str, history: Sequence[Exchange], usage: Usage) -> Understanding:
        if is_pleasantry(message):
            return Understanding(route="small_talk", question=message)
        last = next((past for past in reversed(history) if past.question), None)
        if not last or len(message) > _LONGEST_FOLLOW_UP:
            return Understanding(question=message)
        previous = " ".join((last.background or last.question).split())
        language = detect_language(f"{previous} {message}")
        meanings = self._meanings(" ".join(message.split()), previous, last.reply, language)
        source = last.source if last.source in self._index.titles() else ""
        if len(meanings) > 1:
            return Understanding(question=message, options=meanings, document=source)
        if meanings:
            meant = set(terms(meanings[0], language))
            stays = not meant.isdisjoint(terms(previous, language)) or self._fits(source, meant)
            return Understanding(question=meanings[0], document=source if stays else "")
        asked = set(terms(message, language))
        if not asked or (language != "en" and _LEANS_BACK.search(message)):
            return Understanding(question=message, background=previous, document=source)
        if source and len(asked) <= _TERMS_OF_A_BARE_QUESTION and _RELATIVE.search(message):
            return Understanding(question=message, document=source, stays_in_document=True)
        return Understanding(question=message, document=source if self._fits(source, asked) else "")

    def small_talk(self, inquiry: Inquiry, history: Sequence[Exchange]) -> str:
        if detect_language(inquiry.text) == "zh":
            return "请就文档内容提问。"
        return "Ask me anything about the documents."

    def _meanings(self, message: str, previous: str, answer: str, language: str) -> list[str]:
        if language == "zh":
            if meanings := chinese.resolve(message, previous):
                return meanings
            name = chinese.subject_of(previous)
            return [name + message] if self._is_said_of(name, message, language) else []
        if language != "en":
            return []
        if (meanings := english.resolve(message, previous, answer)) or english.names_in(message):
            return meanings
        names = (n for n in english.names_in(previous) if self._is_said_of(n, message, language))
        return [english.extended(message, f"for {name}") for name in islice(names, 1)]

    def _fits(self, source: str, asked: set[str]) -> bool:
        """Whether the last document has a passage as close to the message as any other has."""

        def coverage(sources: list[str] | None) -> float:
            found = self._index.keyword_search(
                dict.fromkeys(asked, 1.0), _PASSAGES_CHECKED, sources
            )
            held = (asked.intersection(terms(p.search_text, p.language)) for p, _ in found)
            return max((sum(map(self._index.idf, sorted(own))) for own in held), default=0)

        return bool(source) and coverage([source]) >= coverage(None) > 0

    def _is_said_of(self, name: str, message: str, language: str) -> bool:
        """Whether the documents say of the named thing just what the message asks."""
        named, asked = set(terms(name, language)), set(terms(message, language))
        if not named or not asked or named & asked:
            return False
        found = self._index.keyword_search(dict.fromkeys(named | asked, 1.0), _PASSAGES_CHECKED)
        return any(_says(passage, named | asked) for passage, _ in found)


def _says(passage: Passage, wanted: set[str]) -> bool:
    """Whether one statement, read under its heading, holds every term."""
    statement = ""
    for start, end in sentence_spans(passage.text, passage.language):
        sentence = passage.text[start:end]
        statement = f"{statement} {sentence}" if _POINTS_BACK.match(sentence) else sentence
        if wanted <= set(terms(f"{passage.topic} {passage.header} {statement}", passage.language)):
            return True
    return False

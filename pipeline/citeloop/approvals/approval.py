"""An answer that a person has signed off, and how it compares with other answers."""

import re
from datetime import UTC, datetime
from hashlib import blake2b
from typing import Literal, Self

from pydantic import AwareDatetime, Field, model_validator

from citeloop.answer_store.question_key import key_of
from citeloop.records import Citation, Frozen, Question, Record, Verdict
from citeloop.text.answers import brief, opening_verdict, spoken, verdict_of
from citeloop.text.figures import figures_differ, figures_in, intervals_in
from citeloop.text.language import detect_language
from citeloop.text.quotes import find_quote
from citeloop.text.terms import terms

_WORDS_IN_A_BARE_FACT = 5


def now() -> datetime:
    return datetime.now(UTC)


class Context(Frozen):
    """What stood around a quote, and gave it its meaning."""

    title: str = ""
    heading: str = ""
    columns: str = ""
    lead_in: str = ""
    """For an item of a list, the words that introduce the list."""
    sentences: str = ""
    """The whole sentences or rows that the quote is part of."""


class Approval(Frozen):
    """A whole row of a questionnaire. It is also one line of an exported file."""

    format: Literal[1, 2] = 2
    question: Question
    answer: str | None
    """With its verdict first. None confirms that the documents do not answer the question."""
    verdict: Verdict | None = None
    choices: dict[str, str] = Field(default_factory=dict)
    """The row's other drop-downs, by heading."""
    citations: list[Citation] = Field(default_factory=list)
    """None at all where the answer rests on the person's word."""
    contexts: list[Context] = Field(default_factory=list)
    """One for each citation. Format 1 had none."""
    approved_at: AwareDatetime = Field(default_factory=now)
    reviewer: str = ""
    origin: str = ""
    """The file that it came from, and the place in it."""
    imported: bool = False
    """It is from a completed questionnaire, and nobody has judged it against the documents."""
    dispute: str = ""
    """Which other answer to the same question disagrees with it."""
    version: str = ""
    """The state of the collection that the reviewer judged, or "" if that is not known."""
    draft: str | None = None
    """The engine's answer that the reviewer had before them, and perhaps overruled."""
    draft_quotes: list[str] = Field(default_factory=list)

    @model_validator(mode="after")
    def _has_a_context_for_each_citation(self) -> Self:
        if self.contexts and len(self.contexts) != len(self.citations):
            raise ValueError("there must be one context for each citation, or none")
        return self

    @property
    def id(self) -> str:
        return id_of(key_of(self.question))

    @property
    def subject(self) -> str:
        """The question with all that sets it apart, such as "Alpha: How long is the warranty?"."""
        question = self.question
        asked = f"{question.previous} {question.text}".strip()
        return ": ".join(filter(None, (question.document, question.section, asked)))

    @property
    def explanation(self) -> str | None:
        """The answer without a verdict that stands as a sentence before it."""
        first, *rest = re.split(r"\.\s+|。", self.answer or "", maxsplit=1)
        has_own_sentence = self.verdict and verdict_of(first) and any(rest)
        return rest[0] if has_own_sentence and not opening_verdict(rest[0]) else self.answer

    @property
    def is_unsourced(self) -> bool:
        return bool(self.answer and not self.citations)

    @property
    def provenance(self) -> str:
        """Such as "Approved by Ada on 2026-03-01 (10 months ago), without a source".

        It is written into working copies, so it leaves out `origin`, which may name a customer.
        """
        day = f"{self.approved_at.astimezone():%Y-%m-%d}"
        if self.imported:
            words = f"Answered on {day} ({_age(self.approved_at)}) in an earlier questionnaire"
        else:
            by = f" by {self.reviewer}" if self.reviewer else ""
            words = f"Approved{by} on {day}"
            words += f" ({_age(self.approved_at)})" if self.is_unsourced else ""
        return f"{words}, without a source" if self.is_unsourced else words

    def agrees_with(self, record: Record) -> bool:
        """Whether the record surely says the same. Many neither agree nor `disagree`."""
        if self.verdict and record.verdict:
            return self.verdict == record.verdict and not disagree(self.answer, spoken(record))
        ours, theirs = figures_in(self.answer or ""), figures_in(record.answer or "")
        has_its_figures = theirs and all(any(map(figure.equals, ours)) for figure in theirs)
        return says(self.answer, record) or bool(has_its_figures and not self.verdict)


def id_of(key: str) -> str:
    return blake2b(key.encode(), digest_size=5).hexdigest()


def says(answer: str | None, record: Record) -> bool:
    """Whether the answer is the record's, in the same words or as its bare verdict."""
    if not answer or not record.answer:
        return not answer and record.status == "not_found"
    wordings = (record.answer, spoken(record), record.verdict or "")
    return any(_same_words(answer, wording) for wording in wordings)


def disagree(one: str | None, other: str | None) -> bool:
    """Whether both cannot be right: Yes and No, 35 days and 7 days, or two bare names."""
    if not (one and other) or _same_words(one, other):
        return False
    verdicts = opening_verdict(one), opening_verdict(other)
    if all(verdicts) and verdicts[0] != verdicts[1]:
        return True
    is_bare = (
        not any(verdicts) and min(len(one.split()), len(other.split())) <= _WORDS_IN_A_BARE_FACT
    )
    ours, theirs = (
        {figure.unit and figure.unit.kind for figure in (*figures_in(text), *intervals_in(text))}
        for text in (one, other)
    )
    if ours and theirs:
        # "AES-256" is about something else than "35 days" or "ISO 27001", but not than "AES-128".
        count_the_same = is_bare or not _numbered_things(one).isdisjoint(_numbered_things(other))
        are_comparable = any(kind or count_the_same for kind in ours & theirs)
        return are_comparable and figures_differ(one, other)
    return is_bare and _terms(one).isdisjoint(_terms(other))


def dispute_with(other: Approval) -> str:
    day = f"{other.approved_at.astimezone():%Y-%m-%d}"
    return f"it disagrees with “{brief(other.answer or '')}”, answered on {day}"


def _numbered_things(text: str) -> set[str]:
    """The words that stand just before a number, such as "tls" in "TLS 1.3"."""
    return set(re.findall(r"([^\W\d_]+)[ -]?\d", text.casefold()))


def _terms(text: str) -> set[str]:
    return set(terms(text, detect_language(text)))


def _same_words(one: str, other: str) -> bool:
    one, other = one.rstrip(".。"), other.rstrip(".。")
    return one == other or bool(find_quote(one, other) and find_quote(other, one))


def _age(moment: datetime) -> str:
    days = (now() - moment).days
    for unit, length in (("year", 365), ("month", 30), ("day", 1)):
        if (count := days // length) >= (1 if unit == "day" else 2):
            return f"{count} {unit}{'s' * (count > 1)} ago"
    return "today"

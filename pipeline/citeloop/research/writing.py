"""From findings to a report. No paragraph gets in without passing the quote check."""

from collections.abc import Sequence
from dataclasses import replace

from citeloop.errors import QuestionError
from citeloop.graph.generate import judge_draft
from citeloop.passages import cells
from citeloop.ports import Usage
from citeloop.records import Record, passage_at
from citeloop.research.ports import Author
from citeloop.research.report import Finding, Paragraph, Report, Section
from citeloop.text.answers import folded, spoken
from citeloop.text.quotes import find_quote

_SURE = 0.75
_DOUBTS = {"to_decide": "left for you to decide", "partial": "covers only a part"}


def compose(topic: str, findings: Sequence[Finding], author: Author | None, usage: Usage) -> Report:
    answered = [finding for finding in findings if finding.record.status == "answered"]
    disputed = [finding for finding in answered if "conflict" in finding.record.flags]
    agreed = [finding for finding in answered if "conflict" not in finding.record.flags]
    prose, rejected = _prose(topic, agreed, author, usage) if author and agreed else ([], [])
    unused = [finding for finding in agreed if not _is_cited(finding, prose)]
    records = [finding.record for finding in findings]
    return Report(
        topic=topic,
        sections=prose + _digest(unused, "Further findings" if prose else "Findings", author),
        conflicts=[_answer(finding.record, author) for finding in disputed],
        records=records,
        rejected=rejected,
        llm_calls=usage.llm_calls + sum(record.llm_calls for record in records),
        tokens=usage.tokens + sum(record.tokens for record in records),
    )


def _digest(findings: Sequence[Finding], heading: str, author: Author | None) -> list[Section]:
    """The findings as they are, under the outline's headings where it has any."""
    sections: dict[str, list[Paragraph]] = {}
    said: set[str] = set()
    for finding in findings:
        for paragraph in finding.statements or [_answer(finding.record, author)]:
            words = folded(f"{paragraph.question} {paragraph.lead_in} {paragraph.text}")
            if words not in said:
                said.add(words)
                sections.setdefault(finding.question.section or heading, []).append(paragraph)
    return [Section(heading=name, paragraphs=own) for name, own in sections.items()]


def _answer(record: Record, author: Author | None) -> Paragraph:
    """With no LLM, a short answer is given as the whole sentence that it was cut from."""
    quotes = " ".join(cited.quote for cited in record.citations)
    is_row = len(cells(quotes)) > 1  # it makes no sense without its column names
    is_shorter = len(record.answer or "") < len(quotes)
    is_fragment = is_shorter and not (author or record.verdict or is_row)
    doubts = [words for flag, words in _DOUBTS.items() if flag in record.flags]
    if not doubts and (record.confidence or 1) < _SURE:
        doubts = [f"confidence {record.confidence:.2f}"]
    text = quotes if is_fragment else spoken(record)
    return Paragraph(
        text=text, citations=record.citations, question=record.question, doubt="; ".join(doubts)
    )


def _prose(
    topic: str, findings: Sequence[Finding], author: Author, usage: Usage
) -> tuple[list[Section], list[str]]:
    quoted = {c: finding.record.question for finding in findings for c in finding.record.citations}
    passages = [replace(passage_at(c, c.quote), title=question) for c, question in quoted.items()]
    try:
        drafted = author.write(topic, passages, usage)
    except QuestionError as error:
        return [], [str(error)]
    sections, rejected = [], []
    for section in drafted:
        attempts = [judge_draft(draft, passages, min_confidence=0) for draft in section.paragraphs]
        rejected += [attempt.draft.fault for attempt in attempts if attempt.draft.fault]
        paragraphs = [
            Paragraph(text=attempt.draft.answer or "", citations=list(attempt.citations))
            for attempt in attempts
            if attempt.outcome == "accepted"
        ]
        if paragraphs:
            sections.append(Section(heading=section.heading, paragraphs=paragraphs))
    return sections, rejected


def _is_cited(finding: Finding, sections: Sequence[Section]) -> bool:
    used = [c for section in sections for p in section.paragraphs for c in p.citations]
    return all(
        any(c.source == own.source and find_quote(c.quote, own.quote) for c in used)
        for own in finding.record.citations
    )

"""Whether an answer is right, decided by its words and citations, without a model."""

import re
import unicodedata
from collections import Counter
from itertools import pairwise, permutations

from citeloop.evaluation.sets import Labelled
from citeloop.records import Record
from citeloop.text.answers import contradicts, folded, verdict_of
from citeloop.text.figures import Figure, figures_differ, figures_in
from citeloop.text.scripts import HAN
from citeloop.text.values import stated_figures, value_of

_HAN = re.compile(f"([{HAN}])")
_ARTICLES = {"a", "an", "the"}
_ENOUGH_OVERLAP = 0.5
_LONGEST_STATEMENT = 100
"""In words. A page of text holds the right phrase too easily to count as stating it."""
_LONGEST_CLAUSE = 200
_LONGEST_FRAGMENT = 5
_SHARED_RUN = 8
_CITATIONS_READ = 2
_JOINING_WORDS = {"and", "und", "et", "和", "及"}
_MOST = 0.6
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_DATE_IN_DIGITS = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})")


def words(text: str) -> list[str]:
    """Lower-case words without punctuation or articles. Each Chinese character is a word."""
    kept = (character for character in text.lower() if unicodedata.category(character)[0] != "P")
    return [word for word in _HAN.sub(r" \1 ", "".join(kept)).split() if word not in _ARTICLES]


def word_f1(answer: str, expected: str) -> float:
    given, wanted = words(answer), words(expected)
    shared = (Counter(given) & Counter(wanted)).total()
    return 2 * shared / (len(given) + len(wanted)) if shared else 0.0


def holds(text: str, phrase: str) -> bool:
    """The phrase is in the text as whole words. One without any, such as "A", is all of it."""
    if not (wanted := words(phrase)):
        return folded(text).strip(".") == folded(phrase).strip(".")
    return " ".join(["", *wanted, ""]) in " ".join(["", *words(text), ""])


def as_scored(labelled: Labelled, record: Record) -> Record:
    """Where the set allows it, a verdict of no counts as "not found"."""
    is_allowed_no = labelled.or_no and record.verdict == "no"
    return record.model_copy(update={"status": "not_found"}) if is_allowed_no else record


def with_withheld(record: Record) -> Record:
    """The record as it would be without a threshold on confidence."""
    if record.status == "not_found" and record.trace and record.trace.withheld:
        return record.model_copy(update={"status": "answered", **dict(record.trace.withheld)})
    return record


def rightness(labelled: Labelled, record: Record) -> bool | None:
    """Whether the answer is right, or None where the labels cannot tell. Declining is not."""
    if record.status != "answered" or not labelled.answerable:
        return False
    answers, verdict = labelled.answers, labelled.verdict
    if len(answers) == 1 and verdict_of(answers[0]):
        verdict, answers = verdict_of(answers[0]), []
    if verdict and record.verdict and record.verdict != verdict:
        return False
    for check in (_by_page, _by_wording, _by_citation):
        if (right := check(labelled, answers, record)) is not None:
            return right
    if labelled.reference and not verdict:
        return _by_reference(labelled, record)
    if labelled.sources or labelled.reference_contexts:
        return _rests_on_labelled_text(labelled, record)
    if not (verdict and record.verdict):
        return None
    return not figures_differ(record.answer or "", labelled.reference)


def _by_page(labelled: Labelled, answers: list[str], record: Record) -> bool | None:
    """Over a report, an answer that is prose or is left to decide must cite the right page."""
    if answers:
        is_prose = not _figures(answers[0])
    else:
        is_prose = bool(labelled.verdict or not labelled.reference) or _is_prose(labelled.reference)
    if not (labelled.pages and (is_prose or "to_decide" in record.flags)):
        return None
    return any(labelled.is_on_its_page(cited) for cited in record.citations[:_CITATIONS_READ])


def _by_wording(labelled: Labelled, answers: list[str], record: Record) -> bool | None:
    answer = record.answer or ""
    if labelled.parts:
        return all(
            _states(answer, part) and _all_among(_figures(part), _figures(answer))
            for part in labelled.parts
        )
    return any(_matches(answer, accepted) for accepted in answers) if answers else None


def _by_citation(labelled: Labelled, _: list[str], record: Record) -> bool | None:
    quotes = [cited.quote for cited in record.citations[:_CITATIONS_READ]]
    if labelled.spans:
        return any(_shares_a_run(quote, span) for quote in quotes for span in labelled.spans)
    if labelled.quotes:
        return any(_states(quote, phrase) for quote in quotes for phrase in labelled.quotes)
    return None


def _by_reference(labelled: Labelled, record: Record) -> bool:
    answer = record.answer or ""
    if (is_same := _by_value(answer, labelled.reference)) is not None:
        return is_same
    return _agrees(answer, labelled) or (
        bool(labelled.reference_contexts)
        and _rests_on_labelled_text(labelled, record)
        and _has_the_figures(answer, labelled)
    )


def _by_value(answer: str, reference: str) -> bool | None:
    """A spreadsheet holds 2027-03-14 or 1250.5, where a document says it in its own way."""
    if (wanted := _days(reference)) and (given := _days(answer)):
        if wanted.isdisjoint(given):
            return False
        return True if len(words(reference)) <= _LONGEST_FRAGMENT else None
    if any(map(str.isalpha, reference)) or len(numbers := _figures(reference)) != 1:
        return None
    stated = stated_figures(answer)
    return numbers[0].equals(stated[0]) if len(stated) == 1 else None


def _days(text: str) -> set[str]:
    """The one date that the text states. 03/04/2027 may be either of two."""
    if digits := _DATE_IN_DIGITS.fullmatch(text):
        return {f"{digits[3]}-{a:0>2}-{b:0>2}" for a, b in permutations(digits.groups()[:2])}
    day = str(value_of(text, "date"))
    return {day} if _ISO_DATE.fullmatch(day) else set()


def _is_prose(text: str) -> bool:
    return len(words(text)) > _LONGEST_FRAGMENT and not _figures(text)


def has_labels(labelled: Labelled) -> bool:
    """Whether anything says what a right response is."""
    known = labelled.model_dump(exclude={"question", "answerable", "pages", "kind", "labels"})
    return any(known.values()) or not labelled.answerable


def holds_answer(labelled: Labelled, source: str, text: str) -> bool | None:
    """Whether a passage has what the answer needs, or None where the labels cannot say."""
    if labelled.sources and source not in labelled.sources:
        return False
    short_answers = [answer for answer in labelled.answers if not verdict_of(answer)]
    if phrases := [*short_answers, *labelled.parts, *labelled.quotes]:
        return any(holds(text, phrase) for phrase in phrases)
    if contexts := [*labelled.spans, *labelled.reference_contexts]:
        return any(_overlap(text, context) for context in contexts)
    if labelled.sources:
        return True
    news = set(words(labelled.reference)) - set(words(labelled.question.text))
    if labelled.verdict or not news:
        return None
    return len(news.intersection(words(text))) >= _MOST * len(news)


def _overlap(one: str, other: str) -> bool:
    """Most of the shorter text is in the longer, as when two tools cut a document differently."""
    shorter, longer = sorted((set(pairwise(words(text))) for text in (one, other)), key=len)
    return len(shorter & longer) >= _MOST * len(shorter) > 0


def _rests_on_labelled_text(labelled: Labelled, record: Record) -> bool:
    """It is a verdict or a whole statement, and its first citation is where the set says."""
    is_whole = bool(record.verdict) or len(words(record.answer or "")) > _LONGEST_FRAGMENT
    cited = record.citations[:1]
    return is_whole and any(holds_answer(labelled, one.source, one.quote) for one in cited)


def _states(text: str, phrase: str) -> bool:
    return len(words(text)) <= _LONGEST_STATEMENT and holds(text, phrase)


def _shares_a_run(quote: str, span: str) -> bool:
    """The quote is no longer than a clause, and has several words in a row of the span."""
    quoted, wanted = words(quote), words(span)
    run = min(_SHARED_RUN, len(wanted))
    ours, theirs = (
        {tuple(text[at : at + run]) for at in range(len(text) - run + 1)}
        for text in (quoted, wanted)
    )
    return len(quoted) <= _LONGEST_CLAUSE and not ours.isdisjoint(theirs)


def _matches(answer: str, expected: str) -> bool:
    """An answer may add figures or leave some out, but not give one in place of another."""
    given, wanted = _figures(answer), _figures(expected)
    agree = _all_among(wanted, given) or (bool(given) and _all_among(given, wanted))
    return agree and (word_f1(answer, expected) >= _ENOUGH_OVERLAP or _states(answer, expected))


def _agrees(answer: str, labelled: Labelled) -> bool:
    """A reference is often a sentence around the answer, whose other words prove nothing."""
    reference = labelled.reference
    if contradicts(answer, reference):
        return False
    if not _has_the_figures(answer, labelled) or _is_one_of_several(answer, reference):
        return False
    adds_something = bool(set(words(answer)) - set(words(labelled.question.text)))
    is_like_it = word_f1(answer, reference) >= _ENOUGH_OVERLAP or _states(answer, reference)
    return is_like_it or (adds_something and holds(reference, answer))


def _has_the_figures(answer: str, labelled: Labelled) -> bool:
    """Every figure that the reference adds to the question is in the answer."""
    return _all_among(
        _figures(labelled.reference), _figures(f"{labelled.question.text} ; {answer}")
    )


def _is_one_of_several(answer: str, reference: str) -> bool:
    """True for "Leeds" in "In Leeds and Porto", which is half an answer."""
    given = " ".join(words(answer))
    if not _JOINING_WORDS.isdisjoint(words(reference)):
        reference = reference.replace(", ", " and ")
    return any(
        holds(reference, f"{given} {word}") or holds(reference, f"{word} {given}")
        for word in _JOINING_WORDS
    )


def _figures(text: str) -> list[Figure]:
    # By itself, "two" is too often no quantity for `figures_in`. In a short answer it is one.
    return figures_in(
        re.sub(r"(?<!ty[- ])\b[Tt]wo\b(?![- ](?:hundred|thousand|\w+illion))", "2", text)
    )


def _all_among(figures: list[Figure], others: list[Figure]) -> bool:
    return all(any(map(figure.equals, others)) for figure in figures)

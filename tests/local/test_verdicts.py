"""Yes, No or "not found", from the real judge."""

import random

import pytest

from citeloop import Citeloop
from citeloop.text.limits import meets_limit

POLICY = """# Workplace rules

## Access

Staff must use two-factor authentication for every system. Door codes are changed once a year.

## Equipment

The following are prohibited:

- Lending a badge to a colleague.
- Connecting a private printer to the office network.

## Data

Backups are kept for 90 days. We do not sell customer data. We plan to appoint a data protection
officer next year.
"""


@pytest.fixture
def ask(write_docs):
    return lambda question, **options: Citeloop(write_docs({"rules.md": POLICY}), **options).ask(
        question
    )


@pytest.mark.parametrize(
    ("question", "verdict", "quote"),
    [
        ("Do you enforce MFA for employees?", "yes", "two-factor authentication"),
        ("The supplier shall keep backups.", "yes", "Backups are kept"),
        ("Do you sell customer data?", "no", "do not sell"),
        ("Are door codes changed at least quarterly?", "no", "once a year"),
        ("Are backups kept for at least two months?", "yes", "90 days"),
    ],
)
def test_a_verdict_comes_with_the_text_that_decides_it(ask, question, verdict, quote):
    record = ask(question)
    assert (record.verdict, record.flags) == (verdict, [])
    assert quote in record.citations[0].quote
    assert quote in record.answer


def test_an_item_is_read_and_quoted_with_its_lead_in(ask):
    record = ask("May staff connect a private printer to the office network?")
    quotes = [citation.quote for citation in record.citations]
    assert (record.verdict, quotes[0]) == (
        "no",
        "Connecting a private printer to the office network.",
    )
    assert "The following are prohibited:" in quotes
    assert record.answer.startswith("The following are prohibited:")


def test_silence_is_never_no(ask):
    assert ask("Do you run penetration tests?").status == "not_found"


def test_a_plan_is_never_yes(ask):
    record = ask("Do you have a data protection officer?")
    assert record.status != "error"
    assert record.verdict != "yes"


def test_confidence_means_the_same_without_vectors(ask):
    records = [ask("Do you sell customer data?", vectors=vectors) for vectors in (True, False)]
    assert records[0].confidence == records[1].confidence > 0.5


@pytest.mark.parametrize(
    ("question", "evidence", "meets"),
    [
        ("Is it reviewed annually?", "It is reviewed every quarter.", True),
        ("Is it reviewed every 90 days?", "It is reviewed quarterly.", True),
        ("Are we told within 24 hours?", "You are told within three days.", False),
        (
            "Are passwords at least 12 characters?",
            "They need eight characters, and 2 digits.",
            False,
        ),
        ("Is the cover $1 million or more?", "The cover is $1,500,000.", True),
        ("Is it kept no longer than 30 days?", "It is kept for a month or 30 days.", True),
        ("Is its lifetime no greater than 90 days?", "It lasts 60 days.", True),
        ("Keys shall not be older than 90 days.", "They last 120 days.", False),
        ("Is the uptime never below 99%?", "It is 99.9%.", True),
        ("Do you recover 5 days of data?", "We recover 5 days.", None),
        ("Is it kept for more than 90 days?", "It is kept for more than 90 days.", True),
        ("Is it back in less than 4 hours?", "It is back in under 4 hours.", True),
        ("Is it back in less than 4 hours?", "It is back within 4 hours.", None),
        ("Is it back within 24 hours?", "It takes over 12 hours.", None),
        ("Is it back within 24 hours?", "It takes over 24 hours.", False),
        ("Is the fee billed annually?", "It is billed monthly.", False),
        ("Is it kept for 30 days?", "It is kept for 35 days.", None),
        ("Is it reviewed monthly?", "It is reviewed weekly, and audited yearly.", None),
        ("Is it kept for at least 30 days?", "It may take up 50 GB.", None),
    ],
)
def test_code_compares_a_figure_with_the_limit_asked_about(question, evidence, meets):
    assert meets_limit(question, evidence) is meets


def test_a_duration_meets_a_floor_or_a_ceiling_in_any_unit():
    chance, hours = random.Random(0), {"hours": 1, "days": 24, "weeks": 168}
    for _ in range(200):
        (a, a_unit), (b, b_unit) = ((chance.randint(2, 9), chance.choice([*hours])) for _ in "ab")
        limit, stated = a * hours[a_unit], b * hours[b_unit]
        evidence = f"It takes {b} {b_unit}."
        assert meets_limit(f"Is it at least {a} {a_unit}?", evidence) is (stated >= limit)
        assert meets_limit(f"Is it within {a} {a_unit}?", evidence) is (stated <= limit)


def test_a_sentence_that_leans_on_the_one_before_is_never_quoted_alone(write_docs):
    first, second = "Backups are encrypted at the source.", "They are stored in Dublin."
    collection = Citeloop(write_docs({"a.md": f"# Protection\n\n{first} {second}"}))
    for question, quote in [
        ("Are backups encrypted?", first),
        ("Are backups stored in Dublin?", f"{first} {second}"),
    ]:
        record = collection.ask(question)
        assert (record.verdict, record.answer) == ("yes", quote)
        assert [citation.quote for citation in record.citations] == [quote]

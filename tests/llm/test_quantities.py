"""Code compares the figures of a question and its answer with those of the quotes."""

import pytest

from citeloop.engines.llm.cited_prose import draft_of
from citeloop.engines.llm.quantities import bears_out_yes
from citeloop.passages import Passage
from citeloop.records import Question
from tests.standins import answer


@pytest.mark.parametrize(
    ("question", "quote", "stands"),
    [
        ("Is access reviewed at least quarterly?", "Access is reviewed once a year.", False),
        ("Is access reviewed at least quarterly?", "Access is reviewed by managers.", False),
        ("Is access reviewed at least quarterly?", "Access is reviewed every month.", True),
        ("Are clients told within 24 hours?", "They are told no later than 72 hours after.", False),
        ("Are clients told within 24 hours?", "Clients are told within three days.", False),
        ("Are clients told within 24 hours?", "Clients are told within one day.", True),
        ("Clients are told within 24 hours.", "Clients are told promptly.", False),
        ("Are passwords at least 12 characters?", "Passwords have eight characters.", False),
        ("Are passwords at least 12 characters?", "Passwords have many characters.", False),
        ("Do keys expire at no greater than 90 days?", "Keys expire after 60 days.", True),
        ("Do screens lock if idle for over 30 minutes?", "Idle screens lock in 5 minutes.", True),
        ("Do idle screens lock (e.g., in 15 minutes)?", "Idle screens lock by themselves.", True),
        ("Do you ensure that logs are kept for at least 12 months?", "They last 30 days.", False),
        ("Do you review access (at least quarterly)?", "Access is reviewed annually.", False),
        ("Is the annual fee refunded?", "The fee is refunded on request.", True),
        ("Is ISO 27001 followed?", "The ISO standard on security is followed.", True),
    ],
)
def test_a_yes_needs_a_quote_that_meets_the_figure_asked_about(question, quote, stands):
    assert bears_out_yes(question, [Passage("policy.md", quote)]) is stands


def test_a_table_may_give_the_unit_in_its_header():
    row = Passage("policy.md", "Backups | 35", header="Data | Days kept")
    assert bears_out_yes("Are backups kept for at least 30 days?", [row])


@pytest.mark.parametrize(
    ("quote", "verdict", "flags"),
    [
        ("Access is reviewed once a year.", None, ["to_decide"]),
        ("Access is reviewed every month.", "yes", []),
    ],
)
def test_a_yes_that_misses_the_figure_is_left_to_a_person(llm, pipeline, quote, verdict, flags):
    llm.script(answer(f"Yes. {quote}", quote, verdict="yes"))
    question = Question(text="Is access reviewed at least quarterly?")
    record = pipeline({"policy.md": quote}).answer(question)
    assert (record.verdict, record.flags) == (verdict, flags)
    assert record.answer == (f"Yes. {quote}" if verdict else quote)


def test_an_answer_cannot_change_how_often(llm, pipeline):
    llm.script(answer("Backups run daily.", "Backups run weekly."))
    record = pipeline().answer(Question(text="How often do backups run?"))
    assert "another frequency" in record.error


REVIEWS = [Passage("policy.md", "The security team reviews staff access once a year.")]


@pytest.mark.parametrize(("often", "opening"), [("quarterly", ""), ("annually", "Yes. ")])
def test_cited_prose_keeps_its_yes_only_if_the_figure_is_met(often, opening):
    said = "The security team reviews staff access once a year"
    draft = draft_of(f"Yes. {said} [1].", f"Is access reviewed at least {often}?", REVIEWS)
    assert (draft.answer, draft.fault) == (f"{opening}{said}.", None)


def test_cited_prose_cannot_change_how_often():
    draft = draft_of("The security team reviews staff access monthly [1].", "Access", REVIEWS)
    assert "another frequency" in draft.fault


def test_cited_prose_may_repeat_a_frequency_that_is_met():
    monthly = [Passage("policy.md", "The security team reviews staff access monthly.")]
    prose = "The security team reviews staff access at least annually [1]."
    assert draft_of(prose, "Is access reviewed at least annually?", monthly).fault is None

import pytest

from citeloop.engines.local.conflicts import answers_differ
from citeloop.engines.local.phrasing import codes_in, parts_of, plain_question, years_in
from citeloop.engines.local.titles import Titles


@pytest.mark.parametrize(
    ("asked", "plain", "kind"),
    [
        ("4.2 Do you encrypt laptops? (Y/N)", "Do you encrypt laptops?", "yes_no"),
        ("Do you run scans? If yes, please describe.", "Do you run scans?", "yes_no"),
        ("Please confirm whether logs are kept.", "logs are kept?", "yes_no"),
        ("Describe how keys are rotated.", "how keys are rotated?", "explain"),
        ("State the limit of your cover.", "What is the limit of your cover?", "fact"),
        ("If yes, how often?", "how often?", "fact"),
        ("Why is the sky blue?", "Why is the sky blue?", "explain"),
        ("Which is older, Oslo or Lima?", "Which is older, Oslo or Lima?", "choice"),
        ("The supplier shall encrypt backups.", "The supplier shall encrypt backups.", "yes_no"),
        (
            "Where data is sent, it must be signed.",
            "Where data is sent, it must be signed.",
            "yes_no",
        ),
        ("Name of the auditor", "Name of the auditor", "fact"),
        ("What are the tiers?", "What are the tiers?", "list"),
        ("List your subprocessors.", "What are your subprocessors?", "list"),
        ("是否加密？", "是否加密？", "yes_no"),
    ],
)
def test_formalities_are_dropped_and_the_kind_is_told(asked, plain, kind):
    assert plain_question(asked) == (plain, kind)


def test_only_separate_questions_are_parts():
    assert parts_of("Who signs, and how often?") == ["Who signs", "how often?"]
    assert len(parts_of("Are laptops and phones encrypted?")) == 1


@pytest.mark.parametrize(
    ("question", "parts"),
    [
        ("Where and how is data kept?", ["Where is data kept?", "how is data kept?"]),
        ("Who and what tools can read it?", ["Who and what tools can read it?"]),
        ("When, where, and how often?", ["When?", "where?", "how often?"]),
        ("Who and what is insured? By whom?", ["Who is insured?", "what is insured?", "By whom?"]),
    ],
)
def test_question_words_in_a_row_share_the_rest(question, parts):
    assert parts_of(question) == parts


def test_codes_and_years_are_not_taken_for_each_other():
    text = "KV-2014 in FY19, FY2020 and 2021 cost 2,022.50"
    assert (codes_in(text), years_in(text)) == (["KV-2014"], {"2019", "2020", "2021"})


@pytest.mark.parametrize(
    ("first", "second", "differ"),
    [
        ("30 days", "35 days", True),
        ("one year", "12 months", False),
        ("weekly", "every 7 days", False),
        ("$1,000", "$1000", False),
        ("$1,000", "$1,010", True),
        ("Dublin", "Frankfurt", True),
        ("State of Ohio", "State of Utah", True),
        ("security", "the third party", True),
        ("thirty days", "30 days", False),
        ("the CTO", "our CTO", False),
    ],
)
def test_whether_two_answers_differ(first, second, differ):
    assert answers_differ(first, second) is differ


def test_a_document_is_named_by_its_title_or_file_name():
    titles = Titles({"07-data_retention_policy.md": "7. Keeping Things", "d1": "Oak (tree)"})
    named = titles.named_in("See the Retention Policy, Keeping Things, an oak and the Oak.")
    assert [m.source for m in named] == ["07-data_retention_policy.md"] * 2 + ["d1"]

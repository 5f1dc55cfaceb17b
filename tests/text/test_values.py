from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citeloop.records import Question
from citeloop.text.values import type_of, value_for, value_of

TEXT = object()


@pytest.mark.parametrize(
    ("kind", "answer", "value"),
    [
        ("date", "August 6, 2004", "2004-08-06"),
        ("date", "made this 6th day of August, 2004, by and between", "2004-08-06"),
        ("date", "the first day of March 2020", "2020-03-01"),
        ("date", "1 st day of JUNE , 2006", "2006-06-01"),
        ("date", "the 15th of each month", TEXT),
        ("duration", "Where a party is in breach and " * 6 + "fails to cure in 30 days", TEXT),
        ("list", "Ash Pipeline\nCompany and Birch", ["Ash Pipeline Company", "Birch"]),
        ("list", "- keys, and cards\n- laptops", ["keys, and cards", "laptops"]),
        ("list", "Either party may assign it without consent", None),
        ("list", "AWS\nStripe\nOkta", ["AWS", "Stripe", "Okta"]),
        ("date", "Sept. 3, 1999", "1999-09-03"),
        ("date", "6-Aug-2004", "2004-08-06"),
        ("date", "2024年2月1日", "2024-02-01"),
        ("date", "1. Februar 2024", "2024-02-01"),
        ("date", "1er février 2024", "2024-02-01"),
        ("date", "25/12/2021", "2021-12-25"),
        ("date", "12/25/2021", "2021-12-25"),
        ("date", "04/04/2021", "2021-04-04"),
        ("date", "03/04/2021", TEXT),
        ("date", "3/25/21", TEXT),
        ("date", "March 2021", TEXT),
        ("date", "February 31, 2021", TEXT),
        ("date", "from May 1, 2020 to April 30, 2023", TEXT),
        ("date", "three years after May 1, 2020", TEXT),
        ("date", "two years from the Effective Date", TEXT),
        ("date", "the first anniversary of May 1, 2020", TEXT),
        ("date", "a year after May 1, 2020", TEXT),
        ("date", "the day after May 1, 2020", TEXT),
        ("date", "New York", None),
        ("money", "as set out in Schedule 2", TEXT),
        ("money", "two times the annual fees", TEXT),
        ("money", "50 cents", TEXT),
        ("money", "–120 million", -120_000_000),
        ("number", "(15)%", -15),
        ("number", "Section 12", TEXT),
        ("duration", "a year and 6 months", TEXT),
        ("date", "30 days", None),
        ("date", "Either party may terminate", None),
        ("number", "two", 2),
        ("number", "1,500 employees", 1500),
        ("number", "In 2023 it had 412 employees.", 412),
        ("number", "99.95%", 99.95),
        ("number", "1.5 million", 1_500_000),
        ("number", "between 10 and 20", TEXT),
        ("number", "unlimited", TEXT),
        ("number", "the security team", None),
        ("number", "March 3, 2021", None),
        ("money", "$1.5 million", 1_500_000),
        ("money", "five thousand dollars ($5,000)", 5000),
        ("money", "EUR 1.250,50", 1250.5),
        ("money", "(1,234)", -1234),
        ("money", "€1.500", TEXT),
        ("money", "30 days", None),
        ("money", "15%", None),
        ("money", "120 named users", None),
        ("money", "500 Swiss francs", 500),
        ("money", "CHF 500 monthly", 500),
        ("money", "$5m", 5_000_000),
        ("money", "$5MM", TEXT),
        ("money", "₹5 crore", TEXT),
        ("number", "500 m", TEXT),
        ("number", "500 miles", 500),
        ("number", "one and a half million", TEXT),
        ("duration", "thirty (30) days", "P30D"),
        ("duration", "successive one (1) year terms", "P1Y"),
        ("duration", "4 hours", "PT4H"),
        ("duration", "三十天", "P30D"),
        ("duration", "30 to 60 days", TEXT),
        ("duration", "10 business days", TEXT),
        ("duration", "indefinitely", TEXT),
        ("duration", "$500", None),
        ("duration", "March 3, 2021", None),
        ("name", "3M Company", TEXT),
        ("name", "March 3, 2021", None),
        ("name", "30 days", None),
        ("list", "Acme, Inc. and Birch Ltd", ["Acme, Inc.", "Birch Ltd"]),
        ("list", "Ash and Sons; Birch Ltd", ["Ash and Sons", "Birch Ltd"]),
        ("list", "user, group, company and role", ["user", "group", "company", "role"]),
        ("list", "AWS, Stripe, and Okta", ["AWS", "Stripe", "Okta"]),
        (
            "list",
            "Neither party may assign it unless the other has agreed in writing, or sell it",
            TEXT,
        ),
        ("yes/no", "No, never.", False),
        ("yes/no", "No data is kept.", None),
        ("text", "August 6, 2004", TEXT),
    ],
)
def test_an_answer_gives_its_value_its_text_or_nothing(kind, answer, value):
    assert value_of(answer, kind) == (answer if value is TEXT else value)


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("What is the date of the agreement?", "date"),
        ("3. What is the agreement's effective date?", "date"),
        ("How many employees are there?", "number"),
        ("For how long is it renewed?", "duration"),
        ("Who are the parties?", "list"),
        ("When must incidents be reported?", "text"),
        ("How long must a password be?", "text"),
        ("What is the date format?", "text"),
        ("How many sites are there, and where are they?", "text"),
    ],
)
def test_only_plain_wording_fixes_the_type(question, kind):
    assert type_of(question) == kind


@pytest.mark.parametrize(
    ("question", "answer", "value"),
    [
        ("When does the term end?", "on 31 March 2027", "2027-03-31"),
        ("When are keys changed?", "on request", "on request"),
        ("How long are logs kept?", "400 days", "P400D"),
        ("How long must a password be?", "14 characters", "14 characters"),
        ("How many days of notice are needed?", "30 days", 30),
        ("How many days of notice are needed?", "3 months", "P3M"),
        ("How much is the deposit?", "£2,000", 2000),
        ("What is the date of the agreement?", "Acme Ltd", None),
    ],
)
def test_wording_that_allows_several_types_takes_the_first_that_fits(question, answer, value):
    assert value_for(Question(text=question), answer) == value


@pytest.mark.parametrize(
    ("kind", "language", "answer", "value"),
    [
        ("duration", "pl", "30 dni", TEXT),
        ("duration", "fr", "10 jours ouvrés", TEXT),
        ("duration", "fr", "2 ans et demi", TEXT),
        ("duration", "fr", "le fournisseur", None),
        ("money", "es", "1,5 millones de euros", TEXT),
        ("money", "fr", "1 500 €", 1500),
        ("date", "ru", "5 марта 2021", "2021-03-05"),
        ("money", "zh", "人民币150万元", 1_500_000),
        ("date", "zh", "二〇二四年二月一日", "2024-02-01"),
    ],
)
def test_another_language_loses_no_answer_and_gives_no_false_value(kind, language, answer, value):
    assert value_of(answer, kind, language) == (answer if value is TEXT else value)


def test_a_given_type_goes_over_the_wording():
    assert value_for(Question(text="When are keys changed?", type="date"), "on request") is None


def test_the_language_of_the_quotes_settles_the_decimal_mark():
    question = Question(text="How much is the rent?")
    assert (
        value_for(question, "1.500 Euro", "Die Miete ist 1.500 Euro und wird nicht erhöht.") == 1500
    )
    assert value_for(question, "$1.500", "The rent is $1.500 for each square foot.") == 1.5


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.dates(date(1950, 1, 1), date(2099, 12, 31)),
    st.sampled_from(["%B %d, %Y", "%d %b %Y", "%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y"]),
)
def test_a_date_is_never_read_as_another(day, form):
    written = day.strftime(form)
    is_ambiguous = form[:5] in ("%d/%m", "%m/%d", "%d.%m") and day.month != day.day <= 12
    assert value_of(written, "date") == (written if is_ambiguous else day.isoformat())

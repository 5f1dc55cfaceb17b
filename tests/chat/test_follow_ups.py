"""The rules by which a follow-up is understood with no LLM."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citeloop import Citeloop
from citeloop.chat.follow_ups.router import LocalRouter
from citeloop.chat.ports import Exchange
from citeloop.ports import Usage

BIRCH = "What does the Birch plan cost?"
NOTICE = "What is the notice period for employees?"
WEATHER = "南京今天天气如何？"


@pytest.fixture(scope="module")
def understand(plans):
    listener = LocalRouter(plans.pipeline.index)

    def understand(*messages, reply="Ada Lovelace"):
        history = []
        for message in messages:
            reading = listener.understand(message, history, Usage())
            meant = {"question": reading.question, "background": reading.background}
            history.append(Exchange(message=message, reply=reply, **meant))
        return reading

    return understand


@pytest.mark.parametrize(
    ("previous", "message", "meant"),
    [
        (BIRCH, "How many seats does it include?", "How many seats does the Birch plan include?"),
        (BIRCH, "And what is its limit?", "what is the Birch plan's limit?"),
        (BIRCH, "Is support included in it?", "Is support included in the Birch plan?"),
        (BIRCH, "Is it free to try?", "Is the Birch plan free to try?"),
        (BIRCH, "Does that include tax?", "Does the Birch plan include tax?"),
        (BIRCH, "Does that plan have SSO?", "Does the Birch plan have SSO?"),
        (BIRCH.replace(" ", "\xa0"), "And\xa0 Cedar?", "What does the Cedar plan cost?"),
        (BIRCH, "And Cedar?", "What does the Cedar plan cost?"),
        (BIRCH, "what about the Cedar plan", "What does the Cedar plan cost?"),
        (BIRCH, "And for students?", "What does the Birch plan cost for students?"),
        (BIRCH, "How many seats?", "How many seats for Birch?"),
        (BIRCH, "How many seats are included?", "How many seats are included for Birch?"),
        (BIRCH, "Why?", f"{BIRCH} Why?"),
        ("what does the birch plan cost", "is it monthly", "is the birch plan monthly"),
        ("How much is the Birch plan?", "Who is it for?", "Who is the Birch plan for?"),
        (NOTICE, "And for contractors?", "What is the notice period for contractors?"),
        (NOTICE, "What about interns?", "What is the notice period for interns?"),
        (NOTICE, "Can it be waived?", "Can the notice period be waived?"),
        (
            "How many days of leave do employees get?",
            "And for contractors?",
            "How many days of leave do contractors get?",
        ),
        ("How long are backups kept?", "Where are they stored?", "Where are backups stored?"),
        ("How long are backups kept?", "And audit logs?", "How long are audit logs kept?"),
        ("Are backups encrypted?", "How often are they tested?", "How often are backups tested?"),
        ("What was the revenue in 2022?", "And in 2023?", "What was the revenue in 2023?"),
        ("Which TLS is required?", "And inside Acme?", "Which TLS is required inside Acme?"),
        ("Which key is used?", "What about backups?", "Which key is used for backups?"),
        ("Who founded Acme?", "When was she born?", "When was Ada Lovelace born?"),
        ("Who founded Acme?", "Where is it based?", "Where is Acme based?"),
        ("Tell me about Project Kite.", "Who leads it?", "Who leads Project Kite?"),
        ("Which cipher is used?", "And inside the lab?", "Which cipher is used inside the lab?"),
        ("Is there an anonymous hotline?", "Who runs it?", "Who runs an anonymous hotline?"),
        ("How are retired drives wiped?", "Who holds them?", "Who holds retired drives?"),
        ("What credit is given for outages?", "Is it capped?", "Is credit capped?"),
        ("What is the minimum password length?", "What about backups?", "Describe backups."),
        ("Where is the head office?", "And visitors?", "Describe visitors."),
        (WEATHER, "明天呢？", "南京明天天气如何？"),
        (WEATHER, "那上海呢", "上海今天天气如何？"),
        ("员工的年假有多少天？", "那实习生呢？", "实习生的年假有多少天？"),
        ("白桦套餐多少钱？", "它包含多少个席位？", "白桦套餐包含多少个席位？"),
        ("Was kostet der Tarif?", "Und für Schüler?", "Was kostet der Tarif? Und für Schüler?"),
    ],
)
def test_a_follow_up_is_made_to_stand_alone(understand, previous, message, meant):
    assert understand(previous, message).text == meant


@pytest.mark.parametrize(
    ("previous", "message"),
    [
        (BIRCH, "Where is the head office?"),
        (BIRCH, "And where is the head office?"),
        (BIRCH, "How many seats does Cedar include?"),
        (BIRCH, "how many seats does the cedar plan include?"),
        (BIRCH, "Is it possible to work from home?"),
        (BIRCH, "How long does it take to restore a backup?"),
        (BIRCH, "Do employees own their laptops?"),
        (BIRCH, "Is there a canteen, and when does it open?"),
        (BIRCH, "Who runs IT?"),
        (BIRCH, "For how long are backups kept?"),
        (WEATHER, "总部在哪里？"),
        (WEATHER, "其他办公室在哪里呢？"),
        ("Was kostet der Tarif?", "Gibt es eine Kantine?"),
    ],
)
def test_a_change_of_topic_is_left_as_it_is(understand, previous, message):
    assert understand(previous, message).text == message


@pytest.mark.parametrize(
    ("between", "message", "meant"),
    [
        ("How many seats are included?", "Is it monthly?", "Is Birch monthly?"),
        ("How many seats are included?", "And Cedar?", "How many seats are included for Cedar?"),
        ("Why?", "Is it monthly?", "Is the Birch plan monthly?"),
    ],
)
def test_the_subject_lasts_over_several_turns(understand, between, message, meant):
    assert understand(BIRCH, between, message).text == meant


@pytest.mark.parametrize(
    "previous",
    ["Is Birch or Cedar cheaper?", "Compare Birch and Cedar.", "What do Birch and Cedar include?"],
)
def test_two_subjects_make_a_pronoun_ambiguous(understand, previous):
    options = understand(previous, "What does it cost?").options
    assert options == ["What does Birch cost?", "What does Cedar cost?"]


WORDS = (
    "and for it its they that what about is does the Birch plan 2023 who ? , { \\1 那 呢 它 的 明天"
)
SENTENCES = st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=4), max_size=8).map(" ".join)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(SENTENCES.filter(str.strip), SENTENCES.filter(str.strip))
def test_any_two_messages_give_a_question(understand, previous, message):
    assert understand(previous, message).question.strip()


def test_a_follow_up_stays_with_the_last_document_and_a_new_subject_leaves_it(write_docs):
    docs = {
        "passwords.md": "# Passwords\n\nThe minimum password length is 14 characters.",
        "travel.md": "# Travel\n\nThe head office is in Leeds. Exceptions need the CEO's approval.",
    }
    chat = Citeloop(write_docs(docs), vectors=False).chat()
    chat.send("What is the minimum password length?")
    record = chat.send("Are there any exceptions?").record
    assert (record.document, record.status) == ("passwords.md", "not_found")
    assert chat.send("Where is the head office?").reply == "Leeds"

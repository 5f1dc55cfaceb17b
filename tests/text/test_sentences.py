import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citeloop.text.sentences import lead_in_spans, sentence_spans

WRAPPED = "The Facilities Manager owns the policy and walks each site with a\nchecklist."


@pytest.mark.parametrize(
    ("text", "language", "sentences"),
    [
        ("Ask Dr. Lee. It is 3.5 m.", "en", ["Ask Dr. Lee.", "It is 3.5 m."]),
        ("See Sch. 2, para. 4. It binds.", "en", ["See Sch. 2, para. 4.", "It binds."]),
        ('He said "No." Then he left.', "en", ['He said "No."', "Then he left."]),
        ("Rules:\n* Lock up\n2. Sign in", "en", ["Rules:", "Lock up", "Sign in"]),
        (WRAPPED, "en", [WRAPPED]),
        ("须报销。周六休息！", "zh", ["须报销。", "周六休息！"]),
        ("Am 3. Mai ist zu. Danach nicht.", "de", ["Am 3. Mai ist zu.", "Danach nicht."]),
    ],
)
def test_sentences(text, language, sentences):
    assert [text[start:end] for start, end in sentence_spans(text, language)] == sentences


@settings(derandomize=True, max_examples=300)
@given(st.text("Xy差 .。\n*?"))
def test_sentences_are_in_order_and_lose_no_word(text):
    spans = sentence_spans(text)
    edges = [edge for span in spans for edge in span]
    kept = "".join(text[start:end] for start, end in spans)
    assert edges == sorted(edges)
    assert (kept.count("X"), kept.count("差")) == (text.count("X"), text.count("差"))


LISTS = """Be careful. You may not:
(a) share keys;
(b) store files on:
(i) phones, or
(ii) drives
that you own.

A remark.

(c) Print.

The end."""


@pytest.mark.parametrize(
    ("word", "lead_ins"),
    [
        ("share", ["You may not:"]),
        ("you own", ["You may not:", "store files on:"]),
        ("remark", []),
        ("Print", ["You may not:"]),
        ("The end", []),
    ],
)
def test_lead_ins(word, lead_ins):
    assert [LISTS[start:end] for start, end in lead_in_spans(LISTS, LISTS.index(word))] == lead_ins


def test_an_item_does_not_join_the_finished_list_of_another_clause():
    text = "Write to:\n(a) Ana;\n(b) Bo;\n(c) Cy.\n\nWe may (a) sue, or\n\n(b) leave."
    assert lead_in_spans(text, text.index("leave")) == []

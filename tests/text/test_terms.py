import unicodedata

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from citeloop.text.terms import indexed_terms, terms


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("How long are the company's backups kept?", "en", "long compani backup kept"),
        ("Is it the IT team, and isn't WHO told?", "en", "it team who told"),
        ("WHAT IS THE POLICY?", "en", "polici"),
        ("Valve KV-2014.", "en", "valv kv 2014 kv-2014"),
        ("two-factor max_retries", "en", "two factor max retri max-retries"),
        ("TLS 1.2 costs $1,500.50, 2nd", "en", "tls 1.2 cost 1500.50 2nd"),
        ("H2O", "en", "h-2-o"),
        ("Wo ist die Straße?", "de", "strass"),
        ("差旅费多久内报销？", "zh", "差旅 旅费 内报 报销"),
        ("猫 KV-2014阀门", "zh", "猫 kv 2014 kv-2014 阀门"),
        ("हिन्दी भाषा", "hi", "हिन्दी भाषा"),
        ("?! … " + "x" * 500, "en", ""),
    ],
)
def test_terms(text, language, expected):
    assert terms(text, language) == expected.split()


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("en", "Zürich’s ofﬁces™", "zurich office"),
        ("en", "SOC2", "soc-2"),
        ("en", "en\u00adcrypted", "encrypting"),
        ("de", "Kündigungsfristen", "KUNDIGUNGSFRIST"),
        ("fr", "l'entreprise sécurisée", "entreprises securise"),
        ("es", "información", "informaciones"),
        ("pt", "informação", "informacoes"),
        ("ru", "Счёт", "счета"),
        ("tr", "İstanbul", "istanbul"),
        ("ja", "ﾃﾞｰﾀ", "データ"),
    ],
)
def test_spellings_that_mean_the_same_meet(language, one, other):
    assert terms(one, language) == terms(other, language) != []


@settings(derandomize=True, max_examples=200, deadline=None)
@example("ვიტამინი ა", "xx")
@given(st.text() | st.text("aZé-_.,'1 猫の한\u0301"), st.sampled_from(["en", "fr", "zh", "xx"]))
def test_a_text_is_found_by_each_of_its_terms(text, language):
    found = terms(text, language)
    assert all(term.split() == [term] for term in found)
    assert set(found) <= set(indexed_terms(text, language))
    assert terms(unicodedata.normalize("NFD", text), language) == found

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citeloop.text.preambles import preamble_of

OPENING = "This Agreement is made on 3 May 2021 "


@pytest.mark.parametrize(
    ("rest", "names"),
    [
        ("between Oak Ltd and Elm LLP. It lasts a year.", ["Oak Ltd", "Elm LLP"]),
        ("between Ann Lee and Bo Chen.", ["Ann Lee", "Bo Chen"]),
        (
            'by and between Oak, Inc., a firm organized and existing in Ohio ("Oak"), and Ash and\n'
            'Elm Research LLC, of 4 Mill Road, Leeds (the "Buyer"), and takes effect today.',
            ["Oak, Inc.", "Ash and Elm Research LLC"],
        ),
        (
            'among Oak Corp. ("Oak"), eTree GmbH ("Seller"), and Bank of Elm, N.A. ("Agent").',
            ["Oak Corp.", "eTree GmbH", "Bank of Elm, N.A."],
        ),
        (
            "BETWEEN:\n\n(1) Oak Limited\nUnit 4, Leeds (“Oak”); and\n\n(2) Elm plc (“Elm”)\n\n"
            "WHEREAS Oak and Ash Ltd have merged.",
            ["Oak Limited", "Elm plc"],
        ),
        (
            "between OAK AND ELM Draft\n\nContents\n\nThis Lease is between Oak Estates, called "
            "“Landlord”, and Elm Stores, called “Tenant”.",
            ["Oak Estates", "Elm Stores"],
        ),
        (
            "BETWEEN:\n\n(1) OAK LIMITED incorporated and registered in England and Wales (Seller);"
            " and\n\n(2) ELM PLC incorporated in Scotland (Buyer).",
            ["OAK LIMITED", "ELM PLC"],
        ),
        (
            "\n\nPARTIES\n\n(1) Oak Ltd (‘Oak’), (2) Save the Trees Fund and (3) Elm LLP.",
            ["Oak Ltd", "Save the Trees Fund", "Elm LLP"],
        ),
        ('between Oak Inc., Unit 2 and PO Box 5 ("Oak") and Bo Chen.', ["Oak Inc.", "Bo Chen"]),
    ],
)
def test_the_parties_are_named(rest, names):
    assert preamble_of(OPENING + rest).names == names


@pytest.mark.parametrize(
    "rest",
    [
        'between Oak Ltd ("Oak") and ________ ("Buyer").',
        'among Oak Ltd ("Oak"), Elm Ltd ("Elm") and the undersigned lenders.',
        "among Oak, a bank, Ash, a farm, and Elm, a shop.",
        "between Oak Inc., Ash LLC and Elm Corp.",
        'between Oak Inc. ("Oak"), its subsidiary Ash ("Ash"), and Elm LLC ("Elm").',
        'between Oak, Ash & Co. ("Oak") and Elm Ltd ("Elm").',
        'between University of Oak at Dover ("Oak") and Elm Ltd ("Elm").',
        "between Oak and Oak and Elm.",
        "between Oak Limited, registered in England and Wales and Elm Limited.",
    ],
)
def test_no_party_is_named_unless_all_are(rest):
    text = OPENING + rest
    assert preamble_of(text) == ([], len(OPENING), len(text))


@pytest.mark.parametrize(
    "rest",
    [
        "and amends that certain Lease between Oak Ltd and Elm Ltd.",
        "and covers traffic between Oak Cloud and Elm Cloud.",
        "at noon. The desk is open, between Monday and Friday.",
    ],
)
def test_another_between_is_no_preamble(rest):
    assert preamble_of(OPENING + rest) is None


@settings(derandomize=True, max_examples=300)
@given(st.lists(st.sampled_from(["Oak", "Ltd.", "and", "between", '("A")', "(", ",", "\n", "of"])))
def test_each_name_stands_in_the_stretch_that_is_quoted(words):
    text = f"{OPENING}between Elm {' '.join(words)} and Ash"
    if preamble := preamble_of(text):
        quoted = text[preamble.start : preamble.end].replace(",", " ").split()
        assert all({*name.replace(",", " ").split()} <= {*quoted} for name in preamble.names)

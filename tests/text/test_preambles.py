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
        ('between Oak Ltd ("Oak") and ________ ("Buyer").', None),
        ('among Oak Ltd ("Oak"), Elm Ltd ("Elm") and the undersigned lenders.', None),
        ("among Oak, a bank, Ash, a farm, and Elm, a shop.", None),
        ("and amends that certain Lease between Oak Ltd and Elm Ltd.", None),
        ("and covers the hours between nine and five.", None),
    ],
)
def test_every_party_is_named_or_none_is(rest, names):
    preamble = preamble_of(OPENING + rest)
    assert (preamble and preamble.names) == names


@settings(derandomize=True, max_examples=300)
@given(st.lists(st.sampled_from(["Oak", "Ltd.", "and", "between", '("A")', "(", ",", "\n", "of"])))
def test_each_name_stands_in_the_stretch_that_is_quoted(words):
    text = f"{OPENING}between Elm {' '.join(words)} and Ash"
    if preamble := preamble_of(text):
        quoted = text[preamble.start : preamble.end].replace(",", " ").split()
        assert all({*name.replace(",", " ").split()} <= {*quoted} for name in preamble.names)

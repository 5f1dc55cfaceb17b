"""The agent's citations name the page on which the quote stands."""

import pytest

from citeloop import Citeloop
from citeloop.chat.wiring import chat_services
from citeloop.records import Citation
from tests.documents.files import pdf

RETENTION = "Backups are kept for 35 days."
PAGES = (
    ["Visitors sign in at the front desk.", RETENTION, "A restore is tested by the platform team"],
    ["once in each quarter.", "Laptops are encrypted.", RETENTION],
)


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    docs = tmp_path_factory.mktemp("docs")
    (docs / "policy.pdf").write_bytes(pdf(*PAGES))
    (docs / "sites.md").write_text("| Site | Staff |\n|---|---|\n| Oslo | 40 |\n| Leeds | 12 |\n")
    collection = Citeloop(docs, home=tmp_path_factory.mktemp("home"), vectors=False)
    collection.prepare()
    return chat_services(collection.pipeline)


@pytest.mark.parametrize(
    ("quote", "claimed", "page"),
    [
        ("Laptops are encrypted.", 2, 2),
        ("Laptops are encrypted.", 1, 2),
        ("Visitors sign in at the front desk.", 2, 1),
        ("A restore is tested by the platform team once in each quarter.", 2, 1),
        ("once in each quarter.", 1, 2),
        (RETENTION, 1, 1),
        (RETENTION, 2, 2),
    ],
)
def test_a_quote_gets_the_page_on_which_it_starts(services, quote, claimed, page):
    cited = Citation(source="policy.pdf", page=claimed, quote=quote)
    assert services.documents.placed(cited).page == page


@pytest.mark.parametrize(
    ("source", "quote"),
    [("policy.pdf", "Backups are kept for 5 days."), ("sites.md", RETENTION), ("x.md", RETENTION)],
)
def test_a_quote_that_its_source_lacks_has_no_place(services, source, quote):
    assert services.documents.placed(Citation(source=source, page=1, quote=quote)) is None


def test_the_column_names_of_a_table_can_be_cited(services):
    *_, rows = services.tools["read_page"].invoke({"source": "sites.md"})
    cited = Citation(source="sites.md", location=rows.location, quote=rows.header)
    assert services.documents.placed(cited) == cited

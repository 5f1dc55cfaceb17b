import pytest

from citeloop import Citeloop
from citeloop.engines.filings.questions import Filings
from citeloop.engines.local import retriever
from citeloop.index.vectors import VectorSearch
from citeloop.ports import Inquiry
from tests.filings.reports import STATEMENTS, annual_report, cover

REPORTS = {
    "1.md": annual_report("Halden Inc.", "HLD", 2021, 4100, "8,100"),
    "2.md": annual_report("Halden Inc.", "HLD", 2022, 4550, "8,400"),
    "3.md": annual_report("Corvik Corporation", "CVK", 2022, 6980, "12,500"),
    "notes.md": "# Tessel\n\nTessel had 300 employees in 2022.",
}


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    for name, text in REPORTS.items():
        (folder / name).write_text(text, encoding="utf-8")
    return Citeloop(folder, home=tmp_path_factory.mktemp("home"), model=None)


@pytest.mark.parametrize(
    ("question", "answer", "source"),
    [
        ("What was Halden's top line in FY2021?", "4,100 million", "1.md"),
        ("What was CVK's revenue in FY22? Answer in USD millions.", "6,980 million", "3.md"),
        ("What was Halden's revenue in 2020?", "3,900 million", "1.md"),
        ("What is Halden's revenue?", "4,550 million (2022)", "2.md"),
        ("What was Corvik's net profit in 2022?", "-120 million", "3.md"),
        ("What was Corvik's interest expense in 2022?", "31 million", "3.md"),
        ("What was Corvik's EPS in 2021?", "2.05", "3.md"),
        ("What was Corvik's headcount in FY2022?", "12,500", "3.md"),
    ],
)
def test_a_figure_comes_from_the_report_that_is_meant(reports, question, answer, source):
    record = reports.ask(question)
    assert (record.answer, record.flags) == (answer, [])
    assert [citation.source for citation in record.citations] == [source]
    same_company = {"3.md"} if source == "3.md" else {"1.md", "2.md"}
    assert {passage.source for passage in record.evidence} <= same_company


@pytest.mark.parametrize(
    ("question", "labels"),
    [
        (
            "What was Corvik's current ratio in 2022? Round to two decimals.",
            ["Total current assets", "Total current liabilities"],
        ),
        ("By how much did Halden's inventory grow from 2021 to 2022?", ["Inventories"]),
        ("Does Halden have a healthy operating margin?", ["Operating income", "Total net sales"]),
        ("What were Halden's total assets in 2022, in billions?", ["Total assets"]),
    ],
)
def test_arithmetic_is_left_to_a_person_with_its_operands(reports, question, labels):
    record = reports.ask(question)
    assert record.flags == ["to_decide"]
    assert [line.partition(",")[0] for line in record.answer.splitlines()] == labels
    assert all(label in c.quote for label, c in zip(labels, record.citations, strict=True))


@pytest.mark.parametrize(
    "question",
    [
        "What was Brandt's revenue in 2022?",
        "What was Halden's revenue in FY2024?",
        "What was Halden's revenue in FY2012?",
        "How much revenue did Halden Express bring in for Halden in 2022?",
    ],
)
def test_no_figure_comes_from_another_company_year_or_part(reports, question):
    assert reports.ask(question).status == "not_found"


@pytest.mark.parametrize(
    ("question", "figure"),
    [
        ("What were Corvik's customer deposits in 2021?", "70 million"),
        ("How much interest did Corvik pay in 2022?", None),
        ("How much did Corvik spend on inventory in 2022?", None),
        ("What was Corvik's net loss in 2021?", None),
        ("What was Corvik's revenue in Q2 2022?", None),
        ("What were Corvik's total assets as of June 30, 2022?", None),
        ("What were Corvik's total assets as of December 31, 2021?", "6,900 million"),
        ("What was Corvik's cloud revenue in 2022?", None),
        ("What was Corvik's revenue in 2022, in euros?", None),
        ("What was Corvik's revenue in calendar year 2022?", "6,980 million"),
    ],
)
def test_a_row_answers_only_the_question_that_it_fits(reports, question, figure):
    reports.prepare()
    assert Filings(reports.pipeline.index).read(Inquiry(question)).lookup.figure == figure


def figure_from(write_docs, rows, question, ends="December 31, 2022", title="STATEMENTS OF INCOME"):
    filler = [f"Other item {letter} 7 8" for letter in "abcde"]
    lines = [cover("Oak Inc.", ends), title, "(In millions)", "2022 2021", *filler, *rows]
    collection = Citeloop(write_docs({"oak.txt": "\n".join(lines)}), vectors=False)
    return Filings(collection.pipeline.index).read(Inquiry(question)).lookup.figure


@pytest.mark.parametrize(
    ("tax", "after", "figure"),
    [
        ("Provision for income taxes 20 30", "80 70", "20 million"),
        ("Income tax provision (20) (30)", "80 70", "20 million"),
        ("Benefit from (provision for) income taxes 20 (30)", "120 70", "-20 million"),
        ("Income tax provision (benefit) (20) 30", "120 70", "-20 million"),
        ("Income tax benefit 20 30", "120 130", "-20 million"),
        ("Income tax provision (benefit) (20) 30", "125 75", None),
    ],
)
def test_a_tax_is_positive_and_a_benefit_negative_however_printed(write_docs, tax, after, figure):
    rows = ["Income before income taxes 100 100", tax, f"Net income {after}"]
    assert figure_from(write_docs, rows, "What was Oak's tax expense in 2022?") == figure


def test_a_cost_in_a_sum_of_costs_is_no_gain(write_docs):
    rows = ["Cost of sales 50 40", "Research and development 20 30", "Total expenses 70 70"]
    assert figure_from(write_docs, rows, "What was Oak's R&D in 2022?") == "20 million"


def test_a_fiscal_year_is_not_given_for_a_calendar_year(write_docs):
    question = "What was Oak's revenue in CY2022?"
    assert figure_from(write_docs, ["Net sales 50 40"], question, "June 30, 2022") is None


@pytest.mark.parametrize(
    ("line", "figure"), [("total equity", "95"), ("stockholders' equity", "90"), ("cash", "12")]
)
def test_a_balance_is_not_taken_for_its_neighbour(write_docs, line, figure):
    rows = ["Cash and cash equivalents 12 11", "Total Oak stockholders' equity 90 80"]
    rows += ["Noncontrolling interests 5 4", "Total equity 95 84"]
    question = f"What was Oak's {line} in 2022?"
    assert figure_from(write_docs, rows, question, title="BALANCE SHEETS") == f"{figure} million"


@pytest.mark.parametrize(
    ("question", "said"),
    [
        (
            "What was Halden's revenue in the second half of 2021?",
            "Revenue in 2021 was $4 billion.",
        ),
        ("What was Halden's R&D expense in 2021?", "Advertising expense was $4 million in 2021."),
    ],
)
def test_a_figure_of_another_period_or_line_is_left_to_a_person(write_docs, question, said):
    docs = write_docs({"1.md": f"{REPORTS['1.md']}\n## Notes\n\n{said}"})
    index = Citeloop(docs, vectors=False).pipeline.index
    assert Filings(index).read(Inquiry(question)).lookup.is_left_open_by(said, said)


def test_a_share_does_not_pass_for_an_amount(reports):
    reports.prepare()
    asked = Filings(reports.pipeline.index).read(Inquiry("What was Halden's revenue in Asia?"))
    said = "Asia brought 10% of revenue, or $120 million."
    assert asked.lookup.is_left_open_by("10% of revenue", said)
    assert not asked.lookup.is_left_open_by("$120 million", said)


def test_a_company_without_a_report_is_found_in_other_documents_only(reports):
    assert {p.source for p in reports.search("What was Tessel's revenue in 2022?")} == {"notes.md"}


def test_a_questionnaire_is_not_answered_from_a_balance_sheet(write_docs):
    docs = write_docs({"1.md": REPORTS["1.md"], "policy.md": "We keep an inventory of assets."})
    collection = Citeloop(docs, vectors=False)
    assert collection.search("Do you have an inventory of assets?")[0].source == "policy.md"
    by_name = Inquiry("Does Halden have an inventory of assets?")
    assert not Filings(collection.pipeline.index).read(by_name).lookup.decides


@pytest.mark.parametrize("others", [{}, {"1.md": REPORTS["1.md"]}], ids=["alone", "with a report"])
def test_a_rate_in_a_contract_is_not_taken_for_arithmetic(write_docs, others):
    licence = {"licence.md": "Halden pays a royalty rate of 4% on net sales."}
    collection = Citeloop(write_docs(licence | others), vectors=False, model=None)
    record = collection.ask("What royalty rate does Halden pay on net sales?")
    assert "4%" in record.answer
    assert record.flags == []


@pytest.mark.parametrize(
    ("question", "source"),
    [
        ("Was a penetration test done in 2021?", "pentest-2021.md"),
        ("Was the test that the Security Policy requires done in 2021?", "pentest-2021.md"),
        ("What does the Security Policy require in 2021?", "security-policy-2020.md"),
    ],
)
def test_a_year_in_its_name_hides_no_document(write_docs, question, source):
    docs = {
        "1.md": REPORTS["1.md"],
        "pentest-2021.md": "A penetration test was done in May.",
        "security-policy-2020.md": "The security policy requires a yearly test.",
    }
    found = Citeloop(write_docs(docs), vectors=False).search(question)
    assert source in {passage.source for passage in found}


def test_a_quarterly_reports_figures_come_with_their_columns(write_docs):
    columns = "Three Months Ended June 30, Six Months Ended June 30,\n2023 2022 2023 2022"
    labels = ("Net sales", "Cost of sales", "Operating income", "Interest expense", "Net income")
    rows = "\n".join(f"{label} {at}20 {at}10 {at}90 {at}70" for at, label in enumerate(labels, 1))
    opening = cover("Oak Inc.", "June 30, 2023", "10-Q") + "The six months ended well.\n"
    text = f"{opening}\nSTATEMENTS OF INCOME\n\n{columns}\n{rows}"
    collection = Citeloop(write_docs({"q2.txt": text}), vectors=False)
    record = collection.ask("What was Oak's revenue in Q2 2023?")
    assert record.flags == ["to_decide"]
    assert record.answer == f"Net sales: 120, 110, 190, 170 (columns: {' '.join(columns.split())})"


def test_a_fourth_quarters_column_is_not_given_for_the_year(write_docs):
    rows = STATEMENTS.format(year=2022, before=2021, sales=1200, staff=9)
    release = {"q4.md": f"Corvik Reports Fourth Quarter 2022 Results\n{rows}"}
    record = Citeloop(write_docs(release), vectors=False).ask("What was Corvik's 2022 revenue?")
    assert record.flags == ["to_decide"]


def test_statements_without_a_cover_answer_a_question_put_to_them(write_docs):
    text = STATEMENTS.format(year=2022, before=2021, sales=5000, staff=9)
    collection = Citeloop(write_docs({"accounts.md": text, "other.md": "Apples."}), vectors=False)
    assert (
        collection.ask("What was COGS in 2021?", document="accounts.md").answer == "2,050 million"
    )


def test_a_year_picks_among_the_editions_of_a_series(write_docs):
    prices = {f"prices-{year}.txt": f"A lantern costs ${year - 1980}." for year in (2021, 2022)}
    collection = Citeloop(write_docs(prices | {"shop.txt": "Lanterns are in aisle 4."}))
    found = collection.search("What did a lantern cost in 2021?")
    assert {passage.source for passage in found} == {"prices-2021.txt", "shop.txt"}


@pytest.mark.parametrize(
    ("question", "source"),
    [("Why did Corvik's sales fall?", "3.md"), ("What does the Harbour Lease cost?", "lease.md")],
)
def test_a_search_embeds_only_the_documents_that_it_names(
    write_docs, monkeypatch, question, source
):
    embedded = []
    embed = VectorSearch._embed
    monkeypatch.setattr(retriever, "LARGE_COLLECTION", 5)
    monkeypatch.setattr(
        VectorSearch,
        "_embed",
        lambda self, name, ids: embedded.extend(ids) or embed(self, name, ids),
    )
    lease = {"lease.md": "# Harbour Lease\n\nThe rent is $900."}
    collection = Citeloop(write_docs(REPORTS | lease))
    assert collection.search(question)[0].source == source
    assert len(embedded) == len(collection.pipeline.index.passages_of(source))

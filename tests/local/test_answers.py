"""The key-less engine on its real models, over documents small enough to read here."""

import asyncio

import pytest
from reportlab.pdfgen.canvas import Canvas

from citeloop import Citeloop, Question
from citeloop.engines.local.glossary import Glossary
from citeloop.ports import Inquiry

VALVES = "Valve KV-2041 tolerates 6 bar. Valve KV-2014 tolerates 9 bar."
STOCK = "| Item | Price | Stock |\n|---|---|---|\n" + "".join(
    "| Lantern | 45 | 12 |\n" if row == 180 else f"| Part {row} | {row + 300} | {row + 600} |\n"
    for row in range(1, 201)
)
CHINESE = (
    "公司员工出差前应当提交申请，并由部门经理批准。" * 20
    + "差旅费须在十五天内报销。"
    + "发票应当妥善保存。" * 20
)


@pytest.fixture
def collection(write_docs):
    return lambda files, **options: Citeloop(write_docs(files), **options)


@pytest.mark.parametrize(
    ("name", "text", "question", "answer"),
    [
        ("warranty.md", "The warranty lasts 24 months.", "How long is the warranty?", "24 months"),
        ("warranty.md", "Warranty: 36 months", "How long does the warranty last?", "36 months"),
        (
            "warranty.md",
            "# Warranty\n\nEvery kettle is covered for 24 months.",
            "How long is the warranty?",
            "24 months",
        ),
        ("terms.txt", "Notice period: 45 days", "What is the notice period?", "45 days"),
        (
            "terms.txt",
            "Contract terms\n\nGoverning law: England",
            "Which law governs the contract?",
            "England",
        ),
        ("valves.txt", VALVES, "What pressure does valve KV-2014 tolerate?", "9 bar"),
        ("valves.txt", VALVES, "How much pressure does kv-2014 tolerate?", "9 bar"),
        ("valves.txt", VALVES, "What does KV-2041 tolerate?", "6 bar"),
        ("stock.md", STOCK, "What is the stock of the lantern?", "12"),
        ("stock.md", STOCK, "How many lanterns are in stock?", "12"),
        ("stock.md", STOCK, "What is the lantern's price?", "45"),
        (
            "tests.md",
            "Penetration tests are run at least once every 12 months.",
            "What is the maximum interval between penetration tests?",
            "12 months",
        ),
        (
            "sales.md",
            "Sales in Q1 were $5 million. Sales in Q2 were $9 million.",
            "Q2 What were sales?",
            "$9 million",
        ),
        (
            "cover.md",
            "| Policy | Limit of cover | Insurer |\n|---|---|---|\n| Flood | £2 million | Aske |\n",
            "What is the coverage limit of your flood insurance?",
            "£2 million",
        ),
        ("office.txt", "The head office is in Leeds.", "Where is the head office?", "Leeds"),
        (
            "plans.md",
            "The Birch plan costs $40 a month and includes 12 seats.",
            "How many seats does the Birch plan include?",
            "12",
        ),
        (
            "keys.md",
            "Encryption keys are rotated every 90 days.",
            "Q4.2 Please state how often encryption keys are rotated.",
            "every 90 days",
        ),
    ],
    ids=lambda value: value[:30],
)
def test_a_factual_question_gets_a_span_inside_its_quote(collection, name, text, question, answer):
    record = collection({name: text}).ask(question)
    assert record.answer == answer
    assert answer in record.citations[0].quote
    assert record.citations[0].quote in text


@pytest.mark.parametrize(
    ("text", "question"),
    [
        (VALVES, "What pressure does valve KV-2015 tolerate?"),
        (VALVES, "What pressure does valve XT-2014 tolerate?"),
        (VALVES, "Does valve KV-2015 tolerate 9 bar?"),
        ("Knead the dough, let it rise for an hour and bake it.", "Who audits our accounts?"),
        ("All customer data is encrypted at rest.", "Is customer data encrypted in transit?"),
        ("The maximum password length is 64 characters.", "What is the minimum password length?"),
        ("Revenue was $4 million in 2021.", "What was the revenue in 2019?"),
        ("Halden employs 900 people.", "How many people does Corvik employ?"),
        ("Confidential data is kept for 5 years.", "How long is Restricted data kept?"),
        ("The phone costs $300.", "How much does the tablet cost?"),
        ("Laptops are replaced every 3 years.", "How often are desktops replaced?"),
        ("We plan to introduce a bug bounty next year.", "Do you pay for penetration tests?"),
        ("Backups are kept for 35 days.", "How long are CCTV recordings kept?"),
        ("Backups are kept for 35 days.", "Do you have a bug bounty programme?"),
    ],
)
def test_an_answer_about_something_else_is_not_given(collection, text, question):
    record = collection({"notes.txt": text}).ask(question)
    assert (record.status, record.answer, record.citations) == ("not_found", None, [])
    assert record.evidence[0].text == text


@pytest.mark.parametrize("heading", ["", "# Warehouse\n\n## Stock\n\n"])
def test_a_row_that_is_not_in_a_table_gets_no_other_rows_figure(collection, heading):
    record = collection({"stock.md": heading + STOCK}).ask("What is the stock of the torch?")
    assert record.status == "not_found"


def test_files_of_one_name_in_two_folders_are_told_apart(collection, workdir):
    shops = collection(
        {"oslo/hours.txt": "Oslo opens at 08:00.", "lima/hours.txt": "Lima opens at 10:00."}
    )
    for city, time in (("Oslo", "08:00"), ("Lima", "10:00")):
        record = shops.ask(f"When does {city} open?")
        assert (record.answer, record.flags) == (time, [])
        assert [citation.source for citation in record.citations] == [f"{city.lower()}/hours.txt"]
    (workdir / "docs/lima/hours.txt").unlink()
    assert shops.ask("When does Lima open?").status == "not_found"
    assert shops.ask("When does Oslo open?").answer == "08:00"


def test_a_quote_is_cited_on_its_own_page_counting_blank_ones(workdir):
    pdf = Canvas("lease.pdf")
    for text in (
        "A lease of a flat.",
        "",
        "The tenant pays rent monthly and",
        "keeps the flat clean. The deposit is €300.",
    ):
        pdf.drawString(72, 700, text)
        pdf.showPage()
    pdf.save()
    record = Citeloop(workdir / "lease.pdf").ask("How much is the deposit?")
    assert (record.answer, record.citations[0].page) == ("€300", 4)


def test_only_the_rewrite_loop_follows_a_referral_to_another_document(collection):
    files = {
        "handbook.md": "Interview recordings are kept as long as class C records. "
        "See the Falcon Schedule.",
        "falcon-schedule.md": "Class C records are kept for 18 months.",
        "interviews.md": "Interview recordings are made only with the candidate's consent.",
    }
    question = "How long are interview recordings kept?"
    record = collection(files).ask(question)
    assert record.answer == "18 months"
    assert [c.source for c in record.citations] == ["falcon-schedule.md", "handbook.md"]
    alone = collection(files, max_rewrites=0).ask(question)
    assert alone.status != "error"
    assert alone.answer != "18 months"


def test_a_referral_does_not_lend_its_question_another_subjects_figure(collection):
    files = {
        "security.md": "Audit logs are retained as set out in the Retention Policy.",
        "retention-policy.md": "Invoices are kept for 7 years.",
    }
    record = collection(files).ask("How long are audit logs retained?")
    assert record.status != "error"
    assert "7 years" not in (record.answer or "")


def test_each_part_of_a_question_is_answered_from_its_own_document(collection):
    files = {"a.md": "The head office is in Leeds.", "b.md": "Backups are kept for 35 days."}
    record = collection(files).ask("Where is the head office, and how long are backups kept?")
    assert record.answer == "Leeds\n35 days"
    assert [citation.source for citation in record.citations] == ["a.md", "b.md"]
    partly = collection(files).ask("Where is the head office, and who audits the annual accounts?")
    assert partly.answer == "Leeds\nNot found: who audits the annual accounts?"
    assert partly.flags == ["partial"]


def test_two_question_words_each_get_their_answer(collection):
    files = {"a.md": "The company was founded in Leeds in 2009."}
    record = collection(files).ask("Where and when was the company founded?")
    assert (record.answer, record.flags) == ("Leeds\n2009", [])


@pytest.mark.parametrize(
    ("sentence", "question", "first", "second"),
    [
        ("Backups are kept for {}.", "How long are backups kept?", "30 days", "35 days"),
        ("Backups are kept for {}.", "How long are backups kept?", "thirty days", "ninety days"),
        (
            "Backups are kept for {}.",
            "Are backups kept for at least 60 days?",
            "30 days",
            "90 days",
        ),
        ("The insured limit is {}.", "What is the insured limit?", "$5 million", "$5 billion"),
    ],
)
def test_documents_that_disagree_are_both_cited_and_flagged(
    collection, sentence, question, first, second
):
    files = {"a.md": sentence.format(first), "b.md": sentence.format(second)}
    record = collection(files).ask(question)
    assert ("conflict" in record.flags, record.verdict) == (True, None)
    assert {citation.source for citation in record.citations} == set(files)
    assert first in record.answer
    assert second in record.answer


def test_many_documents_with_their_own_answers_point_to_each(collection):
    states = ("Ohio", "Utah", "Texas")
    clause = "This Agreement is governed by the laws of the State of {}."
    contracts = collection({f"{n}.txt": clause.format(state) for n, state in enumerate(states)})
    record = contracts.ask("Which law governs the agreement?")
    assert record.flags == ["conflict"]
    assert all(word in record.answer for word in (*states, "--each"))


def test_documents_that_agree_in_other_units_are_no_conflict(collection):
    files = {"a.md": "Logs are kept for one year.", "b.md": "Logs are kept for 12 months."}
    record = collection(files).ask("How long are logs kept?")
    assert (record.status, record.flags) == ("answered", [])


def test_a_name_and_a_year_pick_among_look_alike_reports(collection):
    sales = {
        ("HALDEN", 2019): 410,
        ("HALDEN", 2020): 455,
        ("CORVIK", 2019): 720,
        ("CORVIK", 2020): 698,
    }
    reports = collection(
        {
            f"{name}_{year}.txt": f"Net sales were ${amount} million."
            for (name, year), amount in sales.items()
        }
    )
    for (name, year), amount in sales.items():
        assert (
            reports.ask(f"What was {name.title()}'s revenue in FY{year}?").answer
            == f"${amount} million"
        )
    assert reports.ask("What was Halden's revenue in FY2012?").status == "not_found"


@pytest.mark.parametrize(
    ("files", "options"),
    [
        ({"terms.md": "The Quarterly Zebra Board (QZB) was founded in 2001."}, {}),
        ({}, {"glossary": "glossary.txt"}),
    ],
)
def test_an_abbreviation_is_learnt_from_the_documents_or_a_glossary(
    collection, workdir, files, options
):
    (workdir / "glossary.txt").write_text(
        "Term;Meaning\r\n\r\nQZB; quarterly zebra board\r\n", encoding="utf-16"
    )
    people = {
        "a.md": "Ana Roy chairs the quarterly zebra board.",
        "b.md": "Tom Lee chairs the audit.",
    }
    assert collection(files | people, **options).ask("Who chairs the QZB?").answer == "Ana Roy"


@pytest.mark.parametrize(
    ("text", "question", "quote"),
    [
        (CHINESE, "差旅费多久内报销？", "差旅费须在十五天内报销。"),
        (
            "Gäste melden sich an. Die Kündigungsfrist beträgt 45 Tage.",
            "Wie lang ist die Kündigungsfrist?",
            "Die Kündigungsfrist beträgt 45 Tage.",
        ),
        (
            "Visitors sign in. Backups are kept for 35 days.",
            "Wie lange werden Backups aufbewahrt?",
            "Backups are kept for 35 days.",
        ),
        (
            "Visitors sign in. Backups are kept for 35 days.",
            "备份保留多久？",
            "Backups are kept for 35 days.",
        ),
        (
            "访客须登记。差旅费须在十五天内报销。",
            "Within how many days must travel expenses be reimbursed?",
            "差旅费须在十五天内报销。",
        ),
    ],
    ids=["zh", "de", "de over en", "zh over en", "en over zh"],
)
def test_other_languages_get_the_sentence_in_the_original(collection, text, question, quote):
    assert [c.quote for c in collection({"a.txt": text}).ask(question).citations][:1] == [quote]


@pytest.mark.parametrize(
    ("text", "question", "denied"),
    [
        ("We no longer use Harte & Co as our law firm.", "Who is your law firm?", "Harte & Co"),
        ("Records are not stored in Brazil.", "Where are records stored?", "Brazil"),
    ],
)
def test_a_fact_that_the_sentence_denies_is_no_answer(collection, text, question, denied):
    record = collection({"notes.md": text}).ask(question)
    assert record.status == "not_found" or record.answer == text != denied


def test_a_question_for_a_list_gets_every_item(collection):
    items = ["Bronze: email only.", "Silver: email and chat.", "Gold: a named engineer."]
    text = "Support comes in tiers that depend on the plan.\n\n- " + "\n- ".join(items)
    answer = collection({"support.md": text}).ask("What are the support tiers?").answer
    assert all(item in answer for item in items)


def test_the_row_is_the_one_that_matches_every_label(collection):
    cells = [(p, s) for p in ("Oak", "Elm", "Fir", "Yew") for s in ("Urgent", "Normal", "Low")]
    rows = "".join(f"{plan},{level},{n + 2} hours\n" for n, (plan, level) in enumerate(cells))
    table = collection({"sla.csv": f"Plan,Priority,Response time\n{rows}"})
    for n, (plan, level) in [*enumerate(cells)][6:9]:
        asked = f"What is the response time for {level} priority on the {plan} plan?"
        assert table.ask(asked).answer == f"{n + 2} hours"


@pytest.mark.parametrize(
    "old",
    [
        {"v1.md": "Status: superseded.\n\n## Keys\n\nKeys are rotated every 30 days."},
        {"keys (obsolete).md": "Keys are rotated every 30 days."},
        {"rules.md": "# Rules\n\n## Keys (repealed)\n\nKeys are rotated every 30 days."},
        {"log.md": "# Log\n\n## Revision history\n\nKeys are rotated every 30 days."},
    ],
)
def test_text_that_is_no_longer_in_force_gives_way_to_the_current_rule(collection, old):
    current = "This policy supersedes all others. Each key is rotated once a year."
    record = collection({**old, "now.md": current}).ask("How often are keys rotated?")
    assert (record.answer, record.flags) == ("once a year", [])


@pytest.mark.parametrize(("kind", "answer"), [("money", "$40"), ("date", None)])
def test_an_answer_of_the_wrong_type_is_no_answer(collection, kind, answer):
    plans = collection({"plans.md": "The setup fee is $40."})
    [record] = plans.answer([Question(text="What is the setup fee?", type=kind)]).records
    assert (record.status, record.answer) == ("answered" if answer else "not_found", answer)


@pytest.mark.parametrize(
    ("section", "answer"), [("Kite router", "24 months"), ("Wren switch", "6 months")]
)
def test_a_section_that_names_a_product_picks_its_answer(collection, section, answer):
    text = "The Kite router warranty lasts 24 months.\n\nThe Wren switch warranty lasts 6 months."
    asked = Question(text="How long is the warranty?", section=section)
    assert collection({"warranty.md": text}).answer([asked]).records[0].answer == answer


def test_a_users_glossary_can_take_a_shipped_synonym_away(collection, workdir):
    (workdir / "glossary.txt").write_text("vendor\n", encoding="utf-8")
    for options, wordings in (({}, 1), ({"glossary": "glossary.txt"}, 0)):
        engine = collection({"a.md": "Each supplier is reviewed."}, **options).pipeline
        engine.sync()
        [vendor] = engine.local.questions.parse(Inquiry("vendor")).concepts
        assert len(vendor.synonyms) == wordings


@pytest.mark.parametrize(
    "text",
    [
        "QZB = zebra board\n",
        "Term,Said in sales\nQZB,zebra board\n",
        "Our words,,\n\nStatus,Acronym,Meaning\nchecked,QZB,zebra board\n",
        'Term,Owner,Synonyms\nQZB,"Smith, Jo",zebra board\n',
        'Term,Meaning,Description\nQZB,zebra board,"Stripes, hooves, manes and all the rest"\n',
        "Term;Synonyms;Owner\nQZB;zebra board;Finance\n",
    ],
)
def test_a_glossary_gives_its_terms_and_nothing_around_them(workdir, text):
    (workdir / "glossary.csv").write_text(text, encoding="utf-8")
    own = set(Glossary(workdir / "glossary.csv").groups) - set(Glossary(None).groups)
    assert own == {("QZB", "zebra board")}


def test_the_sync_api_works_inside_a_running_event_loop(collection):
    office = collection({"a.md": "The head office is in Leeds."})

    async def as_in_a_notebook():
        return office.ask("Where is the head office?"), await office.aask("Where is the office?")

    assert [record.answer for record in asyncio.run(as_in_a_notebook())] == ["Leeds", "Leeds"]


LEASE = """# Lease

This Lease is made on 3 May 2021 by and between Oak Estates, Inc., a Delaware corporation with its
office at 4 Mill Road, Dover ("Landlord"), and {}, an Ohio company with its office at 9 High Street,
Akron ("Tenant").

## Rent

The Tenant pays the rent. The parties to this Lease are independent contractors.
"""


def test_the_parties_are_read_from_the_opening_of_the_agreement_that_is_meant(collection):
    leases = collection({"a.md": LEASE.format("Elm Stores LLC"), "b.md": LEASE.format("Ash LLC")})
    for question in ("Who are the parties?", "Which companies entered into this contract?"):
        record = leases.ask(question, document="a.md", type="list")
        assert record.value == ["Oak Estates, Inc.", "Elm Stores LLC"]
        assert record.citations[0].quote.startswith("between Oak Estates")
    assert "Oak" not in (leases.ask("Which party pays the rent?", document="a.md").answer or "")
    assert leases.ask("Who are the parties?").answer != "Oak Estates, Inc.; Elm Stores LLC"

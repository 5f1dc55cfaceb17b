import random
import runpy
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citeloop.evaluation.intervals import difference_interval, mean_interval
from citeloop.evaluation.matching import rightness
from citeloop.evaluation.scoring import mean_scores
from citeloop.evaluation.sets import Labelled, read_set
from citeloop.evaluation.stages import outcome_of
from citeloop.records import Question, Record
from tests.evaluation.examples import GOLD, OTHER, answered, asked, declined, traced, write_lines


def withheld(answer):
    return {"answer": answer, "confidence": 0.3, "citations": []}


def random_answer(question, questions, dice):
    about = dice.choice([question, question, dice.choice(questions)])
    text = dice.choice(
        [
            *about["answers"],
            *about.get("quotes", []),
            *about.get("spans", []),
            " and ".join(about.get("parts", "x")),
            about["question"],
        ]
    )
    sources = dice.choice(questions)["sources"] * dice.randrange(5) + about["sources"]
    page = dice.choice([*about.get("pages", []), 1])
    return answered(
        question["id"],
        text,
        round(dice.random(), 1),
        status=dice.choice(["answered"] * 4 + ["not_found", "error"]),
        verdict=dice.choice([None, "yes", "no"]),
        flags=dice.choice([[], ["to_decide"]]),
        citations=[{"source": source, "page": page, "quote": text} for source in about["sources"]],
        evidence=[{"source": source, "page": page, "text": text} for source in sources],
    )


@pytest.mark.parametrize(
    "name",
    [
        "policies",
        "hecvat",
        "ndas",
        "contracts",
        "filings",
        "squad",
        "boolq",
        "faq",
        "cmrc",
        "hotpotqa",
        "2wiki",
    ],
)
def test_means_equal_the_independent_scorers(shared, name):
    independent = runpy.run_path(shared / "tools" / "score.py")
    path, dice = shared / "sets" / name / "questions.jsonl", random.Random(name)
    questions = independent["rows"](path)
    answers = [random_answer(question, questions, dice) for question in questions[1:]]
    means = mean_scores(read_set(path), [Record(**answer) for answer in answers])
    assert {k: round(v, 3) for k, v in means.items()} == independent["score"](questions, answers)


def test_our_own_metrics_do_not_import_ragas():
    code = "import sys, citeloop.evaluation.scoring; sys.exit('ragas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("reference", "answer", "expected"),
    [
        ("All of our backups are kept in Leeds for 35 days.", "35 days", True),
        ("All of our backups are kept in Leeds for 35 days.", "backups", False),
        ("Backups are kept for 35 days.", "Backups are kept for 30 days.", False),
        ("35 days for Birch, 90 days for Cedar.", "35 days for Birch", False),
        ("In Leeds and Porto", "Leeds", False),
        ("Leeds, Porto and Oslo", "Leeds", False),
        ("They are kept in the vault.", "They are not kept in the vault.", False),
        ("备份保留三十五天。", "三十五天", True),
    ],
)
def test_a_reference_sentence_is_matched_by_what_it_adds(reference, answer, expected):
    labelled = Labelled(question=Question(text="How long are backups kept?"), reference=reference)
    assert rightness(labelled, Record(**answered("1", answer))) is expected


@pytest.mark.parametrize(
    ("record", "outcome"),
    [
        (answered("1"), "right"),
        (answered("1", "forever"), "answered_wrongly"),
        (declined("1", trace=traced([GOLD])), "declined_with_evidence"),
        (declined("1", trace=traced([OTHER] * 7 + [GOLD])), "declined_with_evidence"),
        (declined("1", trace=traced([GOLD | {"kept": False}])), "graded_out"),
        (declined("1"), "declined_with_evidence"),
        (declined("1", evidence=[OTHER] * 5 + [GOLD]), "missed"),
        (declined("1", evidence=[OTHER], trace=traced([OTHER])), "not_retrieved"),
        (declined("1", evidence=[GOLD | {"text": "Backups are encrypted."}]), "missed"),
        (declined("1", trace=traced([GOLD], withheld=withheld("35 days"))), "withheld_right"),
        (
            declined("1", trace=traced([GOLD], withheld=withheld("9 days"))),
            "declined_with_evidence",
        ),
        (declined("1", status="error"), "error"),
    ],
)
def test_each_miss_is_put_down_to_a_stage(record, outcome):
    [labelled] = read_set(write_lines("set.jsonl", [asked("1")]))
    assert outcome_of(labelled, Record(**record)) == outcome


def test_ten_out_of_ten_is_not_certainty():
    assert mean_interval([1] * 10) == pytest.approx((0.679, 1), abs=0.001)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=40))
def test_intervals_hold_their_mean_and_stay_in_range(scores):
    low, high = mean_interval(scores)
    assert 0 <= low < high <= 1
    assert low - 1e-9 <= sum(scores) / len(scores) <= high + 1e-9
    low, high = difference_interval([*scores, *(-score for score in scores)])
    assert low < 0 < high


@pytest.mark.parametrize("label", ["answers", "reference"])
@pytest.mark.parametrize(
    ("expected", "answer"),
    [
        ("35 days", "28 days"),
        ("two regions", "three regions"),
        ("TLS 1.3", "TLS 1.0"),
        ("$1.5 million", "$15 million"),
        ("$5 million", "$5 billion"),
        ("-30 °C", "30 °C"),
    ],
)
def test_another_figure_is_wrong(label, expected, answer):
    labels = {"answers": [expected], "reference": expected}
    labelled = Labelled(question=Question(text="Which?"), **{label: labels[label]})
    assert rightness(labelled, Record(**answered("1", expected))) is True
    assert rightness(labelled, Record(**answered("1", answer))) is False


@pytest.mark.parametrize(
    ("labels", "answer", "verdict", "expected"),
    [
        ({"answers": ["Yes"]}, "It is free.", "yes", True),
        ({"answers": ["No"]}, "There is no charge.", "yes", False),
        ({"parts": ["$1.5 million"]}, "$15 million", None, False),
        ({"verdict": "yes", "reference": "Yes, for 90 days."}, "For 30 days.", "yes", False),
    ],
)
def test_verdicts_and_parts_are_read_as_people_write_them(labels, answer, verdict, expected):
    labelled = Labelled(question=Question(text="Is it?"), **labels)
    assert rightness(labelled, Record(**answered("1", answer, verdict=verdict))) is expected


@pytest.mark.parametrize(
    ("reference", "right", "wrong"),
    [
        ("2027-03-14", "the 14th day of March, 2027", "14 April 2027"),
        ("14 March 2027", "March 14, 2027", "14 April 2027"),
        ("03/04/2027", "3 April 2027", "3 May 2027"),
        ("It ends on 14 March 2027 at noon.", "14 March 2027", "It ends on 14 May 2027 at noon."),
        ("1250.5", "$1,250.50", "$12,505"),
        ("35", "thirty-five days", "thirty days"),
        ("A", "A.", "B"),
    ],
)
def test_a_date_or_number_is_matched_however_it_is_written(reference, right, wrong):
    labelled = Labelled(question=Question(text="Which?"), reference=reference)
    marks = [rightness(labelled, Record(**answered("1", text))) for text in (right, wrong)]
    assert marks == [True, False]


@pytest.mark.parametrize(
    ("labels", "answer", "expected"),
    [
        ({"reference": "35 days", "sources": ["a.pdf"]}, "90 days", False),
        ({"reference": "Leeds", "sources": ["a.pdf"]}, "Porto", False),
        ({"reference": "Sales grew because more people bought services."}, "Demand rose.", True),
    ],
)
def test_the_right_page_vouches_only_for_prose(labels, answer, expected):
    labelled = Labelled(question=Question(text="Which?"), pages=[3], **labels)
    cited = [{"source": "a.pdf", "page": 3, "quote": answer}]
    assert rightness(labelled, Record(**answered("1", answer, citations=cited))) is expected

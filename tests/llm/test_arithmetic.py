"""A calculation is redone in code, from the quoted figures."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citeloop.engines.llm.answer_schema import Calculation
from citeloop.engines.llm.arithmetic import results_in
from citeloop.engines.llm.grounding import RejectedError
from citeloop.records import Question
from tests.standins import answer

EVIDENCE = (
    "(in millions) Sales | 1,250 | 980 | 1,105 ; Loss | (45) ; a fee of $40 a month, for 18 months,"
    " or €35 ; margins of 45.5% and 40% ; notice of 2 weeks and then 30 days ; 500 GB"
)


def check(text, formula, *operands):
    return results_in(text, Calculation(operands=operands, formula=formula), EVIDENCE, {"en"})


@pytest.mark.parametrize(
    "case",
    [
        ("up 27.6%", "(a - b) / b", "1,250", "980"),
        ("down 21.6%", "(b - a) / a * 100", "$1,250 million", "$980 million"),
        ("$3.3 billion", "a + b + c", "$1,250 million", "$980 million", "$1,105 million"),
        ("$1,111.67 million", "(a + b + c) / 3", "1,250", "980", "1,105"),
        ("$935 million", "a + b", "$980 million", "-$45 million"),
        ("$935 million", "a + b", "$980 million", "$(45) million"),
        ("$935 million", "a - b", "980", "(45)"),
        ("Sales fell by 21.6%", "(a - b) / a", "1,250", "980"),
        ("a change of -21.6%", "b / a - 1", "1,250", "980"),
        ("a loss of $270 million", "b - a", "1,250", "980"),
        ("$(270) million", "b - a", "1,250", "980"),
        ("$720 in all", "a × b", "$40", "18 months"),
        ("44 days", "a + b", "2 weeks", "30 days"),
        ("5.5 percentage points", "a - b", "45.5%", "40%"),
        ("$56", "a * (1 + b)", "$40", "40%"),
        ("12.9% a year", "(a / b) ** (1 / 2) - 1", "1,250", "980"),
    ],
)
def test_a_right_result_passes(case):
    assert len(check(*case)) >= 1


@pytest.mark.parametrize(
    ("case", "fault"),
    [
        (("up 28.6%", "(a - b) / b", "1,250", "980"), "result"),
        (("$3,335 billion", "a + b + c", "1,250", "980", "1,105"), "result"),
        (("€720", "a * b", "$40", "18 months"), "result"),
        (("32 days", "a + b", "2 weeks", "30 days"), "result"),
        (("Sales grew by 21.6%", "(b - a) / a", "1,250", "980"), "sign"),
        (("Sales fell by 27.6%", "(a - b) / b * 100", "1,250", "980"), "sign"),
        (("Sales rose by 21.6% on savings", "(a - b) / b", "980", "1,250"), "sign"),
        (("The balance is $270 million", "b - a", "1,250", "980"), "sign"),
        (("-$270 million", "a - b", "1,250", "980"), "sign"),
        (("$75", "a + b", "$40", "€35"), "mixes units"),
        (("530", "a + b", "500 GB", "30 days"), "mixes units"),
        (("260", "a - b", "1,250", "990"), "operand"),
        (("$270 billion", "a - b", "$1,250 billion", "$980 billion"), "operand"),
        (("70 days", "a + b", "40 days", "30 days"), "operand"),
        (("1,327", "a + 77", "1,250"), "other than its operands"),
        (("1", "len(a)", "1,250"), "other than its operands"),
        (("1", "a / (a - a)", "1,250"), "no result"),
        (("1", "a ** a ** a", "1,250"), "no result"),
    ],
)
def test_a_wrong_operand_unit_or_result_fails(case, fault):
    with pytest.raises(RejectedError, match=fault):
        check(*case)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text("ab01+-*/(). \0", max_size=14))
def test_no_formula_gives_an_invented_figure_or_another_error(formula):
    with pytest.raises(RejectedError):
        check("7,654.321", formula, "1,250", "980")


@pytest.mark.parametrize(("total", "status"), [(3335, "answered"), (3353, "error")])
def test_a_sum_over_cells_is_checked_and_cites_each_row(llm, pipeline, total, status):
    rows = {"North": 1250, "South": 980, "West": 1105}
    table = "Region,Sales\n" + "".join(f"{name},{sales}\n" for name, sales in rows.items())
    calculation = {"operands": list(rows.values()), "formula": "a + b + c"}
    llm.script(answer(f"Sales were {total} in all.", *rows, calculation=calculation))
    record = pipeline({"sales.csv": table}).answer(Question(text="What were the total sales?"))
    assert (record.status, len(record.citations)) == (status, 3 * (status == "answered"))

"""Redoes a calculation that the model made: its operands, its units, its result and its sign."""

import ast
import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import product
from string import ascii_lowercase

from citeloop.engines.llm.answer_schema import Calculation
from citeloop.engines.llm.grounding import RejectedError
from citeloop.text.figures import Figure, Unit, figures_in
from citeloop.text.values import value_of

_PERCENT = Unit("percent")
_CONSTANTS = {*range(13), 24, 30, 52, 60, 100, 360, 365, 1000, 1_000_000}
"""What a formula may hold besides its operands: counts, scales and the calendar's numbers."""
_LONGEST_FORMULA = 200
_SYMBOLS = str.maketrans("×÷−", "*/-")
_IN_BRACKETS = re.compile(r"\(([$€£¥]?\d[\d.,]*)(?=[^()]{0,12}\))")
_RATE_OF_CHANGE = re.compile(r"\(\w - (\w)\) / \1|\w / \w - 1")
_RISES = re.compile(r"\b(?:up|r[io]se|gr[eo]w|increas|gain|higher|more|above|improv)", re.I)
_FALLS = re.compile(r"\b(?:down|f[ae]ll|declin|decreas|drop|shr[aiu]nk|reduc|lower)", re.I)
_BELOW_ZERO = re.compile(
    r"\b(?:negative|minus|los[st]|deficit|short|outflow|used|less|fewer|below|under|smaller"
    r"|cheaper|earlier|sav|narrow|contract(?:ed|ion)|differ|gap)",
    re.I,
)


@dataclass(frozen=True)
class _Quantity:
    value: float
    unit: Unit | None = None

    def in_unit(self, unit: Unit | None) -> float:
        if not (unit and self.unit):
            return self.value
        if unit.kind != self.unit.kind:
            raise RejectedError("The calculation mixes units that do not go together.")
        return self.value * self.unit.size / unit.size


def results_in(
    answer: str, calculation: Calculation, evidence: str, languages: Collection[str]
) -> list[Figure]:
    """The answer's figures that the calculation gives. Raises if there are none."""
    known, scales = figures_in(evidence, languages), _scales_named(evidence, languages)
    formula, results = _parsed(calculation.formula), []
    # In accounts "(45)" is negative, but a formula may as well subtract it.
    for texts in (calculation.operands, list(map(_with_minus, calculation.operands))):
        operands = [_operand(text, known, scales, languages) for text in texts]
        # Whether "1.500" is 1,500 depends on the language, so there is a result for each.
        results += [_evaluate(formula, _named(operands, each)) for each in sorted(languages)]
    if not any(operand.scale for operand in operands):  # a table gives its scale only once
        results += [replace(r, value=r.value * scale) for r in results for scale in scales]
    claims = product(figures_in(answer, languages), results, languages)
    stated = [(figure, result) for figure, result, each in claims if _states(figure, result, each)]
    hint = f"The formula gives {results[0].value:,.6g}."
    if not stated:
        raise RejectedError(
            "The answer does not give the result of its calculation, in the operands' unit.", hint
        )
    if not any(_has_its_sign(*claim, answer, formula, languages) for claim in stated):
        raise RejectedError("The answer and its calculation differ in sign or direction.", hint)
    return [figure for figure, _ in stated]


def _with_minus(text: str) -> str:
    return "-" + re.sub("[()]", "", text) if _IN_BRACKETS.search(text) else text


def _has_its_sign(
    figure: Figure, result: _Quantity, answer: str, formula: ast.expr, languages: Collection[str]
) -> bool:
    """A sign may be put in words, as in "fell by 3%". They are read only in English."""
    if min(figure.values) < 0:
        return result.value < 0
    if set(languages) != {"en"}:
        return True
    falls, rises = _FALLS.search(answer), _RISES.search(answer)
    is_a_rate = _RATE_OF_CHANGE.match(ast.unparse(formula))
    if result.value < 0:
        if is_a_rate and rises and not falls:
            return False
        is_bracketed = any(figure.text in number for number in _IN_BRACKETS.findall(answer))
        return bool(falls or _BELOW_ZERO.search(answer) or is_bracketed)
    # The size of a fall is a positive difference, but a positive rate of change is a rise.
    return bool(rises or not falls or not is_a_rate)


def _operand(
    text: str, known: Sequence[Figure], scales: set[float], languages: Collection[str]
) -> Figure:
    """Signs are not compared, since accounts write a negative amount in brackets."""
    for figure in figures_in(text, languages)[:1]:
        unsigned = replace(figure, values=frozenset(map(abs, figure.values)))
        is_quoted = any(figure.equals(other) or unsigned.equals(other) for other in known)
        if is_quoted and not (figure.scale and scales and figure.scale not in scales):
            return figure
    raise RejectedError(
        "An operand of the calculation is in none of the quotes, with that scale and unit.",
        f"It is {text!r}.",
    )


def _scales_named(text: str, languages: Collection[str]) -> set[float]:
    """Those of the text's figures, and those that stand alone, as in "(in millions)"."""
    words = set(re.findall(r"[^\W\d_]{4,}|百万|[千万亿](?=[元美])", text.lower()))
    alone = " ; ".join(f"1 {word.removesuffix('s')}" for word in words)
    return {figure.scale for figure in figures_in(f"{text} ; {alone}", languages) if figure.scale}


def _named(operands: Sequence[Figure], language: str) -> dict[str, _Quantity]:
    return {
        name: _Quantity(_number(figure, language) * (figure.scale or 1), figure.unit)
        for name, figure in zip(ascii_lowercase, operands, strict=False)
    }


def _number(figure: Figure, language: str) -> float:
    digits = value_of(figure.text, "number", language)
    likeliest = max(figure.values, key=abs)
    return math.copysign(digits, likeliest) if isinstance(digits, int | float) else likeliest


def _parsed(formula: str) -> ast.expr:
    try:
        if len(formula) <= _LONGEST_FORMULA:
            return ast.parse(formula.translate(_SYMBOLS).strip().lower(), mode="eval").body
    except (SyntaxError, ValueError):
        pass
    raise RejectedError("The calculation's formula cannot be read.")


def _evaluate(node: ast.expr, operands: dict[str, _Quantity]) -> _Quantity:
    match node:
        case ast.Name(name) if name in operands:
            return operands[name]
        case ast.Constant(int(number)) if number in _CONSTANTS:
            return _Quantity(number)
        case ast.UnaryOp(ast.USub(), inner):
            quantity = _evaluate(inner, operands)
            return replace(quantity, value=-quantity.value)
        case ast.BinOp(left, operator, right):
            try:
                return _apply(operator, _evaluate(left, operands), _evaluate(right, operands))
            except (ArithmeticError, TypeError):
                raise RejectedError("The calculation has no result.") from None
    raise RejectedError("The calculation's formula holds something other than its operands.")


def _apply(operator: ast.operator, a: _Quantity, b: _Quantity) -> _Quantity:
    if isinstance(operator, ast.Add | ast.Sub):
        # In "1 + 5%" the percentage is a fraction, and in "45% - 40%" it is not.
        a, b = (a, b) if a.unit == b.unit else (_as_fraction(a), _as_fraction(b))
        sign = 1 if isinstance(operator, ast.Add) else -1
        return _Quantity(a.value + sign * b.in_unit(a.unit), a.unit or b.unit)
    a, b = _as_fraction(a), _as_fraction(b)
    if isinstance(operator, ast.Mult):
        # A price a month times a number of months is money.
        is_count = not a.unit or (b.unit and a.unit.kind == "time")
        return _Quantity(a.value * b.value, b.unit if is_count else a.unit)
    if isinstance(operator, ast.Div):
        if a.unit and b.unit and a.unit.kind == b.unit.kind:
            return _Quantity(a.value / b.in_unit(a.unit))
        return _Quantity(a.value / b.value, a.unit)
    if isinstance(operator, ast.Pow):
        return _Quantity(float(float(a.value) ** b.value))
    raise RejectedError("The calculation's formula cannot be read.")


def _as_fraction(quantity: _Quantity) -> _Quantity:
    return _Quantity(quantity.value / 100) if quantity.unit == _PERCENT else quantity


def _states(figure: Figure, result: _Quantity, language: str) -> bool:
    """Whether the figure is the size of the result, rounded as written."""
    if figure.unit and result.unit and figure.unit.kind != result.unit.kind:
        return False
    exact = [abs(result.in_unit(figure.unit)) / (figure.scale or 1)]
    if figure.unit == _PERCENT and not result.unit:
        exact.append(100 * exact[0])
    value = abs(_number(figure, language))
    decimals = len(f"{value:f}".rstrip("0").partition(".")[2])
    return any(abs(value - number) <= 0.5001 * 10**-decimals for number in exact)

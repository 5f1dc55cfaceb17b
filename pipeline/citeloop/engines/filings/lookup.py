"""Which rows of the statements a question needs, and whether one of their figures answers it."""

import re
from dataclasses import dataclass

from citeloop.engines.filings.companies import Edition
from citeloop.engines.filings.periods import Period, without_period
from citeloop.engines.filings.scope import LOOKS_AHEAD, covers_quarter
from citeloop.engines.filings.statements import StatementRow, Statements
from citeloop.engines.filings.vocabulary import Term, vocabulary
from citeloop.passages import Passage
from citeloop.text.figures import Unit, currencies_in, figures_in
from citeloop.text.terms import terms

_ARITHMETIC = re.compile(
    r"%|\b(?:chang|grow|grew|increas|decreas|ris[ei]|rose|fall|fell|declin|drop|improv|worsen|trend"
    r"|compar|differ|averag|percent|proportion|fraction|combin)\w*"
    r"|\b(?:ratio|rate|margin|share of|cagr|yoy|more|less|higher|lower|most|least|sum|minus|plus"
    r"|times|divided|versus|vs)\b",
    re.IGNORECASE,
)
_WANTS_WORDS = re.compile(
    r"\b(?:why|drove|driv\w+|reasons?|caus\w+|explain\w*|factors?|who|when"
    r"|how (?:does|do|is|are))\b",
    re.IGNORECASE,
)
# The main statements give the whole company as the rules of accounting see it, and no part.
_A_PART = re.compile(
    r"\b(?:segments?|divisions?|regions?|geograph\w+|products?|categor\w+|countr\w+|domestic"
    r"|international|customers?|adj(?:usted)?|non.?gaap|organic|underlying|per share"
    r"|each(?! year))\b",
    re.IGNORECASE,
)
_ASKS_A_FIGURE = re.compile(r"\b(?:what|how (?:much|large|big|high))\b|^[^?]*$", re.IGNORECASE)
_YES_OR_NO = re.compile(r"\W*(?:is|are|was|were|does|do|did|has|have)\b", re.IGNORECASE)
_ASIDE = re.compile(r"\((?:in|using|as|based|round\w*|defined?)\b[^()]*\)", re.IGNORECASE)
_YEAR_END_DRIFT = 7  # years of 52 or 53 weeks end on days up to this far apart
_TERM = "§"
_BESIDE_A_TERM = re.compile(
    rf"(?:(\w+)\s+(?:(?:of|on|for|to|about)\s+(?:the\s+|its\s+)?)?)?{_TERM}"
    r"(?=\s+(?:(?:from|of|for|in|on|by|to|at|did|does)\s+(?:the\s+|its\s+)?)?(\w*))"
)
_LOSS = re.compile(r"\b(?:loss|deficit)\b", re.IGNORECASE)
_PART_OF_A_YEAR = re.compile(
    r"\b(?:(?i:half|months?|monthly|weeks?|weekly|quarterly)|H2|2H|(?:Jan|Febr)uary|March|April"
    r"|May|June|July|August|October|(?:Sept|Nov|Dec)ember)\b"
)
_UNITS = re.compile(r"\b(thousand|million|billion)s?\b", re.IGNORECASE)
# A balance is not what was spent on it: "spent on inventory" does not ask for the inventory.
_FLOWS = "spend spent pay paid payment go went generate incur flow expense cost charge outflow"
# Words that ask for a line item's figure and do not narrow it to a part.
_NEUTRAL = f"""
    amount quantity total value figure number level size balance sum much many large big high
    overall net common consolidated gaap unadjusted company firm business group shareholders
    stockholders report record book carry post show shown state list recognize recognise disclose
    originally earn make made bring brought hold held owe have had get got return use using based
    according taken give tell calculate compute out approximately roughly exactly positive negative
    year end ended ending fiscal annual full period close during between last latest over
    usd dollars eur euros gbp units thousands millions billions percents basis points data
    round decimal places one two three four five cash {_FLOWS}
"""

Reports = list[tuple[Edition | None, Statements]]


@dataclass(frozen=True)
class Lookup:
    rows: tuple[StatementRow, ...] = ()
    """The rows of the line items that the question names, or that its ratio is worked out from."""
    decides: bool = False
    """They are all that it takes. Otherwise it asks for a part of them, or for a reason."""
    figure: str | None = None
    """The answer, where that is one figure as it is printed."""
    is_not_printed: bool = False
    """It asks for a figure that has to be worked out, or of a period that no report covers."""
    wants_an_amount: bool = False
    missing: tuple[str, ...] = ()
    """The line items that it needs and the statements do not have."""
    named_statement: tuple[StatementRow, ...] = ()
    """The rows of a statement that the question names without naming any of its lines."""

    def is_left_open_by(self, answer: str, quotes: str) -> bool:
        """Whether this answer from the text would only pass for the figure that is asked for."""
        named = {name for term in vocabulary().terms_in(quotes) for name in term.lines}
        is_another_line = not self.rows and bool(set(self.missing) - named)
        is_a_share = {figure.unit for figure in figures_in(answer)} == {Unit("percent")}
        return self.is_not_printed or is_another_line or (self.wants_an_amount and is_a_share)

    @property
    def passages(self) -> list[Passage]:
        """Those that hold the rows, and then the first of each statement, with its headings."""
        rows = self.rows or self.named_statement
        headings = (row.statement.rows[0].passage for row in rows)
        return list(dict.fromkeys([*(row.passage for row in rows), *headings]))


class _Request:
    """What a question asks of the statements, apart from its company and period."""

    def __init__(self, question: str, notes: str) -> None:
        notes = " ".join([notes, *_ASIDE.findall(question)])
        self.whole = f"{question} {notes}"
        self.text = _without_statements(without_period(_ASIDE.sub(" ", question)))
        self.named = vocabulary().terms_in(self.text)
        self.rest = without_terms(self.text, self.named)
        self.is_computed = bool(_ARITHMETIC.search(self.rest)) or _has_ratio(self.named)
        if self.is_computed or not self.named:  # the notes may define the ratio
            self.named += vocabulary().terms_in(_without_statements(notes))
        self.lines = [name for term in self.named for name in term.lines]
        self.other_words = _content(self.rest)
        self.wants_words = bool(_WANTS_WORDS.search(self.rest))

    @property
    def is_for_whole_lines(self) -> bool:
        """False for "iPhone revenue" and "dividend policy", which the lines do not give."""
        rest = self.rest
        if self.wants_words or _A_PART.search(rest) or LOOKS_AHEAD.search(rest) or names_in(rest):
            return False
        balances = all(vocabulary().lines[name].statement == "balance" for name in self.lines)
        if balances and not set(terms(rest, "en")).isdisjoint(terms(_FLOWS, "en")):
            return False
        if not self.other_words or (_has_ratio(self.named) and _YES_OR_NO.match(self.text)):
            return True
        beside = " ".join(word for pair in _BESIDE_A_TERM.findall(rest) for word in pair)
        return not _content(beside) and (self.is_computed or bool(_ASKS_A_FIGURE.search(rest)))


def look_up(question: str, notes: str, period: Period, reports: Reports) -> Lookup:
    """`question` no longer names its company. `notes` are the instructions that came with it."""
    request = _Request(question, notes)
    reports = [(edition, report) for edition, report in reports if _has_period(edition, period)]
    is_not_printed = request.is_computed or not reports or _is_within_a_year(request, reports)
    statement = vocabulary().statement_named_in(request.whole)
    lines = request.lines
    if request.other_words and (rows := _rows_labelled(request.text, statement, reports)):
        decides, is_one_figure, lines = not request.wants_words, True, []
    else:
        operands = (row for _, r in reports for name in lines for row in r.operands_of(name))
        rows = list(dict.fromkeys(operands))
        decides = bool(rows) and request.is_for_whole_lines
        own_rows = [row for _, r in reports for name in lines for row in r.rows_of(name)]
        is_one_figure = (
            not request.other_words and len(set(lines)) == 1 and set(own_rows) == {*rows}
        )
    figure = None
    if decides and is_one_figure and len(rows) == 1 and not request.is_computed:
        edition = next(e for e, report in reports if rows[0].statement in report.main.values())
        is_cost = any(vocabulary().lines[name].is_cost for name in lines)
        figure = _figure(rows[0], edition, period, request, is_cost=is_cost)
    missing = (n for n in dict.fromkeys(lines) if not any(r.operands_of(n) for _, r in reports))
    return Lookup(
        tuple(rows),
        decides,
        figure,
        is_not_printed=is_not_printed and bool(lines) and not request.wants_words,
        wants_an_amount=bool(lines) and not request.wants_words,
        missing=() if request.wants_words else tuple(missing),
        named_statement=tuple(
            row for _, r in reports[:1] if statement in r.main for row in r.main[statement].rows
        ),
    )


def without_terms(text: str, named: list[Term]) -> str:
    for term in reversed(named):
        text = f"{text[: term.start]} {_TERM} {text[term.end :]}"
    return text


def _has_ratio(named: list[Term]) -> bool:
    return any(term.is_ratio for term in named)


def names_in(text: str) -> set[str]:
    """The search terms of the words with a capital, other than the first."""
    words = re.findall(r"(?<=\s)\w*[A-Z]\w*", text)
    return _content(" ".join(words))


def _content(text: str) -> set[str]:
    words = {term for term in terms(_ARITHMETIC.sub(" ", text), "en") if not term[0].isdigit()}
    return words.difference(terms(_NEUTRAL, "en"), ["us"])


def _without_statements(text: str) -> str:
    for said in vocabulary().statements.values():
        text = said.sub(" ", text)
    return text


def _has_period(edition: Edition | None, period: Period) -> bool:
    if edition is None:
        return True
    reaches = not period.years or period.years[0] <= max([edition.year, *edition.other_years])
    if period.day and edition.ends:
        return reaches and _days_apart(period.day, edition.ends[5:]) <= _YEAR_END_DRIFT
    return reaches and covers_quarter(edition, period.quarter)


def _is_within_a_year(request: _Request, reports: Reports) -> bool:
    """Whether it asks annual reports for the income of a month or the like."""
    are_annual = all(edition and edition.kind == "annual" for edition, _ in reports)
    of_income = any(vocabulary().lines[name].statement == "income" for name in request.lines)
    return are_annual and of_income and bool(_PART_OF_A_YEAR.search(request.rest))


def _days_apart(one: str, other: str) -> int:
    """Roughly, between two days of the year that are written as 02-01."""
    first, second = (30 * int(day[:2]) + int(day[3:]) for day in (one, other))
    return min((first - second) % 360, (second - first) % 360)


def _rows_labelled(question: str, statement: str | None, reports: Reports) -> list[StatementRow]:
    """Rows that the vocabulary does not know, but whose labels the question spells out."""
    asked, needed = set(terms(f"total net {question}", "en")), _content(question)
    for kind in [statement] if statement else ("income", "balance", "cash"):
        rows = (row for _, r in reports if kind in r.main for row in r.main[kind].rows)
        if labelled := [row for row in rows if needed <= set(terms(row.names[0], "en")) <= asked]:
            return labelled
    return []


def _figure(
    row: StatementRow, edition: Edition | None, period: Period, request: _Request, *, is_cost: bool
) -> str | None:
    """The row's figure for the period, unless a person has to pick the column or convert it."""
    year = _column(row, edition, period)
    printed = row.by_year.get(year or 0, "")
    size = printed.strip("()-−–—")
    if not (year and size and _ASKS_A_FIGURE.search(request.text)) or _converts(request, row):
        return None
    is_negative = row.is_gain(year) if is_cost else size != printed
    if is_negative is None or (not is_negative and _LOSS.search(request.text)):
        return None
    sign = "-" if is_negative else ""
    return " ".join(filter(None, (sign + size, row.scale, "" if period.years else f"({year})")))


def _converts(request: _Request, row: StatementRow) -> bool:
    """Whether it asks for another unit or currency than the statement's."""
    unit, printed = _UNITS.search(request.whole), row.statement.currencies
    is_other_currency = printed and currencies_in(request.whole) - printed
    return bool(is_other_currency or (unit and unit[1].lower() != row.scale))


def _column(row: StatementRow, edition: Edition | None, period: Period) -> int | None:
    """The year that heads the period's column."""
    years = sorted(row.by_year, reverse=True)
    # After the first quarter, a column may hold three months or the year so far.
    quarter = period.quarter or (edition.quarter if edition else None)
    is_span_unclear = row.statement.kind != "balance" and quarter not in (None, 1)
    if not years or len(period.years) > 1 or is_span_unclear:
        return None
    if not (edition and period.years):
        return period.years[0] if period.years else years[0]
    # Columns are headed by the day on which a year ends, which may lie in the next.
    back = edition.year - period.years[0]
    return years[back] if back == 0 or (0 < back < len(years) and not edition.quarter) else None

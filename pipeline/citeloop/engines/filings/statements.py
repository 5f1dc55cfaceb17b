"""The rows of a report's income statement, balance sheet and cash flow statement."""

import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

from citeloop.engines.filings.vocabulary import vocabulary
from citeloop.passages import Passage
from citeloop.text.figures import currencies_in

_FEWEST_ROWS = 5
_LONGEST_TITLE = 160
_PAGES_APART = 7
_MOST_LINES_BETWEEN_ROWS = 12
_PAGE = re.compile(r"\[Page (\d+)\]")
_FIGURE = re.compile(r"\(?[-−–]?\d+(?:[.,]\d+)*\)?%?|[—–-]+")
_CURRENCY_OR_RULE = re.compile(r"[$€£¥|]|\.{2,}|(?: \.){2,}")
# A PDF's reader may join a row to the line after it.
_RUN_ON = re.compile(rf"(?<!\S)(?:(?:\$ ?)?(?:{_FIGURE.pattern})\s+){{2}}(?=[^\W\d])")
_YEAR = re.compile(r"(?<![\d,.])(?:19|20)\d\d(?![\d]|[,.]\d)")
_SPAN = re.compile(r"\b(?:months|weeks|quarters?|ended|to.date)\b", re.IGNORECASE)
_SCALE = re.compile(r"\b(thousand|million|billion)s\b|\b(000)s\b", re.IGNORECASE)
_MAY_BE_GAIN = re.compile(r"benefit|credit|recovery|income\)|income \(", re.IGNORECASE)
_OF_SHARES = re.compile(r"per (?:\w+ )?share|\b(?:eps|basic|diluted|shares outstanding)\b")
# What marks a line that names a statement as a sentence, an entry in the contents or an extract.
_NOT_A_TITLE = re.compile(
    r"\b(?:data|information|highlights|selected|summary|supplement\w*|consolidating|parent"
    r"|guarantor|location|classification|notes?|see|our|in the|on the|to|is|are|was|were)\b"
    r"|(?<!\d)\d{1,3}$|(?<!inc)\.$",
    re.IGNORECASE,
)
_BRACKETED = re.compile(r"\([^()]*\)|\(.*|['’]")
_NET_OF = re.compile(r"\b(?:net of|less) (?:an? )?(?:allowance|accumulated|reserve).*")
_EITHER_WAY = re.compile(r"\b(income|earnings|profit|equity) (?:loss|deficit)\b|\bloss (?=income)")


@dataclass(frozen=True)
class StatementRow:
    passage: Passage
    text: str
    label: str
    figures: tuple[str, ...]
    above: str
    """The nearest line above that has no figures: a section's name, or this label's first half."""
    statement: "Statement" = field(compare=False, repr=False)

    @cached_property
    def names(self) -> tuple[str, str]:
        """Its label in the form that vocabulary.toml matches, alone and after the line above."""
        return _plain(self.label), f"{_plain(self.above)} {_plain(self.label)}".strip()

    @property
    def scale(self) -> str:
        """The unit of its figures, such as "million", or "" where none is known to apply."""
        return "" if _OF_SHARES.search(self.names[0]) else self.statement.scale

    @property
    def by_year(self) -> dict[int, str]:
        """Empty where the columns are not plainly one for each year."""
        years = self.statement.years
        figures = self.figures
        # A small number just after the label refers to a note.
        if 1 < len(years) == len(figures) - 1 and re.fullmatch(r"\(?\d\d?\)?", figures[0]):
            figures = figures[1:]
        is_plain = len(figures) == len(years) == len(set(years))
        return dict(zip(years, figures, strict=True)) if is_plain else {}

    def is_gain(self, year: int) -> bool | None:
        """Whether a cost was negative that year, as a tax benefit is. None where that is unclear.

        Statements print costs with either sign, so the income before and after it decides.
        """
        rows, own = self.statement.rows, _amount(self.by_year[year])
        at = rows.index(self)
        if at and "before" in rows[at - 1].names[0] and year in rows[at - 1].by_year:
            before = _amount(rows[at - 1].by_year[year])
            totals = {_amount(row.by_year.get(year, "")) for row in rows[at + 1 : at + 3]}
            if totals & {before - own, before + own}:
                return before + abs(own) in totals
        signs = {amount > 0 for amount in map(_amount, self.by_year.values()) if amount}
        return None if len(signs) > 1 or _MAY_BE_GAIN.search(self.label) else False


@dataclass(eq=False)
class Statement:
    kind: str
    title: str
    scale: str = ""
    years: list[int] = field(default_factory=list)
    columns: str = ""
    """Their headings as printed, such as "Three Months Six Months 2023 2022 2023 2022"."""
    rows: list[StatementRow] = field(default_factory=list)
    currencies: set[str] = field(default_factory=set)
    """Those that its headings and rows show."""

    @property
    def page(self) -> int:
        return self.rows[0].passage.page or 0

    def read_heading(self, line: str) -> None:
        """Takes the unit and the columns' years from a line above the first row."""
        if not self.scale and (found := _SCALE.search(line)):
            self.scale = "thousand" if found[2] else found[1].lower()
        self.currencies |= currencies_in(line)
        years = [int(year) for year in _YEAR.findall(line)]
        if years or _SPAN.search(line):
            self.columns = " ".join([*self.columns.split(), *line.replace("|", " ").split()])
        # Columns may be headed one a line. A fuller line takes the place of a subtitle's years.
        is_another_column = len(years) == 1 and years[0] not in self.years
        self.years = self.years + years if is_another_column else years or self.years


class Statements:
    """One report's main statements. Those of a subsidiary, or in a summary, are left out."""

    def __init__(self, text: str, passages: Sequence[Passage]) -> None:
        found = [s for s in _Reader(text, passages).found if len(s.rows) >= _FEWEST_ROWS]
        self.main: dict[str, Statement] = {}
        for kind in ("cash", "income", "balance", "comprehensive", "equity"):
            if of_the_kind := [statement for statement in found if statement.kind == kind]:
                self.main[kind] = _main(of_the_kind, self.main.get("cash"))
        if "comprehensive" in self.main:
            self.main.setdefault("income", self.main.pop("comprehensive"))
        # A line of units that opens many pages may have been left out as a running header.
        scales = {statement.scale for statement in self.main.values()} - {""}
        for statement in self.main.values():
            statement.scale = min(scales) if len(scales) == 1 else statement.scale

    def rows_of(self, name: str) -> list[StatementRow]:
        """The rows that hold a line item. Several mean that the report leaves it open."""
        line = vocabulary().lines[name]
        rows = self.main[line.statement].rows if line.statement in self.main else []
        for pattern in line.rows:
            for form in (0, 1):
                if found := [row for row in rows if re.fullmatch(pattern, row.names[form])]:
                    return list({row.figures: row for row in reversed(found)}.values())[::-1]
        return []

    def operands_of(self, name: str) -> list[StatementRow]:
        """The line item's rows, or else those that it is worked out from."""
        needs = vocabulary().lines[name].needs
        return self.rows_of(name) or [row for other in needs for row in self.rows_of(other)]


def _main(statements: list[Statement], cash_flows: Statement | None) -> Statement:
    """The first that is consolidated, full, and near the cash flows, which are seldom repeated."""
    likely = [s for s in statements if "consolidated" in s.title.lower()] or statements
    longest = max(len(statement.rows) for statement in likely)
    full = [statement for statement in likely if 2 * len(statement.rows) >= longest]
    near = (s for s in full if cash_flows and abs(s.page - cash_flows.page) <= _PAGES_APART)
    return next(near, full[0])


class _Reader:
    """Goes through a report's whole text, since its passages may lack a title that pages repeat."""

    def __init__(self, text: str, passages: Sequence[Passage]) -> None:
        self.found: list[Statement] = []
        self._unread = deque(passages)
        self._page: int | None = None
        self._is_open = False
        self._above: list[str] = []
        """The lines without figures since the last row."""
        self._section = ""
        for line in text.splitlines():
            for piece in _RUN_ON.sub("\\g<0>\n", line).splitlines() if self._is_open else [line]:
                if piece.strip():
                    self._read(piece.strip())

    def _read(self, line: str) -> None:
        last = self.found[-1] if self.found else None
        if page := _PAGE.fullmatch(line):
            self._page = int(page[1])
            self._is_open = bool(self._is_open and last and not _is_complete(last))
        elif kind := _kind_titled(line):
            goes_on = last and last.kind == kind and not (last.rows and _is_complete(last))
            if not (goes_on and self._is_open):
                self.found.append(Statement(kind, line))
                self.found[-1].read_heading(line)
            self._is_open, self._above, self._section = True, [], ""
        elif last and self._is_open:
            self._take(last, line)

    def _take(self, statement: Statement, line: str) -> None:
        if not (row := _row_in(line)):
            if not statement.rows:
                statement.read_heading(line)
            self._above.append(line)
            self._is_open = len(self._above) <= _MOST_LINES_BETWEEN_ROWS and not (
                line.startswith("#") and _is_complete(statement) and statement.rows
            )
            return
        label, figures = row
        above, self._above = self._above, []
        if not (passage := self._passage_with(line)):
            return
        if above and not label[:1].isupper() and not above[-1].endswith(":"):
            first_half = above.pop()
            whole = re.search(rf"{re.escape(first_half)}\s+{re.escape(line)}", passage.text)
            label, line = f"{first_half} {label}".strip(), whole[0] if whole else line
        self._section = above[-1] if above else self._section
        statement.currencies |= currencies_in(line)
        statement.rows.append(StatementRow(passage, line, label, figures, self._section, statement))

    def _passage_with(self, row: str) -> Passage | None:
        """The first on this page, from the last row's passage on."""
        while self._page and self._unread and (self._unread[0].page or 0) < self._page:
            self._unread.popleft()
        on_the_page = takewhile(lambda passage: passage.page == self._page, self._unread)
        found = next((passage for passage in on_the_page if row in passage.text), None)
        while found and self._unread[0] is not found:
            self._unread.popleft()
        return found


def _amount(figure: str) -> int:
    """In its last decimal place, which the figures of one statement share."""
    digits = int("".join(filter(str.isdecimal, figure)) or 0)
    return digits if figure[:1].isdecimal() else -digits


def _is_complete(statement: Statement) -> bool:
    """It has reached its last row, so the next page does not go on with it."""
    last = {"balance": "total liabilities (?:.* )?and", "cash": "end of|ending"}
    ending = last.get(statement.kind, "")
    return len(statement.rows) < _FEWEST_ROWS or any(
        re.search(ending, row.names[1]) for row in statement.rows
    )


def _kind_titled(line: str) -> str | None:
    if len(line) > _LONGEST_TITLE:
        return None
    for kind, said in vocabulary().statements.items():
        if (name := said.search(line)) and not name[0].islower():
            is_title = not _NOT_A_TITLE.search(_BRACKETED.sub("", line).strip())
            return kind if is_title and not _row_in(line) else None
    return None


def _row_in(line: str) -> tuple[str, tuple[str, ...]] | None:
    """The label and figures of a line that ends in two or more figures, other than years."""
    bare = re.sub(
        r"\(\s+(?=\d)", "(", re.sub(r"(?<=\d)\s+\)", ")", _CURRENCY_OR_RULE.sub(" ", line))
    )
    words = bare.split()
    cut = len(words)
    while cut and _FIGURE.fullmatch(words[cut - 1]):
        cut -= 1
    if cut and words[cut - 1] in ("and", "of"):  # as in "net of allowances of $95 and $103"
        cut += 1
    is_row = len(words) - cut > 1 and not all(map(_YEAR.fullmatch, words[-2:]))
    return (" ".join(words[:cut]), tuple(words[cut:])) if is_row else None


def _plain(label: str) -> str:
    """ "Net income (loss), net of allowance of $5" becomes "net income net"."""
    words = re.findall(r"[a-z]+", _BRACKETED.sub("", label.lower().replace("&", " and ")))
    return _EITHER_WAY.sub(r"\1", _NET_OF.sub("net", " ".join(words)))

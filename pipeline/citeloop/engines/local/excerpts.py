"""The pieces of a passage that can stand as a quote: its sentences, list items and rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from citeloop.engines.local.words import terms_in
from citeloop.passages import Passage, cells
from citeloop.ports import Quote
from citeloop.text.scripts import HAN, KANA
from citeloop.text.sentences import Span, lead_in_spans, sentence_spans

LONGEST_QUOTE_WORDS = 90
_WORD_OR_IDEOGRAPH = re.compile(rf"[{HAN}{KANA}]|[^\s{HAN}\u3000-\u30ff\uff00-\uffef]+")
_CLAUSE_END = re.compile(r"[，、：]|[,;:]\s+")
_YEAR_COLUMNS = re.compile(r"(?:(?:^| )(?:19|20)\d\d){2,}$", re.MULTILINE)
_FIGURE = re.compile(r"[$€£(-]*\d[\d,.]*\)?%?|[—–-]")
_STATES = re.compile(r"[.;!。；！，,]\W*$|: \S| \| ")
_LONGEST_LABEL = 12
_MOST_CONTEXT = 200
_QUESTION_MARK = re.compile(r"[?？]\W*$")
_LEANS = re.compile(
    r"(?:Its?|They|Their|S?[Hh]e|His|Her|Th[eo]se|Such|This(?! [A-Z])|That|Yes)\b|No[,.]"
)
_INTRODUCES = re.compile(r"[^.。*_\s][*_]*$|\b(?:following|follows|below|these)\b", re.IGNORECASE)
_MARKDOWN = re.compile(r"!?\[([^\]]*)\]\([^)\s]*\)|\*\*(\w[^*\n]*)\*\*")  # a link, or bold
_WRAP = re.compile(r"\s*\n(?!\s*(?:[-*+•]|\(?\w{1,3}[.)])\s)\s*")  # an item keeps its line
_LINE = re.compile(r"\S(?:.*\S)?")


@dataclass(frozen=True)
class Excerpt:
    passage: Passage
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.passage.text[self.start : self.end]

    @property
    def quote(self) -> Quote:
        return Quote(self.text, self.passage.id)

    @cached_property
    def labelled_cells(self) -> list[tuple[str, str]]:
        """For a row of a table, each column's name and value."""
        if not self.passage.header:
            return self._figures_by_year()
        names, values = cells(self.passage.header), cells(self.text)
        return list(zip(names, values, strict=True)) if len(names) == len(values) else []

    def _figures_by_year(self) -> list[tuple[str, str]]:
        """A PDF marks no tables, but figures under a line that ends in years are one."""
        headers = _YEAR_COLUMNS.findall(self.passage.text, 0, self.start)
        years = headers[-1].split() if headers else []
        label, *figures = self.text.replace("$ ", "$").rsplit(maxsplit=len(years))
        is_row = years and len(figures) == len(years) and all(map(_FIGURE.fullmatch, figures))
        return [("", label), *zip(years, figures, strict=True)] if is_row else []

    @cached_property
    def spelled_out(self) -> str:
        """The text as it reads by itself: in a row, each value follows its column's name."""
        pairs = [f"{name}: {v}" if name else v for name, v in self.labelled_cells if v]
        return "; ".join(pairs) if pairs else self.text

    @property
    def is_statement(self) -> bool:
        """It says something, unlike a heading or a label."""
        is_row = self.passage.header or self.labelled_cells
        return bool(is_row or _STATES.search(self.text) or word_count(self.text) > _LONGEST_LABEL)

    @property
    def only_asks(self) -> bool:
        return not self.labelled_cells and bool(_QUESTION_MARK.search(self.text))

    @cached_property
    def lead_ins(self) -> tuple["Excerpt", ...]:
        """For an item of a list, the sentences of its passage that complete its sense."""
        return tuple(above for above in self.above_its_list if _INTRODUCES.search(above.text))

    @cached_property
    def above_its_list(self) -> tuple["Excerpt", ...]:
        spans = [] if self.passage.header else lead_in_spans(self.passage.text, self.start)
        return tuple(Excerpt(self.passage, start, end) for start, end in spans)

    @cached_property
    def lead_in(self) -> str:
        """Those sentences, after any in an earlier passage."""
        earlier = filter(_INTRODUCES.search, self.passage.lead_in.splitlines())
        return " ".join([*earlier, *(e.text for e in self.lead_ins)])

    @property
    def with_lead_in(self) -> str:
        return f"{self.lead_in} {self.spelled_out}".strip()

    @cached_property
    def leans_on(self) -> "Excerpt | None":
        """The sentence that its "It" or "Such" needs, or the question that it replies to."""
        earlier = [e for e in excerpts_of(self.passage) if e.end <= self.start]
        leans = earlier and (_LEANS.match(self.text) or earlier[-1].text.endswith("?"))
        return earlier[-1] if leans and not self.lead_in else None

    @property
    def context(self) -> str:
        """What must be read first."""
        return self.leans_on.text if self.leans_on else self.lead_in

    @property
    def with_topic(self) -> str:
        topic = self.passage.topic
        return f"{topic}: {self.spelled_out}" if topic else self.spelled_out

    @cached_property
    def in_context(self) -> str:
        topic = f"{self.passage.topic}:" if self.passage.topic else ""
        return " ".join(filter(None, (topic, self.context[-_MOST_CONTEXT:], self.spelled_out)))

    @property
    def terms(self) -> frozenset[str]:
        return terms_in(self.spelled_out, self.passage.language)

    @property
    def terms_in_context(self) -> frozenset[str]:
        return terms_in(self.in_context, self.passage.language)

    def overlaps(self, other: "Excerpt") -> bool:
        return self.passage == other.passage and self.start < other.end and other.start < self.end


def word_count(text: str) -> int:
    return len(_WORD_OR_IDEOGRAPH.findall(text))


@lru_cache(maxsize=4096)
def excerpts_of(passage: Passage) -> tuple[Excerpt, ...]:
    text = passage.text
    if passage.header:
        spans = [line.span() for line in _LINE.finditer(text) if any(map(str.isalnum, line[0]))]
    else:
        sentences = sentence_spans(text, passage.language)
        spans = [piece for sentence in sentences for piece in _shortened(text, *sentence)]
    return tuple(Excerpt(passage, start, end) for start, end in spans)


def whole_list(excerpt: Excerpt) -> Excerpt | None:
    """The list that this sentence introduces or is an item of, with its lead-in."""
    excerpts = excerpts_of(excerpt.passage)
    for lead_in in (excerpt, *excerpt.above_its_list[-1:]):
        if items := [e for e in excerpts if any(map(lead_in.overlaps, e.above_its_list))]:
            return Excerpt(excerpt.passage, lead_in.start, items[-1].end)
    return None


def as_one_text(excerpts: Sequence[Excerpt], *, whole: bool) -> str:
    """Each as it reads by itself. Unless `whole`, a second that would make it long is left out."""
    if not whole and sum(word_count(e.with_lead_in) for e in excerpts) > LONGEST_QUOTE_WORDS:
        excerpts = excerpts[:1]
    lines = [excerpt.with_lead_in for excerpt in excerpts]
    if len(excerpts) == 2 and excerpts[0].lead_in == excerpts[1].lead_in:
        lines[1] = excerpts[1].spelled_out
    return "\n".join(_WRAP.sub(" ", _MARKDOWN.sub(r"\1\2", line)) for line in lines)


def _shortened(text: str, start: int, end: int) -> Iterator[Span]:
    """A sentence too long to quote is cut between clauses."""
    if word_count(text[start:end]) > LONGEST_QUOTE_WORDS:
        cuts = [clause.end() for clause in _CLAUSE_END.finditer(text, start, end - 1)]
        if cuts:
            middle = min(cuts, key=lambda cut: abs(cut - (start + end) // 2))
            yield from _shortened(text, start, start + len(text[start:middle].rstrip()))
            yield from _shortened(text, middle, end)
            return
    yield start, end

"""Where sentences start and end, in spaced and unspaced scripts, and which introduce a list."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from citeloop.passages import PRINTED_CELL_SEPARATOR

Span = tuple[int, int]

_CLOSERS = r"[\"'”’»)\]」』）*_]*"
_ENDING = re.compile(
    rf"\n|[。！？；]+{_CLOSERS}|[.!?।؟]+{_CLOSERS}(?=\s+[\"'“‘„«(\[*_`¿¡]*(?P<next>\w))"
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:[^\W\d]|Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Inc|Ltd|Co|Corp|No|Nos|Nr|Art|Sec|Fig|Vol|Gen|"
    r"Rev|Lt|Col|Bros|Mme|vs|ca|cf|al|approx|bzw|vgl|ggf|Abs|Chr|Jan|Feb|Aug|Sept?|Oct|Nov|Dec|"
    r"[Pp]aras?|cl|pp|Ch|Sch|Reg|Tel))$"
)
_ORDINAL = re.compile(r"(?:^|\s)\d{1,2}$")
_WRITE_ORDINALS_WITH_A_STOP = {"de", "da", "no", "nb", "fi", "cs", "hu", "pl", "tr"}
_MARKER = re.compile(r"\s*(?:(?:[-*+•·▪◦>]|\(?(?:\d{1,3}(?:\.\d{1,3})*|[a-z])[.)])\s+)*")
_STARTS_ITEM = re.compile(r"\s*(?:[-*+•·▪◦>|☒]|\d{1,3}[.)]|\(\w{1,4}\))\s")
_ENDS_IN_FIGURES = re.compile(r"\d[)%]? \W{0,3}\d[\d,.]*[)%]?$")
_FULL_LINE = 55
LIST_MARK = re.compile(
    r"[•·▪◦■●○‣➢✓☐☒]|[-–*+](?=\s)|\d{1,3}(?:\.\d{1,3})+\.?(?=\s)"
    r"|\((?:\d{1,3}|[a-zA-Z]|[ivx]{2,5})\)|(?:\d{1,3}|[a-zA-Z]|[ivx]{2,5})[.)](?=\s)"
    r"|[\d一二三四五六七八九十]{1,3}、|（[\d一二三四五六七八九十]{1,3}）"
)
"""The bullet, number or letter with which an item starts."""
_LATER_MARK = re.compile(r"(?!(?:0?1|[aAiI一])$)\w+")
_LINE = re.compile(r"([ \t]*)(\S.*)")
_LONGEST_LEAD_IN = 400
_DEEPEST_LIST = 8


def sentence_spans(text: str, language: str = "en") -> list[Span]:
    """Each sentence, list item or row, without its bullet or number."""
    spans: list[Span] = []
    start = _skip_marker(text, 0)
    has_ordinals = language in _WRITE_ORDINALS_WITH_A_STOP
    for ending in _ENDING.finditer(text):
        if ending.start() >= start and _ends_sentence(text, ending, has_ordinals):
            spans.append((start, start + len(text[start : ending.end()].rstrip())))
            start = _skip_marker(text, ending.end())
    spans.append((start, len(text.rstrip())))
    return [(a, b) for a, b in spans if any(character.isalnum() for character in text[a:b])]


def sure_sentence_ends(text: str) -> list[int]:
    """Where a text in an unknown language can be cut. "Am 3. Mai" stays whole."""
    endings = (ending for ending in _ENDING.finditer(text) if ending[0] != "\n")
    return [ending.end() for ending in endings if _ends_sentence(text, ending, has_ordinals=True)]


def lead_in_spans(text: str, at: int) -> list[Span]:
    """The sentences that introduce the list item at this place, outermost first."""
    return next((spans for start, spans in reversed(list(lead_ins(text))) if start <= at), [])


class _OpenList(NamedTuple):
    style: str
    indent: int
    last_mark: str
    lead_in: Span | None


def lead_ins(text: str) -> Iterator[tuple[int, list[Span]]]:
    """For each line, where it starts and the sentences that introduce the lists it is in."""
    lists: list[_OpenList] = []
    latest: dict[str, list[_OpenList]] = {}  # By style, so that a list can go on after a paragraph.
    above: Span = (0, 0)  # The paragraph or item before this line.
    for line in _LINE.finditer(text):
        indent, mark = len(line[1]), LIST_MARK.match(line[2])
        is_new = not above[1] or text.count("\n", above[1], line.start()) > 1
        if mark:
            style = _style(mark[0], lists)
            kinds = [(each.style, each.indent) for each in lists]
            is_first = not _LATER_MARK.fullmatch(mark[0].strip("（）().、").rpartition(".")[2])
            if (style, indent) in kinds:
                lists = lists[: kinds.index((style, indent)) + 1]
            elif is_first:
                # Clause 4.1 follows what stands above it, unless a colon makes it an item.
                is_introduced = "1.1" not in style or text[slice(*above)].endswith((":", "："))
                lists = [each for each in lists if each.indent <= indent][:_DEEPEST_LIST]
                lists.append(
                    _OpenList(
                        style, indent, "", _last_sentence(text, above) if is_introduced else None
                    )
                )
            else:
                earlier = latest.get(style)
                goes_on = earlier and _may_follow(mark[0], earlier[-1])
                lists = earlier if earlier and goes_on else [_OpenList(style, indent, "", None)]
            latest[style] = lists = [*lists[:-1], lists[-1]._replace(last_mark=mark[0])]
        elif is_new:
            lists = [each for each in lists if each.indent < indent]
        above = line.start(2) if mark or is_new else above[0], line.start(2) + len(line[2].rstrip())
        yield line.start(), [each.lead_in for each in lists if each.lead_in]


def _may_follow(mark: str, earlier: _OpenList) -> bool:
    """A "(b)" whose own "(a)" stood within a line is no item of a list that has reached "(d)"."""
    new, last = (each.strip("（）().、") for each in (mark, earlier.last_mark))
    if "i" in earlier.style or not new.isascii():  # These numerals do not sort as text.
        return new != last
    return (len(new), new) > (len(last), last)


def _style(mark: str, lists: list[_OpenList]) -> str:
    """What the marks of one list share, such as "(a)" for "(c)". After "(h)", "(i)" is a letter."""
    letters = mark.strip("().")
    if letters and not letters.strip("ivx"):
        before = chr(ord(letters[0]) - 1)
        if len(letters) > 1 or all(each.last_mark.strip("().") != before for each in lists):
            return mark.replace(letters, "i")
    style = re.sub("[一二三四五六七八九十]+", "一", re.sub(r"\d+", "1", mark))
    return re.sub("[A-Z]", "A", re.sub("[a-z]", "a", style))


def _last_sentence(text: str, paragraph: Span) -> Span | None:
    start = max(paragraph[0], paragraph[1] - _LONGEST_LEAD_IN)
    if start > paragraph[0]:  # A very long sentence is given from the start of a word.
        start = text.find(" ", start, paragraph[1]) + 1 or start
    spans = sentence_spans(text[start : paragraph[1]])
    return (start + spans[-1][0], start + spans[-1][1]) if spans else None


def _skip_marker(text: str, at: int) -> int:
    marker = _MARKER.match(text, at)
    return marker.end() if marker else at


def _ends_sentence(text: str, ending: re.Match[str], has_ordinals: bool) -> bool:
    at = ending.start()
    if ending[0] == "\n":
        return not _is_wrapped(text, at)
    if not ending["next"]:
        return True
    if ending["next"].islower():
        return False
    before = text[max(at - 8, 0) : at]
    is_ordinal = has_ordinals and _ORDINAL.search(before)
    return ending[0] != "." or not (is_ordinal or _ABBREVIATION.search(before))


def _is_wrapped(text: str, at: int) -> bool:
    """The line ends only because it was full, as in a hard-wrapped text file."""
    line = text[text.rfind("\n", 0, at) + 1 : at].rstrip(" \t\r")
    following = text[at + 1 : at + 200].partition("\n")[0]
    if not following.strip() or _STARTS_ITEM.match(following):
        return False
    if " | " in line or PRINTED_CELL_SEPARATOR in line:
        return False
    if line.endswith((".", "!", "?", ":", ";")) or _ENDS_IN_FIGURES.search(line[-40:]):
        return False
    return len(line) >= _FULL_LINE and (following.lstrip()[0].islower() or len(line) <= 100)

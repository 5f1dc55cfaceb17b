"""What the LLM engine asks of a list of hits."""

from collections.abc import Sequence

from citeloop.passages import Passage
from citeloop.ports import Hit


def passages_of(hits: Sequence[Hit]) -> list[Passage]:
    return list(dict.fromkeys(hit.passage for hit in hits))


def is_one_step(hits: Sequence[Hit]) -> bool:
    return not any(hit.query.via or hit.query.hop for hit in hits)

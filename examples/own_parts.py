"""Swap in your own grader, prompt and model. The quote check still judges every answer.

OPENAI_BASE_URL=... OPENAI_API_KEY=... python examples/own_parts.py DOCS MODEL QUESTION
"""

import sys
from collections.abc import Sequence
from pathlib import Path

from langchain_openai import ChatOpenAI

from citeloop import Citeloop
from citeloop.ports import Grading, Hit, Inquiry


class NoDrafts:
    """Keeps the three best search hits that are not from a folder named drafts."""

    def grade(self, inquiry: Inquiry, hits: Sequence[Hit]) -> Grading:
        final = [hit for hit in hits if not hit.passage.source.startswith("drafts/")]
        final.sort(key=lambda hit: -hit.score)
        return Grading(hits=final, kept=final[:3], sufficient=bool(final))


if __name__ == "__main__":
    docs, model, question = sys.argv[1:]
    collection = Citeloop(
        docs,
        grader=NoDrafts(),
        prompts=Path(__file__).parent / "prompts",
        chat_model=ChatOpenAI(model=model, timeout=60, max_retries=0),
    )
    print(collection.ask(question).to_json())

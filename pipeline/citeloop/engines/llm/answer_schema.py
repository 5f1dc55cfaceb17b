"""The reply that the answering call is asked for."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from citeloop.records import Verdict

MOST_QUOTES = 6
VERDICTS: dict[str, Verdict] = {"yes": "yes", "true": "yes", "no": "no", "false": "no"}


class Quotation(BaseModel):
    passage: int | None = None
    text: str


class Answer(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    # Quotes come first: a small model that answers first then makes up a quote to fit.
    quotes: list[Quotation] = Field(default=[], max_length=MOST_QUOTES)
    answer: str | None
    verdict: Verdict | None = None
    conflict: bool = False
    missing: str | None = None

    @model_validator(mode="before")
    @classmethod
    def forgive_near_misses(cls, reply: Any) -> Any:
        """Where no schema is enforced, models write "Yes", a bare quote, or a `Judgement`."""
        if not isinstance(reply, dict):
            return reply
        if reply.get("unanswered") is True:
            return {"answer": None, "missing": reply.get("missing")}
        quotes = reply.get("quotes") or []
        listed = quotes if isinstance(quotes, list) else [quotes]
        return reply | {
            "quotes": [{"text": quote} if isinstance(quote, str) else quote for quote in listed],
            "verdict": VERDICTS.get(str(reply.get("verdict")).lower()),
            "conflict": reply.get("conflict") or False,
        }


class Judgement(BaseModel):
    # Asked for where the passages are doubtful. A small model answers anything, unless declining
    # is the default and comes first. With the answer nested, it then writes nothing more.
    model_config = ConfigDict(title="Answer")

    unanswered: bool
    reply: Answer | None = None
    missing: str | None = None

    @model_validator(mode="before")
    @classmethod
    def forgive_flat_replies(cls, reply: dict[str, Any]) -> dict[str, Any]:
        is_flat = "answer" in reply and not reply.get("reply")
        return {"unanswered": False, **reply, "reply": reply} if is_flat else reply

    @model_validator(mode="after")
    def require_a_reply_if_answered(self) -> Self:
        if not (self.unanswered or self.reply):
            raise ValueError('"reply" is needed unless "unanswered" is true')
        return self


def answer_in(reply: Answer | Judgement) -> Answer:
    if isinstance(reply, Answer):
        return reply
    if reply.unanswered or not reply.reply:
        return Answer(answer=None, missing=reply.missing)
    return reply.reply

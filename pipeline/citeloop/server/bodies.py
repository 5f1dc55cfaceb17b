"""What the bodies of requests have in common."""

import json
from typing import Annotated, Self

from pydantic import ConfigDict, Field, StringConstraints, model_validator

from citeloop.records import MAX_QUESTION_CHARACTERS, Citation, Frozen

Text = Annotated[str, StringConstraints(max_length=MAX_QUESTION_CHARACTERS)]
Words = Annotated[Text, StringConstraints(pattern=r"\S")]
Reviewer = Annotated[str, StringConstraints(max_length=100, strip_whitespace=True)]
Citations = Annotated[list[Citation], Field(max_length=50)]


class Body(Frozen):
    # Ignoring a misspelt `correction` or `document` would sign, or search, what was not meant.
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="after")
    def _can_be_stored(self) -> Self:
        json.dumps(self.model_dump(), ensure_ascii=False).encode()  # half a surrogate pair raises
        return self

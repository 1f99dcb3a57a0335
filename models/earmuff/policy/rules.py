"""Rules: which action a record's scores call for."""

from collections.abc import Mapping
from typing import Annotated, Final, Literal

import numpy as np
from msgspec import Meta, Struct

from earmuff.arrays import Bools, Floats
from earmuff.result import Category

Share = Annotated[float, Meta(ge=0, le=1)]
# A score that only rules can name: 1 for a record with a blocked term, else 0.
BLOCKED: Final = "blocked"
ALLOW, REVIEW, REMOVE, SUPPORT, UNJUDGED = "allow", "review", "remove", "support", "unjudged"


class Rule(Struct, frozen=True, forbid_unknown_fields=True):
    action: Annotated[str, Meta(min_length=1, max_length=64)]
    any: Annotated[dict[Category | Literal["label", "blocked"], Share], Meta(min_length=1)]
    topic: Annotated[str, Meta(pattern=r"\A(?!\.\.?\Z)[a-zA-Z0-9._-]{1,249}\Z")] | None = None

    def __post_init__(self) -> None:
        if not self.action.isprintable() or self.action != self.action.strip():
            raise ValueError("an action must be a name on one line, with no space around it")

    def matches(self, scores: Mapping[str, Floats]) -> Bools:
        """Whether one of its scores is reached. A score that is NaN reaches nothing."""
        return np.asarray(np.logical_or.reduce([scores[name] >= least for name, least in self.any.items()]))

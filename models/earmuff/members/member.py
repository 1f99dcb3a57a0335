"""What the cascade asks of a model."""

from dataclasses import dataclass
from typing import Final, Protocol, runtime_checkable

from earmuff.arrays import Floats
from earmuff.reading.pieces import Passages
from earmuff.result import StageName, Target

TARGETS: Final[tuple[Target, ...]] = ("untargeted", "individual", "group", "other")
# A network's outputs: the logit of "flagged", then one for each target.
OUTPUTS: Final = 1 + len(TARGETS)


@dataclass(frozen=True, slots=True)
class Prediction:
    probability: Floats
    target_logits: Floats | None = None
    # For each piece, the chance that it is part of an offending span.
    spans: Floats | None = None
    padding: int = 0


class Member(Protocol):
    @property
    def stage(self) -> StageName: ...

    @property
    def max_pieces(self) -> int | None:
        """How much of a text it can take; None if it reads the whole."""

    @property
    def finds_targets(self) -> bool: ...

    def predict(self, passages: Passages) -> Prediction:
        """No passage is empty, and none has any bearing on another's prediction."""


@runtime_checkable
class Explainer(Protocol):
    @property
    def stage(self) -> StageName: ...

    def explain(self, passages: Passages) -> Floats:
        """For each piece, from 0 to 1, how much it speaks for "flagged"."""

"""What the cascade asks of a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final, Protocol, get_args, runtime_checkable

from earmuff.arrays import Floats, sigmoid
from earmuff.reading.passages import Passages
from earmuff.result import StageName, Target

# The outputs with these names are rivals: one of them is true. Any other output is a score of its own.
TARGETS: Final[tuple[Target, ...]] = get_args(Target)


@dataclass(frozen=True, slots=True)
class Prediction:
    # By the output's name, with a value for each passage.
    logits: dict[str, Floats]
    # For each piece, the chance that it is part of an offending span.
    spans: Floats | None = None
    # How many pieces were computed only to fill batches.
    padding: int = 0

    def probability(self, output: str) -> Floats:
        return sigmoid(self.logits[output])


def named(outputs: Sequence[str], matrix: Floats) -> dict[str, Floats]:
    """The columns of a network's result under their names."""
    return dict(zip(outputs, matrix.T, strict=True))


class Member(Protocol):
    @property
    def stage(self) -> StageName: ...

    @property
    def max_pieces(self) -> int | None:
        """How much of a text it can take; None if it reads the whole."""

    def predict(self, passages: Passages) -> Prediction:
        """No passage is empty, and none has any bearing on another's prediction."""


@runtime_checkable
class Explainer(Protocol):
    @property
    def stage(self) -> StageName: ...

    def weigh_pieces(self, passages: Passages) -> Floats:
        """For each piece, from 0 to 1, how much it speaks for its passage's highest score."""

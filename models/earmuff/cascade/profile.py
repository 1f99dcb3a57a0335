"""A profile: which members are asked at each stage, and how their answers become calibrated scores."""

from collections.abc import Mapping

import numpy as np
from msgspec import Struct

from earmuff.arrays import Floats, logit, sigmoid
from earmuff.result import LABEL


class Blend(Struct, frozen=True):
    """One score of one stage: sigmoid(slope * mix + evidence * the lexicon's evidence + intercept).

    The mix is the weighted sum of the members' probabilities if `linear`, and the logit of that sum if not.
    A passage whose score lies within `unsure` goes on to the next stage.
    """

    weights: dict[str, float]
    linear: bool = False
    slope: float = 1.0
    evidence: float = 0.0
    intercept: float = 0.0
    unsure: tuple[float, float] = (0.0, 1.0)

    def mix(self, probabilities: Mapping[str, Floats]) -> Floats:
        total = np.asarray(sum(weight * probabilities[member] for member, weight in self.weights.items()))
        return total if self.linear else logit(total)

    def score(self, probabilities: Mapping[str, Floats], evidence: Floats) -> Floats:
        return sigmoid(self.slope * self.mix(probabilities) + self.evidence * evidence + self.intercept)


class Stage(Struct, frozen=True):
    # By the score's name: the label, and each harm.
    blends: dict[str, Blend]

    @property
    def members(self) -> list[str]:
        return list(dict.fromkeys(member for blend in self.blends.values() for member in blend.weights))


class Profile(Struct, frozen=True):
    stages: list[Stage]
    # False for the papers' methods, which are measured without it. Blocked terms count all the same.
    lexicon: bool = True
    # Judges the passages that name a group, in place of `stages`.
    for_groups: Stage | None = None
    # A longer text is cut into passages, and scores as its worst one. With None, a text is judged as one.
    passage_pieces: int | None = None
    # Of these, the last to see a passage names its target. The bias gives the rare targets a chance.
    target_members: list[str] = []
    target_bias: dict[str, float] = {}
    # In a word's weight, the share of a later member's token head, beside that of TDS.
    token_head_share: float = 0.5

    @property
    def all_stages(self) -> list[Stage]:
        return [*self.stages, self.for_groups] if self.for_groups else self.stages

    @property
    def members(self) -> list[str]:
        return list(dict.fromkeys(member for stage in self.all_stages for member in stage.members))

    @property
    def scores(self) -> list[str]:
        return list(self.stages[0].blends)

    @property
    def harms(self) -> list[str]:
        return [name for name in self.scores if name != LABEL]

"""One calibrated score from a stage's members."""

from collections.abc import Mapping

import numpy as np

from earmuff.arrays import Floats, logit, sigmoid
from earmuff.bundle.manifest import Stage


def mix(stage: Stage, probabilities: Mapping[str, Floats]) -> Floats:
    total = np.asarray(sum(weight * probabilities[name] for name, weight in stage.weights.items()))
    return total if stage.linear else logit(total)


def stage_score(stage: Stage, probabilities: Mapping[str, Floats], evidence: Floats) -> Floats:
    return sigmoid(stage.slope * mix(stage, probabilities) + stage.evidence * evidence + stage.intercept)

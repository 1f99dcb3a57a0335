"""Which scores of an early stage are too unsure to settle anything, going by what the last stage says."""

import numpy as np

from earmuff.arrays import Floats
from earmuff.cascade.profile import Blend
from earmuff.result import LABEL
from earmuff_training.fitting.dev import DevSet
from earmuff_training.recipe import ProfileRecipe

# With fewer finds of a harm than this, a set cannot say which share of them a band would lose.
_FEWEST_FINDS = 30
_BAND_WITHOUT_EVIDENCE = (0.02, 0.98)
_DECIMALS = 4


def unsure_band(
    score: str, early: Blend, last: Blend, sets: list[DevSet], recipe: ProfileRecipe
) -> tuple[float, float]:
    """The label's band is fitted on the first set. A harm's must suit every set that has the harm."""
    lows: list[float] = []
    highs: list[float] = []
    for dev in sets[:1] if score == LABEL else sets:
        dev = dev.left_to_models(score)
        scores, found = dev.scored_by(early, score), dev.scored_by(last, score) >= 0.5
        if score == LABEL:
            missed = added = int(recipe.tolerance * len(scores))
        elif found.sum() >= _FEWEST_FINDS:
            missed = added = int(recipe.harm_tolerance * found.sum())
        else:
            continue
        lows += [0.5, *_lowest_but(scores[found], missed)]
        highs += [0.5, *(-value for value in _lowest_but(-scores[~found], added))]
    if not lows:
        return _BAND_WITHOUT_EVIDENCE
    step = 10**_DECIMALS
    return float(np.floor(min(lows) * step) / step), float(np.ceil(max(highs) * step) / step)


def _lowest_but(values: Floats, skipped: int) -> list[float]:
    """The lowest value once so many lower ones are given up; nothing if there are no more.

    >>> _lowest_but(np.array([0.9, 0.1, 0.3]), skipped=1)
    [0.3]
    """
    return list(np.sort(values)[skipped : skipped + 1].tolist())

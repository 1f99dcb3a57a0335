"""Fits the bias that keeps the rare targets from always losing."""

from itertools import product

import numpy as np

from earmuff.members.member import TARGETS
from earmuff_training.evaluation.targets import level_confusion, level_f1, targets_of
from earmuff_training.trainers.store import MemberStore


def fit_target_bias(member: str, store: MemberStore) -> dict[str, float]:
    """A boost for "untargeted", and one for the three others that grows with their rarity."""
    known = [example for example in store.dev_sets()[0] if example.targets]
    if not known:
        base = store.run.base.manifest.kinds[store.kind].profiles.get("default") if store.run.base else None
        return base.target_bias if base else {}
    chances = store.predict(member, [example.text for example in known])
    logits = np.log(np.column_stack([chances[target] for target in TARGETS]).clip(1e-9))
    gold = targets_of(known)
    counts = np.bincount(gold, minlength=len(TARGETS))[1:] + 1
    rarity = np.log(counts.max() / counts)
    grid = product(np.arange(0, 2.1, 0.25).tolist(), (0, 0.25, 0.5, 0.75, 1))
    biases = [(untargeted, *(share * rarity).round(3).tolist()) for untargeted, share in grid]

    def both_levels(bias: tuple[float, ...]) -> float:
        chosen = (logits + bias).argmax(axis=1)
        return sum(float(level_f1(level, level_confusion(level, gold, chosen))) for level in "BC")

    return dict(zip(TARGETS, max(biases, key=both_levels), strict=True))

"""SOLID's way of labelling: the mean and spread of a committee's confidences, and the paper's subsets."""

import csv
import random
from pathlib import Path

from earmuff.arrays import Floats
from earmuff_training.data.example import Example

_WIDEST_SPREAD = 0.2
_DOUBTFUL_KEPT = 0.1


def write_solid(path: Path, texts: list[str], confidences: Floats) -> None:
    """`confidences` has a row for each member of the committee."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t")
        writer.writerow(["id", "text", "average", "std"])
        averages, spreads = confidences.mean(axis=0).round(6), confidences.std(axis=0).round(6)
        writer.writerows(zip(range(1, len(texts) + 1), texts, averages, spreads, strict=True))


def subset(examples: list[Example], name: str, seed: int) -> list[Example]:
    """A drops what the committee disputes and most of what it doubts. B also evens out the two ends."""
    if name == "whole":
        return examples
    chance = random.Random(seed)
    kept = [
        example
        for example in examples
        if example.std <= _WIDEST_SPREAD
        and (not 0.4 < (example.label or 0) < 0.6 or chance.random() < _DOUBTFUL_KEPT)
    ]
    if name == "A":
        return kept
    high, low = ([e for e in kept if ((e.label or 0) >= 0.5) == side] for side in (True, False))
    each = min(len(high), len(low))
    return chance.sample(high, each) + chance.sample(low, each)

"""Scores with bootstrap intervals."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from earmuff.arrays import Bools, Floats, Ints

_RESAMPLES = 2000
_BINS = 10


@dataclass(frozen=True, slots=True)
class Estimate:
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})"


@dataclass(frozen=True)
class Bin:
    records: int
    mean_score: float
    share_flagged: float


def calibration_bins(gold: Bools, scores: Floats) -> list[Bin]:
    places = np.minimum(scores * _BINS // 1, _BINS - 1)
    filled = [own for place in range(_BINS) if (own := places == place).any()]
    return [Bin(int(own.sum()), float(scores[own].mean()), float(gold[own].mean())) for own in filled]


def calibration_error(bins: list[Bin]) -> float:
    """How far a score is, on average, from the share of such records that are truly flagged."""
    total = sum(b.records * abs(b.mean_score - b.share_flagged) for b in bins)
    return total / max(1, sum(b.records for b in bins))


def confusion(gold: ArrayLike, predicted: ArrayLike, classes: int = 2) -> Ints:
    """Rows are the gold classes, columns the predicted ones."""
    cells = np.asarray(gold, int) * classes + np.asarray(predicted, int)
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes)


def per_class(matrices: Ints) -> Floats:
    """Each class's precision, recall and F1 in a confusion matrix, or in each of a stack."""
    right, predicted, gold = matrices.diagonal(0, -2, -1), matrices.sum(axis=-2), matrices.sum(axis=-1)
    parts = [right / np.maximum(whole, 0.5) for whole in (predicted, gold, (predicted + gold) / 2)]
    return np.stack(parts, axis=-1)


def macro(matrices: Ints) -> Floats:
    return np.asarray(per_class(matrices).mean(axis=-2))


def macro_f1(gold: ArrayLike, predicted: ArrayLike, classes: int = 2) -> float:
    return float(macro(confusion(gold, predicted, classes))[2])


def bootstrap(counts: Ints, figure: Callable[[Ints], NDArray[Any]]) -> Estimate:
    """Resampling records is drawing the cells of their table anew. `figure` takes a stack of tables."""
    draws = np.random.default_rng(0).multinomial(counts.sum(), counts.ravel() / counts.sum(), _RESAMPLES)
    low, high = np.percentile(figure(draws.reshape(-1, *counts.shape)), (2.5, 97.5))
    return Estimate(float(figure(counts[None])[0]), float(low), float(high))


def macro_estimates(matrix: Ints) -> tuple[Estimate, Estimate, Estimate]:
    def estimate(part: int) -> Estimate:
        return bootstrap(matrix, lambda stack: macro(stack)[:, part])

    return estimate(0), estimate(1), estimate(2)


def mean_estimate(values: ArrayLike) -> Estimate | None:
    distinct, counts = np.unique(np.asarray(values, float), return_counts=True)
    return bootstrap(counts, lambda stack: stack @ distinct / counts.sum()) if len(counts) else None


def f1_gain(gold: ArrayLike, before: ArrayLike, after: ArrayLike) -> Estimate:
    """The second's macro-F1 less the first's, resampled in pairs."""
    cells = 4 * np.asarray(gold, int) + 2 * np.asarray(before, int) + np.asarray(after, int)
    counts = np.bincount(cells, minlength=8).reshape(2, 2, 2)
    return bootstrap(counts, lambda stack: macro(stack.sum(axis=2))[:, 2] - macro(stack.sum(axis=3))[:, 2])

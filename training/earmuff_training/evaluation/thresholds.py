"""Precision and recall at every threshold, on the set as it is or in a feed with another share of offence."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from earmuff.arrays import Bools, Floats, Ints
from earmuff.errors import InputError
from earmuff.result import LABEL, Result
from earmuff_training.data.example import Example
from earmuff_training.evaluation.metrics import Estimate
from earmuff_training.evaluation.table import Cell, Table

THRESHOLDS: Final = [hundredths / 100 for hundredths in range(1, 100)]
FEED_RECORDS: Final = 10_000
_IN_A_TABLE: Final = [*THRESHOLDS[4::5], THRESHOLDS[-1]]
_DRAWS: Final = 2000
# Jeffreys' prior. Without it, no false flag among 50 records would promise none among a million.
_PRIOR_COUNT: Final = 0.5


@dataclass(frozen=True)
class Point:
    """`flagged` counts the set's records. `flagged_in_feed` is of 10,000, and needs a prevalence."""

    threshold: float
    precision: Estimate | None
    recall: float
    flagged: int
    flagged_in_feed: float | None


@dataclass(frozen=True)
class Curve:
    """`score` is `label` or a harm."""

    score: str
    records: int
    positives: int
    prevalence: float | None
    points: list[Point]

    def at(self, threshold: float) -> Point:
        return self.points[THRESHOLDS.index(threshold)]

    def table(self) -> Table:
        title = f"Thresholds for {self.score}: {self.positives:,} of {self.records:,} records"
        header = ("threshold", "precision", "recall", "flagged")
        if self.prevalence is not None:
            title += f", restated for a feed in which {self.prevalence:.2%} are to be flagged"
        rows: list[tuple[Cell, ...]] = [
            (f"{point.threshold:.2f}", point.precision, point.recall, point.flagged, point.flagged_in_feed)
            for point in map(self.at, _IN_A_TABLE)
        ]
        if self.prevalence is None:
            return Table(title, header, [row[:-1] for row in rows])
        return Table(title, (*header[:-1], "flagged here", f"in {FEED_RECORDS:,} of the feed"), rows)


def curves(examples: list[Example], results: list[Result], prevalence: float | None) -> list[Curve]:
    """For the label and each scored harm, on the examples labelled for it, if they hold both classes."""
    offensive = np.array([(example.label or 0) >= 0.5 for example in examples])
    weights = np.ones(2) if prevalence is None else _class_weights(examples, offensive, prevalence)
    given = [{LABEL: result.score, **(result.harms or {})} for result in results]
    wanted = [example.scores for example in examples]
    found = []
    for name in [LABEL, *sorted({name for result in results for name in result.harms or ()})]:
        shares = np.array([each.get(name) for each in wanted], float)
        known = ~np.isnan(shares)
        # A record that was not judged has NaN, which reaches no threshold.
        gold, scores = shares[known] >= 0.5, np.array([each.get(name) for each in given], float)[known]
        if gold.any() and not gold.all():
            points = _points(gold, offensive[known], scores, weights, in_feed=prevalence is not None)
            found.append(Curve(name, len(gold), int(gold.sum()), prevalence, points))
    return found


def _class_weights(examples: list[Example], offensive: Bools, prevalence: float) -> Floats:
    """How many of the feed's records a harmless example stands for, and how many an offensive one."""
    if any(example.label is None for example in examples) or offensive.all() or not offensive.any():
        raise InputError("--prevalence needs a label on every record, and records of both classes")
    return np.array([(1 - prevalence) / (~offensive).mean(), prevalence / offensive.mean()])


def _points(gold: Bools, offensive: Bools, scores: Floats, weights: Floats, in_feed: bool) -> list[Point]:
    def counted(chosen: Bools) -> Ints:
        """Rows are without and with what is scored for; columns are harmless and offensive records."""
        return np.bincount((2 * gold + offensive)[chosen], minlength=4).reshape(2, 2)

    everything, points = counted(np.ones(len(gold), bool)), []
    whole = everything @ weights
    for threshold in THRESHOLDS:
        flagged = counted(scores >= threshold)
        wrong, right = flagged @ weights
        points.append(
            Point(
                threshold=threshold,
                precision=_precision(flagged, everything, weights) if flagged.any() else None,
                recall=float(right / whole[1]),
                flagged=int(flagged.sum()),
                flagged_in_feed=float(FEED_RECORDS * (wrong + right) / whole.sum()) if in_feed else None,
            )
        )
    return points


def _precision(flagged: Ints, everything: Ints, weights: Floats) -> Estimate:
    wrong, right = flagged @ weights
    value = float(right / (wrong + right))
    counts = flagged + _PRIOR_COUNT * (everything > 0)
    drawn = np.random.default_rng(0).gamma(counts, size=(_DRAWS, 2, 2)) @ weights
    low, high = np.percentile(drawn[:, 1] / drawn.sum(axis=1), (2.5, 97.5))
    return Estimate(value, min(value, float(low)), max(value, float(high)))

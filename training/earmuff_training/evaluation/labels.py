"""How good the labels are: overall, by stage, by genre, by length and by language."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from earmuff.arrays import Bools
from earmuff.result import Result
from earmuff_training.data.example import Example
from earmuff_training.evaluation.harms import HarmScores
from earmuff_training.evaluation.metrics import (
    Bin,
    Estimate,
    calibration_bins,
    calibration_error,
    confusion,
    f1_gain,
    macro_estimates,
    macro_f1,
    mean_estimate,
)
from earmuff_training.evaluation.table import Table

_HIP_HOP = re.compile(r"hip.?hop|\brap\b|\btrap\b|\bdrill\b", re.IGNORECASE)
_LENGTH_EDGES = {"song": (150, 300, 600), "tweet": (10, 20, 40)}
_GENRES_SHOWN = 8


@dataclass(frozen=True)
class Errors:
    group: str
    records: int
    false_positive_rate: Estimate | None
    false_negative_rate: Estimate | None
    macro_f1: float | None


@dataclass(frozen=True)
class StageShare:
    """`f1_cost` is what macro-F1 would gain if the stage's records went through every stage."""

    stage: str
    share: float
    f1_cost: float | None


@dataclass(frozen=True)
class OtherModel:
    model: str
    f1: Estimate
    gain: Estimate
    labels_changed: int


@dataclass(frozen=True)
class LabelScores:
    """An `unknown` counts as not flagged."""

    records: int
    unknown: int
    precision: Estimate
    recall: Estimate
    f1: Estimate
    confusion: list[list[int]]
    calibration_error: float
    calibration: list[Bin]
    stages: list[StageShare]
    f1_with_every_stage: float | None
    recall_without_strong_word: Estimate | None
    errors: list[Errors]
    against: OtherModel | None
    # For posts.
    cleared_by_kind_sentence: Estimate | None = None
    harms: HarmScores | None = None

    def tables(self) -> list[Table]:
        figures = {
            "records": self.records,
            "unknown": self.unknown,
            "macro precision": self.precision,
            "macro recall": self.recall,
            "macro-F1": self.f1,
            "macro-F1 with every stage on every record": self.f1_with_every_stage,
            "recall where no strong word settles it": self.recall_without_strong_word,
            "expected calibration error": self.calibration_error,
            "flags cleared by an added kind sentence": self.cleared_by_kind_sentence,
        }
        if other := self.against:
            figures |= {
                f"macro-F1 of {other.model}": other.f1,
                "gain over it": other.gain,
                "labels that differ": other.labels_changed,
            }
        gold = zip(("harmless", "flagged"), self.confusion, strict=True)
        return [
            Table("Scores", ("figure", "value (95% interval)"), list(figures.items())),  # type: ignore[arg-type]
            Table("Confusion", ("gold", "passed", "flagged"), [(name, *row) for name, row in gold]),
            Table(
                "Stages",
                ("settled by", "share", "cost in F1"),
                [tuple(vars(s).values()) for s in self.stages],
            ),
            Table(
                "Errors",
                ("group", "records", "false positive rate", "false negative rate", "macro-F1"),
                [tuple(vars(group).values()) for group in self.errors],
            ),
            *(self.harms.tables() if self.harms else ()),
        ]


def flags_of(results: list[Result]) -> Bools:
    return np.array([bool(result.flagged) for result in results])


def gold_of(examples: list[Example]) -> Bools:
    return np.array([(example.label or 0) >= 0.5 for example in examples])


def score_labels(
    examples: list[Example],
    results: list[Result],
    with_every_stage: list[Result] | None = None,
    against: list[Result] | None = None,
) -> LabelScores:
    gold, flagged = gold_of(examples), flags_of(results)
    thorough = flags_of(with_every_stage) if with_every_stage else None
    stages = np.array([result.decided_by or "unknown" for result in results])
    matrix = confusion(gold, flagged)
    bins = calibration_bins(gold, np.array([result.score for result in results], float))

    def share(stage: str, count: int) -> StageShare:
        if thorough is None:
            return StageShare(stage, count / len(results), None)
        cost = macro_f1(gold, np.where(stages == stage, thorough, flagged)) - macro_f1(gold, flagged)
        return StageShare(stage, count / len(results), cost)

    precision, recall, f1 = macro_estimates(matrix)
    return LabelScores(
        records=len(results),
        unknown=int((stages == "unknown").sum()),
        precision=precision,
        recall=recall,
        f1=f1,
        confusion=matrix.tolist(),
        calibration_error=calibration_error(bins),
        calibration=bins,
        stages=[share(stage, count) for stage, count in Counter(stages.tolist()).most_common()],
        f1_with_every_stage=None if thorough is None else macro_f1(gold, thorough),
        recall_without_strong_word=mean_estimate(flagged[gold & ~(flagged & (stages == "lexicon"))]),
        errors=[
            Errors(
                name,
                int(own.sum()),
                mean_estimate(flagged[own & ~gold]),
                mean_estimate(~flagged[own & gold]),
                macro_f1(gold[own], flagged[own]) if 0 < gold[own].sum() < own.sum() else None,
            )
            for name, own in (_groups(examples, _LENGTH_EDGES[results[0].kind]) | _languages(results)).items()
            if own.any()
        ],
        against=_comparison(gold, flagged, against) if against else None,
    )


def _comparison(gold: Bools, flagged: Bools, against: list[Result]) -> OtherModel:
    theirs = flags_of(against)
    f1 = macro_estimates(confusion(gold, theirs))[2]
    return OtherModel(against[0].model, f1, f1_gain(gold, theirs, flagged), int((theirs != flagged).sum()))


def _languages(results: list[Result]) -> dict[str, Bools]:
    """By the language found in the text, the commonest first."""
    found = np.array([result.language or "not told" for result in results])
    return {f"language: {code}": found == code for code, _ in Counter(found.tolist()).most_common()}


def _groups(examples: list[Example], length_edges: tuple[int, ...]) -> dict[str, Bools]:
    def those(test: Callable[[str], object]) -> Bools:
        return np.array([bool(example.genre and test(example.genre)) for example in examples])

    groups = {
        "all": np.ones(len(examples), bool),
        "hip-hop and rap": those(_HIP_HOP.search),
        "all other genres": those(lambda genre: not _HIP_HOP.search(genre)),
    }
    genres = Counter(example.genre for example in examples if example.genre)
    groups |= {f"genre: {genre}": those(genre.__eq__) for genre, _ in genres.most_common(_GENRES_SHOWN)}
    words = np.array([len(example.text.split()) for example in examples])
    for low, high in zip((0, *length_edges), (*length_edges, np.inf), strict=True):
        name = f"{low} words or more" if high == np.inf else f"{low} to {high - 1} words"
        groups[name] = (low <= words) & (words < high)
    return groups

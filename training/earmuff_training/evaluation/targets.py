"""OLID's level B (is there a target?) and level C (which?), beside a tf-idf regression."""

from dataclasses import dataclass

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from earmuff.arrays import Floats, Ints
from earmuff.members.member import TARGETS
from earmuff.result import Result
from earmuff_training.data.example import Example
from earmuff_training.evaluation.metrics import Estimate, bootstrap, confusion, macro, per_class
from earmuff_training.evaluation.table import Table


@dataclass(frozen=True)
class TargetScores:
    level: str
    f1: Estimate
    tfidf_f1: Estimate

    def tables(self) -> list[Table]:
        rows = [("earmuff", self.f1), ("tf-idf regression", self.tfidf_f1)]
        return [Table(f"Target, level {self.level}", ("model", "macro-F1 (95% interval)"), list(rows))]


def targets_of(examples: list[Example]) -> Ints:
    return np.asarray(
        np.array([[e.targets.get(name, 0) for name in TARGETS] for e in examples]).argmax(axis=1)
    )


def level_f1(level: str, matrices: Ints) -> Floats:
    """At level C, to call a targeted tweet untargeted is a miss."""
    return (
        macro(matrices)[..., 2] if level == "B" else np.asarray(per_class(matrices)[..., 1:, 2].mean(axis=-1))
    )


def level_confusion(level: str, gold: Ints, predicted: Ints) -> Ints:
    if level == "B":
        return confusion(gold > 0, predicted > 0)
    return confusion(gold[gold > 0], predicted[gold > 0], len(TARGETS))


def score_targets(
    level: str, examples: list[Example], results: list[Result], train: list[Example]
) -> TargetScores:
    """The regression is fitted for the one level, so at C it never errs by saying "untargeted"."""
    train = [e for e in train if e.targets and (level == "B" or "untargeted" not in e.targets)]
    regression = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True),
        LogisticRegression(class_weight="balanced", max_iter=1000),
    ).fit([example.text for example in train], np.minimum(targets_of(train), 1 if level == "B" else 3))

    def estimate(predicted: Ints) -> Estimate:
        return bootstrap(
            level_confusion(level, targets_of(examples), predicted), lambda m: level_f1(level, m)
        )

    ours = np.array([TARGETS.index(result.target or "untargeted") for result in results])
    return TargetScores(level, estimate(ours), estimate(regression.predict([e.text for e in examples])))

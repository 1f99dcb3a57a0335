"""Wang and Marinho's seven ways to combine members, searched by cross-validation on the dev set."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import AdaBoostClassifier, GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.svm import SVC

from earmuff.arrays import Floats, Ints
from earmuff.cascade.profile import Blend
from earmuff_training.evaluation.metrics import macro_f1
from earmuff_training.recipe import Servable

_FOLDS = 10
_C = [0.1, 1, 10, 100]
_ESTIMATORS = [5, 10, 30, 50]


class WeightedAverage(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Equal weights, or with `search` the best of 0 to 1 by 0.1 for each member."""

    def __init__(self, search: bool = False) -> None:
        self.search = search

    def fit(self, probabilities: Floats, flagged: Floats) -> "WeightedAverage":
        self.classes_ = np.array([0, 1])
        members = probabilities.shape[1]
        tenths = [w for w in product(range(11), repeat=members) if sum(w) == 10] if self.search else []
        # Equal weights come first, so that they win a tie.
        grid = [np.full(members, 1 / members), *np.array(tenths) / 10]
        self.weights_ = max(grid, key=lambda weights: macro_f1(flagged, probabilities @ weights >= 0.5))
        return self

    def predict(self, probabilities: Floats) -> Ints:
        return np.asarray(probabilities @ self.weights_ >= 0.5, int)


ENSEMBLES: dict[str, tuple[Any, dict[str, list[Any]]]] = {
    "average": (WeightedAverage(), {}),
    "grid": (WeightedAverage(search=True), {}),
    "gradient-boosting": (GradientBoostingClassifier(random_state=0), {"n_estimators": _ESTIMATORS}),
    "adaboost": (AdaBoostClassifier(random_state=0), {"n_estimators": _ESTIMATORS}),
    "linear-svm": (SVC(kernel="linear"), {"C": _C}),
    "rbf-svm": (SVC(kernel="rbf"), {"C": _C, "gamma": [0.01, 0.1, 1, 10]}),
    "logistic": (LogisticRegression(), {"C": _C}),
}


def search(name: str, probabilities: Floats, flagged: Floats) -> tuple[Any, list[float]]:
    """The ensemble at its best settings, fitted on all of dev, and its macro-F1 on each fold."""
    folds = int(min(_FOLDS, flagged.sum(), (1 - flagged).sum()))
    splitter = StratifiedKFold(folds, shuffle=True, random_state=0)
    found = GridSearchCV(*ENSEMBLES[name], scoring="f1_macro", cv=splitter).fit(
        probabilities, flagged.astype(int)
    )
    by_fold = [found.cv_results_[f"split{fold}_test_score"][found.best_index_] for fold in range(folds)]
    return found.best_estimator_, by_fold


def servable_blend(
    name: Servable, members: Sequence[str], votes: dict[str, Floats], flagged: Floats
) -> Blend:
    probabilities = {member: votes[member] for member in members}
    if name == "average" or len(probabilities) == 1:
        return Blend({member: members.count(member) / len(members) for member in probabilities})
    fitted, _ = search(name, np.column_stack(list(probabilities.values())), flagged)
    if isinstance(fitted, WeightedAverage):
        return Blend({n: w for n, w in zip(probabilities, fitted.weights_.tolist(), strict=True) if w})
    weights = dict(zip(probabilities, fitted.coef_[0].tolist(), strict=True))
    return Blend(weights, linear=True, intercept=float(fitted.intercept_[0]))

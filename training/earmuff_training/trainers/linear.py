"""The papers' linear methods. Each ends as one weight for each word or pair of words."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from safetensors.numpy import save_file
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.svm import LinearSVC

from earmuff.arrays import Floats, Ints, Tensors, logit
from earmuff.members.linear.member import Linear, word_features
from earmuff.members.specs import LinearSpec
from earmuff.result import LABEL
from earmuff_training.evaluation.metrics import macro_f1
from earmuff_training.progress import say, tracked
from earmuff_training.recipe import LinearRecipe
from earmuff_training.trainers.job import Job, Labelled

# The paper leaves out unique and too common words.
_FEWEST_TEXTS = 2
_COMMONEST_SHARE = 0.5
_CERTAIN = 10.0


@dataclass(frozen=True)
class Counts:
    """How often each text holds each feature."""

    keys: Ints
    matrix: Any
    flagged: Floats

    @classmethod
    def of(cls, labelled: Labelled, bigrams: bool) -> "Counts":
        found, places = word_features(labelled.passages, bigrams)
        keys, columns = np.unique(found, return_inverse=True)
        cells = labelled.passages.owners[places], columns
        matrix = csr_matrix((np.ones(len(found)), cells), (len(labelled.examples), len(keys)))
        repeated = np.flatnonzero(matrix.getnnz(axis=0) >= _FEWEST_TEXTS)
        return cls(keys[repeated], matrix[:, repeated], labelled.flagged)

    def by_importance(self) -> tuple[Ints, Floats]:
        """Columns by I(w) = f(w, flagged) / f(w, harmless), counted in texts, and that ratio."""
        flagged, harmless = (self.matrix[self.flagged == side].getnnz(axis=0) for side in (1, 0))
        ratio = (flagged / self.flagged.sum()) / ((harmless + 1) / (1 - self.flagged).sum())
        ratio[flagged + harmless > _COMMONEST_SHARE * len(self.flagged)] = 0
        order = np.argsort(-ratio, kind="stable")
        return order, ratio[order]


def train_linear(recipe: LinearRecipe, job: Job) -> LinearSpec:
    spec = LinearSpec(job.file("safetensors"), recipe.method == "tfidf", recipe.method in ("tfidf", "svm"))
    counts = Counts.of(job.train, spec.bigrams)

    def dev_f1(tensors: Tensors) -> float:
        save_file(tensors, job.folder / spec.weights)
        return macro_f1(
            job.dev.flagged, Linear(spec, job.folder).predict(job.dev.passages).probability(LABEL) >= 0.5
        )

    candidates = dict(_candidates(recipe, counts, job.run.recipe.seed))
    best = max(candidates, key=lambda choice: dev_f1(candidates[choice]))
    say(f"{job.kind} {job.name}: chose {best}, dev macro-F1 {dev_f1(candidates[best]):.3f}")
    return spec


def _candidates(recipe: LinearRecipe, counts: Counts, seed: int) -> Iterator[tuple[str, Tensors]]:
    if recipe.method == "majority":
        yield "the commoner class", _tensors(counts.keys[:0], np.empty(0), logit(counts.flagged.mean()))
    elif recipe.method in ("lookup", "dictionary"):
        ranked, _ = counts.by_importance()
        for size in tracked(recipe.sizes, "dictionary sizes"):
            columns = np.sort(ranked[:size])
            if recipe.method == "lookup":
                weights, bias = np.full(len(columns), 2 * _CERTAIN), -_CERTAIN
                yield f"{size} words", _tensors(counts.keys[columns], weights, bias)
                continue
            for c in recipe.c:
                fitted = _regression(counts.matrix[:, columns], counts.flagged, c)
                yield f"{size} words, C={c}", _tensors(counts.keys[columns], *fitted)
    else:
        tfidf = TfidfTransformer().fit(counts.matrix)
        matrix = tfidf.transform(counts.matrix)
        for c in tracked(recipe.c, "values of C"):
            is_svm = recipe.method == "svm"
            fitted = (
                _svm(matrix, counts.flagged, c, seed) if is_svm else _regression(matrix, counts.flagged, c)
            )
            yield f"C={c}", _tensors(counts.keys, *fitted, tfidf.idf_)


def _regression(matrix: Any, flagged: Floats, c: float) -> tuple[Floats, float]:
    model = LogisticRegression(C=c, class_weight="balanced", max_iter=1000).fit(matrix, flagged)
    return model.coef_[0], model.intercept_[0]


def _svm(matrix: Any, flagged: Floats, c: float, seed: int) -> tuple[Floats, float]:
    """Platt's scaling of the margins is linear too, so it folds into the weights."""
    model = LinearSVC(C=c, class_weight="balanced", random_state=seed)
    margins = cross_val_predict(model, matrix, flagged, cv=3, method="decision_function")
    (slope,), shift = _regression(margins[:, None], flagged, 100.0)
    model.fit(matrix, flagged)
    return slope * model.coef_[0], slope * model.intercept_[0] + shift


def _tensors(keys: Ints, weights: Floats, bias: Any, idf: Floats | None = None) -> Tensors:
    floats = {"weights": weights, "bias": [bias], "idf": np.ones(len(keys)) if idf is None else idf}
    return {"keys": keys} | {name: np.array(values, np.float32) for name, values in floats.items()}

"""A linear model on words: the papers' dictionary, tf-idf and SVM methods differ only in its weights."""

from pathlib import Path
from typing import Final

import numpy as np
from safetensors.numpy import load_file

from earmuff.arrays import Floats, Ints, different_pairs
from earmuff.members.member import Prediction
from earmuff.members.specs import LinearSpec
from earmuff.reading.passages import Passages
from earmuff.reading.pieces import OPENS_WORD, Column
from earmuff.result import LABEL


def word_features(passages: Passages, bigrams: bool) -> tuple[Ints, Ints]:
    """The key of each word, and pair of words, and the place of the piece where it begins."""
    places = np.flatnonzero(passages.source.marked(OPENS_WORD, passages.rows))
    keys = passages.source.rows[passages.rows[places], Column.WORD_HASH].astype(np.int64)
    if not bigrams:
        return keys, places
    pairs = np.flatnonzero(np.diff(passages.owners[places]) == 0)
    return np.append(keys, (keys[pairs] + 1) << 31 | keys[pairs + 1]), np.append(places, places[pairs])


class Linear:
    stage: Final = "linear"
    max_pieces: Final = None

    def __init__(self, spec: LinearSpec, folder: Path) -> None:
        self._spec = spec
        tensors = load_file(folder / spec.weights)
        # One more key, above any hash, stands for every feature that the model lacks.
        self._keys = np.append(tensors["keys"], np.iinfo(np.int64).max)
        self._weights = np.append(tensors["weights"], 0.0)
        self._idf = np.append(tensors["idf"], 0.0)
        self._bias = float(tensors["bias"][0])

    def predict(self, passages: Passages) -> Prediction:
        places, shares = self._shares(passages)
        return Prediction({LABEL: np.bincount(passages.owners[places], shares, len(passages)) + self._bias})

    def weigh_pieces(self, passages: Passages) -> Floats:
        places, shares = self._shares(passages)
        return passages.relative(np.bincount(places, shares, len(passages.rows)).astype(float))

    def _shares(self, passages: Passages) -> tuple[Ints, Floats]:
        keys, places = word_features(passages, self._spec.bigrams)
        features = np.searchsorted(self._keys, keys)
        features[self._keys[features] != keys] = len(self._keys) - 1
        shares = self._weights[features] * self._idf[features]
        if self._spec.tfidf:
            owners = passages.owners[places]
            owner, feature, counts = different_pairs(owners, features, len(self._keys))
            norms = np.sqrt(np.bincount(owner, (counts * self._idf[feature]) ** 2, len(passages)))
            shares /= np.maximum(norms, 1e-12)[owners]
        return places, shares

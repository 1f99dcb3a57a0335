"""Textual Deconvolution Saliency: embedding, one convolution, max pooling and two dense layers.

network.py defines it. Here the convolution is folded into the embedding table, so that it costs three
integer look-ups for each piece: quicker than a trip to any device, and exactly the same in every batch.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Final

import numpy as np
from safetensors.numpy import load_file

from earmuff.arrays import Floats, Ints, sigmoid
from earmuff.members.member import TARGETS, Prediction, named
from earmuff.members.specs import TdsSpec
from earmuff.members.weights import dequantise
from earmuff.reading.passages import Passages

# Pieces convolved at a time: few enough for the feature map to stay in the processor's cache.
_CHUNK = 4096
# Where there is a token head, it marks spans better than saliency does (chosen on the spans' dev set).
_TOKEN_HEAD_SHARE = 0.5


class Tds:
    stage: Final = "tds"
    max_pieces: Final = None

    def __init__(self, spec: TdsSpec, folder: Path) -> None:
        self._spec = spec
        self._score_rows = [row for row, name in enumerate(spec.outputs) if name not in TARGETS]
        self._weights = weights = dequantise(load_file(folder / spec.weights))
        taps = weights["embedding.weight"] @ weights["convolution.weight"].transpose(2, 1, 0).copy()
        bias = weights["convolution.bias"]
        self._unit = float(3 * max(taps.max(), -taps.min()) + np.abs(bias).max()) / 32_000
        taps /= self._unit
        self._taps = np.rint(taps, out=taps).astype(np.int16)
        self._bias = np.rint(bias / self._unit).astype(np.int16)
        self._hidden_weight = weights["hidden.weight"].astype(float) * self._unit

    def predict(self, passages: Passages) -> Prediction:
        pooled = np.empty((len(passages), len(self._bias)), np.int16)
        windows = _windows(passages)
        for items, places in _chunks(passages):
            pooled[items] = self._convolve(windows.take(places, 1)).max(axis=0)
        return Prediction(named(self._spec.outputs, self._logits(self._hidden(pooled))))

    def weigh_pieces(self, passages: Passages) -> Floats:
        saliency, spans = self.saliency(passages)
        weights = passages.relative(saliency)
        return weights + _TOKEN_HEAD_SHARE * (spans - weights) if self._spec.finds_spans else weights

    def saliency(self, passages: Passages) -> tuple[Floats, Floats]:
        """Each piece's share of the logit of its passage's highest score, and what the token head says of it.

        The plain method deconvolves the whole feature map, which shows what matters but not for which
        class. Here each filter is kept only where it won the pooling, weighted by the logit's gradient.
        Deconvolving that and summing over the embedding axis is a sum over the folded table.
        """
        windows, weights = _windows(passages), self._weights
        # One more place at each end takes the shares of the padding, which are zero.
        saliency, spans = np.zeros(len(passages.rows) + 2), np.zeros(len(passages.rows), np.float32)
        for _, places in _chunks(passages):
            features = self._convolve(windows.take(places, 1))
            pooled = features.max(axis=0)
            # A filter whose best is not above zero once its bias is added wins nowhere.
            at, passage, filters = _winners(features, np.maximum(pooled, 1 - self._bias), places)
            pull = self._gradient(pooled)[passage, filters]
            for shift, (tap, pieces) in enumerate(zip(self._taps, windows, strict=True)):
                np.add.at(saliency, at + shift, pull * tap[pieces[at], filters])
            if self._spec.finds_spans:
                active = np.maximum(features + self._bias, 0).astype(np.float32)
                spans[places] = np.einsum("ptf,f->pt", active, weights["token.weight"][0]) * self._unit
        return saliency[1:-1], sigmoid(spans + weights.get("token.bias", 0))

    def _convolve(self, windows: Ints) -> Ints:
        """The feature map before its bias: by position, passage and filter."""
        features = self._taps[0].take(windows[0], 0)
        features += self._taps[1].take(windows[1], 0)
        features += self._taps[2].take(windows[2], 0)
        return np.asarray(features)

    def _logits(self, hidden: Floats) -> Floats:
        return np.asarray(np.matvec(self._weights["output.weight"], hidden) + self._weights["output.bias"])

    def _gradient(self, pooled: Ints) -> Floats:
        """Of each passage's highest score, by each pooled filter."""
        hidden = self._hidden(pooled)
        highest = np.take(self._score_rows, self._logits(hidden)[:, self._score_rows].argmax(axis=1))
        return np.asarray(
            np.vecmat(np.sign(hidden) * self._weights["output.weight"][highest], self._hidden_weight)
        )

    def _hidden(self, pooled: Ints) -> Floats:
        # Row by row: a whole matrix product would wake BLAS's threads, which then spin on every core.
        active = np.maximum(pooled + self._bias, 0).astype(float)
        return np.asarray(
            np.maximum(np.matvec(self._hidden_weight, active) + self._weights["hidden.bias"], 0)
        )


def _winners(features: Ints, best: Ints, places: Ints) -> tuple[Ints, Ints, Ints]:
    """Where each filter reached its best: the place, the passage and the filter of every such cell.

    >>> features = np.array([[[1, 9]], [[5, 2]]])  # Two positions of one passage, with two filters.
    >>> _winners(features, best=features.max(axis=0), places=np.array([[40], [41]]))
    (array([40, 41]), array([0, 0]), array([1, 0]))
    """
    won = features == best
    # A short passage repeats its last place, which must win only once.
    won[1:] &= (places[1:] != places[:-1])[..., None]
    cells, filters = np.divmod(np.flatnonzero(won), features.shape[2])
    return places.ravel()[cells], cells % places.shape[1], filters


def _windows(passages: Passages) -> Ints:
    """The piece before, at and after each place. Piece 0 is padding."""
    pieces, bounds = passages.ids, passages.bounds
    windows = np.empty((3, len(pieces)), np.intp)
    windows[0, 1:], windows[1], windows[2, :-1] = pieces[:-1], pieces, pieces[1:]
    windows[0, bounds[:-1]] = windows[2, bounds[1:] - 1] = 0
    return windows


def _chunks(passages: Passages) -> Iterator[tuple[Ints, Ints]]:
    """Passages of like length and their places, by position. A short one repeats its last place."""
    order = np.argsort(-passages.lengths)
    first = 0
    while first < len(order):
        width = int(passages.lengths[order[first]])
        items = order[first : first + max(1, _CHUNK // width)]
        yield (
            items,
            passages.bounds[items] + np.minimum(np.arange(width)[:, None], passages.lengths[items] - 1),
        )
        first += len(items)

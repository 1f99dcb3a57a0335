"""The small BERT. It reads the same word pieces as TDS."""

from collections.abc import Iterable
from pathlib import Path
from typing import Final, Protocol

import numpy as np

from earmuff.arrays import Ints, bounds_of, ranges, sigmoid
from earmuff.members.batching import BatchOutput
from earmuff.members.device import Runtime
from earmuff.members.member import Prediction, named
from earmuff.members.specs import BertSpec
from earmuff.members.weights import load_weights
from earmuff.reading.passages import Passages
from earmuff.text.vocabulary import Vocabulary


class Backend(Protocol):
    def run(self, ids: Ints, bounds: Ints) -> Iterable[BatchOutput]: ...


def framed(passages: Passages, vocabulary: Vocabulary) -> tuple[Ints, Ints, Ints]:
    """The pieces with [CLS] and [SEP] around each passage, their bounds, and where the pieces went."""
    bounds = bounds_of(passages.lengths + 2)
    places = ranges(bounds[:-1] + 1, passages.lengths)
    pieces = np.full(bounds[-1], vocabulary.ids["[SEP]"], np.int64)
    pieces[bounds[:-1]] = vocabulary.ids["[CLS]"]
    pieces[places] = passages.ids
    return pieces, bounds, places


class Bert:
    stage: Final = "bert"

    def __init__(self, spec: BertSpec, folder: Path, vocabulary: Vocabulary, runtime: Runtime) -> None:
        self._spec = spec
        self._vocabulary = vocabulary
        self.max_pieces = spec.max_pieces
        tensors = load_weights(folder / spec.weights) | load_weights(folder / spec.embeddings)
        self.backend: Backend
        if runtime.device == "cuda":
            from earmuff.members.bert.torch_backend import torch_backend

            self.backend = torch_backend(tensors, spec.attention_heads, "cuda")
        else:
            from earmuff.members.bert.onnx_backend import OnnxBackend

            self.backend = OnnxBackend(tensors, (folder / spec.graph).read_bytes(), runtime.threads)

    def predict(self, passages: Passages) -> Prediction:
        ids, bounds, places = framed(passages, self._vocabulary)
        lengths, computed = np.diff(bounds), 0
        logits, span_logits = np.empty((len(passages), len(self._spec.outputs))), np.empty(len(ids))
        for items, batch_logits, by_position in self.backend.run(ids, bounds):
            assert by_position is not None
            logits[items] = batch_logits
            real = np.arange(by_position.shape[1]) < lengths[items, None]
            span_logits[ranges(bounds[items], lengths[items])] = by_position[real]
            computed += by_position.size
        return Prediction(
            logits=named(self._spec.outputs, logits),
            spans=sigmoid(span_logits[places]) if self._spec.finds_spans else None,
            padding=computed - len(ids),
        )

"""The small BERT. It reads the same word pieces as TDS."""

from collections.abc import Iterable
from pathlib import Path
from typing import Final, Protocol

import numpy as np
from safetensors.numpy import load_file

from earmuff.arrays import Floats, Ints, bounds_of, ranges, sigmoid
from earmuff.bundle.manifest import BertSpec
from earmuff.members.device import Runtime
from earmuff.members.member import OUTPUTS, Prediction
from earmuff.reading.pieces import Passages
from earmuff.text.vocabulary import Vocabulary

# Which items ran, their outputs, and a logit for each of their positions, padding included.
BatchOutput = tuple[Ints, Floats, Floats]


class Backend(Protocol):
    def run(self, pieces: Ints, bounds: Ints) -> Iterable[BatchOutput]: ...


def framed(passages: Passages, vocabulary: Vocabulary) -> tuple[Ints, Ints, Ints]:
    """The pieces with [CLS] and [SEP] around each passage, their bounds, and where the pieces went."""
    bounds = bounds_of(passages.lengths + 2)
    places = ranges(bounds[:-1] + 1, passages.lengths)
    pieces = np.full(bounds[-1], vocabulary.ids["[SEP]"], np.int64)
    pieces[bounds[:-1]] = vocabulary.ids["[CLS]"]
    pieces[places] = passages.pieces
    return pieces, bounds, places


class Bert:
    stage: Final = "bert"

    def __init__(self, spec: BertSpec, folder: Path, vocabulary: Vocabulary, runtime: Runtime) -> None:
        self._spec = spec
        self.finds_targets = spec.finds_targets
        self._vocabulary = vocabulary
        self.max_pieces = spec.max_pieces
        tensors = load_file(folder / spec.weights) | load_file(folder / spec.embeddings)
        self.backend: Backend
        if runtime.device == "cuda":
            from earmuff.members.bert.torch_backend import TorchBackend

            self.backend = TorchBackend(tensors, spec.attention_heads, "cuda")
        else:
            from earmuff.members.bert.onnx_backend import OnnxBackend

            self.backend = OnnxBackend(tensors, (folder / spec.graph).read_bytes(), runtime.threads)

    def predict(self, passages: Passages) -> Prediction:
        pieces, bounds, places = framed(passages, self._vocabulary)
        lengths = np.diff(bounds)
        outputs, span_logits, computed = np.empty((len(passages), OUTPUTS)), np.empty(len(pieces)), 0
        for items, batch_outputs, by_position in self.backend.run(pieces, bounds):
            outputs[items] = batch_outputs
            real = np.arange(by_position.shape[1]) < lengths[items, None]
            span_logits[ranges(bounds[items], lengths[items])] = by_position[real]
            computed += by_position.size
        return Prediction(
            sigmoid(outputs[:, 0]),
            outputs[:, 1:] if self.finds_targets else None,
            sigmoid(span_logits[places]) if self._spec.finds_spans else None,
            computed - len(pieces),
        )

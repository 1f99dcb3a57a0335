"""Runs the small BERT on the CPU: int8 with a scale for each token, no padding, a batch to each thread."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime

from earmuff.arrays import Ints, Tensors
from earmuff.members.batching import batches_by_length
from earmuff.members.bert.member import BatchOutput

# Small enough for a batch's activations to stay in a core's own cache.
_TOKEN_BUDGET = 256


class OnnxBackend:
    def __init__(self, tensors: Tensors, graph: bytes, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False
        options.log_severity_level = 3
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(tensor) for tensor in tensors.values()]
        options.add_external_initializers(list(tensors), values)
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        self._map = ThreadPoolExecutor(threads, "bert").map if threads > 1 else map

    def run(self, pieces: Ints, bounds: Ints) -> Iterable[BatchOutput]:
        def run_batch(batch: tuple[Ints, int]) -> BatchOutput:
            items, width = batch
            ids = pieces[bounds[items, None] + np.arange(width)]
            outputs, by_position = self._session.run(None, {"ids": ids})
            return items, outputs, by_position

        return self._map(run_batch, batches_by_length(np.diff(bounds), _TOKEN_BUDGET))

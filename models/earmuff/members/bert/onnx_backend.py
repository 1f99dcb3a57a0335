"""Runs the small BERT on the CPU: int8 with a scale for each token, no padding, a batch to each thread."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import onnxruntime

from earmuff.arrays import Ints, Tensors
from earmuff.members.batching import BatchOutput, batches_by_length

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
        self._threads = threads

    def run(self, ids: Ints, bounds: Ints) -> Iterable[BatchOutput]:
        def run_batch(batch: tuple[Ints, int]) -> BatchOutput:
            items, width = batch
            matrix = ids[bounds[items, None] + np.arange(width)]
            return BatchOutput(items, *self._session.run(None, {"ids": matrix}))

        batches = batches_by_length(np.diff(bounds), _TOKEN_BUDGET)
        if self._threads == 1:
            return map(run_batch, batches)
        return _pool(self._threads, os.getpid()).map(run_batch, batches)


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """One for each process, since a pool's threads do not survive a fork."""
    return ThreadPoolExecutor(threads, "bert")

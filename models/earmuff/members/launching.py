"""The one loop that runs a torch network on many items: bucket by length, launch, halve what does not fit."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from earmuff.arrays import Floats, Ints
from earmuff.members.batching import BatchOutput, batches_by_length, padded

_Launched = tuple[Ints, Tensor, Tensor | None]


@dataclass(frozen=True)
class Launcher:
    """`network` takes ids and a mask. Items are padded to a multiple of `bucket_width`."""

    network: nn.Module
    device: str
    token_budget: int
    bucket_width: int

    @torch.inference_mode()
    def run(self, ids: Ints, bounds: Ints) -> list[BatchOutput]:
        # Nothing is read back until all is queued, so each batch is prepared while the one before runs.
        launched = [
            part
            for items, width in batches_by_length(np.diff(bounds), self.token_budget, self.bucket_width)
            for part in self._launch(ids, bounds, items, width)
        ]
        return [
            BatchOutput(items, _fetched(logits), None if by_position is None else _fetched(by_position))
            for items, logits, by_position in launched
        ]

    def _launch(self, ids: Ints, bounds: Ints, items: Ints, width: int) -> Iterator[_Launched]:
        matrices = padded(ids, bounds[items], bounds[items + 1] - bounds[items], width)
        try:
            logits, by_position = self.network(*(sent(matrix, self.device) for matrix in matrices))
        except torch.OutOfMemoryError:
            if len(items) == 1:
                raise
        else:
            yield items, logits, by_position
            return
        # Outside the handler, whose traceback would keep the failed batch's memory alive.
        for half in np.array_split(items, 2):
            yield from self._launch(ids, bounds, half, width)


def sent(array: np.ndarray, device: str) -> Tensor:
    """The array on the device, without waiting for what is already queued there."""
    tensor = torch.from_numpy(array)
    return tensor.pin_memory().to(device, non_blocking=True) if device == "cuda" else tensor


def _fetched(tensor: Tensor) -> Floats:
    return tensor.float().cpu().numpy()

"""Runs the small BERT in torch: half precision on CUDA, in buckets of like length."""

from collections.abc import Iterable

import numpy as np
import torch

from earmuff.arrays import Ints, Tensors
from earmuff.members.batching import batches_by_length, halving, padded
from earmuff.members.bert.member import BatchOutput
from earmuff.members.bert.network import BertNetwork

_TOKEN_BUDGET = 1 << 17
# Tensor cores want multiples of eight, and fewer buckets mean fewer kernel launches.
_BUCKET_WIDTH = 8


class TorchBackend:
    def __init__(self, tensors: Tensors, attention_heads: int, device: str) -> None:
        self._device = torch.device(device)
        precision = torch.float16 if self._device.type == "cuda" else torch.float32
        self._network = BertNetwork.of(tensors, attention_heads).to(self._device, precision).eval()

    @torch.inference_mode()
    def run(self, pieces: Ints, bounds: Ints) -> Iterable[BatchOutput]:
        lengths = np.diff(bounds)

        def launch(items: Ints) -> tuple[torch.Tensor, torch.Tensor]:
            width = -(-int(lengths[items[0]]) // _BUCKET_WIDTH) * _BUCKET_WIDTH
            ids = torch.from_numpy(padded(pieces, bounds[items], lengths[items], width)[0])
            if self._device.type == "cuda":
                ids = ids.pin_memory().to(self._device, non_blocking=True)
            outputs: tuple[torch.Tensor, torch.Tensor] = self._network(ids, ids != 0)
            return outputs

        # Nothing is read back until all is queued, so each batch is prepared while the one before runs.
        launched = [
            done
            for items, _ in batches_by_length(lengths, _TOKEN_BUDGET, _BUCKET_WIDTH)
            for done in halving(launch, items, torch.OutOfMemoryError)
        ]
        return [
            (items, outputs.float().cpu().numpy(), by_position.float().cpu().numpy())
            for items, (outputs, by_position) in launched
        ]

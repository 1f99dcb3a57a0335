"""Any Hugging Face text classifier as a member, by name, with or without weights trained here."""

import threading
from pathlib import Path
from typing import Final

import numpy as np
import torch
from safetensors.torch import load_file

from earmuff.arrays import Ints, sigmoid
from earmuff.bundle.manifest import HubSpec
from earmuff.members.batching import batches_by_length, halving, padded
from earmuff.members.device import Runtime
from earmuff.members.hub.network import HubNetwork
from earmuff.members.member import Prediction
from earmuff.reading.pieces import Passages

_TOKEN_BUDGET = {"cpu": 1024, "cuda": 1 << 15}
_BUCKET_WIDTH = {"cpu": 2, "cuda": 8}


class Hub:
    stage: Final = "bert"

    def __init__(self, spec: HubSpec, folder: Path, spellings: dict[int, str], runtime: Runtime) -> None:
        self.finds_targets = spec.finds_targets
        self._spellings = spellings
        self._device = runtime.device
        self._lock = threading.Lock()
        self.max_pieces = spec.max_pieces
        torch.set_num_threads(runtime.threads)
        self._network = HubNetwork(spec)
        if spec.weights:
            self._network.adopt(load_file(folder / spec.weights))
        self._network.to(self._device, torch.float16 if self._device == "cuda" else torch.float32).eval()

    @torch.inference_mode()
    def predict(self, passages: Passages) -> Prediction:
        # A Hugging Face tokenizer cannot serve two threads at once.
        with self._lock:
            ids, bounds = self._network.encode(passages.as_text(self._spellings))
        lengths, step = np.diff(bounds), _BUCKET_WIDTH[self._device]

        def launch(items: Ints) -> torch.Tensor:
            width = -(-int(lengths[items[0]]) // step) * step
            matrices = padded(ids, bounds[items], lengths[items], width)
            outputs: torch.Tensor = self._network(*(torch.from_numpy(m).to(self._device) for m in matrices))[
                0
            ]
            return outputs

        launched = [
            done
            for items, _ in batches_by_length(lengths, _TOKEN_BUDGET[self._device], step)
            for done in halving(launch, items, torch.OutOfMemoryError)
        ]
        order = np.argsort(np.concatenate([items for items, _ in launched]))
        outputs = torch.cat([outputs for _, outputs in launched]).double().cpu().numpy()[order]
        target_logits = outputs[:, 1:] if self.finds_targets else None
        return Prediction(sigmoid(outputs[:, 0]), target_logits, padding=int((-lengths % step).sum()))

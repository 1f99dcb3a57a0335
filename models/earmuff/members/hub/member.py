"""Any Hugging Face text classifier as a member, by name, with or without weights trained here."""

import os
import threading
from pathlib import Path
from typing import Final

import numpy as np
import torch

from earmuff.members.batching import rounded_up
from earmuff.members.device import Runtime
from earmuff.members.hub.network import HubNetwork
from earmuff.members.hub.wording import wording_of
from earmuff.members.launching import Launcher
from earmuff.members.member import Prediction, named
from earmuff.members.specs import HubSpec
from earmuff.reading.passages import Passages

_TOKEN_BUDGET = {"cpu": 1024, "cuda": 1 << 16}
_BUCKET_WIDTH = {"cpu": 2, "cuda": 8}


class Hub:
    stage: Final = "bert"

    def __init__(self, spec: HubSpec, folder: Path, runtime: Runtime) -> None:
        self.max_pieces = spec.max_pieces
        self._outputs = spec.outputs
        self._lock, self._process = threading.Lock(), os.getpid()
        torch.set_num_threads(runtime.threads)
        device = runtime.device
        self._network = HubNetwork(spec)
        if spec.weights:
            self._network.load_trained(folder / spec.weights)
            self._network.merge_adapters()
        self._network.to(device, torch.float16 if device == "cuda" else torch.float32).eval()
        self._launcher = Launcher(self._network, device, _TOKEN_BUDGET[device], _BUCKET_WIDTH[device])

    def predict(self, passages: Passages) -> Prediction:
        if self._process != os.getpid():
            # After a fork, torch would wait for ever on threads that stayed with the parent.
            torch.set_num_threads(1)
            self._lock, self._process = threading.Lock(), os.getpid()
        # A Hugging Face tokenizer cannot serve two threads at once.
        with self._lock:
            ids, bounds = self._network.encode(wording_of(passages))
        logits, lengths = np.empty((len(passages), len(self._outputs))), np.diff(bounds)
        for batch in self._launcher.run(ids, bounds):
            logits[batch.items] = batch.logits
        padding = int((rounded_up(lengths, self._launcher.bucket_width) - lengths).sum())
        return Prediction(logits=named(self._outputs, logits), padding=padding)

"""A member's predictions, kept on disk by text, so that no ensemble or student has it score twice."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from uuid import uuid4

import numpy as np
from safetensors.numpy import load_file, save_file

from earmuff.arrays import Floats, Tensors
from earmuff_training.progress import tracked

Predict = Callable[[list[str]], dict[str, Floats]]


class PredictionCache:
    """Each round of scoring is saved as a file of its own, so an interrupted run loses only the last."""

    def __init__(self, folder: Path, outputs: Sequence[str], predict: Predict, texts_in_a_round: int) -> None:
        self._folder = folder
        self._outputs = outputs
        self._predict = predict
        self._texts_in_a_round = texts_in_a_round
        self._rows: dict[int, int] = {}
        self._rounds: list[Tensors] = []
        self._filled = 0
        for path in sorted(folder.glob("predictions-*.safetensors")):
            self._take_in(load_file(path))

    def get(self, texts: list[str], description: str) -> dict[str, Floats]:
        keys = list(map(_key, texts))
        missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in self._rows}
        # By length, so that each round fills its batches.
        queue = sorted(missing, key=lambda key: len(missing[key]))
        for first in tracked(range(0, len(queue), self._texts_in_a_round), description):
            now = queue[first : first + self._texts_in_a_round]
            predicted = self._predict([missing[key] for key in now])
            tensors = {"keys": np.array(now)} | {
                name: predicted[name].astype(np.float32) for name in self._outputs
            }
            unfinished = self._folder / f"predictions-{uuid4().hex}.part"
            save_file(tensors, unfinished)
            unfinished.replace(unfinished.with_suffix(".safetensors"))
            self._take_in(tensors)
        rows = np.array([self._rows[key] for key in keys], int)
        return {name: np.concatenate([[], *(r[name] for r in self._rounds)])[rows] for name in self._outputs}

    def _take_in(self, tensors: Tensors) -> None:
        self._rows.update((key, row) for row, key in enumerate(tensors["keys"].tolist(), self._filled))
        self._filled += len(tensors["keys"])
        self._rounds.append(tensors)


def _key(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True)

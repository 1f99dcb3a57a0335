"""A member's predictions, kept on disk by text, so that no ensemble or student has it score twice."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from earmuff.arrays import Floats
from earmuff.members.member import OUTPUTS
from earmuff_training.progress import tracked

_TEXTS_BETWEEN_SAVES = 4096


def remembered(
    path: Path, texts: list[str], predict: Callable[[list[str]], Floats], description: str
) -> Floats:
    """For each text, the probability of "flagged" and then that of each target."""
    keys = [
        int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True) for text in texts
    ]
    stored = load_file(path) if path.exists() else {"keys": np.empty(0), "outputs": np.empty((0, OUTPUTS))}
    known = dict(zip(stored["keys"].tolist(), stored["outputs"], strict=True))
    # By length, so that each round fills its batches.
    missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in known}
    queue = sorted(missing, key=lambda key: len(missing[key]))
    for first in tracked(range(0, len(queue), _TEXTS_BETWEEN_SAVES), description):
        now = queue[first : first + _TEXTS_BETWEEN_SAVES]
        known.update(zip(now, predict([missing[key] for key in now]), strict=True))
        unfinished = path.with_suffix(".part")
        save_file({"keys": np.array(list(known)), "outputs": np.array(list(known.values()))}, unfinished)
        unfinished.replace(path)
    return np.array([known[key] for key in keys]).reshape(len(texts), OUTPUTS)

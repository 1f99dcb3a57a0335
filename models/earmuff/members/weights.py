"""Weights at rest: a matrix is stored as int8, with one scale for each row under `<name>_scale`."""

from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from earmuff.arrays import Floats, Tensors

SCALE = "_scale"
# A matrix with no more levels than this on each side of zero is stored two values to a byte.
NIBBLE_LEVELS = 7
_NIBBLES = "_nibbles"


def quantise(name: str, matrix: Floats, levels: int = 127) -> Tensors:
    scale = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / levels
    return {name: np.rint(matrix / scale[:, None]).astype(np.int8), name + SCALE: scale.astype(np.float32)}


def dequantise(tensors: Tensors) -> Tensors:
    return {
        name: tensor * tensors[name + SCALE][:, None] if name + SCALE in tensors else tensor
        for name, tensor in tensors.items()
        if not name.endswith(SCALE)
    }


def save_weights(tensors: Tensors, path: Path) -> None:
    stored = {}
    for name, tensor in tensors.items():
        if tensor.dtype == np.int8 and tensor.shape[1] % 2 == 0 and np.abs(tensor).max() <= NIBBLE_LEVELS:
            stored[name + _NIBBLES] = (tensor[:, ::2] << 4) | (tensor[:, 1::2] & 0xF)
        else:
            stored[name] = tensor
    save_file(stored, path)


def load_weights(path: Path) -> Tensors:
    tensors = load_file(path)
    for name in [name for name in tensors if name.endswith(_NIBBLES)]:
        pairs = tensors.pop(name)
        # Shifting a signed byte to the right keeps its sign.
        halves = np.stack((pairs >> 4, (pairs << 4) >> 4), axis=-1)
        tensors[name.removesuffix(_NIBBLES)] = halves.reshape(len(pairs), -1)
    return tensors

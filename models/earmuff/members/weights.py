"""Weights at rest: a matrix is stored as int8, with one scale for each row under `<name>_scale`."""

import numpy as np

from earmuff.arrays import Floats, Tensors

SCALE = "_scale"


def quantise(name: str, matrix: Floats, levels: int = 127) -> Tensors:
    scale = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / levels
    return {name: np.rint(matrix / scale[:, None]).astype(np.int8), name + SCALE: scale.astype(np.float32)}


def dequantise(tensors: Tensors) -> Tensors:
    return {
        name: tensor * tensors[name + SCALE][:, None] if name + SCALE in tensors else tensor
        for name, tensor in tensors.items()
        if not name.endswith(SCALE)
    }

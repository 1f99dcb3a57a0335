"""Where the BERT members run."""

import ctypes
import os
import sys
from dataclasses import dataclass
from typing import Literal

from earmuff.errors import DeviceError

Device = Literal["cpu", "cuda"]


@dataclass(frozen=True, slots=True)
class Runtime:
    device: Device
    threads: int


def choose_device(asked: str) -> Device:
    if asked not in ("auto", "cpu", "cuda"):
        raise DeviceError(f"no device named {asked!r}: choose auto, cpu or cuda")
    if asked != "cpu" and _has_cuda():
        return "cuda"
    if asked == "cuda":
        raise DeviceError("CUDA was asked for, but torch finds no GPU that it can use")
    return "cpu"


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _has_cuda() -> bool:
    try:
        # torch takes seconds to import, and a machine with no driver has no use for it.
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    import torch

    return torch.cuda.is_available()

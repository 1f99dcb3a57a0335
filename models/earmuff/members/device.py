"""Where the BERT members run."""

import ctypes
import logging
import os
import sys
import warnings
from dataclasses import dataclass
from typing import Literal

from earmuff.errors import DeviceError, EarmuffError, needing_extra

Device = Literal["cpu", "cuda"]
_log = logging.getLogger("earmuff")


@dataclass(frozen=True, slots=True)
class Runtime:
    device: Device
    threads: int


def choose_device(asked: str) -> Device:
    if asked not in ("auto", "cpu", "cuda"):
        raise DeviceError(f"no device named {asked!r}: choose auto, cpu or cuda")
    # torch takes seconds to import, and a machine with no driver has no use for it.
    if asked == "cpu" or (asked == "auto" and not _has_driver()):
        return "cpu"
    try:
        _try_cuda()
    except EarmuffError as error:
        if asked == "cuda":
            raise
        _log.warning("scoring on the CPU, although there is an NVIDIA driver: %s", error)
        return "cpu"
    return "cuda"


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _has_driver() -> bool:
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True


def _try_cuda() -> None:
    """Only a real product shows that the card and its driver are new enough for this torch."""
    with needing_extra("gpu", "CUDA"):
        import torch
    try:
        with warnings.catch_warnings(action="ignore"):
            ones = torch.ones((8, 8), dtype=torch.float16, device="cuda")
            (ones @ ones).sum().item()
        # cuDNN's attention draws up a plan for each new shape of batch, which takes longer than the batch.
        torch.backends.cuda.enable_cudnn_sdp(False)
    # A torch that was built without CUDA raises the second.
    except (RuntimeError, AssertionError) as error:
        cause = str(error).partition("\n")[0]
        raise DeviceError(f"torch cannot use CUDA here: {cause}") from None

"""What runs inside a scoring process: its loop, and the scorer that it holds."""

import gc
import multiprocessing
import os
import pickle
import signal
import socket
import struct
import threading
import traceback
from collections.abc import Callable
from typing import Any, Final, TypeVar

from earmuff import Scorer
from earmuff_worker import samples
from earmuff_worker.errors import ScoringError
from earmuff_worker.scoring.guard import GuardedScorer

Work = TypeVar("Work")
Done = TypeVar("Done")

# Terminals and service managers signal the whole group, but the parent decides when work ends.
PARENTS_SIGNALS: Final = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
FRAME_LENGTH: Final = struct.Struct("!Q")

_scorers: dict[str, GuardedScorer] = {}


def frame(content: Any) -> bytes:
    pickled = pickle.dumps(content, pickle.HIGHEST_PROTOCOL)
    return FRAME_LENGTH.pack(len(pickled)) + pickled


def answer_calls(parent: socket.socket) -> None:
    """Answers each call in turn, with its value and None, or with None and its exception."""
    for number in PARENTS_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    calls = parent.makefile("rb")
    while header := calls.read(FRAME_LENGTH.size):
        function, arguments = pickle.loads(calls.read(*FRAME_LENGTH.unpack(header)))
        try:
            reply = frame((function(*arguments), None))
        except Exception as error:
            error.add_note("".join(traceback.format_tb(error.__traceback__)))
            reply = frame((None, error))
        parent.sendall(reply)


def prepare(load: Callable[[], Scorer]) -> str:
    """Load a scorer and try it on the samples. The one in use stays until `adopt`."""
    _scorers["prepared"] = GuardedScorer(load(), samples.trial_records())
    return _scorers["prepared"].scorer.model


def adopt() -> None:
    # A process that has just replaced another may have started with the new scorer.
    if "prepared" in _scorers:
        _scorers["in use"] = _scorers.pop("prepared")
    gc.unfreeze()
    gc.collect()
    # Spares every later collection a walk through the models' tables.
    gc.freeze()


def take_over(load: Callable[[], Scorer], model: str) -> None:
    """Start in the place of a process that was lost, with the same scorer as the others."""
    if prepare(load) != model:
        raise ScoringError("the bundle has changed since it was loaded")
    adopt()


def run(job: Callable[[GuardedScorer, Work], Done], work: Work) -> Done:
    return job(_in_use(), work)


def check() -> int:
    """The device memory in use, unless the scorer is broken."""
    guarded = _in_use()
    if guarded.fault:
        raise guarded.fault
    return guarded.scorer.device_memory()


def _in_use() -> GuardedScorer:
    if "in use" not in _scorers:
        raise ScoringError("the scorer could not be loaded")
    return _scorers["in use"]


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)

"""One scoring process, as the event loop sees it. It takes calls in order, so it is on the oldest."""

import asyncio
import multiprocessing
import pickle
import signal
import socket
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import resource_tracker
from typing import Any, Final

from earmuff_worker.errors import ProcessLostError
from earmuff_worker.scoring import child

READ_BUFFER_BYTES: Final = 1 << 22


@dataclass(frozen=True)
class ProcessCall:
    """`seconds` is how long it may run, not counting its wait for its turn."""

    frame: bytes
    seconds: float | None
    reply: asyncio.Future[Any]

    def fail(self, error: BaseException) -> None:
        if not self.reply.done():
            self.reply.set_exception(error)


class ScoringProcess:
    """When it dies or hangs, `on_lost` is called, and takes over what is left in `calls`."""

    def __init__(self, on_lost: Callable[["ScoringProcess", ProcessLostError], None]) -> None:
        self.calls: deque[ProcessCall] = deque()
        self._on_lost = on_lost
        self._loss = ProcessLostError("scorer_died", "a scoring process died")
        self._writer: asyncio.StreamWriter | None = None
        self._deadline: asyncio.TimerHandle | None = None
        ours, theirs = socket.socketpair()
        self._process = multiprocessing.get_context("spawn").Process(
            target=child.answer_calls, args=(theirs,)
        )
        with theirs:
            _start_deaf_to_signals(self._process)
        self._listening = asyncio.create_task(self._listen(ours))

    def call(
        self, function: Callable[..., Any], *arguments: Any, seconds: float | None
    ) -> asyncio.Future[Any]:
        call = ProcessCall(frame=child.frame((function, arguments)), seconds=seconds, reply=asyncio.Future())
        self.enqueue(call)
        return call.reply

    def enqueue(self, call: ProcessCall) -> None:
        self.calls.append(call)
        if self._writer and not self._writer.is_closing():
            self._writer.write(call.frame)
        if len(self.calls) == 1:
            self._time_oldest_call()

    def close(self) -> None:
        self._listening.cancel()
        self._process.kill()

    async def _listen(self, connection: socket.socket) -> None:
        reader, self._writer = await asyncio.open_unix_connection(sock=connection, limit=READ_BUFFER_BYTES)
        self._writer.writelines(call.frame for call in self.calls)
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                (length,) = child.FRAME_LENGTH.unpack(await reader.readexactly(child.FRAME_LENGTH.size))
                self._answer(await reader.readexactly(length))
        self._writer.close()
        self._process.kill()
        self._on_lost(self, self._loss)

    def _answer(self, pickled: bytes) -> None:
        call = self.calls.popleft()
        self._time_oldest_call()
        try:
            value, error = pickle.loads(pickled)
        except Exception as unpickling_error:
            value, error = None, unpickling_error
        if error:
            call.fail(error)
        elif not call.reply.done():
            call.reply.set_result(value)

    def _time_oldest_call(self) -> None:
        if self._deadline:
            self._deadline.cancel()
        if self.calls and (seconds := self.calls[0].seconds):
            self._deadline = asyncio.get_running_loop().call_later(seconds, self._kill_as_hung, seconds)

    def _kill_as_hung(self, seconds: float) -> None:
        self._loss = ProcessLostError("scorer_hung", f"a scoring process gave no answer in {seconds:.0f} s")
        self._process.kill()
        # A process stuck in a driver may not die at once.
        if self._writer:
            self._writer.transport.abort()


def _start_deaf_to_signals(process: multiprocessing.process.BaseProcess) -> None:
    """A child inherits the mask, and needs a second of imports before it can ignore signals itself."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, child.PARENTS_SIGNALS)
    try:
        # Starting the tracker, as the first child's start would, lifts part of the mask.
        resource_tracker.ensure_running()
        signal.pthread_sigmask(signal.SIG_BLOCK, child.PARENTS_SIGNALS)
        process.start()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)

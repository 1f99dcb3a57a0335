"""Health is progress: whatever the service waits for is named here, and no wait may last."""

import asyncio
import faulthandler
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final, NoReturn

from earmuff_worker.errors import StallError

CHECK_SECONDS: Final = 0.5


class Health:
    def __init__(self, stall_timeout: float) -> None:
        self.stall_timeout = stall_timeout
        self.working = False
        self._waiting_since: dict[str, float] = {}

    def begin_wait(self, what: str) -> None:
        self._waiting_since.setdefault(what, time.monotonic())

    def end_wait(self, what: str) -> None:
        self._waiting_since.pop(what, None)

    @contextmanager
    def waiting_for(self, what: str) -> Iterator[None]:
        self.begin_wait(what)
        try:
            yield
        finally:
            self.end_wait(what)

    def longest_wait(self) -> float:
        now = time.monotonic()
        return now - min(self._waiting_since.values(), default=now)

    def problem(self) -> str | None:
        waited = self.longest_wait()
        if waited < self.stall_timeout / 2:
            return None
        return f"waited {waited:.0f} s for {next(iter(self._waiting_since))}"

    async def watch(self) -> NoReturn:
        try:
            while self.longest_wait() < self.stall_timeout:
                # Ends the process even if this loop is blocked and never gets here again.
                faulthandler.dump_traceback_later(self.stall_timeout, exit=True)
                await asyncio.sleep(CHECK_SECONDS)
            raise StallError(self.problem())
        finally:
            faulthandler.cancel_dump_traceback_later()

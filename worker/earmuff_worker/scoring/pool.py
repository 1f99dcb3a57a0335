"""The scoring processes, shared by the stream and HTTP. One that dies or hangs is replaced."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any, Final, NoReturn

from earmuff.errors import EarmuffError, PolicyError
from earmuff.policy import Policy
from earmuff_worker.errors import ProcessLostError, ScoringError
from earmuff_worker.monitoring.health import Health
from earmuff_worker.monitoring.metrics import Metrics
from earmuff_worker.scoring import child
from earmuff_worker.scoring.child import Done, Work
from earmuff_worker.scoring.guard import GuardedScorer, type_and_place
from earmuff_worker.scoring.plan import ScoringPlan
from earmuff_worker.scoring.process import ScoringProcess

log = logging.getLogger(__name__)

CHECK_SECONDS: Final = 2


class ScoringPool:
    def __init__(self, plan: ScoringPlan, metrics: Metrics, health: Health) -> None:
        self.plan = plan
        self.policy = Policy()
        self.loaded = False
        self._metrics, self._model = metrics, ""
        self._job_seconds, self._load_seconds = health.stall_timeout / 2, health.stall_timeout
        self._processes: list[ScoringProcess] = []
        self._taking_over: dict[ScoringProcess, asyncio.Future[None]] = {}
        self._fault: ScoringError | None = None

    async def run(self, job: Callable[[GuardedScorer, Work], Done], work: Work) -> Done:
        """Raises `ProcessLostError` if the process died or hung on this job, else `ScoringError`."""
        if self._fault:
            raise self._fault
        least_busy = min(self._processes, key=lambda each: (each in self._taking_over, len(each.calls)))
        done: Done = await least_busy.call(child.run, job, work, seconds=self._job_seconds)
        return done

    async def load(self) -> None:
        policy = self.plan.read_policy()
        self._processes = [ScoringProcess(self._replace) for _ in range(self.plan.processes)]
        # The first load may have a download to wait for.
        await self._change_to(policy, seconds=None)
        self.loaded = True

    async def reload(self, prepare_for: Callable[[Policy], Awaitable[None]] | None = None) -> None:
        """Whatever goes wrong, the old scorer stays in force. One reload must end before the next."""
        try:
            policy = self.plan.read_policy()
            if prepare_for:
                await prepare_for(policy)
            await self._change_to(policy, self._load_seconds)
        except Exception as error:
            expected = isinstance(error, EarmuffError | OSError)
            log.error("the old policy stays in force: %s", error if expected else type_and_place(error))
            self._metrics.policy_reloads.labels("refused").inc()
        else:
            self._metrics.policy_reloads.labels("applied").inc()

    async def watch(self) -> NoReturn:
        """Finds a process that hangs or has lost its scorer, even while no records come."""
        while not self._fault:
            with suppress(ProcessLostError):
                memory = await self._call_all(child.check, seconds=self._job_seconds)
                self._metrics.device_memory.labels(self.plan.device).set(sum(memory))
            await asyncio.sleep(CHECK_SECONDS)
        raise self._fault

    def close(self) -> None:
        for process in self._processes:
            process.close()

    async def _change_to(self, policy: Policy, seconds: float | None) -> None:
        """All processes change to the new scorer, or none does."""
        prepared = list(self._processes)
        load = partial(self.plan.load, policy)
        model, *others = set(await self._call_all(child.prepare, load, seconds=seconds))
        if others or prepared != self._processes:
            raise PolicyError("the bundle changed, or a scoring process was lost, while they were loading")
        self.policy, self._model = policy, model
        # A replacement starts with the new scorer.
        with suppress(ProcessLostError):
            await self._call_all(child.adopt, seconds=seconds)
        self._metrics.set_model(model, self.plan.profile, self.plan.device)
        log.info("scoring with %s on %s; processes: %d", model, self.plan.device, self.plan.processes)

    async def _call_all(
        self, function: Callable[..., Any], *arguments: Any, seconds: float | None
    ) -> list[Any]:
        if self._fault:
            raise self._fault
        return await asyncio.gather(
            *(each.call(function, *arguments, seconds=seconds) for each in self._processes)
        )

    def _replace(self, lost: ScoringProcess, loss: ProcessLostError) -> None:
        """Only the call that it was on fails. Those behind it go to a new process."""
        loading = lost in self._taking_over and not self._taking_over[lost].done()
        if self._fault or loading or not self.loaded:
            self._fault = self._fault or ScoringError(f"{loss} while it loaded the models")
            for call in lost.calls:
                call.fail(self._fault)
            return
        log.warning("%s, and is replaced", loss)
        self._metrics.replaced_processes.labels(loss.cause).inc()
        self._processes[self._processes.index(lost)] = successor = ScoringProcess(self._replace)
        load = partial(self.plan.load, self.policy)
        taking_over = successor.call(child.take_over, load, self._model, seconds=self._load_seconds)
        self._taking_over[successor] = taking_over
        taking_over.add_done_callback(partial(self._on_taken_over, successor))
        if lost.calls:
            lost.calls.popleft().fail(loss)
        for call in lost.calls:
            successor.enqueue(call)

    def _on_taken_over(self, successor: ScoringProcess, taking_over: asyncio.Future[None]) -> None:
        del self._taking_over[successor]
        if error := taking_over.exception():
            self._fault = ScoringError(f"a lost scoring process could not be replaced: {error}")
            for call in successor.calls:
                call.fail(self._fault)

"""The scoring processes, as the event loop sees them."""

import asyncio
import logging
import multiprocessing
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from typing import Any, Final, NoReturn

from earmuff.errors import EarmuffError, PolicyError
from earmuff_worker.errors import ScoringError
from earmuff_worker.monitoring.health import Health
from earmuff_worker.monitoring.metrics import Metrics
from earmuff_worker.scoring import process
from earmuff_worker.scoring.guard import GuardedScorer
from earmuff_worker.scoring.plan import ScoringPlan
from earmuff_worker.scoring.process import Done, Work

log = logging.getLogger(__name__)

CHECK_SECONDS: Final = 2
CLOSE_SECONDS: Final = 2


class ScoringPool:
    def __init__(self, plan: ScoringPlan, metrics: Metrics, health: Health) -> None:
        self.plan = plan
        self.loaded = False
        self._metrics, self._health = metrics, health
        self._loading = asyncio.Lock()
        # An executor for each process, because loading has to reach every one.
        spawn = multiprocessing.get_context("spawn")
        self._jobs = {ProcessPoolExecutor(1, spawn, process.follow_parent): 0 for _ in range(plan.processes)}

    async def run(self, job: Callable[[GuardedScorer, Work], Done], work: Work) -> Done:
        return await self._call(min(self._jobs, key=self._jobs.__getitem__), process.run, job, work)

    async def load(self) -> None:
        """All processes change to the new scorer, or none does."""
        async with self._loading:
            model, *others = set(await self._call_all(process.prepare, self.plan.load))
            if others:
                raise PolicyError("the policy or the bundle changed while it was being loaded")
            await self._call_all(process.adopt)
        self.loaded = True
        self._metrics.set_model(model, self.plan.profile, self.plan.device)
        log.info("scoring with %s on %s; processes: %d", model, self.plan.device, self.plan.processes)

    async def reload(self) -> None:
        try:
            await self.load()
        except (EarmuffError, OSError) as error:
            log.error("the old policy stays in force: %s", error)
            self._metrics.policy_reloads.labels("refused").inc()
        else:
            self._metrics.policy_reloads.labels("applied").inc()

    async def watch(self) -> NoReturn:
        """Finds a process that died, hangs or lost its scorer, even while no records come."""
        while True:
            with self._health.waiting_for("a scoring process to answer"):
                memory = await self._call_all(process.check)
            self._metrics.device_memory.labels(self.plan.device).set(sum(memory))
            await asyncio.sleep(CHECK_SECONDS)

    async def close(self) -> None:
        for child in multiprocessing.active_children():
            child.kill()
        # An executor waits for ever on the rest of a reply whose writer was killed.
        closing = [asyncio.create_task(asyncio.to_thread(executor.shutdown)) for executor in self._jobs]
        await asyncio.wait(closing, timeout=CLOSE_SECONDS)

    async def _call_all(self, function: Callable[..., Done], *arguments: Any) -> list[Done]:
        return await asyncio.gather(*(self._call(executor, function, *arguments) for executor in self._jobs))

    async def _call(
        self, executor: ProcessPoolExecutor, function: Callable[..., Done], *arguments: Any
    ) -> Done:
        self._jobs[executor] += 1
        try:
            return await asyncio.wrap_future(executor.submit(function, *arguments))
        except BrokenProcessPool:
            raise ScoringError("a scoring process died; the system may have run out of memory") from None
        finally:
            self._jobs[executor] -= 1

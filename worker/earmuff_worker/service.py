"""The life of `earmuff worker` and `earmuff serve`: start, signals, failure and stop."""

import asyncio
import gc
import logging
import os
import signal
from collections.abc import Coroutine, Mapping
from typing import Any, NoReturn

import uvloop
from prometheus_client import disable_created_metrics

from earmuff.errors import EarmuffError
from earmuff.records.shape import Shape
from earmuff.result import Kind
from earmuff_worker.http.server import WebServer
from earmuff_worker.monitoring.health import Health
from earmuff_worker.monitoring.logs import configure_logs
from earmuff_worker.monitoring.metrics import Metrics
from earmuff_worker.scoring.plan import ScoringPlan
from earmuff_worker.scoring.pool import ScoringPool
from earmuff_worker.settings.serving import Serving
from earmuff_worker.stream.worker import Streaming, StreamWorker

log = logging.getLogger(__name__)


def run_service(
    plan: ScoringPlan, serving: Serving, shapes: Mapping[Kind, Shape], streaming: Streaming | None
) -> None:
    """Ends the process: with 0 after SIGTERM or SIGINT, with 1 after a failure."""

    async def run_and_exit() -> NoReturn:
        status = await Service(plan, serving, shapes, streaming).run()
        logging.shutdown()
        # The interpreter's own exit would wait for threads that are waiting for a broker.
        os._exit(status)

    configure_logs(serving.log_format, serving.verbose)
    disable_created_metrics()  # type: ignore[no-untyped-call]
    uvloop.run(run_and_exit())


class Service:
    def __init__(
        self, plan: ScoringPlan, serving: Serving, shapes: Mapping[Kind, Shape], streaming: Streaming | None
    ) -> None:
        self._health = health = Health(serving.stall_timeout)
        metrics = Metrics()
        metrics.longest_wait.set_function(health.longest_wait)
        metrics.healthy.set_function(lambda: health.problem() is None)
        self._pool = ScoringPool(plan, metrics, health)
        self._web = WebServer(serving, shapes, self._pool, metrics, health)
        self._stream = streaming and StreamWorker(streaming, shapes, self._pool, metrics, health)
        self._tasks: set[asyncio.Task[None]] = set()
        self._stop_asked, self._reload_asked = asyncio.Event(), asyncio.Event()
        self._ended: asyncio.Future[BaseException | None] = asyncio.Future()

    async def run(self) -> int:
        loop = asyncio.get_running_loop()
        loop.add_signal_handler(signal.SIGTERM, self._stop_asked.set)
        loop.add_signal_handler(signal.SIGINT, self._stop_asked.set)
        loop.add_signal_handler(signal.SIGHUP, self._reload_asked.set)
        self._supervise(self._health.watch())
        self._supervise(self._start())
        self._supervise(self._stop_when_asked())

        failure = await self._ended
        self._health.working = False
        position = ""
        if self._stream:
            await self._stream.leave()
            position = self._stream.position()
        self._pool.close()
        where = f"; it was at {position}" if position else ""
        if failure is None:
            log.info("stopped%s", where)
            return 0
        expected = isinstance(failure, EarmuffError | OSError)
        log.critical("%s%s", failure, where, exc_info=None if expected else failure)
        return 1

    async def _start(self) -> None:
        log.info("listening on %s", await self._web.start())
        await self._pool.load()
        self._supervise(self._pool.watch())
        # Spares every later collection a walk through all that was imported.
        gc.freeze()
        if self._stream:
            await self._stream.start(self._supervise)
        self._health.working = not self._stop_asked.is_set()
        self._supervise(self._reload_when_asked())

    async def _reload_when_asked(self) -> NoReturn:
        while True:
            await self._reload_asked.wait()
            self._reload_asked.clear()
            await self._pool.reload(self._stream.prepare_for if self._stream else None)
            if self._stream:
                self._stream.follow_rules()

    async def _stop_when_asked(self) -> None:
        await self._stop_asked.wait()
        log.info("finishing the work under way")
        self._health.working = False
        if self._stream:
            await self._stream.finish()
        await self._web.stop()
        self._end(None)

    def _supervise(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._on_task_done)

    def _on_task_done(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (failure := task.exception()):
            self._end(failure)

    def _end(self, failure: BaseException | None) -> None:
        if not self._ended.done():
            self._ended.set_result(failure)

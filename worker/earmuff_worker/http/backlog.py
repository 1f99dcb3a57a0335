"""Requests wait here. In the scoring processes they would hold up Kafka and the health check."""

import asyncio
from collections.abc import Callable
from http import HTTPStatus
from typing import Final

from earmuff_worker.errors import ScoringError
from earmuff_worker.http.answers import Answer, refusal
from earmuff_worker.http.requests import LongList, Part, Request, answer_part, answer_request
from earmuff_worker.monitoring.metrics import Metrics
from earmuff_worker.scoring.pool import ScoringPool

# One runs and one is ready, so that a process never idles between them.
JOBS_A_PROCESS: Final = 2
WAITING_PARTS_A_PROCESS: Final = 32

BUSY: Final = refusal(HTTPStatus.TOO_MANY_REQUESTS, "busy", "too many requests are being scored")
BUSY_WITH_LISTS: Final = refusal(HTTPStatus.TOO_MANY_REQUESTS, "busy", "too many long lists are being scored")


class Backlog:
    def __init__(self, pool: ScoringPool, metrics: Metrics, max_requests: int) -> None:
        self._pool, self._metrics, self._max_requests = pool, metrics, max_requests
        self._turn = asyncio.Semaphore(JOBS_A_PROCESS * pool.plan.processes)
        self._max_parts = WAITING_PARTS_A_PROCESS * pool.plan.processes
        self._requests = self._parts = 0

    @property
    def full(self) -> bool:
        return self._requests >= self._max_requests

    async def answer(self, request: Request, client_left: Callable[[], bool]) -> Answer:
        if self.full:
            return BUSY
        self._requests += 1
        try:
            async with self._turn:
                answer = await self._pool.run(answer_request, request)
            if isinstance(answer, LongList):
                return await self._answer_in_parts(answer, client_left)
            self._metrics.count(answer.tally)
            return answer
        except ScoringError as error:
            return refusal(HTTPStatus.SERVICE_UNAVAILABLE, "scorer_broken", str(error))
        finally:
            self._requests -= 1

    async def _answer_in_parts(self, long_list: LongList, client_left: Callable[[], bool]) -> Answer:
        """Each part joins the back of the queue, so a short request never waits for a whole list."""
        if self._parts >= self._max_parts:
            return BUSY_WITH_LISTS
        self._parts += len(long_list.parts)
        answered: list[bytes] = []
        try:
            for items in long_list.parts:
                async with self._turn:
                    if client_left():
                        raise ConnectionResetError
                    answer = await self._pool.run(answer_part, Part(items, sum(map(len, answered))))
                self._metrics.count(answer.tally)
                answered.append(answer.body.removeprefix(b"[").removesuffix(b"]"))
        finally:
            self._parts -= len(long_list.parts)
        return Answer(HTTPStatus.OK, b"[%b]" % b",".join(answered))

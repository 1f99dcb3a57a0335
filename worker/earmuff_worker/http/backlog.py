"""Requests wait here. In the scoring processes they would hold up Kafka and the health check."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace
from http import HTTPStatus
from typing import Final

from earmuff_worker.errors import ScoringError
from earmuff_worker.http.answers import Answer, Refusal
from earmuff_worker.http.lists import LongList, answer_part
from earmuff_worker.monitoring.metrics import Metrics
from earmuff_worker.scoring.guard import GuardedScorer
from earmuff_worker.scoring.pool import ScoringPool

# One runs and one is ready, so that a process never idles between them.
JOBS_A_PROCESS: Final = 2
WAITING_PARTS_A_PROCESS: Final = 32

BUSY: Final = Refusal(HTTPStatus.TOO_MANY_REQUESTS, "busy", "too many requests are being scored")
BUSY_WITH_LISTS: Final = Refusal(HTTPStatus.TOO_MANY_REQUESTS, "busy", "too many long lists are being scored")


@dataclass(frozen=True)
class Request:
    body: bytes
    batch_size: int


# Runs in a scoring process, so that the main one decodes and encodes nothing.
Job = Callable[[GuardedScorer, Request], Answer | Refusal | LongList]


class Backlog:
    def __init__(self, pool: ScoringPool, metrics: Metrics, max_requests: int) -> None:
        self._pool, self._metrics, self._max_requests = pool, metrics, max_requests
        self._turn = asyncio.Semaphore(JOBS_A_PROCESS * pool.plan.processes)
        self._max_parts = WAITING_PARTS_A_PROCESS * pool.plan.processes
        self._requests = self._parts = 0

    @property
    def full(self) -> bool:
        return self._requests >= self._max_requests

    async def answer(self, job: Job, body: bytes, client_left: Callable[[], bool]) -> Answer | Refusal:
        if self.full:
            return BUSY
        self._requests += 1
        try:
            async with self._turn:
                answer = await self._pool.run(job, Request(body, self._pool.plan.batch_size))
            if isinstance(answer, LongList):
                return await self._answer_in_parts(answer, client_left)
            if isinstance(answer, Answer):
                self._metrics.count(answer.tally)
            return answer
        except ScoringError as error:
            return Refusal(HTTPStatus.SERVICE_UNAVAILABLE, "scorer_broken", str(error))
        finally:
            self._requests -= 1

    async def _answer_in_parts(
        self, long_list: LongList, client_left: Callable[[], bool]
    ) -> Answer | Refusal:
        """Each part joins the back of the queue, so a short request never waits for a whole list."""
        if self._parts >= self._max_parts:
            return BUSY_WITH_LISTS
        self._parts += len(long_list.parts)
        answered: list[bytes] = []
        try:
            for part in long_list.parts:
                async with self._turn:
                    if client_left():
                        raise ConnectionResetError
                    so_far = sum(map(len, answered))
                    answer = await self._pool.run(answer_part, replace(part, reply_bytes_so_far=so_far))
                if isinstance(answer, Refusal):
                    return answer
                self._metrics.count(answer.tally)
                answered.append(answer.body)
        finally:
            self._parts -= len(long_list.parts)
        return long_list.frame.around(answered)

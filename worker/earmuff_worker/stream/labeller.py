"""The agent for one kind of record: decode, score, publish, confirm, ack."""

import asyncio
import time
from collections import deque
from dataclasses import dataclass, field
from typing import Any, NoReturn

import numpy as np
from faust import EventT

from earmuff.records.shape import Shape
from earmuff.result import Kind
from earmuff_worker.broker.messages import Incoming
from earmuff_worker.monitoring.health import Health
from earmuff_worker.monitoring.metrics import Metrics
from earmuff_worker.scoring.pool import ScoringPool
from earmuff_worker.stream.consumer import Slice
from earmuff_worker.stream.labelling import LabelledBatch, MessageBatch, label_batch
from earmuff_worker.stream.publisher import Publisher


@dataclass(frozen=True)
class Underway:
    event: EventT[Any]
    fetched: Slice
    batch: MessageBatch
    scoring: asyncio.Task[LabelledBatch]


@dataclass(frozen=True)
class Labeller:
    kind: Kind
    shape: Shape
    topic: str
    pool: ScoringPool
    publisher: Publisher
    metrics: Metrics
    health: Health
    _underway: deque[Underway] = field(default_factory=deque)
    _arrived: asyncio.Event = field(default_factory=asyncio.Event)

    async def agent(self, stream: Any) -> None:
        """Starts each slice's scoring at once, so that it overlaps fetching and sending."""
        # Enough to keep every process busy. Any more would only make the other kind queue behind them.
        turns = asyncio.Semaphore(self.pool.plan.processes + 1)
        async for event in stream.noack().events():
            fetched: Slice = event.value
            messages = [Incoming(r.partition, r.offset, r.key, r.value, r.headers) for r in fetched.records]
            batch = MessageBatch(self.kind, self.shape, self.topic, messages)
            scoring = asyncio.create_task(self._score(batch, turns))
            self._underway.append(Underway(event, fetched, batch, scoring))
            self._arrived.set()

    async def deliver(self) -> NoReturn:
        """A failure here ends the worker, with these slices unacked."""
        while True:
            scored = await self._next_scored()
            inputs = (message for each in scored for message in each.batch.messages)
            outputs = [message for each in scored for message in each.scoring.result().messages]
            with (
                self.health.waiting_for(f"the broker to confirm the results of {self.kind}s"),
                self.metrics.publish_seconds.labels(self.kind).time(),
            ):
                await self.publisher.publish(self.kind, inputs, outputs)
            for each in scored:
                each.event.ack()
                if each.fetched.records:
                    self._count(each.fetched, each.scoring.result())

    async def _score(self, batch: MessageBatch, turns: asyncio.Semaphore) -> LabelledBatch:
        async with turns:
            return await self.pool.run(label_batch, batch)

    async def _next_scored(self) -> list[Underway]:
        """The oldest slice, and those behind it that are ready too: they can share a trip to the broker."""
        while not self._underway:
            self._arrived.clear()
            await self._arrived.wait()
        with self.health.waiting_for(f"a batch of {self.kind}s to be scored"):
            await self._underway[0].scoring
        scored = []
        while self._underway and self._underway[0].scoring.done():
            scored.append(self._underway.popleft())
        return scored

    def _count(self, fetched: Slice, labelled: LabelledBatch) -> None:
        metrics, kind = self.metrics, self.kind
        metrics.count(labelled.tally)
        metrics.batch_records.labels(kind).observe(len(fetched.records))
        metrics.skipped.labels(kind).inc(len(fetched.records) - len(labelled.messages))
        metrics.tombstones.labels(kind).inc(sum(m.value is None and not m.cause for m in labelled.messages))
        produced = np.array([record.timestamp for record in fetched.records if (record.timestamp or 0) > 0])
        metrics.end_to_end.observe(kind, np.maximum(0, time.time() - produced / 1000))

"""The agent for one kind of record: score each batch, commit them in order, ack."""

import asyncio
import logging
import time
from collections import Counter, deque
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn

import numpy as np
from faust import EventT

from earmuff.records.shape import Shape
from earmuff.result import Kind
from earmuff_worker.monitoring.health import Health
from earmuff_worker.monitoring.metrics import Metrics
from earmuff_worker.scoring.pool import ScoringPool
from earmuff_worker.stream.checkpoint import Checkpoint, Outputs
from earmuff_worker.stream.isolation import label_despite_losses
from earmuff_worker.stream.labelling import LabelledBatch, MessageBatch
from earmuff_worker.stream.member import FetchedBatch, GroupMember
from earmuff_worker.stream.schema_supply import SchemaSupply

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Underway:
    event: EventT[Any]
    fetched: FetchedBatch
    batch: MessageBatch
    scoring: asyncio.Task[list[LabelledBatch] | None]

    @property
    def parts(self) -> list[LabelledBatch]:
        return self.scoring.result() or []

    @property
    def ready_to_commit(self) -> bool:
        return self.scoring.done() and self.scoring.result() is not None and not self.fetched.tenure.ended


@dataclass(frozen=True)
class Labeller:
    kind: Kind
    shape: Shape
    schema_supply: SchemaSupply | None
    result_schema_id: int | None
    member: GroupMember
    outputs: Outputs
    checkpoint: Checkpoint
    pool: ScoringPool
    metrics: Metrics
    health: Health
    _underway: deque[Underway] = field(default_factory=deque)
    _arrived: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def committing(self) -> str:
        """The wait that lasts from a first try until one succeeds."""
        return f"the broker to confirm the results of {self.kind}s"

    async def agent(self, stream: Any) -> None:
        """Starts each batch's scoring at once, so that it overlaps fetching and sending."""
        # Enough to keep every process busy. Any more would only make the other kind queue behind them.
        turns = asyncio.Semaphore(self.pool.plan.processes + 1)
        async for event in stream.noack().events():
            fetched, batch = event.value, self._job_for(event.value)
            scoring = asyncio.create_task(self._score(fetched, batch, turns))
            self._underway.append(Underway(event=event, fetched=fetched, batch=batch, scoring=scoring))
            self._arrived.set()

    async def deliver(self) -> NoReturn:
        """A failure here ends the worker, with these batches uncommitted."""
        while True:
            scored = await self._next_scored()
            if scored[0].ready_to_commit and await self._commit(scored):
                for each in scored:
                    self._count(each.fetched, each.parts)
            for each in scored:
                each.event.ack()

    def _job_for(self, fetched: FetchedBatch) -> MessageBatch:
        return MessageBatch(
            kind=self.kind,
            shape=self.shape,
            topic=self.member.topic,
            messages=fetched.messages,
            labels_topic=self.outputs.labels,
            dead_letters_topic=self.outputs.dead_letters,
            size_limits=self.outputs.limits.bytes_by_topic,
            result_schema_id=self.result_schema_id,
        )

    async def _score(
        self, fetched: FetchedBatch, batch: MessageBatch, turns: asyncio.Semaphore
    ) -> list[LabelledBatch] | None:
        """None for a batch that is dropped. Turns are taken in order, so all behind it are dropped too."""
        async with turns:
            if fetched.tenure.closing:
                return None
            if self.schema_supply:
                batch = replace(batch, schemas=await self.schema_supply.for_batch(fetched))
            if fetched.tenure.ended or not batch.messages:
                return []
            return await label_despite_losses(self.pool, batch)

    async def _next_scored(self) -> list[Underway]:
        """The oldest batch, and those behind it that are ready too, to share a checkpoint."""
        underway = self._underway
        while not underway:
            self._arrived.clear()
            await self._arrived.wait()
        await underway[0].scoring
        scored = [underway.popleft()]
        while scored[0].ready_to_commit and underway and underway[0].ready_to_commit:
            scored.append(underway.popleft())
        return scored

    async def _commit(self, scored: list[Underway]) -> bool:
        messages = [message for each in scored for part in each.parts for message in part.messages]
        reached = {partition: at for each in scored for partition, at in each.fetched.reached.items()}
        tenure, limits = scored[0].fetched.tenure, scored[0].batch.size_limits
        self.health.begin_wait(self.committing)
        with self.metrics.publish_seconds.labels(self.kind).time():
            committed = await self.member.run(self.checkpoint.commit, tenure, messages, reached, limits)
        if committed:
            self.health.end_wait(self.committing)
        return committed

    def _count(self, fetched: FetchedBatch, parts: list[LabelledBatch]) -> None:
        if not fetched.messages:
            return
        metrics, kind = self.metrics, self.kind
        for part in parts:
            metrics.count(part.tally)
            metrics.skipped.labels(kind).inc(part.skipped)
        metrics.batch_records.labels(kind).observe(len(fetched.messages))
        produced = np.array([message.timestamp for message in fetched.messages if message.timestamp > 0])
        metrics.end_to_end.observe(kind, np.maximum(0, time.time() - produced / 1000))

        causes = Counter(m.cause for part in parts for m in part.messages if m.cause or m.value is None)
        metrics.tombstones.labels(kind).inc(causes.pop(None, 0))
        for cause, letters in causes.items():
            metrics.dead_letters.labels(kind, cause).inc(letters)
        if causes:
            named = ", ".join(sorted(map(str, causes)))
            log.warning("dead letters from %s: %d (%s)", self.member.topic, causes.total(), named)

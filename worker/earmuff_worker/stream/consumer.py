"""A Faust consumer whose events are whole fetches. All use of Faust's and aiokafka's private parts is here.

Stock Faust spends more on one event than the models do on one tweet, reads aborted transactions, and
can commit past records that it dropped in a rebalance. Two rules keep this consumer from that:

1. Fetching always starts with a seek back to the committed offsets, and stops whenever Faust's flow
   changes. So what is dropped is the tail of a run, and the next run fetches it again.
2. Only the ack of a slice that an agent received moves an offset. Agents ack in order.
"""

import asyncio
import logging
from collections import deque
from collections.abc import Coroutine, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Final, NoReturn, TypeVar

import faust
from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from aiokafka.errors import CommitFailedError, KafkaError, KafkaTimeoutError
from faust.app import base
from faust.transport.drivers import aiokafka as driver
from faust.types import TP, ConsumerMessage, Message

from earmuff_worker.broker.connection import explained
from earmuff_worker.monitoring.health import Health
from earmuff_worker.monitoring.metrics import Metrics

log = logging.getLogger(__name__)
# Faust's classes would otherwise write their chatter to the logger above.
FAUST_LOG: Final = logging.getLogger("faust.slices")

Reply = TypeVar("Reply")

JOINING: Final = "the consumer group to assign partitions"
POLL_MILLISECONDS: Final = 1000
LAG_SECONDS: Final = 1


@dataclass(frozen=True)
class Slice:
    """One fetch from one topic. `positions` also pass the markers and aborted records that it skipped."""

    records: list[ConsumerRecord]
    positions: dict[TopicPartition, int]
    acked: asyncio.Event = field(default_factory=asyncio.Event)


@dataclass(frozen=True)
class Fetching:
    client_options: dict[str, Any]
    slice_records: Mapping[str, int]
    slices_in_flight: int


class SliceConsumer(driver.Consumer):
    logger = FAUST_LOG

    def __init__(
        self, *args: Any, fetching: Fetching, metrics: Metrics, health: Health, **kwargs: Any
    ) -> None:
        self.fetching, self._metrics, self._health = fetching, metrics, health
        self._joined = self._leaving = False
        self._runs: list[asyncio.Task[NoReturn]] = []
        self._confirmed: dict[TopicPartition, int] = {}
        self._committed: dict[TopicPartition, int] = {}
        self._committing = asyncio.Lock()
        super().__init__(*args, **kwargs)

    def stop_flow(self) -> None:
        super().stop_flow()
        self._restart_fetching()

    def resume_flow(self) -> None:
        super().resume_flow()
        self._restart_fetching()

    async def on_partitions_revoked(self, revoked: set[TP]) -> None:
        self._health.begin_wait(JOINING)
        self._joined = False
        self.stop_flow()
        await super().on_partitions_revoked(revoked)
        self._confirmed.clear()
        self._committed.clear()

    async def on_partitions_assigned(self, assigned: set[TP], generation_id: int = 0) -> None:
        await super().on_partitions_assigned(assigned, generation_id)
        self._joined = True
        self._restart_fetching()
        self._metrics.rebalances.inc()
        log.info("partitions assigned: %d", len(assigned))

    def ack(self, message: Message) -> bool:
        # Faust also acks what it skips in a rebalance, which no agent has seen.
        if message not in self.unacked:
            return False
        self.unacked.discard(message)
        done = _slice_of(message)
        self._confirmed.update(done.positions)
        done.acked.set()
        return True

    async def force_commit(self, topics: Any = None, start_new_transaction: bool = True) -> bool:
        async with self._committing:
            due = dict(self._confirmed.items() - self._committed.items())
            if due:
                with self._health.waiting_for("the broker to take a commit"):
                    await self._ask("commit offsets", _commit(self._client, due))
                self._committed.update(due)
        return bool(due)

    async def wait_empty(self) -> None:
        for message in list(self.unacked):
            await _slice_of(message).acked.wait()
        await self.force_commit()

    async def finish(self) -> None:
        """Take no more, see what was taken through, and commit."""
        self._leaving = True
        self.stop_flow()
        self.app.flow_control.suspend()
        await self.wait_empty()

    async def leave(self) -> None:
        """Hands the partitions over now, instead of after the session timeout."""
        self._leaving = True
        self.stop_flow()
        await self.force_commit()
        await self._ask("leave the group", self._client.stop())

    async def watch(self) -> NoReturn:
        """Raises a run's failure. Measures the lag, which also shows that an idle broker is there."""
        while True:
            for run in self._runs:
                if run.done():
                    run.result()
            with self._health.waiting_for("the broker to answer"):
                ends = await self._ask("consume", _end_offsets(self._client))
            self._metrics.set_lag(
                {tp: max(0, ends[tp] - at) for tp, at in self._confirmed.items() if tp in ends}
            )
            await asyncio.sleep(LAG_SECONDS)

    async def perform_seek(self) -> None:
        """Each run seeks for itself. Faust's seek leaves out partitions that have no commit yet."""

    def verify_event_path(self, now: float, tp: TP) -> None:
        """`Health` finds stalls."""

    def on_buffer_full(self, tp: TP) -> None:
        """Runs bound what is in flight, and need no pausing."""

    async def _drain_messages(self, fetcher: Any) -> None:
        """Runs take the place of Faust's fetch loop."""

    def _new_consumer_thread(self) -> "_ClientThread":
        return _ClientThread(self, loop=self.loop, beacon=self.beacon)

    def _restart_fetching(self) -> None:
        while self._runs:
            self._runs.pop().cancel()
        if self.flow_active and self._joined and not self._leaving:
            self._health.end_wait(JOINING)
            self._health.working = True
            # A run for each topic, so that a backlog on one does not hold up the other.
            for topic in self.fetching.slice_records:
                if partitions := [tp for tp in self._client.assignment() if tp.topic == topic]:
                    self._runs.append(self.loop.create_task(self._run(topic, partitions)))

    async def _run(self, topic: str, partitions: list[TopicPartition]) -> NoReturn:
        generation, reading = self.app.consumer_generation_id, f"read {topic}"
        with self._health.waiting_for(f"the broker to give the offsets of {topic}"):
            positions = await self._ask(reading, _seek_to_committed(self._client, partitions))
        self._confirmed.update(positions)
        self._committed.update(positions)
        in_flight: deque[Slice] = deque()
        while True:
            if len(in_flight) == self.fetching.slices_in_flight:
                await in_flight.popleft().acked.wait()
            most = self.fetching.slice_records[topic]
            records, reached = await self._ask(reading, _fetch(self._client, partitions, most))
            if moved := dict(reached.items() - positions.items()):
                positions = reached
                in_flight.append(Slice(records, moved))
                await self.callback(_message_of(in_flight[-1], generation))

    async def _ask(self, doing: str, question: Coroutine[Any, Any, Reply]) -> Reply:
        """The client has a thread of its own, so that its heartbeats never wait for this loop."""
        with explained(doing):
            asked = asyncio.run_coroutine_threadsafe(question, self._thread.thread_loop)
            return await asyncio.wrap_future(asked)

    @property
    def _client(self) -> AIOKafkaConsumer:
        return self._thread._ensure_consumer()


class SliceApp(faust.App):
    """Faust with that consumer, and without a producer, web server or data folder."""

    logger = FAUST_LOG
    consumer: SliceConsumer

    class BootStrategy(base.BootStrategy):
        enable_kafka_producer = False
        enable_web = False

    def __init__(self, group: str, fetching: Fetching, metrics: Metrics, health: Health) -> None:
        self._collaborators: dict[str, Any] = {"fetching": fetching, "metrics": metrics, "health": health}
        super().__init__(
            group,
            loop=asyncio.get_running_loop(),
            # Faust would otherwise obey variables such as BROKER_URL.
            env={},
            key_serializer="raw",
            value_serializer="raw",
            broker_commit_interval=1,
            topic_disable_leader=True,
        )

    async def on_first_start(self) -> None:
        """There are no tables to make folders for."""

    def _new_consumer(self) -> SliceConsumer:
        return SliceConsumer(
            self.transport,
            callback=self.topics.on_message,
            on_partitions_revoked=self._on_partitions_revoked,
            on_partitions_assigned=self._on_partitions_assigned,
            loop=self.loop,
            beacon=self.beacon,
            **self._collaborators,
        )


class SliceSchema(faust.Schema[Any, Any]):
    def loads_value(self, app: Any, message: Message, **_: Any) -> Slice:
        return _slice_of(message)


class _ClientThread(driver.AIOKafkaConsumerThread):
    logger = FAUST_LOG
    consumer: SliceConsumer

    def _create_consumer(self, loop: asyncio.AbstractEventLoop) -> AIOKafkaConsumer:
        return AIOKafkaConsumer(**self.consumer.fetching.client_options)


def _message_of(fetched: Slice, generation: int) -> Message:
    (topic, partition), position = next(iter(fetched.positions.items()))
    value: Any = fetched
    return ConsumerMessage(
        topic,
        partition,
        position,
        0,
        0,
        None,
        None,
        value,
        None,
        serialized_value_size=0,
        generation_id=generation,
    )


def _slice_of(message: Message) -> Slice:
    assert isinstance(message.value, Slice)
    return message.value


async def _seek_to_committed(
    client: AIOKafkaConsumer, partitions: list[TopicPartition]
) -> dict[TopicPartition, int]:
    for tp in partitions:
        committed = await client.committed(tp)
        if committed is None:
            await client.seek_to_beginning(tp)
        else:
            client.seek(tp, committed)
    return {tp: await client.position(tp) for tp in partitions}


async def _fetch(
    client: AIOKafkaConsumer, partitions: list[TopicPartition], most: int
) -> tuple[list[ConsumerRecord], dict[TopicPartition, int]]:
    fetched = await client.getmany(*partitions, timeout_ms=POLL_MILLISECONDS, max_records=most)
    records = [record for some in fetched.values() for record in some]
    return records, {tp: await client.position(tp) for tp in partitions}


async def _commit(client: AIOKafkaConsumer, offsets: dict[TopicPartition, int]) -> None:
    # Refused once the group has moved on. The worker rejoins, and the new owner repeats these records.
    with suppress(CommitFailedError):
        await client.commit(offsets)


async def _end_offsets(client: AIOKafkaConsumer) -> dict[TopicPartition, int]:
    while True:
        # A refusal by the group otherwise surfaces only in a fetch, and without partitions there is none.
        client._coordinator.check_errors()
        # A worker that was given none must still notice a broker that is away.
        partitions = client.assignment() or {TopicPartition(topic, 0) for topic in client.subscription()}
        try:
            return dict(await client.end_offsets(list(partitions)))
        except KafkaError as error:
            if not (error.retriable or isinstance(error, KafkaTimeoutError)):
                raise
        await asyncio.sleep(LAG_SECONDS)

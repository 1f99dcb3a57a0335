"""Puts the Faust app together, and starts and stops it."""

import asyncio
import logging
from collections.abc import Callable, Coroutine, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Final, NoReturn

from aiokafka import AIOKafkaProducer

from earmuff.records.shape import Shape
from earmuff.result import Kind
from earmuff_worker.broker.connection import blocking_client_options, client_options, explained, probe
from earmuff_worker.broker.topics import create_missing_topics
from earmuff_worker.errors import BrokerError, SettingError, UnreachableError
from earmuff_worker.monitoring.health import Health
from earmuff_worker.monitoring.metrics import Metrics
from earmuff_worker.scoring.pool import ScoringPool
from earmuff_worker.settings.connection import Connection
from earmuff_worker.settings.consuming import Consuming
from earmuff_worker.settings.topics import Topics
from earmuff_worker.stream.consumer import JOINING, Fetching, SliceApp, SliceSchema
from earmuff_worker.stream.labeller import Labeller
from earmuff_worker.stream.publisher import Publisher

log = logging.getLogger(__name__)

RECONNECT_SECONDS: Final = 2
LEAVE_SECONDS: Final = 5
METADATA_MILLISECONDS: Final = 5000
# Under Kafka's default limit for one batch of messages.
REQUEST_BYTES: Final = 1_000_000


@dataclass(frozen=True)
class Streaming:
    connection: Connection
    topics: Topics
    consuming: Consuming

    def __post_init__(self) -> None:
        inputs = set(self.topics.inputs.values())
        if len(inputs) == 1 or inputs & self.topics.written:
            raise SettingError("songs and tweets each need a topic of their own that is not also an output")


class StreamWorker:
    def __init__(
        self,
        streaming: Streaming,
        shapes: Mapping[Kind, Shape],
        pool: ScoringPool,
        metrics: Metrics,
        health: Health,
    ) -> None:
        self._streaming, self._health = streaming, health
        # Without idempotence, which would refuse everything after one message that is too large.
        self._producer = AIOKafkaProducer(
            **client_options(streaming.connection),
            acks="all",
            max_batch_size=REQUEST_BYTES,
            metadata_max_age_ms=METADATA_MILLISECONDS,
        )
        publisher = Publisher(self._producer, streaming.topics, metrics)
        self._app = SliceApp(streaming.consuming.group, _fetching(streaming, pool), metrics, health)
        self._labellers = [
            Labeller(kind, shapes[kind], topic, pool, publisher, metrics, health)
            for kind, topic in streaming.topics.inputs.items()
        ]
        for labeller in self._labellers:
            topic = self._app.topic(labeller.topic, schema=SliceSchema())
            self._app.agent(topic, name=f"{labeller.kind}s")(labeller.agent)
        self._consuming = False

    async def start(self, supervise: Callable[[Coroutine[Any, Any, NoReturn]], None]) -> None:
        """`supervise` is given the loops whose failure must end the service."""
        with self._health.waiting_for(f"a broker at {self._streaming.connection.broker}"):
            await self._wait_for_broker()
            await asyncio.to_thread(self._create_topics)
            with explained("connect"):
                await self._producer.start()
            for topic in self._streaming.topics.written:
                with explained(f"write to {topic}"):
                    await self._producer.partitions_for(topic)
        self._health.begin_wait(JOINING)
        for labeller in self._labellers:
            supervise(labeller.deliver())
        supervise(self._raise_crash())
        # Faust's start returns only after the first rebalance, which a refusal by the group prevents.
        supervise(self._watch_consumer())
        with explained("connect"):
            await self._app.start()

    async def finish(self) -> None:
        if self._consuming:
            await self._app.consumer.finish()

    async def leave(self) -> None:
        # A crash of Faust's closes the client by itself.
        if self._consuming and not self._app.crashed:
            with suppress(TimeoutError, BrokerError):
                await asyncio.wait_for(self._app.consumer.leave(), LEAVE_SECONDS)

    async def _wait_for_broker(self) -> None:
        while True:
            try:
                return await probe(self._streaming.connection)
            except UnreachableError as error:
                log.warning("%s", error)
                await asyncio.sleep(RECONNECT_SECONDS)

    def _create_topics(self) -> None:
        topics, options = self._streaming.topics, blocking_client_options(self._streaming.connection)
        create_missing_topics(options, {*topics.inputs.values(), *topics.written}, topics.partitions)

    async def _watch_consumer(self) -> NoReturn:
        # Faust starts its agents once the consumer has connected.
        await self._app.agents.wait_until_agents_started()
        self._consuming = True
        await self._app.consumer.watch()

    async def _raise_crash(self) -> NoReturn:
        await self._app.wait_until_stopped()
        with explained("consume"):
            raise self._app.crash_reason or BrokerError("Faust stopped")


def _fetching(streaming: Streaming, pool: ScoringPool) -> Fetching:
    consuming, topics = streaming.consuming, streaming.topics
    session = consuming.session_timeout * 1000
    options = {
        **client_options(streaming.connection),
        "group_id": consuming.group,
        "enable_auto_commit": False,
        "auto_offset_reset": "earliest",
        "isolation_level": "read_committed",
        "session_timeout_ms": session,
        "heartbeat_interval_ms": min(1000, session // 4),
        "rebalance_timeout_ms": 60_000,
        "request_timeout_ms": session + 10_000,
        # `Health` finds stalls, and a worker without partitions never polls.
        "max_poll_interval_ms": 2**31 - 1,
        # A broker takes one fetch at a time, so a long wait on an idle topic would hold up a busy one.
        "fetch_max_wait_ms": 100,
        "metadata_max_age_ms": METADATA_MILLISECONDS,
    }
    tweets = consuming.batch_size or pool.plan.batch_size
    slice_records = {topics.tweets_topic: tweets, topics.songs_topic: max(1, tweets // 4)}
    # For each process: one being scored, one waiting, and two on their way to the broker.
    return Fetching(options, slice_records, slices_in_flight=4 * pool.plan.processes)

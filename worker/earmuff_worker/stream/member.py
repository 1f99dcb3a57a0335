"""One topic's member of the consumer group. Each topic has its own, so that a backlog holds up no other."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Final, TypeVar

from confluent_kafka import OFFSET_BEGINNING, OFFSET_END, Consumer, KafkaError, KafkaException, TopicPartition

from earmuff.result import Kind
from earmuff_worker.broker.cluster import Cluster, explained
from earmuff_worker.broker.messages import Incoming
from earmuff_worker.broker.topic_reader import (
    ANSWER_SECONDS,
    CONSUMER_CONFIG,
    PASSING_FAULTS,
    Place,
    count_partitions,
    incoming,
    is_passing,
    not_unpacked,
    offsets_at,
    offsets_in,
)
from earmuff_worker.monitoring.health import Health
from earmuff_worker.monitoring.metrics import Metrics
from earmuff_worker.settings.consuming import Consuming

log = logging.getLogger(__name__)

Reply = TypeVar("Reply")

RETRY_SECONDS: Final = 0.5


@dataclass(eq=False)
class Tenure:
    """From one assignment of partitions until they are given up. What was fetched in it ends with it.

    The next one starts from the group's committed offsets, so nothing that is dropped is lost.
    """

    # The member's id and the group's generation. The broker refuses them once the group has moved on.
    credentials: object
    committed: dict[int, int]
    fetched: dict[int, int]
    # The worker is stopping, and starts to score no more of it.
    closing: bool = False
    ended: bool = False


@dataclass(frozen=True)
class FetchedBatch:
    """`reached` is each partition's next offset, which also passes markers and aborted records."""

    tenure: Tenure
    messages: list[Incoming]
    reached: dict[int, int]
    size: int


@dataclass(frozen=True)
class Intake:
    """One input topic, and the most that a batch from it holds. A larger message is a batch of its own."""

    kind: Kind
    topic: str
    batch_records: int
    batch_bytes: int


class GroupMember:
    """All but `run` and `position` block, and belong on the member's one thread.

    Checkpoints run there too. So a rebalance, which is served within a fetch, never overlaps one.
    """

    def __init__(
        self, cluster: Cluster, consuming: Consuming, intake: Intake, metrics: Metrics, health: Health
    ) -> None:
        self.intake, self.topic = intake, intake.topic
        self.tenure: Tenure | None = None
        self._metrics, self._health = metrics, health
        self._joining = f"the consumer group to assign the partitions of {self.topic}"
        self._out_of_range: set[Place] = set()
        self._thread = ThreadPoolExecutor(1, thread_name_prefix=self.topic)
        session = consuming.session_timeout * 1000
        config = {
            "group.id": consuming.group,
            "partition.assignment.strategy": "roundrobin",
            "session.timeout.ms": session,
            "heartbeat.interval.ms": min(1000, session // 4),
            "max.poll.interval.ms": max(session, 300_000),
            # Reported, so that records which retention removed can be counted.
            "auto.offset.reset": "error",
            "allow.auto.create.topics": cluster.embedded,
        }
        self._client = Consumer(cluster.librdkafka_config() | CONSUMER_CONFIG | config)
        with explained(f"read {self.topic}"):
            self._partitions = self._keep_asking(lambda: count_partitions(self._client, self.topic))

    async def run(self, work: Callable[..., Reply], *arguments: Any) -> Reply:
        with explained(f"read {self.topic}"):
            return await asyncio.wrap_future(self._thread.submit(work, *arguments))

    def position(self) -> str:
        """Such as "earmuff.tweets 0:120 3:98": each partition's first offset that is not yet committed."""
        offsets = sorted(self.tenure.committed.items()) if self.tenure else []
        places = " ".join(f"{partition}:{offset}" for partition, offset in offsets)
        return f"{self.topic} {places or '(no partitions)'}"

    def join(self) -> None:
        self._health.begin_wait(self._joining)
        self._client.subscribe([self.topic], on_assign=self._begin_tenure, on_revoke=self._end_tenure)

    def rejoin(self) -> None:
        """Drops all that is under way, to start again from the committed offsets."""
        self._end_tenure()
        self._client.unsubscribe()
        self.join()

    def take_up_new_partitions(self, partitions: int) -> None:
        """Only the group's leader starts a rebalance for these, and it may be another topic's member."""
        if partitions > self._partitions and self.tenure and not self.tenure.ended:
            self._partitions = partitions
            self.rejoin()

    def leave(self) -> None:
        """Hands the partitions over now, instead of after the session timeout."""
        self._end_tenure()
        self._client.close()

    def fetch(self, most: int, seconds: float) -> list[FetchedBatch]:
        """Waits that long for the first message, and not at all for more."""
        if (first := self._client.poll(seconds)) is None:
            return []
        tenure = self.tenure
        events = [first, *self._client.consume(most - 1, 0)]
        for event in events:
            if error := event.error():
                self._heed(error, event.partition())
        # After a new assignment, some of these may be its first, and there is no telling which.
        if self.tenure is not tenure or (self._out_of_range and tenure and not tenure.ended):
            self.rejoin()
        return list(self._batches(tenure, events)) if tenure and not tenure.ended else []

    def commit(self, offsets: dict[int, int]) -> None:
        offsets_in(self._client.commit(offsets=self.as_partitions(offsets), asynchronous=False))

    def as_partitions(self, offsets: dict[int, int]) -> list[TopicPartition]:
        return [TopicPartition(self.topic, partition, offset) for partition, offset in offsets.items()]

    def _batches(self, tenure: Tenure, events: list[Any]) -> Iterator[FetchedBatch]:
        messages: list[Incoming] = []
        reached: dict[int, int] = {}
        filled, repositioned = 0, set()
        most_records, most_bytes = self.intake.batch_records, self.intake.batch_bytes
        for event in events:
            partition, error = event.partition(), event.error()
            if partition in repositioned:
                continue
            if error is None:
                message = incoming(event)
                size = len(message.value or b"")
                if len(messages) >= most_records or (filled + size > most_bytes and messages):
                    yield FetchedBatch(tenure=tenure, messages=messages, reached=reached, size=filled)
                    messages, reached, filled = [], {}, 0
                messages.append(message)
                filled += size
                position = message.offset + 1
            elif error.code() == KafkaError._PARTITION_EOF:
                position = event.offset()
            elif error.code() == KafkaError._BAD_COMPRESSION:
                offset = max(event.offset(), tenure.fetched[partition])
                messages.append(not_unpacked(partition, offset))
                position = offset + 1
                self._client.seek(TopicPartition(self.topic, partition, position))
                repositioned.add(partition)
            else:
                continue
            if position != tenure.fetched[partition]:
                reached[partition] = tenure.fetched[partition] = position
        if reached:
            yield FetchedBatch(tenure=tenure, messages=messages, reached=reached, size=filled)

    def _begin_tenure(self, client: Consumer, partitions: list[TopicPartition]) -> None:
        credentials = client.consumer_group_metadata()
        committed, first = self._keep_asking(lambda: self._starting_offsets(partitions))
        client.assign(self.as_partitions(first))
        self.tenure = Tenure(credentials=credentials, committed=committed, fetched=dict(committed))
        self._health.end_wait(self._joining)
        self._metrics.rebalances.inc()
        log.info("reading %s", self.position())
        for partition, offset in committed.items():
            self._report_jump(partition, offset, first[partition])

    def _starting_offsets(self, partitions: list[TopicPartition]) -> tuple[dict[int, int], dict[int, int]]:
        """Where the group has got to, and where reading starts. They differ if that offset is gone."""
        # The broker holds its answer back while an earlier owner has a transaction open on these offsets.
        stored = offsets_in(self._client.committed(partitions, ANSWER_SECONDS)) if partitions else {}
        oldest = offsets_at(self._client, stored, OFFSET_BEGINNING)
        ends = offsets_at(self._client, self._out_of_range & stored.keys(), OFFSET_END)
        self._out_of_range.clear()
        committed, first = {}, {}
        for place, offset in stored.items():
            _, partition = place
            committed[partition] = offset if offset >= 0 else oldest[place]
            first[partition] = offset if oldest[place] <= offset <= ends.get(place, offset) else oldest[place]
        return committed, first

    def _report_jump(self, partition: int, committed: int, first: int) -> None:
        place = f"{self.topic} {partition}:{committed}"
        if first > committed:
            self._metrics.expired.labels(self.intake.kind).inc(first - committed)
            log.error("retention removed %s to %d before they were read", place, first - 1)
        elif first < committed:
            log.warning("%s is past the end, so the partition is read again from %d", place, first)

    def _end_tenure(self, *_: object) -> None:
        self._health.begin_wait(self._joining)
        if self.tenure:
            self.tenure.ended = True

    def _keep_asking(self, ask: Callable[[], Reply]) -> Reply:
        with self._health.waiting_for(f"the broker to give the offsets of {self.topic}"):
            while True:
                try:
                    return ask()
                except KafkaException as error:
                    if not is_passing(error):
                        raise
                    time.sleep(RETRY_SECONDS)

    def _heed(self, error: KafkaError, partition: Any) -> None:
        if error.code() == KafkaError._AUTO_OFFSET_RESET:
            self._out_of_range.add((self.topic, partition))
        elif error.code() not in {KafkaError._PARTITION_EOF, KafkaError._BAD_COMPRESSION, *PASSING_FAULTS}:
            raise KafkaException(error)

"""Reading whole topics, outside any group's rebalancing."""

import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any, Final

from confluent_kafka import OFFSET_BEGINNING, OFFSET_END, Consumer, KafkaError, KafkaException, TopicPartition

from earmuff_worker.broker.cluster import CLIENT_ID, LASTING_REFUSALS, Cluster, explained
from earmuff_worker.broker.messages import MOST_VALUE_BYTES, Incoming
from earmuff_worker.errors import BrokerError

# A topic and one of its partitions.
Place = tuple[str, int]

ANSWER_SECONDS: Final = 30
POLL_SECONDS: Final = 0.1
MOST_POLLED: Final = 500
# librdkafka unpacks a whole fetch at once, so small fetches are what bounds its memory.
FETCH_BYTES: Final = 512 << 10
CONSUMER_CONFIG: Final = {
    "enable.auto.commit": False,
    "enable.auto.offset.store": False,
    # The end of a partition comes with its offset, which passes transaction markers and aborted records.
    "enable.partition.eof": True,
    "isolation.level": "read_committed",
    "message.max.bytes": FETCH_BYTES,
    "fetch.max.bytes": FETCH_BYTES,
    "queued.max.messages.kbytes": 8 << 10,
    "fetch.queue.backoff.ms": 5,
    # The embedded broker waits this out even when records come.
    "fetch.wait.max.ms": 100,
}
# What a fetch may report while leaders and coordinators move. Any other error would come again for ever.
PASSING_FAULTS: Final = frozenset(
    {
        KafkaError.LEADER_NOT_AVAILABLE,
        KafkaError.NOT_LEADER_FOR_PARTITION,
        KafkaError.FENCED_LEADER_EPOCH,
        KafkaError.UNKNOWN_LEADER_EPOCH,
        KafkaError.UNKNOWN_TOPIC_OR_PART,
        KafkaError.UNKNOWN_TOPIC_ID,
        KafkaError.NOT_COORDINATOR,
        KafkaError.COORDINATOR_NOT_AVAILABLE,
        KafkaError.COORDINATOR_LOAD_IN_PROGRESS,
        KafkaError.REQUEST_TIMED_OUT,
        KafkaError._UNKNOWN_TOPIC,
        KafkaError._UNKNOWN_PARTITION,
        KafkaError._MAX_POLL_EXCEEDED,
        KafkaError._TIMED_OUT,
        KafkaError._TRANSPORT,
    }
)


class TopicReader:
    """`positions` holds the next offset of each partition that is being read."""

    def __init__(self, cluster: Cluster, *, group: str = CLIENT_ID, uncommitted: bool = False) -> None:
        config = {"group.id": group, "auto.offset.reset": "earliest"}
        isolation = {"isolation.level": "read_uncommitted"} if uncommitted else {}
        self.client = Consumer(cluster.librdkafka_config() | CONSUMER_CONFIG | config | isolation)
        self.positions: dict[Place, int] = {}

    def places(self, topics: Iterable[str]) -> list[Place]:
        found: list[Place] = []
        for topic in sorted(set(topics)):
            if not (partitions := self.client.list_topics(topic, ANSWER_SECONDS).topics[topic].partitions):
                raise BrokerError(f"there is no topic {topic} that this client may read")
            found += [(topic, number) for number in partitions]
        return found

    def starts(self, places: Iterable[Place]) -> dict[Place, int]:
        return offsets_at(self.client, places, OFFSET_BEGINNING)

    def ends(self, places: Iterable[Place]) -> dict[Place, int]:
        return offsets_at(self.client, places, OFFSET_END)

    def read_from(self, offsets: Mapping[Place, int]) -> None:
        self.positions = dict(offsets)
        self.client.assign([TopicPartition(*place, offset) for place, offset in offsets.items()])

    def poll(self) -> list[tuple[str, Incoming]]:
        """Each message with its topic, but for those too large to unpack."""
        found = []
        for event in take_events(self.client, MOST_POLLED, POLL_SECONDS):
            place, error = (event.topic(), event.partition()), event.error()
            if error is None:
                if (message := incoming(event)).unpacked:
                    found.append((event.topic(), message))
                self.positions[place] = event.offset() + 1
            elif error.code() == KafkaError._PARTITION_EOF:
                self.positions[place] = event.offset()
            elif error.code() == KafkaError._BAD_COMPRESSION:
                self.positions[place] = max(self.positions[place], event.offset()) + 1
                # The events behind this one are fetched again.
                self.read_from(self.positions)
                break
            # librdkafka looks for a group's coordinator even where no group is used.
            elif error.code() not in {*PASSING_FAULTS, KafkaError.GROUP_AUTHORIZATION_FAILED}:
                raise KafkaException(error)
        return found

    def follow(self) -> Iterator[tuple[str, Incoming]]:
        while True:
            yield from self.poll()

    def read_to(self, ends: Mapping[Place, int]) -> Iterator[tuple[str, Incoming]]:
        """Stops there, however fast more arrives."""
        moved_at = time.monotonic()
        while unread := {place: at for place, at in self.positions.items() if at < ends[place]}:
            for topic, message in self.poll():
                if message.offset < ends[topic, message.partition]:
                    yield topic, message
            if unread.items() - self.positions.items():
                moved_at = time.monotonic()
            elif time.monotonic() - moved_at > ANSWER_SECONDS:
                raise KafkaException(KafkaError(KafkaError._TIMED_OUT))

    def close(self) -> None:
        self.client.close()


@contextmanager
def open_reader(cluster: Cluster, topics: Iterable[str], *, only_new: bool = False) -> Iterator[TopicReader]:
    topics = sorted(set(topics))
    with explained(f"read {', '.join(topics)}"), closing(TopicReader(cluster)) as reader:
        places = reader.places(topics)
        reader.read_from(reader.ends(places) if only_new else reader.starts(places))
        yield reader


def count_partitions(client: Consumer, topic: str) -> int:
    return len(client.list_topics(topic, ANSWER_SECONDS).topics[topic].partitions)


def take_events(client: Consumer, most: int, seconds: float) -> list[Any]:
    """Waits for the first only. `consume` alone would wait until it had them all."""
    first = client.poll(seconds)
    return [] if first is None else [first, *client.consume(most - 1, 0)]


def incoming(event: Any) -> Incoming:
    if len(event) > MOST_VALUE_BYTES:
        return not_unpacked(event.partition(), event.offset())
    return Incoming(
        event.partition(),
        event.offset(),
        event.key(),
        event.value(),
        event.headers() or (),
        event.timestamp()[1],
    )


def not_unpacked(partition: int, offset: int) -> Incoming:
    return Incoming(partition=partition, offset=offset, key=None, value=b"", headers=(), unpacked=False)


def offsets_at(client: Consumer, places: Iterable[Place], moment: int) -> dict[Place, int]:
    """`moment` is a timestamp, OFFSET_BEGINNING or OFFSET_END. It waits out a change of leader."""
    places, deadline = list(places), time.monotonic() + ANSWER_SECONDS
    while places:
        try:
            asked = [TopicPartition(*place, moment) for place in places]
            return offsets_in(client.offsets_for_times(asked, ANSWER_SECONDS))
        except KafkaException as error:
            if not is_passing(error) or time.monotonic() > deadline:
                raise
            time.sleep(POLL_SECONDS)
    return {}


def offsets_in(answer: Iterable[TopicPartition]) -> dict[Place, int]:
    offsets = {}
    for each in answer:
        if each.error:
            raise KafkaException(each.error)
        offsets[each.topic, each.partition] = each.offset
    return offsets


def is_passing(error: KafkaException) -> bool:
    return error.args[0].code() not in LASTING_REFUSALS

"""Reading whole topics, outside any group's rebalancing."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any, Final

from kafka import KafkaConsumer, TopicPartition
from kafka.consumer.fetcher import ConsumerRecord

from earmuff_worker.broker.connection import explained
from earmuff_worker.errors import BrokerError

POLL_MILLISECONDS: Final = 500
READER_OPTIONS: Final = {
    "allow_auto_create_topics": False,
    "auto_offset_reset": "earliest",
    "enable_auto_commit": False,
    "fetch_max_wait_ms": 100,
    "isolation_level": "read_committed",
}


@contextmanager
def open_reader(options: dict[str, Any], topics: Iterable[str]) -> Iterator[KafkaConsumer]:
    topics = sorted(set(topics))
    with explained(f"read {', '.join(topics)}"), closing(KafkaConsumer(**READER_OPTIONS | options)) as reader:
        reader.assign([tp for topic in topics for tp in _partitions(reader, topic)])
        yield reader


def poll(reader: KafkaConsumer) -> list[ConsumerRecord]:
    return [record for some in reader.poll(POLL_MILLISECONDS).values() for record in some]


def follow(reader: KafkaConsumer) -> Iterator[ConsumerRecord]:
    while True:
        yield from poll(reader)


def read_to_end(reader: KafkaConsumer) -> Iterator[ConsumerRecord]:
    """Only what is there now, however fast more arrives."""
    ends = reader.end_offsets(list(reader.assignment()))
    while any(reader.position(tp) < end for tp, end in ends.items()):
        yield from (record for record in poll(reader) if record.offset < ends[record.topic, record.partition])


def _partitions(reader: KafkaConsumer, topic: str) -> list[TopicPartition]:
    if numbers := reader.partitions_for_topic(topic):
        return [TopicPartition(topic, number) for number in numbers]
    raise BrokerError(f"there is no topic {topic} that this client may read")

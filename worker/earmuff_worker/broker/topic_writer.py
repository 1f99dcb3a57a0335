"""Writing many records, with each one's confirmation checked."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Final

from kafka import KafkaProducer

from earmuff_worker.broker.cluster import MOST_REQUEST_BYTES, Cluster, explained
from earmuff_worker.settings.topics import Partitioner

# Beside its key and value: the framing of a message that has a batch to itself.
FRAMING_BYTES: Final = 100
# For a single message, the broker's limit is the one that counts.
MOST_MESSAGE_BYTES: Final = 64 << 20


class TopicWriter:
    """No more is unconfirmed than one request may hold, however many partitions it is for."""

    def __init__(self, producer: KafkaProducer, partitioner: Partitioner) -> None:
        self._producer, self._partitioner = producer, partitioner
        self._unconfirmed: list[tuple[str, Any]] = []
        self._unconfirmed_bytes = 0

    def send(self, topic: str, key: bytes | None, value: bytes) -> None:
        size = len(key or b"") + len(value) + FRAMING_BYTES
        if self._unconfirmed_bytes + size > MOST_REQUEST_BYTES:
            self.confirm()
        with explained(f"write to {topic}"):
            confirmation = self._producer.send(topic, value, key, partition=self._partition(topic, key))
        self._unconfirmed.append((topic, confirmation))
        self._unconfirmed_bytes += size

    def confirm(self) -> None:
        self._producer.flush()
        for topic, confirmation in self._unconfirmed:
            with explained(f"write to {topic}"):
                confirmation.get()
        self._unconfirmed.clear()
        self._unconfirmed_bytes = 0

    def _partition(self, topic: str, key: bytes | None) -> int | None:
        """None leaves it to kafka-python, which hashes as Java's producer does."""
        if key is None or self._partitioner == "murmur2":
            return None
        return zlib.crc32(key) % len(self._producer.partitions_for(topic))


@contextmanager
def open_writer(cluster: Cluster, partitioner: Partitioner) -> Iterator[TopicWriter]:
    """Leaves normally only if the broker took everything."""
    with explained("connect"):
        options = cluster.kafka_python_options()
        producer = KafkaProducer(**options, linger_ms=5, max_request_size=MOST_MESSAGE_BYTES)
    try:
        writer = TopicWriter(producer, partitioner)
        yield writer
        writer.confirm()
    finally:
        producer.close(timeout=5)

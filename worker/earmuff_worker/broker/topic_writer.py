"""Writing many records, with each one's confirmation checked."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Final

from kafka import KafkaProducer

from earmuff_worker.broker.connection import explained

MOST_UNCONFIRMED: Final = 2000
# The broker's limit is the one that counts.
MOST_REQUEST_BYTES: Final = 64 << 20


class Writer:
    def __init__(self, producer: KafkaProducer) -> None:
        self._producer = producer
        self._unconfirmed: list[tuple[str, Any]] = []

    def send(self, topic: str, key: bytes | None, value: bytes | None, **placing: Any) -> None:
        with explained(f"write to {topic}"):
            self._unconfirmed.append((topic, self._producer.send(topic, value, key, **placing)))
        if len(self._unconfirmed) == MOST_UNCONFIRMED:
            self.confirm()

    def confirm(self) -> None:
        self._producer.flush()
        for topic, confirmation in self._unconfirmed:
            with explained(f"write to {topic}"):
                confirmation.get()
        self._unconfirmed.clear()


@contextmanager
def open_writer(options: dict[str, Any]) -> Iterator[Writer]:
    """Leaves normally only if the broker took everything."""
    with explained("connect"):
        producer = KafkaProducer(**options, linger_ms=5, max_request_size=MOST_REQUEST_BYTES)
    try:
        writer = Writer(producer)
        yield writer
        writer.confirm()
    finally:
        producer.close(timeout=5)

"""What is read from and written to Kafka: keys, headers and dead letters."""

import hashlib
from collections.abc import Sequence
from typing import Final

import msgspec
from aiokafka.partitioner import murmur2

from earmuff.errors import RecordError
from earmuff.result import Kind, Origin

Headers = Sequence[tuple[str, bytes | None]]

PREFIX: Final = "earmuff."
INPUT_KEY: Final = "earmuff.key"
CAUSE: Final = "earmuff.cause"
ERROR: Final = "earmuff.error"
TOPIC: Final = "earmuff.topic"
PARTITION: Final = "earmuff.partition"
OFFSET: Final = "earmuff.offset"
SHA256: Final = "earmuff.sha256"
TRACE_CONTEXT: Final = frozenset({"traceparent", "tracestate", "baggage", "b3"})


class Incoming(msgspec.Struct, frozen=True, gc=False):
    partition: int
    offset: int
    key: bytes | None
    value: bytes | None
    headers: Headers

    @property
    def place(self) -> tuple[int, int]:
        return self.partition, self.offset


class Outgoing(msgspec.Struct, frozen=True, gc=False):
    """`source` is its input's partition and offset. A dead letter has a `cause`."""

    source: tuple[int, int]
    key: bytes | None
    value: bytes | None
    headers: Headers
    key_hash: int
    cause: str | None = None


def labelled(message: Incoming, kind: Kind, record_id: str, value: bytes | None) -> Outgoing:
    """A result, or with no `value` a tombstone. The hash is the one that Kafka's own producer takes."""
    key = f"{kind}:{record_id}".encode()
    headers = [header for header in message.headers if header[0] in TRACE_CONTEXT]
    if message.key is not None:
        headers.append((INPUT_KEY, message.key))
    return Outgoing(message.place, key, value, headers, murmur2(key) & 0x7FFFFFFF)


def dead_letter(message: Incoming, topic: str, error: RecordError) -> Outgoing:
    """One input partition's dead letters share a partition, so that they are replayed in order."""
    notes = {
        CAUSE: error.cause,
        ERROR: error,
        TOPIC: topic,
        PARTITION: message.partition,
        OFFSET: message.offset,
    }
    headers = [*own_headers(message.headers), *((name, str(note).encode()) for name, note in notes.items())]
    return Outgoing(message.place, message.key, message.value, headers, message.partition, error.cause)


def without_content(letter: Outgoing) -> Outgoing:
    """For a dead letter too large to send: enough to find the record again and to recognise it."""
    notes = [header for header in letter.headers if header[0].startswith(PREFIX)]
    headers = [*notes, (SHA256, digest(letter.value))]
    return msgspec.structs.replace(letter, key=None, value=b"", headers=headers)


def own_headers(headers: Headers) -> Headers:
    """Those that the record's producer wrote."""
    return [header for header in headers if not header[0].startswith(PREFIX)]


def origin_of(letter_headers: Headers) -> Origin | None:
    notes = dict(letter_headers)
    topic, partition, offset = notes.get(TOPIC), notes.get(PARTITION), notes.get(OFFSET)
    return Origin(topic.decode(), int(partition), int(offset)) if topic and partition and offset else None


def digest(value: bytes | None) -> bytes:
    return hashlib.sha256(value or b"").hexdigest().encode()

"""What is read from and written to Kafka: keys, headers and dead letters."""

import hashlib
from collections.abc import Sequence
from typing import Final

import msgspec

from earmuff.errors import RecordError
from earmuff.records.decoding import Decoded
from earmuff.records.record import Deletion, Record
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
# On a replayed record, and on its next dead letter: where it first stood in its partition.
FIRST_OFFSET: Final = "earmuff.first-offset"
# On a replayed record: a digest of the ids for which `replay` found no newer version.
CHECKED_IDS: Final = "earmuff.checked-ids"
TRACE_CONTEXT: Final = frozenset({"traceparent", "tracestate", "baggage", "b3"})

# Parsed, a value can take thirty times its size, so a larger one is not looked into.
MOST_VALUE_BYTES: Final = 8_000_000
# More than Kafka adds to a message that has a batch to itself, and to each of its headers.
FRAMING_BYTES: Final = 128
HEADER_FRAMING_BYTES: Final = 8


class Incoming(msgspec.Struct, frozen=True, gc=False, array_like=True):
    """`timestamp` is in milliseconds. Of a message that could not be `unpacked`, only the place is known."""

    partition: int
    offset: int
    key: bytes | None
    value: bytes | None
    headers: Headers
    timestamp: int = 0
    unpacked: bool = True


class Outgoing(msgspec.Struct, frozen=True, gc=False, array_like=True):
    """A dead letter has a `cause`. A result that a rule routes has that rule's topic."""

    key: bytes | None
    value: bytes | None
    headers: Headers
    cause: str | None = None
    rule_topic: str | None = None


def labelled(
    message: Incoming, kind: Kind, record_id: str, value: bytes | None, rule_topic: str | None = None
) -> Outgoing:
    """A result, or with no `value` a tombstone."""
    headers = [header for header in message.headers if header[0] in TRACE_CONTEXT]
    if message.key is not None:
        headers.append((INPUT_KEY, message.key))
    return Outgoing(f"{kind}:{record_id}".encode(), value, headers, None, rule_topic)


def dead_letter(message: Incoming, topic: str, error: RecordError) -> Outgoing:
    notes = {
        CAUSE: error.cause,
        ERROR: error,
        TOPIC: topic,
        PARTITION: message.partition,
        OFFSET: message.offset,
    }
    headers = [
        *own_headers(message.headers),
        *(header for header in message.headers if header[0] == FIRST_OFFSET),
        *((name, str(note).encode()) for name, note in notes.items()),
    ]
    return Outgoing(key=message.key, value=message.value, headers=headers, cause=error.cause)


def without_content(letter: Outgoing) -> Outgoing:
    """For a dead letter too large to send: enough to find the record again and to recognise it."""
    notes = [header for header in letter.headers if header[0].startswith(PREFIX)]
    return Outgoing(key=None, value=b"", headers=[*notes, (SHA256, digest(letter.value))], cause=letter.cause)


def size_of(message: Incoming | Outgoing) -> int:
    size = FRAMING_BYTES + len(message.key or b"") + len(message.value or b"")
    for name, value in message.headers:
        size += HEADER_FRAMING_BYTES + len(name.encode()) + len(value or b"")
    return size


def own_headers(headers: Headers) -> Headers:
    """Those that the record's producer wrote."""
    return [header for header in headers if not header[0].startswith(PREFIX)]


def origin_of(letter_headers: Headers) -> Origin | None:
    notes = dict(letter_headers)
    topic, partition, offset = (notes.get(name) or b"" for name in (TOPIC, PARTITION, OFFSET))
    if topic and partition.isdigit() and offset.isdigit():
        return Origin(topic=topic.decode(errors="replace"), partition=int(partition), offset=int(offset))
    return None


def digest(value: bytes | None) -> bytes:
    return hashlib.sha256(value or b"").hexdigest().encode()


def digest_of_ids(ids: set[str]) -> bytes:
    return digest(repr(sorted(ids)).encode())


def ids_in(decoded: Sequence[Decoded], origin: Origin) -> set[str]:
    """Leaves out an id that was made from the record's place, which no other version can share."""
    ids = {item.id for item in decoded if isinstance(item, Record | Deletion)}
    return ids - {f"{origin.topic}:{origin.partition}:{origin.offset}"}

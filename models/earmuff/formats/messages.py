"""From the bytes of a Kafka message to what it holds."""

from collections.abc import Sequence
from typing import Any

import msgspec

from earmuff.errors import RecordError
from earmuff.formats.json_value import CONFLUENT_MAGIC, decode_json
from earmuff.records.decoding import Decoded, as_record_error, decode_row
from earmuff.records.record import Deletion
from earmuff.records.shape import Shape
from earmuff.result import Kind, Origin

Headers = Sequence[tuple[str, bytes | None]]


def decode_message(
    key: bytes | None, value: bytes | None, headers: Headers, shape: Shape, kind: Kind, origin: Origin
) -> list[Decoded]:
    """One item, or one for each post of a page. At most one is an error: a message has one dead letter."""
    try:
        if value is None:
            return [Deletion(shape.id_of_key(_decode_key(key)), kind) if key else None]
        event = decode_json(value)
    except Exception as error:
        return [as_record_error(error)]
    fallback_id = f"{origin.topic}:{origin.partition}:{origin.offset}"
    decoded = [decode_row(row, shape, kind, fallback_id, origin) for row in shape.rows_in(event)]
    if len(decoded) == 1:
        return decoded
    errors = [each for each in decoded if isinstance(each, RecordError)]
    return [*(each for each in decoded if not isinstance(each, RecordError)), *errors[:1]]


def encode_row(row: Any) -> bytes | RecordError:
    """A file's row as a message's value."""
    try:
        return msgspec.json.encode(row, enc_hook=str)
    except Exception as error:
        return as_record_error(error)


def _decode_key(key: bytes) -> Any:
    if key.startswith((b"{", b'"', CONFLUENT_MAGIC)):
        return decode_json(key)
    try:
        return key.decode()
    except UnicodeDecodeError:
        raise RecordError("invalid_utf8", "the tombstone's key is not valid UTF-8") from None

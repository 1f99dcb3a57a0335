"""From the bytes of a Kafka message to what it holds."""

from collections.abc import Sequence
from typing import Any

import msgspec

from earmuff.errors import RecordError
from earmuff.formats.framing import GUID_MAGIC, KEY_HEADER, NUMBER_MAGIC, VALUE_HEADER, SchemaId, unframe
from earmuff.formats.json_value import decode_json
from earmuff.formats.schemas import Schemas, decode_framed
from earmuff.records.decoding import Decoded, as_record_error, decode_page, decode_row
from earmuff.records.record import Deletion
from earmuff.records.shape import Shape, UnnamedDeleteError
from earmuff.result import Kind, Origin

Headers = Sequence[tuple[str, bytes | None]]


def decode_message(
    key: bytes | None,
    value: bytes | None,
    headers: Headers,
    shape: Shape,
    kind: Kind,
    origin: Origin,
    schemas: Schemas | None = None,
) -> list[Decoded]:
    """One item, or one for each post of a page. At most one is an error: a message has one dead letter.

    `schemas` has what a registry knows of `schemas_named`. Without it, only JSON is read.
    """
    try:
        if value is not None:
            event = decode_value(value, headers, schemas)
            if page := shape.page_in(event):
                return decode_page(page, shape, kind, origin)
            fallback_id = f"{origin.topic}:{origin.partition}:{origin.offset}"
            decoded = decode_row(event, shape, kind, fallback_id, origin)
            if not (key and isinstance(decoded, UnnamedDeleteError)):
                return [decoded]
        if not key:
            return [None]
        return [Deletion(shape.id_of_key(_decode_key(key, headers, schemas), value is None), kind)]
    except Exception as error:
        return [as_record_error(error)]


def schemas_named(key: bytes | None, value: bytes | None, headers: Headers, shape: Shape) -> list[SchemaId]:
    """What `decode_message` may need from a registry. Only a delete has its key read."""
    parts = [(value, VALUE_HEADER)]
    if value is None or shape.is_change_stream:
        parts.append((key, KEY_HEADER))
    frames = (unframe(raw, _header(headers, name)) for raw, name in parts if raw is not None)
    return [frame.schema_id for frame in frames if frame]


def decode_value(value: bytes, headers: Headers, schemas: Schemas | None) -> Any:
    return _decode(value, _header(headers, VALUE_HEADER) if headers else None, schemas)


def encode_row(row: Any) -> bytes | RecordError:
    """A file's row as a message's value."""
    try:
        return msgspec.json.encode(row, enc_hook=str)
    except Exception as error:
        return as_record_error(error)


def _decode_key(key: bytes, headers: Headers, schemas: Schemas | None) -> Any:
    header = _header(headers, KEY_HEADER)
    if header or key.startswith((b"{", b'"', NUMBER_MAGIC, GUID_MAGIC)):
        return _decode(key, header, schemas)
    try:
        return key.decode()
    except UnicodeDecodeError:
        raise RecordError("invalid_utf8", "the tombstone's key is not valid UTF-8") from None


def _decode(raw: bytes, schema_header: bytes | None, schemas: Schemas | None) -> Any:
    if schemas is not None and (framed := unframe(raw, schema_header)):
        return decode_framed(framed, schemas)
    return decode_json(raw, schema_header)


def _header(headers: Headers, name: str) -> bytes | None:
    """Of several with one name, the last counts, as it does for Kafka's own clients."""
    return next((value for each, value in reversed(headers) if each == name), None)

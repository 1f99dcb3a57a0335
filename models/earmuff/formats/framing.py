"""Confluent's wire format: a schema's id, before the payload or in a header."""

from typing import Final, NamedTuple
from uuid import UUID

# A number, or a GUID as text.
SchemaId = int | str

NUMBER_MAGIC: Final = b"\0"
GUID_MAGIC: Final = b"\1"
KEY_HEADER: Final = "__key_schema_id"
VALUE_HEADER: Final = "__value_schema_id"
_NUMBER_END: Final = 5
_GUID_END: Final = 17


class Framed(NamedTuple):
    """For Protobuf, `body` begins with the place of the message's type in the schema."""

    schema_id: SchemaId
    body: bytes


def unframe(raw: bytes, header: bytes | None = None) -> Framed | None:
    """None if no schema is named. A header holds just what would otherwise go before the payload."""
    if header:
        raw = header + raw
    if raw.startswith(NUMBER_MAGIC) and len(raw) >= _NUMBER_END:
        return Framed(int.from_bytes(raw[1:_NUMBER_END]), raw[_NUMBER_END:])
    if raw.startswith(GUID_MAGIC) and len(raw) >= _GUID_END:
        return Framed(str(UUID(bytes=raw[1:_GUID_END])), raw[_GUID_END:])
    return None


def prefix_of(schema_id: int) -> bytes:
    return NUMBER_MAGIC + schema_id.to_bytes(_NUMBER_END - 1)

"""A schema as a registry gives it, and the decoding of what was written with it."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, Final

import msgspec

from earmuff.errors import RecordError
from earmuff.formats.framing import Framed, SchemaId
from earmuff.records.json_text import parse_json

SCHEMAS_CACHED: Final = 1_000


class Schema(msgspec.Struct, frozen=True, cache_hash=True):
    """`format` is AVRO, PROTOBUF or JSON. Protobuf's `source` is its file descriptor in base64.

    `references` holds the name and source of all that it needs, each after what that one needs.
    """

    format: str
    source: str
    references: tuple[tuple[str, str], ...] = ()


# An id that the registry does not know has no entry.
Schemas = Mapping[SchemaId, Schema]


def decode_framed(framed: Framed, schemas: Schemas) -> Any:
    schema = schemas.get(framed.schema_id)
    if schema is None:
        raise RecordError("unknown_schema", f"the registry has no schema {framed.schema_id}")
    decode = _decoder(schema)
    if isinstance(decode, str):
        raise RecordError("unknown_schema", f"schema {framed.schema_id} cannot be used: {decode}")
    try:
        return decode(framed.body)
    except (RecordError, RecursionError):
        raise
    except Exception:
        # The libraries raise many types, and their messages may quote the text.
        problem = f"the bytes do not fit {schema.format.title()} schema {framed.schema_id}"
        raise RecordError("schema_mismatch", problem) from None


@lru_cache(SCHEMAS_CACHED)
def _decoder(schema: Schema) -> Callable[[bytes], Any] | str:
    """Or what is wrong with the schema, which is worth remembering too."""
    if schema.format == "JSON":
        return parse_json
    if schema.format == "AVRO":
        from earmuff.formats.avro import avro_decoder as make_decoder
    elif schema.format == "PROTOBUF":
        from earmuff.formats.protobuf import protobuf_decoder as make_decoder
    else:
        return f"its format, {schema.format}, is not read"
    try:
        return make_decoder(schema.source, schema.references)
    except Exception as error:
        return str(error).partition("\n")[0][:200] or type(error).__name__

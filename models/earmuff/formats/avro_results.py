"""Results as Avro. The schema follows `Result`, and every field that may be added later has a default."""

import io
from collections.abc import Iterable
from typing import Any, BinaryIO, Final

import fastavro
import msgspec
from msgspec import inspect

from earmuff.formats.framing import prefix_of
from earmuff.result import Result

# Labels and categories are strings, not enums, so that a new one breaks no reader.
_PLAIN_TYPES: Final = {
    inspect.StrType: "string",
    inspect.LiteralType: "string",
    inspect.BoolType: "boolean",
    inspect.IntType: "long",
    inspect.FloatType: "double",
}


def _avro_type(described: inspect.Type) -> Any:
    match described:
        case inspect.UnionType(types=(without_none, inspect.NoneType())):
            return ["null", _avro_type(without_none)]
        case inspect.ListType():
            return {"type": "array", "items": _avro_type(described.item_type)}
        case inspect.DictType(value_type=inspect.AnyType()):
            # What was copied may be anything, so it stays JSON.
            return "string"
        case inspect.DictType():
            return {"type": "map", "values": _avro_type(described.value_type)}
        case inspect.StructType():
            fields = [_avro_field(field) for field in described.fields]
            return {"type": "record", "name": f"earmuff.{described.cls.__name__}", "fields": fields}
    return _PLAIN_TYPES[type(described)]


def _avro_field(field: inspect.Field) -> dict[str, Any]:
    described = {"name": field.name, "type": _avro_type(field.type)}
    if isinstance(described["type"], list):
        return described | {"default": None}
    if field.required:
        return described
    default = field.default_factory() if callable(field.default_factory) else field.default
    return described | {"default": default}


RESULT_SCHEMA: Final = _avro_type(inspect.type_info(Result))
_PARSED: Final = fastavro.parse_schema(RESULT_SCHEMA)


def encode_result(result: Result, schema_id: int) -> bytes:
    """In Confluent's wire format. `schema_id` is the registry's id for `RESULT_SCHEMA`."""
    stream = io.BytesIO()
    stream.write(prefix_of(schema_id))
    fastavro.schemaless_writer(stream, _PARSED, _as_datum(result))
    return stream.getvalue()


def write_results(results: Iterable[Result], stream: BinaryIO) -> None:
    fastavro.writer(stream, _PARSED, map(_as_datum, results), codec="deflate")


def as_result(datum: Any) -> Result:
    """From a decoded message, which this or another version of earmuff wrote."""
    if isinstance(datum, dict) and isinstance(datum.get("extra"), str):
        datum = datum | {"extra": msgspec.json.decode(datum["extra"])}
    return msgspec.convert(datum, Result)


def _as_datum(result: Result) -> dict[str, Any]:
    # JSON leaves out the harms of a song, which has none; in Avro, left out would mean null, "unknown".
    datum = {"harms": result.harms} | result.to_dict()
    if result.extra is not None:
        datum["extra"] = msgspec.json.encode(result.extra).decode()
    return datum

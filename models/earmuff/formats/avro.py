"""Avro, as messages and as files."""

import io
from collections.abc import Callable, Iterable, Iterator
from typing import Any, BinaryIO

import fastavro
import orjson

from earmuff.errors import InputError, RecordError
from earmuff.formats.headers import with_known_names
from earmuff.records.fields import Placed, as_json_types
from earmuff.records.shape import Shape


def avro_decoder(source: str, references: Iterable[tuple[str, str]]) -> Callable[[bytes], Any]:
    named: dict[str, Any] = {}
    for _, reference in references:
        _parse(reference, named)
    schema = _parse(source, named)

    def decode(body: bytes) -> Any:
        stream = io.BytesIO(body)
        value = fastavro.schemaless_reader(stream, schema, None)
        # Avro has no tags, so bytes left over are the only sign of the wrong schema.
        if stream.read(1):
            raise ValueError("bytes are left over")
        return as_json_types(value)

    return decode


def read_avro(stream: BinaryIO, shape: Shape) -> Iterator[Placed]:
    for number, value in enumerate(_values(stream), start=1):
        if isinstance(value, dict):
            yield f"row {number}", with_known_names(value, shape) or value
        else:
            yield f"row {number}", RecordError("wrong_type", "a row must be an Avro record")


def _values(stream: BinaryIO) -> Iterator[Any]:
    try:
        yield from map(as_json_types, fastavro.reader(stream))
    except OSError:
        raise
    except Exception as error:
        raise InputError(f"the Avro file is damaged or cut short ({type(error).__name__})") from None


def _parse(source: str, named: dict[str, Any]) -> Any:
    # Registries hold schemas whose defaults are of the wrong type, and reading never uses a default.
    return fastavro.parse_schema(orjson.loads(source), named, _ignore_default_error=True)

"""The bytes of one message, request or line, as a JSON value."""

from typing import Any, Final

from earmuff.errors import RecordError
from earmuff.formats.framing import unframe
from earmuff.records.json_text import parse_json

AVRO_FILE_MAGIC: Final = b"Obj\x01"


def decode_json(raw: bytes, schema_header: bytes | None = None) -> Any:
    """JSON needs no schema to be read, so a schema's id is passed over."""
    if raw.startswith(b"{") and not schema_header:
        return parse_json(raw)
    if raw.startswith(AVRO_FILE_MAGIC):
        raise RecordError("binary_format", "this is a whole Avro file, which `earmuff score` and `feed` read")
    framed = unframe(raw, schema_header)
    if framed is None:
        return parse_json(raw)
    # A few bytes of Avro can spell a JSON number, so only an object counts.
    if not framed.body.lstrip().startswith(b"{") or not framed.body.rstrip().endswith(b"}"):
        advice = "a worker reads those with --schema-registry"
        raise RecordError("binary_format", f"this looks like Avro or Protobuf; {advice}")
    return parse_json(framed.body)

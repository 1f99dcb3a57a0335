"""The bytes of one message or line, as a JSON value."""

import json
from typing import Any, Final

import orjson

from earmuff.errors import RecordError

CONFLUENT_MAGIC: Final = b"\0"
CONFLUENT_PREFIX_BYTES: Final = 5
AVRO_CONTAINER_MAGIC: Final = b"Obj\x01"


def decode_json(raw: bytes) -> Any:
    try:
        return orjson.loads(raw)
    except orjson.JSONDecodeError:
        pass
    if not raw.startswith((CONFLUENT_MAGIC, AVRO_CONTAINER_MAGIC)):
        return _decode_leniently(raw)
    body = raw[CONFLUENT_PREFIX_BYTES:]
    # A few bytes of Avro can spell a JSON number, so only an object counts.
    if not body.lstrip().startswith(b"{") or not body.rstrip().endswith(b"}"):
        raise RecordError("binary_format", "the value looks like Avro or Protobuf; only JSON is read")
    return decode_json(body)


def _decode_leniently(raw: bytes) -> Any:
    """Read what real producers write and orjson refuses: half an emoji, a byte order mark, NaN for null."""
    try:
        value = json.loads(raw.decode("utf-8-sig", "surrogatepass"), parse_constant=lambda _: None)
        text = json.dumps(value, ensure_ascii=False)
        return orjson.loads(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
    except UnicodeDecodeError as error:
        raise RecordError("invalid_utf8", f"byte {error.start + 1} is not valid UTF-8") from None
    except json.JSONDecodeError as error:
        problem = error.msg.removesuffix(" at")
        raise RecordError("invalid_json", f"invalid JSON: {problem} at character {error.pos + 1}") from None
    except ValueError:
        raise RecordError("invalid_json", "invalid JSON: a number has too many digits") from None
    except RecursionError:
        raise RecordError("too_deep", "the JSON is nested too deeply") from None

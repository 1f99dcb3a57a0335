"""JSON as real producers write it, whether it is a whole message or a string within one."""

import json
from typing import Any

import orjson

from earmuff.errors import RecordError


def parse_json(raw: bytes) -> Any:
    try:
        return orjson.loads(raw)
    except orjson.JSONDecodeError:
        return _parse_leniently(raw)


def without_lone_surrogates(text: str) -> str:
    """Half an emoji, left by cutting a text short, becomes U+FFFD."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _parse_leniently(raw: bytes) -> Any:
    """Read what real producers write and orjson refuses: half an emoji, a byte order mark, NaN for null."""
    try:
        value = json.loads(raw.decode("utf-8-sig", "surrogatepass"), parse_constant=lambda _: None)
        text = json.dumps(value, ensure_ascii=False)
        return orjson.loads(without_lone_surrogates(text))
    except UnicodeDecodeError as error:
        raise RecordError("invalid_utf8", f"byte {error.start + 1} is not valid UTF-8") from None
    except json.JSONDecodeError as error:
        problem = error.msg.removesuffix(" at")
        raise RecordError("invalid_json", f"invalid JSON: {problem} at character {error.pos + 1}") from None
    except ValueError:
        raise RecordError("invalid_json", "invalid JSON: a number has too many digits") from None
    except RecursionError:
        raise RecordError("too_deep", "the JSON is nested too deeply") from None

"""What the output topics hold, as text on a terminal and as JSON Lines elsewhere."""

import sys
from collections.abc import Iterable
from typing import Any

import msgspec
from rich.console import Console
from rich.text import Text

from earmuff.errors import RecordError
from earmuff.formats.framing import Framed, unframe
from earmuff.formats.schemas import decode_framed
from earmuff.result import Result
from earmuff_worker.broker import messages
from earmuff_worker.broker.messages import Incoming
from earmuff_worker.broker.registry import SchemaRegistry
from earmuff_worker.broker.terminal import describe_result, printable
from earmuff_worker.errors import SettingError


def show_messages(found: Iterable[Incoming], registry: SchemaRegistry | None) -> None:
    console = Console()
    for message in found:
        content = _content(message, registry)
        if not sys.stdout.isatty():
            sys.stdout.buffer.write(msgspec.json.encode(content) + b"\n")
            sys.stdout.buffer.flush()
        elif isinstance(content, Result):
            console.print(describe_result(content))
        else:
            console.print(Text(printable("  ".join(f"{name}: {value}" for name, value in content.items()))))


def _content(message: Incoming, registry: SchemaRegistry | None) -> Result | dict[str, Any]:
    key, headers = _text(message.key), dict(message.headers)
    if messages.CAUSE in headers:
        return {
            "cause": _text(headers[messages.CAUSE]),
            "error": _text(headers.get(messages.ERROR)),
            "origin": messages.origin_of(message.headers),
            "key": key,
            "value": _text(message.value),
        }
    if message.value is None:
        return {"deleted": key}
    try:
        if framed := unframe(message.value):
            return _avro_result(framed, registry)
        return msgspec.json.decode(message.value, type=Result)
    except (msgspec.DecodeError, UnicodeDecodeError, RecordError):
        return {"not_a_result": _text(message.value), "key": key}


def _avro_result(framed: Framed, registry: SchemaRegistry | None) -> Result:
    from earmuff.formats.avro_results import as_result

    if registry is None:
        raise SettingError("the topic holds Avro: give --schema-registry")
    return as_result(decode_framed(framed, registry.schemas([framed.schema_id])))


def _text(raw: bytes | None) -> str | None:
    return None if raw is None else raw.decode(errors="backslashreplace")

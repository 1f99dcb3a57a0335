"""What the output topics hold, as text on a terminal and as JSON Lines elsewhere."""

import sys
from collections.abc import Iterable
from typing import Any

import msgspec
from rich.console import Console
from rich.text import Text

from earmuff.result import Result
from earmuff_worker.broker import messages
from earmuff_worker.broker.messages import Incoming
from earmuff_worker.broker.terminal import describe_result, printable


def show_messages(found: Iterable[Incoming]) -> None:
    console = Console()
    for message in found:
        content = _content(message)
        if not sys.stdout.isatty():
            sys.stdout.buffer.write(msgspec.json.encode(content) + b"\n")
            sys.stdout.buffer.flush()
        elif isinstance(content, Result):
            console.print(describe_result(content))
        else:
            console.print(Text(printable("  ".join(f"{name}: {value}" for name, value in content.items()))))


def _content(message: Incoming) -> Result | dict[str, Any]:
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
        return msgspec.json.decode(message.value, type=Result)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return {"not_a_result": _text(message.value), "key": key}


def _text(raw: bytes | None) -> str | None:
    return None if raw is None else raw.decode(errors="backslashreplace")

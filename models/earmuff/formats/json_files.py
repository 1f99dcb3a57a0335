"""JSON Lines, a JSON array, and JSON objects written over several lines."""

import io
import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any, Final

from earmuff.errors import InputError, RecordError
from earmuff.formats.headers import with_known_names
from earmuff.formats.json_value import decode_json
from earmuff.formats.lines import bounded_lines
from earmuff.records.fields import Fields, Placed, find
from earmuff.records.shape import Shape

# Far above the limit on a text, since one object may wrap a whole list of records.
MAX_OBJECT_CHARACTERS: Final = 64_000_000
_CHUNK_CHARACTERS: Final = 1 << 16
_START: Final = re.compile(r'\ufeff?\s*(\{\s*("|\}|$)|\[\s*(\{|\]|$))')
# Everything up to the next bracket outside a string. A string cannot span lines.
_TO_BRACKET: Final = re.compile(r'((?:[^"\[\]{}]++|"(?:[^"\\\n]++|\\.)*+(?:"|\\?\n))*+)([\[\]{}]?)')


def looks_like_json(head: bytes) -> bool:
    return bool(_START.match(head[:1000].decode(json.detect_encoding(head), "ignore")))


def read_json(stream: io.BufferedReader, shape: Shape) -> Iterator[Placed]:
    text = io.TextIOWrapper(stream, json.detect_encoding(stream.peek()), errors="surrogateescape")
    for line, source in _sources(text):
        try:
            if source is None:
                limit = f"{MAX_OBJECT_CHARACTERS:,} characters"
                raise RecordError("too_long", f"one line or object is over the limit of {limit}")
            records = _records(decode_json(source.encode(errors="surrogateescape")), shape)
        except RecordError as error:
            yield f"line {line}", error
        else:
            yield from ((f"line {line}", fields) for fields in records)


def _sources(text: io.TextIOWrapper) -> Iterator[tuple[int, str | None]]:
    """Each record's line number and source, to be decoded alone: a bad one then spoils no other.

    The source is None where it is over the limit.
    """
    line, start = 1, ""
    while (start := text.readline(_CHUNK_CHARACTERS)).isspace():
        line += 1
    chunks = iter(lambda: text.readline(_CHUNK_CHARACTERS), "")
    if start.lstrip().startswith("["):
        return _objects(chain([start], chunks), line)
    lines = bounded_lines(text, MAX_OBJECT_CHARACTERS, start)
    first = next(lines, "")
    if first and first.rstrip().endswith(("{", "[", ",")):
        return _objects(chain([first], chunks), line)
    numbered = enumerate(chain([first], lines), line)
    return ((number, source) for number, source in numbered if source is None or source.strip())


def _objects(chunks: Iterator[str], line: int) -> Iterator[tuple[int, str | None]]:
    """Cut out each outermost object, holding no more than one in memory."""
    pending = io.StringIO()
    depth = open_arrays = characters = line_breaks = 0
    for text, bracket in _bracketed(chunks):
        characters, line_breaks = characters + len(text) + len(bracket), line_breaks + text.count("\n")
        if characters <= MAX_OBJECT_CHARACTERS:
            pending.write(text + bracket)
        inside = depth > 0
        depth = max(0, depth + (bracket == "{") - (bracket == "}"))
        if not bracket or (inside and depth):
            continue
        source = pending.getvalue()
        if not inside:
            open_arrays += (bracket == "[") - (bracket == "]")
        if characters > MAX_OBJECT_CHARACTERS:
            yield line, None
        elif inside:
            yield line, "{" + source
        elif between_objects := source[:-1].strip(", \t\n"):
            yield line + source.count("\n", 0, source.index(between_objects)), f"[{between_objects}]"
        line += line_breaks
        pending, characters, line_breaks = io.StringIO(), 0, 0
    if depth or open_arrays or pending.getvalue().strip(", \t\n"):
        raise InputError(f"the JSON is cut short or has an unclosed bracket, from line {line} on")


def _bracketed(chunks: Iterator[str]) -> Iterator[tuple[str, str]]:
    """Each stretch of text with the bracket that ends it, if any; brackets in strings don't count."""
    # Put before a chunk that begins inside a string: a quote, and the backslash of an escape that was cut.
    reopening = ""
    for chunk in chunks:
        text, scanned = reopening + chunk, 0
        while (match := _TO_BRACKET.match(text, scanned)) and match.end() > scanned:
            yield text[max(scanned, len(reopening)) : match.end(1)], match[2]
            scanned = match.end()
        if scanned == len(text):
            reopening = ""
            continue
        yield text[max(scanned, len(reopening)) :], ""
        backslashes = len(text) - len(text.rstrip("\\"))
        reopening = '"' + "\\" * (backslashes % 2)


def _records(value: Any, shape: Shape) -> list[Fields]:
    page = shape.page_in(value)
    if not all(isinstance(event, dict) for event in (page.events if page else [value])):
        raise RecordError("wrong_type", "a record must be a JSON object")
    if shape.envelope:
        return page.events if page else [value]
    if (named := with_known_names(value, shape)) is not None:
        return [named]
    lists = [
        name for name in value if _list_of_objects(value, (name,)) and with_known_names(value[name][0], shape)
    ]
    return [with_known_names(item, shape) or item for name in lists for item in value[name]] or [value]


def _list_of_objects(value: Fields, names: tuple[str, ...]) -> str | None:
    name, items = find(value, names)
    return name if isinstance(items, list) and items and all(type(item) is dict for item in items) else None

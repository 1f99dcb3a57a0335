"""JSON Lines, a JSON array, and JSON objects written over several lines."""

import io
import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any, Final

from earmuff.errors import InputError, RecordError
from earmuff.formats.headers import column_names
from earmuff.formats.json_value import decode_json
from earmuff.records.fields import Fields, Placed, find
from earmuff.records.shape import Shape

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
            records = _records(decode_json(source.encode(errors="surrogateescape")), shape)
        except RecordError as error:
            yield f"line {line}", error
        else:
            yield from ((f"line {line}", fields) for fields in records)


def _sources(text: io.TextIOWrapper) -> Iterator[tuple[int, str]]:
    """Each record's line number and source, to be decoded alone: a bad one then spoils no other."""
    line, start = 1, ""
    while (start := text.readline(_CHUNK_CHARACTERS)).isspace():
        line += 1
    is_array = start.lstrip().startswith("[")
    if not is_array and not start.endswith("\n"):
        start += text.readline()
    if is_array or start.rstrip().endswith(("{", "[", ",")):
        chunks = chain([start], iter(lambda: text.readline(_CHUNK_CHARACTERS), ""))
        return _objects(chunks, line)
    return ((number, source) for number, source in enumerate(chain([start], text), line) if source.strip())


def _objects(chunks: Iterator[str], line: int) -> Iterator[tuple[int, str]]:
    """Cut out each outermost object, holding no more than one in memory."""
    pending: list[str] = []
    depth = open_arrays = 0
    for text, bracket in _bracketed(chunks):
        pending += text, bracket
        inside = depth > 0
        depth = max(0, depth + (bracket == "{") - (bracket == "}"))
        if not bracket or (inside and depth):
            continue
        source = "".join(pending)
        if inside:
            yield line, "{" + source
        else:
            open_arrays += (bracket == "[") - (bracket == "]")
            if between_objects := source[:-1].strip(", \t\n"):
                yield line + source.count("\n", 0, source.index(between_objects)), f"[{between_objects}]"
        line += source.count("\n")
        pending.clear()
    if depth or open_arrays or "".join(pending).strip(", \t\n"):
        raise InputError(f"the JSON is cut short or has an unclosed bracket, from line {line} on")


def _bracketed(chunks: Iterator[str]) -> Iterator[tuple[str, str]]:
    """Each stretch of text with the bracket that ends it, if any; brackets in strings don't count."""
    rest = ""
    for chunk in chunks:
        rest, scanned = rest + chunk, 0
        while (match := _TO_BRACKET.match(rest, scanned)) and match.end() > scanned:
            yield match[1], match[2]
            scanned = match.end()
        rest = rest[scanned:]
    yield rest, ""


def _records(value: Any, shape: Shape) -> list[Fields]:
    if not isinstance(value, dict):
        raise RecordError("wrong_type", "a record must be a JSON object")
    if shape.envelope:
        return shape.rows_in(value)
    if (named := _named(value, shape)) is not None:
        return [named]
    lists = [name for name in value if _list_of_objects(value, (name,)) and _named(value[name][0], shape)]
    return [_named(item, shape) or item for name in lists for item in value[name]] or [value]


def _list_of_objects(value: Fields, names: tuple[str, ...]) -> str | None:
    name, items = find(value, names)
    return name if isinstance(items, list) and items and all(type(item) is dict for item in items) else None


def _named(fields: Fields, shape: Shape) -> Fields | None:
    """The fields, if one is the text; JSON made from a spreadsheet has that sheet's column names."""
    if shape.has_text(fields):
        return fields
    renamed = dict(zip(column_names(tuple(fields), shape), fields.values(), strict=True))
    return renamed if shape.has_text(renamed) else None

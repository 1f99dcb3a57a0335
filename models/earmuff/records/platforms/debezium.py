"""Debezium's change events, whole or flattened, and the keys that Kafka Connect writes."""

import re
from typing import Any, Final

from earmuff.errors import RecordError
from earmuff.records.fields import Fields
from earmuff.records.json_text import parse_json
from earmuff.records.platforms.content import Content, object_at

# Stands in for a long column that an update left unchanged, so the last result still holds.
UNAVAILABLE_VALUE: Final = "__debezium_unavailable_value"

_STRUCT: Final = re.compile(r"Struct\{(\w+=.*)\}", re.DOTALL)
_NEXT_COLUMN: Final = re.compile(r",(?=\w+=)")
_MONGO_ID_START: Final = re.compile(r'\{\s*"\$|".*"$')
_MONGO_TYPES: Final = ("$oid", "$numberLong", "$numberInt", "$numberDecimal", "$uuid", "$binary", "base64")


def open_debezium(event: Fields) -> Content | None:
    change, prefix = event, ""
    if _has_connect_schema(event):
        change, prefix = ({} if event["payload"] is None else object_at(event, "payload")), "payload."
    operation = change.get("op")
    if operation is None or not _is_envelope(change):
        return _flattened(change, prefix)
    if operation in ("t", "m"):
        return None
    deleted = operation == "d"
    side = "before" if deleted else "after"
    if change.get(side) is None:
        if deleted:
            return Content({}, deleted=True)
        if "updateDescription" in change or "patch" in change:
            advice = "set the connector's capture.mode to change_streams_update_full"
            raise RecordError("no_text", f"the update does not hold the document: {advice}")
    row = object_at(change, side)
    if not isinstance(change[side], str):
        return Content(row, f"{prefix}{side}.", deleted=deleted)
    # Only MongoDB's rows come as strings. Its deletes know a document by `_id` alone.
    document = {name: _without_mongo_type(value) for name, value in row.items()}
    return Content(document, f"{prefix}{side}.", default_id=document.get("_id"), deleted=deleted)


def open_key(key: Any) -> Any:
    """A key's columns or its one value, whichever of Connect's converters wrote it.

    >>> open_key("Struct{id=7,shop=uk}"), open_key({"schema": {"type": "int32"}, "payload": 7})
    ({'id': '7', 'shop': 'uk'}, 7)
    """
    if isinstance(key, dict) and _has_connect_schema(key):
        key = key["payload"]
    if isinstance(key, str) and (struct := _STRUCT.fullmatch(key)):
        key = dict(column.split("=", 1) for column in _NEXT_COLUMN.split(struct[1]))
    if not isinstance(key, dict) or key.keys() != {"id"}:
        return key
    # MongoDB's key calls `_id` "id", and holds it as a string of JSON.
    value = key["id"]
    if isinstance(value, str) and _MONGO_ID_START.match(value):
        value = _without_mongo_type(parse_json(value.encode()))
    return {"id": value, "_id": value}


def _has_connect_schema(event: Fields) -> bool:
    return "schema" in event and "payload" in event


def _is_envelope(change: Fields) -> bool:
    """A flattened row may have a column named "op" too."""
    return "before" in change or "after" in change or isinstance(change.get("source"), dict)


def _flattened(row: Fields, prefix: str) -> Content | None:
    """Heartbeats, transaction markers and schema changes have no envelope either."""
    if row.keys() <= {"ts_ms"} or "ddl" in row or "data_collections" in row:
        return None
    operation = row.get("__op", row.get("op"))
    if operation in ("t", "m"):
        return None
    return Content(row, prefix, deleted=operation == "d" or row.get("__deleted") in ("true", True))


def _without_mongo_type(value: Any) -> Any:
    """`{"$oid": "596e"}` is "596e"."""
    if isinstance(value, dict):
        for name in _MONGO_TYPES:
            if name in value:
                return _without_mongo_type(value[name])
    return value

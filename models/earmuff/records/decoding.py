"""From a row or event to a record. Kafka, HTTP, files, tables and the library all come through here."""

from typing import Any

from earmuff.errors import RecordError
from earmuff.records.record import Deletion, Record
from earmuff.records.shape import Shape
from earmuff.result import Kind, Origin

# None is a skip: an event that holds no post, such as a like or a heartbeat.
Decoded = Record | Deletion | RecordError | None


def decode_row(
    row: Any, shape: Shape, kind: Kind | None, fallback_id: str, origin: Origin | None = None
) -> Decoded:
    """Never raises: what is wrong with a row is returned, so that it affects no other."""
    if isinstance(row, RecordError):
        return row
    try:
        return shape.read(row, kind, fallback_id, origin)
    except Exception as error:
        return as_record_error(error)


def decode_record(row: Any, shape: Shape, kind: Kind | None, fallback_id: str) -> Record | RecordError:
    """For callers that answer row for row, where a delete or a skip has no result to give."""
    decoded = decode_row(row, shape, kind, fallback_id)
    if decoded is None or isinstance(decoded, Deletion):
        return RecordError("no_post", "the event holds no post")
    return decoded


def as_record_error(error: Exception) -> RecordError:
    """Even a failure that nobody foresaw is one record's, or it would stop its partition for good."""
    if isinstance(error, RecordError):
        # A traceback would keep the row alive for as long as the error.
        return error.with_traceback(None)
    if isinstance(error, RecursionError):
        return RecordError("too_deep", "the record is nested too deeply")
    # Not its message, which may quote the text.
    return RecordError("unreadable", f"reading raised {type(error).__name__}")

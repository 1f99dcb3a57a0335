"""What a caller of the library hands over, as records."""

from collections.abc import Iterable, Mapping
from typing import Any, Final

from earmuff.errors import RecordError
from earmuff.records.decoding import decode_record
from earmuff.records.record import Record
from earmuff.records.shape import Shape
from earmuff.result import KINDS, Kind

Given = str | Mapping[str, Any] | Record

_PLAIN: Final = Shape()


def as_records(given: Iterable[Given], kind: Kind | None) -> list[Record]:
    """A bare string is a tweet unless `kind` says otherwise. The first bad record raises, with its number."""
    if isinstance(given, str | bytes | Mapping):
        raise TypeError("score takes a list of records: put a single one in a list")
    # Iterating over a data frame gives its column names, which would be scored as texts.
    if hasattr(type(given), "columns"):
        raise TypeError("score takes a list of records: give a table or data frame to score_table")
    check_kind(kind)
    records, text_field = [], "lyrics" if kind == "song" else "text"
    for number, value in enumerate(given, start=1):
        try:
            if isinstance(value, str):
                value = Record(str(number), kind or "tweet", value, text_field)
            record = value if isinstance(value, Record) else decode_record(value, _PLAIN, kind, str(number))
            if isinstance(record, RecordError):
                raise record
        except RecordError as error:
            raise RecordError(error.cause, f"record {number}: {error}") from None
        records.append(record)
    return records


def check_kind(kind: object) -> None:
    if kind not in (*KINDS, None):
        raise ValueError(f"kind must be 'song' or 'tweet', not {kind!r}")

"""Scoring a data frame or any other Arrow table, with a result row for each row."""

from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import Any, Final, get_args

import msgspec
import pyarrow
from msgspec import inspect

from earmuff.errors import RecordError
from earmuff.formats.columns import as_rows, cells_in
from earmuff.formats.expected_fields import ExpectedFields
from earmuff.formats.headers import NoHeaderError, checked_column_names, require_named_columns
from earmuff.records.decoding import decode_record
from earmuff.records.fields import Fields, as_id, as_json_types, find, is_null
from earmuff.records.given import check_kind
from earmuff.records.json_text import without_lone_surrogates
from earmuff.records.record import Record
from earmuff.records.shape import Shape
from earmuff.result import Category, Kind, Result

BATCH_ROWS: Final = 8_192

_PLAIN_TYPES: Final = {
    inspect.StrType: pyarrow.string(),
    inspect.LiteralType: pyarrow.string(),
    inspect.BoolType: pyarrow.bool_(),
    inspect.IntType: pyarrow.int64(),
    inspect.FloatType: pyarrow.float64(),
}
# A struct's fields are easier to query than a map's keys. What was copied may be anything, so it stays JSON.
_OWN_TYPES: Final = {
    "harms": pyarrow.struct([(harm, pyarrow.float64()) for harm in get_args(Category)]),
    "extra": pyarrow.string(),
}


def _arrow_type(described: inspect.Type) -> pyarrow.DataType:
    match described:
        case inspect.UnionType(types=(without_none, inspect.NoneType())):
            return _arrow_type(without_none)
        case inspect.ListType():
            return pyarrow.list_(_arrow_type(described.item_type))
        case inspect.DictType():
            return pyarrow.map_(pyarrow.string(), _arrow_type(described.value_type))
        case inspect.StructType():
            return pyarrow.struct([(field.name, _arrow_type(field.type)) for field in described.fields])
    return _PLAIN_TYPES[type(described)]


_RESULT_FIELDS: Final = [
    pyarrow.field(field.name, _OWN_TYPES.get(field.name) or _arrow_type(inspect.type_info(field.type)))
    for field in msgspec.structs.fields(Result)
    if field.name not in ("schema", "origin")
]
TABLE_SCHEMA: Final = pyarrow.schema([*_RESULT_FIELDS, ("error", pyarrow.string())])


def score_rows(
    score: Callable[[list[Record]], list[Result]], table: Any, shape: Shape, kind: Kind | None
) -> pyarrow.Table:
    """Only one batch at a time is held as Python objects."""
    check_kind(kind)
    expected, batches, rows_before = ExpectedFields(shape), [], 0
    for rows in _row_batches(table, shape):
        decoded: list[Record | Fields] = []
        for number, row in enumerate(rows, start=rows_before + 1):
            expected.note(row)
            record = decode_record(row, shape, kind, str(number))
            decoded.append(
                record if isinstance(record, Record) else _failed(record, row, shape, kind, number)
            )
        results = score([record for record in decoded if isinstance(record, Record)])
        batches.append(_in_order(decoded, results))
        rows_before += len(rows)
    expected.check()
    return pyarrow.concat_tables(batches) if batches else TABLE_SCHEMA.empty_table()


def _row_batches(table: Any, shape: Shape) -> Iterator[list[Fields]]:
    if hasattr(type(table), "iloc") and hasattr(type(table), "columns"):
        return _pandas_batches(table, shape)
    try:
        reader = pyarrow.RecordBatchReader.from_stream(table)
    except (TypeError, pyarrow.ArrowInvalid) as error:
        advice = "collect a lazy frame first, and give a list or one column to score"
        raise TypeError(
            f"score_table takes a table or data frame, not {type(table).__name__}: {advice}"
        ) from error
    return _arrow_batches(reader, shape)


def _arrow_batches(reader: pyarrow.RecordBatchReader, shape: Shape) -> Iterator[list[Fields]]:
    wanted = _wanted_columns(reader.schema.names, shape)
    rows: list[Fields] = []
    # A source's own batches may have a million rows, or one.
    for batch in reader:
        for start in range(0, batch.num_rows, BATCH_ROWS):
            some = batch.slice(start, BATCH_ROWS)
            rows += as_rows(list(wanted), [cells_in(some.column(index)) for index in wanted.values()])
            if len(rows) >= BATCH_ROWS:
                yield rows
                rows = []
    if rows:
        yield rows


def _pandas_batches(frame: Any, shape: Shape) -> Iterator[list[Fields]]:
    """Not through Arrow, which refuses a whole frame for one number among the strings of any column."""
    if index_columns := [
        name for name in frame.index.names if name is not None and name not in frame.columns
    ]:
        frame = frame.reset_index(index_columns)
    wanted = _wanted_columns([str(name) for name in frame.columns], shape)
    for start in range(0, len(frame), BATCH_ROWS):
        columns = (frame.iloc[start : start + BATCH_ROWS, index] for index in wanted.values())
        yield as_rows(list(wanted), [_pandas_cells(column) for column in columns])


def _pandas_cells(column: Any) -> list[Any]:
    cells = zip(column.tolist(), column.isna().tolist(), strict=True)
    return [None if is_missing else _plain(cell) for cell, is_missing in cells]


def _plain(cell: Any) -> Any:
    if isinstance(cell, str):
        return str(cell) if cell.isascii() else without_lone_surrogates(cell)
    try:
        return as_json_types(cell)
    except RecursionError:
        # Decoding refuses it, for this row alone.
        return cell


def _wanted_columns(header: Sequence[str], shape: Shape) -> dict[str, int]:
    """The place of each column that will be read, by the shape's name for it."""
    if shape.envelope:
        return {name: index for index, name in enumerate(header)}
    names = checked_column_names(header, shape)
    if not any(path in names or path.partition(".")[0] in names for path in shape.lyrics + shape.text):
        raise NoHeaderError(shape)
    require_named_columns(header, shape)
    read = {*shape.paths, *(path.partition(".")[0] for path in shape.paths)}
    return {name: index for index, name in enumerate(names) if name in read}


def _failed(error: RecordError, row: Fields, shape: Shape, kind: Kind | None, number: int) -> Fields:
    """What was not read is unknown, so that no filter on the label or the action passes it as harmless."""
    given = find(row, shape.id)[1]
    try:
        row_id = str(number) if is_null(given) and not shape.envelope else as_id(given) or None
    except RecordError:
        row_id = None
    problem = f"{error.cause}: {error}"
    return {
        "id": row_id,
        "kind": kind or shape.kind,
        "label": "unknown",
        "action": "unjudged",
        "error": problem,
    }


def _in_order(decoded: Sequence[Record | Fields], results: Sequence[Result]) -> pyarrow.Table:
    columns = [pyarrow.array(_values(results, field.name), field.type) for field in _RESULT_FIELDS]
    scored = pyarrow.table([*columns, pyarrow.nulls(len(results), pyarrow.string())], schema=TABLE_SCHEMA)
    failed = [each for each in decoded if not isinstance(each, Record)]
    if not failed:
        return scored
    # The failed rows go after the scored ones, and each row is then taken from its own part.
    places = iter(range(len(results))), iter(range(len(results), len(decoded)))
    order = [next(places[0] if isinstance(each, Record) else places[1]) for each in decoded]
    return pyarrow.concat_tables([scored, pyarrow.Table.from_pylist(failed, TABLE_SCHEMA)]).take(order)


def _values(results: Sequence[Result], name: str) -> Any:
    values = list(map(attrgetter(name), results))
    if name == "extra":
        return [extra and msgspec.json.encode(extra).decode() for extra in values]
    return msgspec.to_builtins(values) if name == "triggers" else values

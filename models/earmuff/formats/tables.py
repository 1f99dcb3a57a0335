"""Rows under a header: the rules that all tables share, and the workbook and Parquet readers."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, zip_longest
from typing import Any, BinaryIO, Final

import msgspec

from earmuff.errors import InputError, RecordError
from earmuff.formats.headers import HEADER_SEARCH_ROWS, NoHeaderError, checked_column_names, find_header
from earmuff.records.fields import Fields, Placed, find
from earmuff.records.shape import Shape

PlacedCells = tuple[str, Sequence[Any] | RecordError]

PARQUET_BATCH_ROWS: Final = 1_000
_SPREADSHEET_DIGITS: Final = 15
_ROUNDED_NUMBER: Final = re.compile(r"\d[.,]\d+E\+\d+")


def read_table(header: Sequence[str], rows: Iterable[PlacedCells], shape: Shape) -> Iterator[Placed]:
    names = checked_column_names(header, shape)
    text_column = next((index for index, name in enumerate(names) if shape.has_text({name: ""})), 0)
    for place, cells in rows:
        if isinstance(cells, RecordError):
            yield place, cells
        elif cells == header or not any(str(cell).strip() for cell in cells):
            continue
        elif len(cells) <= text_column or any(cells[len(names) :]):
            counts = f"the header has {len(names)} cells and this row has {len(cells)}"
            yield place, RecordError("invalid_row", f"{counts}; quote text with separators or line breaks")
        else:
            yield (
                place,
                _with_checked_id(
                    {name: cell for name, cell in zip_longest(names, cells, fillvalue="") if name}, shape
                ),
            )


def _with_checked_id(fields: Fields, shape: Shape) -> Fields | RecordError:
    name, value = find(fields, shape.id)
    if not name or not isinstance(value, str):
        return fields
    fields[name] = value.strip()
    if _ROUNDED_NUMBER.fullmatch(fields[name]):
        return RecordError("wrong_type", "a spreadsheet has rounded the id; format its column as text")
    return fields


def read_workbook(stream: BinaryIO, shape: Shape) -> Iterator[Placed]:
    """Every sheet that has a text column, in order."""
    from python_calamine import CalamineError, CalamineWorkbook

    headed_sheets = 0
    try:
        workbook = CalamineWorkbook.from_filelike(stream)
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            rows = [[_as_typed(cell) for cell in row] for row in sheet]
            with suppress(NoHeaderError):
                top = find_header(([str(cell) for cell in row] for row in rows[:HEADER_SEARCH_ROWS]), shape)
                headed_sheets += 1
                placed = ((f"sheet '{name}', row {number}", row) for number, row in enumerate(rows, start=1))
                yield from read_table([str(cell) for cell in rows[top]], islice(placed, top + 1, None), shape)
    except CalamineError as error:
        raise InputError(f"not a readable workbook: {error}") from None
    if not headed_sheets:
        raise NoHeaderError(shape)


def _as_typed(cell: object) -> str | float:
    """A number too long for a spreadsheet stays a float, so that it is refused as an id."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell)) if abs(cell) < 10**_SPREADSHEET_DIGITS else cell
    return str(cell)


def read_parquet(stream: BinaryIO, shape: Shape) -> Iterator[Placed]:
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        names = checked_column_names(file.schema_arrow.names, shape)
        batches = (batch.rename_columns(names) for batch in file.iter_batches(PARQUET_BATCH_ROWS))
        for number, row in enumerate(chain.from_iterable(batch.to_pylist() for batch in batches), start=1):
            yield f"row {number}", msgspec.to_builtins(row, str_keys=True, enc_hook=str)
    except pyarrow.ArrowException as error:
        raise InputError(f"not a readable Parquet file: {str(error).partition(chr(10))[0]}") from None

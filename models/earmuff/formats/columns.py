"""Arrow's columns as rows, from a Parquet file or from memory."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, BinaryIO, Final

from earmuff.errors import InputError
from earmuff.formats.headers import checked_column_names, require_named_columns
from earmuff.formats.rows import MAX_ROW_CHARACTERS
from earmuff.records.fields import Fields, Placed, as_json_types
from earmuff.records.shape import Shape

if TYPE_CHECKING:
    import pyarrow

PARQUET_BATCH_ROWS: Final = 1_000


def read_parquet(stream: BinaryIO, shape: Shape) -> Iterator[Placed]:
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        require_named_columns(file.schema_arrow.names, shape)
        names = checked_column_names(file.schema_arrow.names, shape)
        for group in map(file.metadata.row_group, range(file.num_row_groups)):
            if group.total_byte_size > max(1, group.num_rows) * MAX_ROW_CHARACTERS:
                raise InputError(f"its rows are over the limit of {MAX_ROW_CHARACTERS:,} bytes each")
        batches = file.iter_batches(PARQUET_BATCH_ROWS)
        rows = (row for batch in batches for row in as_rows(names, list(map(cells_in, batch.columns))))
        for number, row in enumerate(rows, start=1):
            yield f"row {number}", row
    except pyarrow.ArrowException as error:
        raise InputError(f"not a readable Parquet file: {str(error).partition(chr(10))[0]}") from None


def cells_in(column: "pyarrow.Array") -> list[Any]:
    cells: list[Any] = as_json_types(column.to_pylist(maps_as_pydicts="lossy"))
    return cells


def as_rows(names: Sequence[str], columns: Sequence[Sequence[Any]]) -> list[Fields]:
    return [dict(zip(names, cells, strict=True)) for cells in zip(*columns, strict=True)]

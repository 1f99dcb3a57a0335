"""Rows under a header: the rules that CSV files and workbooks share."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Any, Final

from earmuff.errors import RecordError
from earmuff.formats.headers import checked_column_names
from earmuff.records.fields import LARGEST_EXACT_FLOAT, Fields, Placed, find
from earmuff.records.shape import Shape

PlacedCells = tuple[str, Sequence[Any] | RecordError]

MAX_ROW_CHARACTERS: Final = 16_000_000
ROWS_TO_TELL_WHOLE_NUMBERS: Final = 200
_ROUNDED_NUMBER: Final = re.compile(r"\d[.,]\d+[Ee]\+\d+")
_WHOLE_WITH_POINT: Final = re.compile(r"(-?(?:0|[1-9]\d{0,19}))[.,]0+")
_WHOLE_OR_EMPTY: Final = re.compile(r"(?:-?\d+(?:[.,]0+)?)?")


def read_table(header: Sequence[str], rows: Iterable[PlacedCells], shape: Shape) -> Iterator[Placed]:
    return _with_whole_ids(_named_cells(header, rows, shape), shape)


def _named_cells(header: Sequence[str], rows: Iterable[PlacedCells], shape: Shape) -> Iterator[Placed]:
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
            fields = {name: cell for name, cell in zip_longest(names, cells, fillvalue="") if name}
            yield place, _with_checked_id(fields, shape)


def _with_checked_id(fields: Fields, shape: Shape) -> Fields | RecordError:
    name, value = find(fields, shape.id)
    if not name or not isinstance(value, str):
        return fields
    fields[name] = value.strip()
    if _ROUNDED_NUMBER.fullmatch(fields[name]):
        return RecordError("wrong_type", "a spreadsheet has rounded the id; format its column as text")
    return fields


def _with_whole_ids(rows: Iterator[Placed], shape: Shape) -> Iterator[Placed]:
    """A data frame writes the id 101 as 101.0 if its column has a gap. Beside 1.1, though, 1.0 stays."""
    for row in rows:
        if _WHOLE_WITH_POINT.fullmatch(_id_of(row, shape)):
            break
        yield row
        if not _WHOLE_OR_EMPTY.fullmatch(_id_of(row, shape)):
            yield from rows
    else:
        return
    ahead = [row, *islice(rows, ROWS_TO_TELL_WHOLE_NUMBERS)]
    all_whole = all(_WHOLE_OR_EMPTY.fullmatch(_id_of(each, shape)) for each in ahead)
    for place, fields in chain(ahead, rows):
        if all_whole and not isinstance(fields, RecordError):
            name, value = find(fields, shape.id)
            if name and (whole := _WHOLE_WITH_POINT.fullmatch(str(value))):
                # One that has lost digits stays a float, so that it is refused as an id.
                fields[name] = whole[1] if abs(int(whole[1])) < LARGEST_EXACT_FLOAT else float(whole[1])
        yield place, fields


def _id_of(row: Placed, shape: Shape) -> str:
    _, fields = row
    value = None if isinstance(fields, RecordError) else find(fields, shape.id)[1]
    return value if isinstance(value, str) else ""

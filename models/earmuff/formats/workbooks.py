"""Spreadsheet workbooks."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import IO, BinaryIO, Final

from earmuff.errors import InputError
from earmuff.formats.headers import HEADER_SEARCH_ROWS, NoHeaderError, find_header
from earmuff.formats.rows import read_table
from earmuff.records.fields import Placed
from earmuff.records.shape import Shape

MAX_UNPACKED_BYTES: Final = 500_000_000
MAX_EMPTY_CELLS: Final = 10_000_000
_SPREADSHEET_DIGITS: Final = 15
_CHUNK_BYTES: Final = 1 << 20
# A cell that has only a style closes its tag at once.
_FILLED_CELL: Final = re.compile(rb"""[<:]c\s[^<>]*?\br=["']([A-Z]{1,3})(\d{1,9})["'][^<>]*+(?<!/)>""")


def read_workbook(stream: BinaryIO, shape: Shape) -> Iterator[Placed]:
    """Every sheet that has a text column, in order."""
    from python_calamine import CalamineError, CalamineWorkbook

    headed_sheets = 0
    try:
        _check_size(stream)
        stream.seek(0)
        workbook = CalamineWorkbook.from_filelike(stream)
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            rows = ([_as_typed(cell) for cell in row] for row in (sheet.iter_rows() if sheet.start else ()))
            first_rows = list(islice(rows, HEADER_SEARCH_ROWS))
            with suppress(NoHeaderError):
                top = find_header(([str(cell) for cell in row] for row in first_rows), shape)
                headed_sheets += 1
                below = enumerate(chain(first_rows[top + 1 :], rows), start=top + 2)
                placed = ((f"sheet '{name}', row {number}", row) for number, row in below)
                yield from read_table([str(cell) for cell in first_rows[top]], placed, shape)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"not a readable workbook: {error}") from None
    if not headed_sheets:
        raise NoHeaderError(shape)


def _check_size(stream: BinaryIO) -> None:
    """Checked first, since the reader holds a sheet whole, with room for every empty cell."""
    if not zipfile.is_zipfile(stream):
        return
    with zipfile.ZipFile(stream) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith(".xml")]
        if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
            limit = f"{MAX_UNPACKED_BYTES // 10**6} MB"
            raise InputError(f"the workbook unpacks to over the limit of {limit}; save it as CSV")
        for part in parts:
            if "worksheets/" in part.filename:
                _check_sheet(archive.open(part))


def _check_sheet(xml: IO[bytes]) -> None:
    filled, last_row, last_column = 0, 0, b""
    while chunk := xml.read(_CHUNK_BYTES):
        # To the end of a tag, so that none is cut in two.
        chunk += b"".join(islice(iter(lambda: xml.read(1), b">"), 1_000)) + b">"
        if cells := _FILLED_CELL.findall(chunk):
            filled += len(cells)
            last_row = max(last_row, *(int(row) for _, row in cells))
            last_column = max({last_column, *(column for column, _ in cells)}, key=_column_number)
    if last_row * _column_number(last_column) - filled > MAX_EMPTY_CELLS:
        raise InputError(
            f"a sheet reaches column {last_column.decode()} and row {last_row}, with over the limit of "
            f"{MAX_EMPTY_CELLS:,} empty cells between; delete the stray cells, or save it as CSV"
        )


def _column_number(letters: bytes) -> int:
    """A is 1, Z is 26 and AA is 27."""
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number


def _as_typed(cell: object) -> str | float:
    """A number too long for a spreadsheet stays a float, so that it is refused as an id."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell)) if abs(cell) < 10**_SPREADSHEET_DIGITS else cell
    return str(cell)

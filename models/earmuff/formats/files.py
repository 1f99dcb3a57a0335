"""One reader for every form of file. The form is told from the content, so standard input needs no option."""

import gzip
import io
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Final

from earmuff.errors import InputError, RecordError
from earmuff.formats import columns, json_files, text_files, workbooks
from earmuff.formats.expected_fields import ExpectedFields
from earmuff.formats.json_value import AVRO_FILE_MAGIC
from earmuff.records.decoding import decode_row
from earmuff.records.fields import Fields, Placed
from earmuff.records.record import Deletion, Record
from earmuff.records.shape import Shape
from earmuff.result import Kind

if TYPE_CHECKING:
    from rich.progress import Progress

STANDARD_INPUT: Final = Path("-")
HEAD_BYTES: Final = 1 << 20
GZIP_MAGIC: Final = b"\x1f\x8b"
PARQUET_MAGIC: Final = b"PAR1"
WORKBOOK_MAGICS: Final = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True, slots=True)
class Row:
    """`number` counts records from 1, whatever the form; `place` is where an editor shows this one."""

    number: int
    fields: Fields | RecordError
    place: str

    def read(self, shape: Shape, kind: Kind | None) -> Record | Deletion | None:
        decoded = decode_row(self.fields, shape, kind, str(self.number))
        if isinstance(decoded, RecordError):
            raise decoded
        return decoded

    def describe(self, error: RecordError) -> str:
        return f"record {self.number} ({self.place}): {error}"


def read_rows(path: Path, shape: Shape, *, progress: bool = False) -> Iterator[Row]:
    """Stream a file's rows. `progress` draws a bar on standard error."""
    try:
        with ExitStack() as stack:
            bar = stack.enter_context(_progress_bar()) if progress and path != STANDARD_INPUT else None
            placed: Iterator[Placed]
            if path.is_dir():
                names = text_files.lyric_files(path)
                tracked = bar.track(names, description=path.name) if bar else names
                placed = (text_files.read_song(path, name, shape) for name in tracked)
            else:
                placed = _read_stream(_open(path, bar, stack), path, shape, stack)
            yield from _numbered(placed, shape)
    except (InputError, OSError, EOFError, UnicodeError, zlib.error) as error:
        name = "standard input" if path == STANDARD_INPUT else path
        raise InputError(f"{name}: {getattr(error, 'strerror', None) or error}") from None


def _numbered(placed: Iterator[Placed], shape: Shape) -> Iterator[Row]:
    expected = ExpectedFields(shape)
    for number, (place, fields) in enumerate(placed, start=1):
        if not isinstance(fields, RecordError):
            expected.note(fields)
        yield Row(number, fields, place)
    expected.check()


def _progress_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress, TextColumn

    parts = TextColumn("{task.description}", markup=False), *Progress.get_default_columns()[1:]
    return Progress(*parts, console=Console(stderr=True), transient=True, redirect_stdout=False)


def _open(path: Path, bar: "Progress | None", stack: ExitStack) -> io.BufferedReader:
    source: Any = sys.stdin.fileno() if path == STANDARD_INPUT else path
    raw: Any = stack.enter_context(io.FileIO(source, closefd=path != STANDARD_INPUT))
    if bar and path.is_file():
        raw = bar.wrap_file(raw, path.stat().st_size, description=path.name)
    stream = io.BufferedReader(raw, HEAD_BYTES)
    if stream.peek().startswith(GZIP_MAGIC):
        raw = gzip.GzipFile(fileobj=stream)
        return io.BufferedReader(raw, HEAD_BYTES)
    return stream


def _read_stream(stream: io.BufferedReader, path: Path, shape: Shape, stack: ExitStack) -> Iterator[Placed]:
    head = stream.peek()
    if not head:
        return iter(())
    if head.startswith(PARQUET_MAGIC):
        return columns.read_parquet(_seekable(stream, stack), shape)
    if head.startswith(WORKBOOK_MAGICS):
        return workbooks.read_workbook(_seekable(stream, stack), shape)
    if head.startswith(AVRO_FILE_MAGIC):
        from earmuff.formats.avro import read_avro

        return read_avro(stream, shape)
    name = path.name.lower().removesuffix(".gz")
    if name.endswith(text_files.LYRIC_SUFFIXES):
        return text_files.read_table_or_song(stream, path, shape)
    if json_files.looks_like_json(head) or name.endswith((".json", ".jsonl", ".ndjson")):
        return json_files.read_json(stream, shape)
    return text_files.read_delimited(stream, shape)


def _seekable(stream: io.BufferedReader, stack: ExitStack) -> BinaryIO:
    """These forms keep their index at the end, so a pipe or a gzip stream is copied to disk first."""
    if stream.seekable() and not isinstance(stream.raw, gzip.GzipFile):
        return stream
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(stream, copy)
    copy.seek(0)
    return copy

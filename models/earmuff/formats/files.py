"""One reader for every form of file. The form is told from the content, so standard input needs no option."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final

from earmuff.errors import InputError, RecordError
from earmuff.formats import json_files, tables, text_files
from earmuff.records.decoding import decode_row
from earmuff.records.fields import Fields, Placed, find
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
                placed = _read_stream(_open(path, bar, stack), path, shape)
            yield from _numbered(placed, shape)
    except (InputError, OSError, EOFError, UnicodeError, zlib.error) as error:
        name = "standard input" if path == STANDARD_INPUT else path
        raise InputError(f"{name}: {getattr(error, 'strerror', None) or error}") from None


def _numbered(placed: Iterator[Placed], shape: Shape) -> Iterator[Row]:
    """One song may lack its lyrics, but a whole file without any has them under another name."""
    text_seen, textless = shape.envelope is not None, 0
    for number, (place, fields) in enumerate(placed, start=1):
        if not text_seen and not isinstance(fields, RecordError):
            text_seen = shape.has_text(fields) or find(fields, shape.instrumental)[1] is True
            textless += 1
        yield Row(number, fields, place)
    if not text_seen and textless > 1:
        raise InputError(f"no record has a text field: {shape.text_hint}")


def _progress_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress, TextColumn

    columns = TextColumn("{task.description}", markup=False), *Progress.get_default_columns()[1:]
    return Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)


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


def _read_stream(stream: io.BufferedReader, path: Path, shape: Shape) -> Iterator[Placed]:
    head = stream.peek()
    if not head:
        return iter(())
    if head.startswith(PARQUET_MAGIC):
        return tables.read_parquet(_seekable(stream), shape)
    if head.startswith(WORKBOOK_MAGICS):
        return tables.read_workbook(_seekable(stream), shape)
    name = path.name.lower().removesuffix(".gz")
    if name.endswith(text_files.LYRIC_SUFFIXES):
        return text_files.read_table_or_song(stream, path, shape)
    if json_files.looks_like_json(head) or name.endswith((".json", ".jsonl", ".ndjson")):
        return json_files.read_json(stream, shape)
    return text_files.read_delimited(stream, shape)


def _seekable(stream: io.BufferedReader) -> io.BufferedReader | io.BytesIO:
    """These forms keep their index at the end, so a pipe or a gzip stream has to be read whole."""
    if stream.seekable() and not isinstance(stream.raw, gzip.GzipFile):
        return stream
    return io.BytesIO(stream.read())

"""CSV, TSV and lyric files, in whichever encoding they were saved."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice, tee
from pathlib import Path
from typing import Any, Final

from earmuff.errors import InputError, RecordError
from earmuff.formats.headers import HEADER_SEARCH_ROWS, NoHeaderError, find_header, require_named_columns
from earmuff.formats.lines import bounded_lines
from earmuff.formats.rows import MAX_ROW_CHARACTERS, PlacedCells, read_table
from earmuff.records.fields import Fields, Placed
from earmuff.records.record import MAX_TEXT_CHARACTERS
from earmuff.records.shape import Shape

LYRIC_SUFFIXES: Final = (".txt", ".lrc")
ENCODINGS: Final = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
# The first never occurs in text: it reads a file of one column, whose commas need no quotes.
SEPARATORS: Final = "\x1f,;\t|"
_UNDECODED: Final = re.compile("[\udc80-\udcff]")

# Far above the limit on a text, which then refuses a long cell in its own words.
csv.field_size_limit(MAX_ROW_CHARACTERS // 2)


def read_delimited(stream: io.BufferedReader, shape: Shape) -> Iterator[Placed]:
    return _read_lines(_lines(stream), shape)


def read_table_or_song(stream: io.BufferedReader, path: Path, shape: Shape) -> Iterator[Placed]:
    """Spreadsheets save tables as .txt too; without a header, the file is one song."""
    lines, kept = tee(_lines(stream))
    try:
        return _read_lines(lines, shape, only_if_sure=True)
    except NoHeaderError:
        return iter([(path.name, _song(Path(path.name), kept, shape))])


def lyric_files(folder: Path) -> list[Path]:
    names = sorted(
        path.relative_to(folder)
        for path in folder.rglob("[!.]*")
        if path.suffix.lower() in LYRIC_SUFFIXES and path.is_file()
    )
    if not names:
        raise InputError(f"the folder holds no {' or '.join(LYRIC_SUFFIXES)} files")
    return names


def read_song(folder: Path, name: Path, shape: Shape) -> Placed:
    try:
        with io.BufferedReader(io.FileIO(folder / name), 1 << 18) as stream:
            return str(name), _song(name, _lines(stream), shape)
    except (OSError, UnicodeError) as error:
        return str(name), RecordError("invalid_row", f"the file cannot be read: {error}")


def _song(name: Path, lines: Iterator[str | None], shape: Shape) -> Fields | RecordError:
    lyrics = ""
    for line in lines:
        # Twice the limit, since a line end may be two characters here and one in the record.
        if line is None or len(lyrics := lyrics + line) > 2 * MAX_TEXT_CHARACTERS:
            return RecordError(
                "too_long", f"the text is over the limit of {MAX_TEXT_CHARACTERS:,} characters"
            )
    song = {shape.id[0]: name.as_posix(), (shape.lyrics + shape.text)[0]: re.sub(r"\r\n?", "\n", lyrics)}
    if name.parent.name:
        song["album"] = name.parent.as_posix()
    return _encoding_error(song.values()) or song


def _lines(stream: "io.BufferedReader[Any]") -> Iterator[str | None]:
    import chardet

    head = stream.peek()
    encoding = chardet.detect(head, max_bytes=len(head) or 1, include_encodings=ENCODINGS)["encoding"]
    text = io.TextIOWrapper(stream, encoding or "utf-8", errors="surrogateescape", newline="")
    return bounded_lines(text, MAX_ROW_CHARACTERS)


def _read_lines(lines: Iterator[str | None], shape: Shape, *, only_if_sure: bool = False) -> Iterator[Placed]:
    lines, first_lines = tee(lines)
    readings = (
        _cells_of((line or "")[:10_000], separator)
        for line in islice(first_lines, HEADER_SEARCH_ROWS)
        for separator in SEPARATORS
    )
    top, choice = divmod(find_header(readings, shape, only_if_sure=only_if_sure), len(SEPARATORS))
    rows = _split(islice(lines, top, None), SEPARATORS[choice], top)
    place, header = next(rows)
    if isinstance(header, RecordError):
        raise InputError(f"the header ({place}): {header}")
    require_named_columns(header, shape)
    return read_table(header, rows, shape)


def _split(lines: Iterator[str | None], separator: str, lines_above: int) -> Iterator[PlacedCells]:
    feed = _RowFeed(lines, lines_above)
    # Strict, or a stray quote would silently swallow the rows after it.
    reader = csv.reader(feed, delimiter=separator, strict=True)
    width = 0
    while True:
        first, source = feed.start_row()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = None
        except RecordError as error:
            yield feed.place, error
            continue
        place = feed.place
        if cells is not None:
            width = width or len(cells)
            yield place, _encoding_error(cells) or cells
            continue
        # Many exports never quote. If each line is a whole row by itself, the quote was part of a text.
        rows = {number: _cells_of(line, separator) for number, line in enumerate(source, first)}
        if all(len(row) in (0, width) for row in rows.values()):
            yield from ((f"line {number}", _encoding_error(row) or row) for number, row in rows.items())
        else:
            yield place, RecordError("invalid_row", 'a quote is not closed; in a quoted cell, write " as ""')


class _RowFeed:
    """Hands lines to the CSV reader, and keeps those of the row that it is reading."""

    def __init__(self, lines: Iterator[str | None], lines_above: int) -> None:
        self._lines = lines
        self._first = self._last = lines_above
        self._row: list[str] = []
        self._characters = 0

    def start_row(self) -> tuple[int, list[str]]:
        """The number of the row's first line, and the list that its lines will be put in."""
        self._first, self._row, self._characters = self._last + 1, [], 0
        return self._first, self._row

    @property
    def place(self) -> str:
        return f"line {self._first}" if self._first == self._last else f"lines {self._first} to {self._last}"

    def __iter__(self) -> "_RowFeed":
        return self

    def __next__(self) -> str:
        line = next(self._lines)
        self._last += 1
        self._characters += len(line or "")
        if line is None or self._characters > MAX_ROW_CHARACTERS:
            raise RecordError("too_long", f"the row is over the limit of {MAX_ROW_CHARACTERS:,} characters")
        self._row.append(line)
        return line


def _cells_of(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, strict=True))
    except csv.Error:
        return line.rstrip("\r\n").split(separator)


def _encoding_error(texts: Iterable[str]) -> RecordError | None:
    if any(not text.isascii() and _UNDECODED.search(text) for text in texts):
        return RecordError("invalid_utf8", "not in the same encoding as the file's start; save it as UTF-8")
    return None

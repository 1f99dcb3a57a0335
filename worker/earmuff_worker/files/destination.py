"""Writing a file without harm to an input, or to the output of an earlier run."""

import os
import secrets
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Final

from earmuff.errors import InputError

STANDARD_INPUT_FD: Final = 0
STANDARD_OUTPUT_FD: Final = 1


def refuse_to_overwrite(output: Path | None, inputs: Iterable[Path | None]) -> None:
    """Compares files, not names, so links and redirections are seen through.

    No `output` means standard output, and the input `-` is standard input.
    """
    written = _identity(output or STANDARD_OUTPUT_FD)
    read = (_identity(STANDARD_INPUT_FD if str(path) == "-" else path) for path in inputs if path)
    if written and written in read:
        raise InputError(f"{output or 'standard output'}: writing there would overwrite the input")


@contextmanager
def written_aside(path: Path) -> Iterator[BinaryIO]:
    """What is written takes the place of `path` only if the block ends well."""
    if path.exists() and not path.is_file():
        # A named pipe or a device holds nothing to lose, and must not be replaced by a file.
        with path.open("wb") as stream:
            yield stream
        return
    target = path.resolve()
    partial = target.with_name(f".earmuff-{secrets.token_hex(4)}.partial")
    try:
        with _create_like(target, partial) as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _create_like(target: Path, partial: Path) -> BinaryIO:
    """A rename would pass over the old file's permissions, so they are honoured and kept here."""
    if target.exists() and not os.access(target, os.W_OK):
        raise InputError(f"{target}: the file is read-only")
    try:
        stream = partial.open("xb")
    except OSError as error:
        raise InputError(f"{target}: cannot write in its folder: {error.strerror}") from None
    if target.exists():
        shutil.copymode(target, partial)
    return stream


def _identity(file: Path | int) -> tuple[int, int] | None:
    """None for what is absent, and for a terminal or pipe, which may well be both read and written."""
    try:
        status = os.fstat(file) if isinstance(file, int) else file.stat()
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None

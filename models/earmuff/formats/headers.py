"""Column names as people write them, and the header's place among a sheet's first rows."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Final

from earmuff.errors import InputError
from earmuff.records.shape import Shape

HEADER_SEARCH_ROWS: Final = 30
_SEPARATORS: Final = re.compile(r"[\s_\-\ufeff]+")


class NoHeaderError(InputError):
    def __init__(self, shape: Shape) -> None:
        super().__init__(f"no header names a text column: {shape.text_hint}")


@lru_cache(maxsize=256)
def column_names(header: tuple[str, ...], shape: Shape) -> list[str]:
    """'Track ID' becomes track_id, or the shape's own spelling of that name."""
    known = {_SEPARATORS.sub("", path).lower(): path for path in reversed(shape.paths)}
    snakes = (_SEPARATORS.sub("_", name).strip("_").lower() for name in header)
    return [known.get(snake.replace("_", ""), snake) for snake in snakes]


def checked_column_names(header: Sequence[str], shape: Shape) -> list[str]:
    names = column_names(tuple(header), shape)
    for name in shape.paths:
        if names.count(name) > 1:
            raise InputError(f"more than one column is named '{name}'; rename the others")
    return names


def find_header(candidates: Iterable[Sequence[str]], shape: Shape, *, only_if_sure: bool = False) -> int:
    """The index of the likeliest header. A title may say 'Lyrics' too, so one known name settles nothing."""
    likeliest = None
    for index, cells in enumerate(candidates):
        names = dict.fromkeys(column_names(tuple(cells), shape))
        if shape.has_text(names):
            if len(names.keys() & shape.paths) > 1:
                return index
            likeliest = index if likeliest is None else likeliest
    if likeliest is None or only_if_sure:
        raise NoHeaderError(shape)
    return likeliest

"""Column names as people write them, and the header's place among a sheet's first rows."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice
from typing import Final

from earmuff.errors import InputError
from earmuff.records.fields import Fields, Paths
from earmuff.records.shape import Shape

HEADER_SEARCH_ROWS: Final = 30
NAMES_LISTED: Final = 50
_SEPARATORS: Final = re.compile(r"[\s_\-\ufeff]+")


class NoHeaderError(InputError):
    def __init__(self, shape: Shape) -> None:
        super().__init__(f"no header names a text column: {shape.text_hint}")


class MissingFieldError(InputError):
    """A field option is probably mistyped. To go on would pass, say, an unread flag off as agreement."""

    def __init__(self, missing: Paths, present: Iterable[str]) -> None:
        names = [repr(name[:100]) for name in islice(filter(None, present), NAMES_LISTED)]
        super().__init__(f"no row has {' or '.join(map(repr, missing))}; the columns are {', '.join(names)}")


@lru_cache(maxsize=256)
def column_names(header: tuple[str, ...], shape: Shape) -> list[str]:
    """'Track ID' becomes track_id, or the shape's own spelling of that name."""
    columns = (*shape.paths, *(path.partition(".")[0] for path in shape.paths))
    known = {_SEPARATORS.sub("", column).lower(): column for column in reversed(columns)}
    snakes = (_SEPARATORS.sub("_", name).strip("_").lower() for name in header)
    return [known.get(snake.replace("_", ""), snake) for snake in snakes]


def checked_column_names(header: Sequence[str], shape: Shape) -> list[str]:
    names = column_names(tuple(header), shape)
    for name in shape.paths:
        if names.count(name) > 1:
            raise InputError(f"more than one column is named '{name}'; rename the others")
    return names


def require_named_columns(header: Sequence[str], shape: Shape) -> None:
    """A dotted path need only begin with a column. Whether the rest is there, only the rows can tell."""
    names = column_names(tuple(header), shape)
    missing = tuple(path for path in shape.named if path not in names and path.partition(".")[0] not in names)
    if missing and not shape.envelope:
        raise MissingFieldError(missing, header)


def with_known_names(fields: Fields, shape: Shape) -> Fields | None:
    """The fields, if one is the text; what was exported from a table has that table's column names."""
    if shape.has_text(fields):
        return fields
    renamed = dict(zip(column_names(tuple(fields), shape), fields.values(), strict=True))
    return renamed if shape.has_text(renamed) else None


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

"""One row may lack a field, but if all of them do, the input has it under another name."""

from itertools import islice
from typing import Any, Final

from earmuff.errors import InputError, RecordError
from earmuff.formats.headers import NAMES_LISTED, MissingFieldError
from earmuff.records.fields import Fields, find
from earmuff.records.shape import Shape

_NOTHING: Final[Fields] = {}


class ExpectedFields:
    """Watches rows go by for a text, and for each field that an option names."""

    def __init__(self, shape: Shape) -> None:
        self._shape = shape
        self._text_seen = shape.envelope is not None
        self._textless_rows = 0
        self._missing = shape.named
        self._present: dict[str, Any] = {}

    def note(self, row: Fields) -> None:
        if not self._text_seen:
            self._text_seen = self._shape.has_text(row) or find(row, self._shape.instrumental)[1] is True
            self._textless_rows += 1
        if self._missing:
            post = self._unwrapped(row)
            self._missing = tuple(
                path for path in self._missing if not find(post, (path,))[0] and not find(row, (path,))[0]
            )
            if len(self._present) < NAMES_LISTED:
                self._present |= dict.fromkeys(islice(post, NAMES_LISTED))

    def check(self) -> None:
        """Call after the last row."""
        if not self._text_seen and self._textless_rows > 1:
            raise InputError(f"no record has a text field: {self._shape.text_hint}")
        if self._missing and self._present:
            raise MissingFieldError(self._missing, self._present)

    def _unwrapped(self, row: Fields) -> Fields:
        if not self._shape.envelope:
            return row
        try:
            content = self._shape.envelope(row)
        except (RecordError, RecursionError):
            return _NOTHING
        return content.fields if content and not content.deleted else _NOTHING

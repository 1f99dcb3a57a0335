"""One song or tweet, whatever shape or file it came in."""

from typing import Any, Final

import msgspec

from earmuff.errors import RecordError
from earmuff.result import Kind, Origin

MAX_TEXT_CHARACTERS: Final = 100_000


class Attachment(msgspec.Struct, frozen=True, gc=False):
    """More text that a post shows, such as alt text, a link card or a quoted post. `field` is its path."""

    field: str
    text: str


class Record(msgspec.Struct, frozen=True, gc=False):
    """`text` is as the input had it, markup and all; `text_field` and `title_field` say where it was."""

    id: str
    kind: Kind
    text: str
    text_field: str = "text"
    title: str = ""
    title_field: str = "title"
    language: str | None = None
    declared_explicit: bool | None = None
    instrumental: bool = False
    extra: dict[str, Any] | None = None
    origin: Origin | None = None
    attachments: tuple[Attachment, ...] = ()

    def __post_init__(self) -> None:
        if len(self.text) > MAX_TEXT_CHARACTERS or len(self.title) > MAX_TEXT_CHARACTERS:
            longest = max(len(self.text), len(self.title))
            raise RecordError(
                "too_long", f"the text has {longest:,} characters; the limit is {MAX_TEXT_CHARACTERS:,}"
            )


class Deletion(msgspec.Struct, frozen=True, gc=False):
    """The source has deleted this song or tweet."""

    id: str
    kind: Kind

"""One song or tweet, whatever shape or file it came in."""

from typing import Any, Final

import msgspec

from earmuff.errors import RecordError
from earmuff.result import Kind, Origin

MAX_TEXT_CHARACTERS: Final = 100_000
MAX_ATTACHMENTS: Final = 200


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

    @property
    def characters(self) -> int:
        """Of the text and the attachments together."""
        if not self.attachments:
            return len(self.text)
        return len(self.text) + sum(len(attachment.text) for attachment in self.attachments)

    def __post_init__(self) -> None:
        if len(self.attachments) > MAX_ATTACHMENTS:
            raise RecordError("too_long", f"the post has more than {MAX_ATTACHMENTS} attached texts")
        if (longest := max(self.characters, len(self.title))) > MAX_TEXT_CHARACTERS:
            raise RecordError(
                "too_long", f"the text has {longest:,} characters; the limit is {MAX_TEXT_CHARACTERS:,}"
            )


class Deletion(msgspec.Struct, frozen=True, gc=False):
    """The source has deleted this song or tweet."""

    id: str
    kind: Kind

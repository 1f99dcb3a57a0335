"""Mastodon: a status by itself, an event of the streaming API, or a moderator's webhook."""

from typing import Final

from earmuff.errors import RecordError
from earmuff.records.fields import Fields, find
from earmuff.records.platforms.content import Content, object_at, texts_at

_NEW_OR_EDITED: Final = ("update", "status.update", "status.created", "status.updated")
# Where WebSockets, server-sent events and webhooks put what an event is about.
_BODIES: Final = ("payload", "data", "object")
_SHOWN: Final = (
    "spoiler_text",
    "media_attachments.*.description",
    "card.title",
    "card.description",
    "poll.options.*.title",
)
_SHOWN_WITH_QUOTE: Final = (*_SHOWN, *(f"quote.quoted_status.{pattern}" for pattern in ("content", *_SHOWN)))


def open_mastodon(event: Fields) -> Content | None:
    if "event" not in event:
        return _status(event, "")
    if event["event"] not in (*_NEW_OR_EDITED, "delete"):
        return None
    path, body = find(event, _BODIES)
    if path is None or body is None:
        raise RecordError("no_text", "not a Mastodon event: it has no 'payload'")
    if event["event"] == "delete":
        return Content({}, id=body, deleted=True)
    return _status(object_at(event, path), f"{path}.")


def _status(status: Fields, prefix: str) -> Content:
    """A boost has an id of its own, and shows all of the status that it boosts."""
    if isinstance(boosted := status.get("reblog"), dict):
        return Content(status, prefix, attachments=texts_at(boosted, _SHOWN_WITH_QUOTE, f"{prefix}reblog."))
    return Content(status, prefix, attachments=texts_at(status, _SHOWN_WITH_QUOTE, prefix))

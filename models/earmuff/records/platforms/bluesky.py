"""Bluesky's Jetstream: the frames of its second version, their payloads alone, and the first version."""

from typing import Final

from earmuff.errors import RecordError
from earmuff.records.fields import Fields
from earmuff.records.platforms.content import Content, object_at, texts_at

POSTS: Final = "app.bsky.feed.post"
_MESSAGE_TYPES: Final = "network.bsky.jetstream.subscribeEvents#"
_EMBEDDED: Final = ("images.*.alt", "items.*.alt", "alt", "external.title", "external.description")
# A post that quotes another keeps its own media one step further down.
_SHOWN: Final = (*_EMBEDDED, *(f"media.{pattern}" for pattern in _EMBEDDED))


def open_jetstream(event: Fields) -> Content | None:
    message, prefix = (object_at(event, "payload"), "payload.") if "payload" in event else (event, "")
    if "did" not in message:
        if event.get("$type") == "error" or str(message.get("$type")).startswith(_MESSAGE_TYPES):
            return None
        raise RecordError("no_text", "not a Jetstream event: it has no 'did'")
    commit = message
    if isinstance(message.get("commit"), dict):
        commit, prefix = message["commit"], f"{prefix}commit."
    if commit.get("collection") != POSTS:
        return None
    if not commit.get("rkey"):
        raise RecordError("no_id", "the commit has no 'rkey'")
    uri = f"at://{message['did']}/{POSTS}/{commit['rkey']}"
    if commit.get("operation") == "delete":
        return Content({}, id=uri, deleted=True)
    post, prefix = object_at(commit, "record"), f"{prefix}record."
    attachments = texts_at(post, ["tags.*"], prefix)
    if isinstance(embed := post.get("embed"), dict):
        attachments += texts_at(embed, _SHOWN, f"{prefix}embed.")
    return Content(post, prefix, id=uri, attachments=attachments)

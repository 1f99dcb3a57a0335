"""Where each source puts the post or row within an event. None means that the event holds none."""

from typing import Any, Final, NamedTuple

from earmuff.errors import RecordError
from earmuff.records.fields import Fields, find

_X_NOTICES: Final = (
    "delete limit scrub_geo status_withheld user_withheld user_delete user_undelete user_protect withheld"
    " user_unprotect user_suspend user_unsuspend user_profile_modification drop undrop tweet_edit"
    " disconnect warning error errors info meta"
)
X_NOTICES: Final = frozenset(_X_NOTICES.split())
BLUESKY_POSTS: Final = "app.bsky.feed.post"


class Content(NamedTuple):
    """`fields` lie at the path `prefix` in the event. `id` is set where it lies outside them."""

    fields: Fields
    prefix: str = ""
    id: Any = None
    deleted: bool = False


def open_x_v1(event: Fields) -> Content | None:
    _, deleted_id = find(event, ("delete.status.id_str", "delete.status.id"))
    if deleted_id is not None:
        return Content({}, id=deleted_id, deleted=True)
    return None if _is_notice(event) else Content(event)


def open_x_v2(event: Fields) -> Content | None:
    post, prefix = (_object_at(event, "data"), "data.") if "data" in event else (event, "")
    _, deleted_id = find(post, ("delete.tweet.id",))
    if deleted_id is not None:
        return Content({}, id=deleted_id, deleted=True)
    if _is_notice(post):
        return None
    # A retweet's own text is cut short; the whole is in the expansion, if that was asked for.
    references = _objects_in(event, f"{prefix}referenced_tweets").values()
    retweeted = [reference.get("id") for reference in references if reference.get("type") == "retweeted"]
    for index, original in _objects_in(event, "includes.tweets").items():
        if original.get("id") in retweeted:
            whole = {name: original.get(name) for name in ("text", "note_tweet")}
            return Content(post | whole, f"includes.tweets.{index}.")
    return Content(post, prefix)


def open_jetstream(event: Fields) -> Content | None:
    if "did" not in event:
        raise RecordError("no_text", "not a Jetstream event: it has no 'did'")
    if find(event, ("commit.collection",))[1] != BLUESKY_POSTS:
        return None
    commit = _object_at(event, "commit")
    if not commit.get("rkey"):
        raise RecordError("no_id", "the commit has no 'rkey'")
    uri = f"at://{event['did']}/{BLUESKY_POSTS}/{commit['rkey']}"
    if commit.get("operation") == "delete":
        return Content({}, id=uri, deleted=True)
    return Content(_object_at(event, "commit.record"), "commit.record.", uri)


def open_debezium(event: Fields) -> Content | None:
    change, prefix = without_connect_schema(event)
    if "op" not in change:
        # Heartbeats, transaction markers and schema changes; anything else is a row already flattened.
        if change.keys() <= {"ts_ms"} or "ddl" in change or "data_collections" in change:
            return None
        return Content(change, prefix, deleted=change.get("__deleted") in ("true", True))
    if change["op"] in ("t", "m"):
        return None
    deleted = change["op"] == "d"
    path = prefix + ("before" if deleted else "after")
    return Content(_object_at(event, path), f"{path}.", deleted=deleted)


def posts_of_page(event: Fields) -> list[Fields]:
    """X's search and timeline replies list many posts. Each becomes an event of its own."""
    name, posts = find(event, ("data", "statuses"))
    if not isinstance(posts, list) or not posts:
        return [event]
    return [event | {"data": post} for post in posts] if name == "data" else posts


def without_connect_schema(event: Fields) -> tuple[Fields, str]:
    if "schema" in event and "payload" in event:
        return ({} if event["payload"] is None else _object_at(event, "payload")), "payload."
    return event, ""


def _is_notice(event: Fields) -> bool:
    return bool(event) and event.keys() <= X_NOTICES


def _object_at(event: Fields, path: str) -> Fields:
    _, value = find(event, (path,))
    if not isinstance(value, dict):
        raise RecordError("wrong_type", f"'{path}' must be one JSON object")
    return value


def _objects_in(event: Fields, path: str) -> dict[int, Fields]:
    _, items = find(event, (path,))
    if not isinstance(items, list):
        return {}
    return {index: item for index, item in enumerate(items) if isinstance(item, dict)}

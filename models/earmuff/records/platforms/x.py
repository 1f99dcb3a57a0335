"""X's API v1.1 and v2. Version 2 has two spellings, one with "tweet" and one with "post"."""

from collections.abc import Iterator
from typing import Any, Final

from earmuff.records.fields import Fields, Paths, find
from earmuff.records.platforms.content import Content, object_at, texts_at, values_at
from earmuff.records.record import Attachment

V1_TEXT: Final = ("extended_tweet.full_text", "full_text", "text")
V2_TEXT: Final = ("note_tweet.text", "note_post.text", "text")

_NOTICES: Final = frozenset(
    "delete limit scrub_geo status_withheld user_withheld user_delete user_undelete user_protect withheld"
    " user_unprotect user_suspend user_unsuspend user_profile_modification drop undrop tweet_edit post_edit"
    " disconnect warning error errors info meta".split()
)
_V1_SHOWN: Final = (
    "extended_entities.media.*.ext_alt_text",
    "extended_entities.media.*.description",
    "entities.urls.*.unwound.title",
    "entities.urls.*.unwound.description",
    "entities.polls.*.options.*.text",
)
# twarc's flattening puts the media and the poll in the post. The API puts them in `includes`.
_V2_SHOWN: Final = (
    "entities.urls.*.title",
    "entities.urls.*.description",
    "attachments.media.*.alt_text",
    "attachments.poll.options.*.label",
)

# A post, and the prefix of the paths within it.
Located = tuple[Fields, str]


def open_x_v1(event: Fields) -> Content | None:
    if _is_notice(event):
        return _deletion(event, ("delete.status.id_str", "delete.status.id"))
    shown, prefix = event, ""
    if isinstance(event.get("retweeted_status"), dict):
        shown, prefix = event["retweeted_status"], "retweeted_status."
    attachments = _v1_attachments(shown, prefix)
    if isinstance(quoted := shown.get("quoted_status"), dict):
        prefix += "quoted_status."
        attachments += _whole_text(quoted, V1_TEXT, prefix) + _v1_attachments(quoted, prefix)
    return Content(event, attachments=attachments)


def open_x_v2(event: Fields) -> Content | None:
    post, prefix = (object_at(event, "data"), "data.") if "data" in event else (event, "")
    if _is_notice(post):
        return _deletion(post, ("delete.tweet.id", "delete.post.id"))
    shown = post
    # A retweet's own text is cut short; the whole is in the expansion, if that was asked for.
    if original := _referenced(event, (post, prefix), "retweeted"):
        shown, prefix = original
        post = post | {name: shown.get(name) for name in ("text", "note_tweet", "note_post")}
    attachments = _v2_attachments(event, shown, prefix)
    if quotation := _referenced(event, (shown, prefix), "quoted"):
        quoted, its_prefix = quotation
        attachments += _whole_text(quoted, V2_TEXT, its_prefix) + _v2_attachments(event, quoted, its_prefix)
    return Content(post, prefix, attachments=attachments)


def _deletion(notice: Fields, id_paths: Paths) -> Content | None:
    """From a stream's notice, or from a row of a batch compliance job."""
    _, post_id = find(notice, id_paths)
    if post_id is not None:
        return Content({}, id=post_id, deleted=True)
    # With this reason the post stays, and only its location goes.
    if notice.get("action") == "delete" and notice.get("reason") != "scrub_geo":
        return Content(notice, deleted=True)
    return None


def _is_notice(event: Fields) -> bool:
    if "delete" in event or event.get("action") in ("delete", "rehydrate"):
        return find(event, V1_TEXT)[0] is None
    return bool(event) and event.keys() <= _NOTICES


def _whole_text(post: Fields, paths: Paths, prefix: str) -> tuple[Attachment, ...]:
    return texts_at(post, paths, prefix)[:1]


def _v1_attachments(post: Fields, prefix: str) -> tuple[Attachment, ...]:
    if isinstance(whole := post.get("extended_tweet"), dict):
        return texts_at(whole, _V1_SHOWN, f"{prefix}extended_tweet.")
    return texts_at(post, _V1_SHOWN, prefix)


def _v2_attachments(event: Fields, post: Fields, prefix: str) -> tuple[Attachment, ...]:
    attachments = texts_at(post, _V2_SHOWN, prefix)
    if "attachments" in post:
        for media, at in _included(event, "media", "media_key", find(post, ("attachments.media_keys",))[1]):
            attachments += texts_at(media, ["alt_text"], at)
        for poll, at in _included(event, "polls", "id", find(post, ("attachments.poll_ids",))[1]):
            attachments += texts_at(poll, ["options.*.label"], at)
    return attachments


def _referenced(event: Fields, post: Located, relation: str) -> Located | None:
    """The post that this one retweets or quotes, if the event holds its text."""
    fields, prefix = post
    name = "referenced_posts" if fields.get("referenced_posts") else "referenced_tweets"
    if name not in fields:
        return None
    for path, reference in values_at(fields, f"{name}.*", prefix):
        if isinstance(reference, dict) and reference.get("type") == relation:
            if isinstance(reference.get("text"), str):
                return reference, f"{path}."
            ids = [reference.get("id")]
            found = [*_included(event, "tweets", "id", ids), *_included(event, "posts", "id", ids)]
            return next((each for each in found if find(each[0], V2_TEXT)[1] is not None), None)
    return None


def _included(event: Fields, name: str, key: str, wanted: Any) -> Iterator[Located]:
    _, items = find(event, (f"includes.{name}",))
    if isinstance(items, list) and isinstance(wanted, list):
        for index, item in enumerate(items):
            if isinstance(item, dict) and item.get(key) in wanted:
                yield item, f"includes.{name}.{index}."

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmuff.errors import RecordError
from earmuff.records.decoding import decode_row
from earmuff.records.fields import find
from earmuff.records.record import MAX_ATTACHMENTS, Attachment
from earmuff.records.shape import Shape
from tests.library.records import events

CARD = {"title": "shown 1", "description": "shown 2", "uri": "https://example.com"}
IMAGES = [{"alt": "shown 3"}, {"alt": ""}, {"alt": "shown 4"}]
V1_MEDIA = {"extended_entities": {"media": [{"ext_alt_text": "shown 1"}, {"ext_alt_text": None}]}}
V1_QUOTING = {
    "text": "cut",
    "extended_tweet": {"full_text": "own", **V1_MEDIA},
    "quoted_status": {"text": "cut", "extended_tweet": {"full_text": "shown 2"}},
}
STATUS = {
    "id": "1",
    "content": "<p>own</p>",
    "spoiler_text": "shown 3",
    "media_attachments": [{"description": None}, {"description": "shown 4"}],
    "card": CARD,
    "poll": {"options": [{"title": "shown 5"}]},
    "quote": {"state": "accepted", "quoted_status": {"content": "shown 6", "spoiler_text": ""}},
    "account": {"note": "not part of the post"},
}


def bluesky(**post):
    return events.jetstream("create", "3ka", record={"text": "own", **post})


# Every text that begins with "shown" is an attachment, and no other is.
EVENTS = [
    ("bluesky", bluesky(embed={"images": IMAGES}, tags=["shown 5"])),
    ("bluesky", bluesky(embed={"items": IMAGES})),
    ("bluesky", bluesky(embed={"external": CARD})),
    ("bluesky", bluesky(embed={"video": {}, "alt": "shown"})),
    ("bluesky", bluesky(embed={"record": {"record": {"uri": "at://other"}}, "media": {"images": IMAGES}})),
    (
        "bluesky",
        events.jetstream_frame(
            events.jetstream_payload("create", "3ka", record={"text": "", "tags": ["shown"]})
        ),
    ),
    ("x-v1", {"id_str": "1", "text": "own", **V1_MEDIA}),
    ("x-v1", {"id_str": "1", **V1_QUOTING}),
    ("x-v1", {"id_str": "1", "text": "RT", "retweeted_status": V1_QUOTING}),
    (
        "x-v2",
        {
            "data": {
                "id": "1",
                "text": "own",
                "entities": {"urls": [CARD]},
                "attachments": {"media_keys": ["a"], "poll_ids": ["p"]},
                "referenced_tweets": [{"type": "replied_to", "id": "7"}, {"type": "quoted", "id": "8"}],
            },
            "includes": {
                "tweets": [
                    {"id": "7", "text": "the post that it answers"},
                    {
                        "id": "8",
                        "text": "cut",
                        "note_tweet": {"text": "shown 3"},
                        "attachments": {"media_keys": ["c"]},
                    },
                ],
                "media": [
                    {"media_key": "a", "alt_text": "shown 4"},
                    {"media_key": "b", "alt_text": "another post's"},
                    {"media_key": "c", "alt_text": "shown 5"},
                ],
                "polls": [{"id": "p", "options": [{"label": "shown 6"}]}],
            },
        },
    ),
    (
        "x-v2",
        {
            "data": {"id": "1", "text": "RT", "referenced_posts": [{"type": "retweeted", "id": "2"}]},
            "includes": {
                "posts": [
                    {"id": "2", "text": "own", "referenced_posts": [{"type": "quoted", "id": "3"}]},
                    {"id": "3", "text": "shown"},
                ]
            },
        },
    ),
    (
        "x-v2",
        {
            "id": "1",
            "text": "own",
            "attachments": {"media_keys": ["a"], "media": [{"alt_text": "shown 1"}]},
            "referenced_tweets": [{"type": "quoted", "id": "8", "text": "shown 2"}],
        },
    ),
    ("mastodon", STATUS),
    ("mastodon", events.mastodon("update", {"id": "2", "content": "", "reblog": STATUS})),
]


def places_in(value, path=()):
    yield path, value
    if isinstance(value, dict | list):
        for step in value if isinstance(value, dict) else range(len(value)):
            yield from places_in(value[step], (*path, step))


@pytest.mark.parametrize(("preset", "event"), EVENTS)
def test_all_that_a_post_shows_is_attached_once_under_its_true_path(preset, event):
    record = Shape.of(preset).read(event, None, "")
    shown = [
        (".".join(map(str, path)), text) for path, text in places_in(event) if str(text).startswith("shown")
    ]
    assert sorted((each.field, each.text) for each in record.attachments) == sorted(shown) != []
    assert find(event, (record.text_field,))[1] == record.text


def test_a_status_sent_as_a_string_is_read_with_its_html_unchanged():
    status = {"id": "1", "content": "<p>a &amp; b</p>", "language": "de", "spoiler_text": "c"}
    record = Shape.of("mastodon").read(events.mastodon("update", json.dumps(status)), None, "")
    assert (record.text, record.text_field, record.language) == ("<p>a &amp; b</p>", "payload.content", "de")
    assert record.attachments == (Attachment("payload.spoiler_text", "c"),)


@pytest.mark.parametrize("tags", [["a" * 60_000] * 2, ["a"] * (MAX_ATTACHMENTS + 1)], ids=["long", "many"])
def test_a_post_with_more_than_can_be_read_is_refused_and_not_cut(tags):
    assert decode_row(bluesky(tags=tags), Shape.of("bluesky"), None, "").cause == "too_long"


@given(
    st.sampled_from(EVENTS), st.data(), st.sampled_from([None, 7, "", "x", [], [None], [[]], {}, {"a": {}}])
)
def test_any_part_of_an_event_may_be_of_the_wrong_type(case, data, odd):
    preset, event = case[0], json.loads(json.dumps(case[1]))
    *path, last = data.draw(st.sampled_from([path for path, _ in places_in(event) if path]))
    dict(places_in(event))[tuple(path)][last] = odd
    decoded = decode_row(event, Shape.of(preset), None, "")
    assert not isinstance(decoded, RecordError) or decoded.cause in ("wrong_type", "no_text", "no_id")

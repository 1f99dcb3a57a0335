"""Events in each preset's format: posts with their id and the path of their text, deletes, and others."""

CUT = "The long way round to say that the referee is…"
WHOLE = "The long way round to say that the referee is &quot;full of shit&quot;"
AUTHOR = "did:plc:aaaabbbbccccddddeeeeffff"


def jetstream(operation, rkey, collection="app.bsky.feed.post", **commit):
    commit = {"rev": "3kaaa", "operation": operation, "collection": collection, "rkey": rkey, **commit}
    return {"did": AUTHOR, "time_us": 1_700_000_000_000_000, "kind": "commit", "commit": commit}


def jetstream_payload(operation, rkey, collection="app.bsky.feed.post", **commit):
    named = {"did": AUTHOR, "operation": operation, "collection": collection, "rkey": rkey, **commit}
    return {"$type": "network.bsky.jetstream.subscribeEvents#commit", "seq": 1, **named}


def jetstream_frame(payload):
    return {"$type": "message", "payload": payload}


def mastodon(event, payload):
    return {"stream": ["public"], "event": event, "payload": payload}


def change(op, before=None, after=None):
    return {"before": before, "after": after, "source": {"table": "songs"}, "op": op, "ts_ms": 1}


def with_schema(payload):
    return {"schema": {"type": "struct", "fields": []}, "payload": payload}


POSTS = {
    "x-v1": [
        ({"id": 2**62 + 1, "text": WHOLE}, str(2**62 + 1), "text"),
        ({"id": 1.0e18, "id_str": "2", "full_text": WHOLE}, "2", "full_text"),
        (
            {"id_str": "3", "text": CUT, "extended_tweet": {"full_text": WHOLE}},
            "3",
            "extended_tweet.full_text",
        ),
        (
            {"id_str": "4", "text": CUT, "retweeted_status": {"id_str": "2", "full_text": WHOLE}},
            "4",
            "retweeted_status.full_text",
        ),
        (
            {
                "id_str": "5",
                "text": CUT,
                "retweeted_status": {"id_str": "3", "text": CUT, "extended_tweet": {"full_text": WHOLE}},
            },
            "5",
            "retweeted_status.extended_tweet.full_text",
        ),
    ],
    "x-v2": [
        ({"data": {"id": "1", "text": WHOLE}, "matching_rules": [{"id": "9"}]}, "1", "data.text"),
        ({"id": "2", "text": WHOLE}, "2", "text"),
        ({"data": {"id": "3", "text": CUT, "note_tweet": {"text": WHOLE}}}, "3", "data.note_tweet.text"),
        (
            {
                "data": {"id": "4", "text": CUT, "referenced_tweets": [{"type": "retweeted", "id": "3"}]},
                "includes": {
                    "tweets": [
                        {"id": "4", "text": CUT},
                        {"id": "3", "text": CUT, "note_tweet": {"text": WHOLE}},
                    ]
                },
            },
            "4",
            "includes.tweets.1.note_tweet.text",
        ),
        ({"data": {"id": "6", "text": CUT, "note_post": {"text": WHOLE}}}, "6", "data.note_post.text"),
        (
            {
                "data": {"id": "7", "text": CUT, "referenced_posts": [{"type": "retweeted", "id": "6"}]},
                "includes": {"posts": [{"id": "6", "text": CUT, "note_post": {"text": WHOLE}}]},
            },
            "7",
            "includes.posts.0.note_post.text",
        ),
        (
            {"id": "8", "text": CUT, "referenced_tweets": [{"type": "retweeted", "id": "2", "text": WHOLE}]},
            "8",
            "referenced_tweets.0.text",
        ),
        (
            {
                "data": {"id": "5", "text": WHOLE, "referenced_tweets": [{"type": "quoted", "id": "8"}]},
                "includes": {"tweets": [{"id": "8", "text": "Someone else's words"}]},
            },
            "5",
            "data.text",
        ),
    ],
    "bluesky": [
        (
            jetstream(operation, rkey, record={"text": WHOLE, "langs": ["en"]}),
            f"at://{AUTHOR}/app.bsky.feed.post/{rkey}",
            "commit.record.text",
        )
        for operation, rkey in [("create", "3ka"), ("update", "3kb")]
    ]
    + [
        (event, f"at://{AUTHOR}/app.bsky.feed.post/3kc", path)
        for payload in [jetstream_payload("create", "3kc", record={"text": WHOLE})]
        for event, path in [(payload, "record.text"), (jetstream_frame(payload), "payload.record.text")]
    ],
    "mastodon": [
        ({"id": "1", "content": WHOLE, "reblog": None}, "1", "content"),
        ({"id": "2", "content": "", "reblog": {"id": "1", "content": WHOLE}}, "2", "reblog.content"),
        (mastodon("status.update", {"id": "3", "content": WHOLE}), "3", "payload.content"),
        ({"event": "status.created", "object": {"id": "4", "content": WHOLE}}, "4", "object.content"),
    ],
    "debezium": [
        (change("c", after={"id": 1, "lyrics": WHOLE}), "1", "after.lyrics"),
        (change("u", {"id": 2, "lyrics": CUT}, {"id": 2, "lyrics": WHOLE}), "2", "after.lyrics"),
        (with_schema(change("r", after={"id": 3, "lyrics": WHOLE})), "3", "payload.after.lyrics"),
        ({"id": 4, "lyrics": WHOLE, "__deleted": "false"}, "4", "lyrics"),
        ({"id": 5, "lyrics": WHOLE, "__op": "u"}, "5", "lyrics"),
        ({"id": 6, "lyrics": WHOLE, "op": "c", "source": "radio"}, "6", "lyrics"),
    ],
}

DELETES = {
    "x-v1": [({"delete": {"status": {"id": 71, "id_str": "71", "user_id": 3}}}, "71")],
    "x-v2": [
        ({"data": {"delete": {"tweet": {"id": "71", "author_id": "3"}, "event_at": "2024"}}}, "71"),
        ({"id": "72", "action": "delete", "created_at": "2024", "reason": "suspended"}, "72"),
    ],
    "mastodon": [(mastodon("delete", "71"), "71"), ({"event": "delete", "data": 72}, "72")],
    "bluesky": [
        (jetstream("delete", "3kz"), f"at://{AUTHOR}/app.bsky.feed.post/3kz"),
        (jetstream_frame(jetstream_payload("delete", "3ky")), f"at://{AUTHOR}/app.bsky.feed.post/3ky"),
    ],
    "debezium": [
        (change("d", before={"id": 71, "lyrics": None}), "71"),
        (with_schema(change("d", before={"id": 72})), "72"),
        ({"id": 73, "lyrics": None, "__deleted": "true"}, "73"),
        ({"id": 74, "lyrics": None, "__op": "d"}, "74"),
        (change("d", before='{"_id": {"$numberLong": "75"}, "isrc": "X"}'), "75"),
    ],
}

OTHERS = {
    "x-v1": [{"limit": {"track": 12}}, {"scrub_geo": {"user_id": 3}}, {"delete": {"favorite": {}}}],
    "x-v2": [
        {"errors": [{"title": "operational-disconnect"}]},
        {"data": {"withheld": {"tweet": {}}}},
        {"id": "1", "action": "delete", "reason": "scrub_geo"},
        {"id": "1", "action": "rehydrate", "reason": "tweet_edit"},
    ],
    "mastodon": [
        mastodon("notification", "{}"),
        mastodon("announcement.delete", "1"),
        {"event": "filters_changed"},
    ],
    "bluesky": [
        jetstream("create", "3kl", "app.bsky.feed.like", record={"subject": {}}),
        jetstream("delete", "3kf", "app.bsky.graph.follow"),
        {"did": AUTHOR, "kind": "identity", "identity": {"did": AUTHOR}},
        jetstream_frame(jetstream_payload("create", "3kl", "app.bsky.feed.like", record={})),
        jetstream_frame({"$type": "network.bsky.jetstream.subscribeEvents#account", "did": AUTHOR}),
        jetstream_frame({"$type": "network.bsky.jetstream.subscribeEvents#info", "name": "OutdatedCursor"}),
        {"$type": "error", "error": "ConsumerTooSlow"},
    ],
    "debezium": [
        change("t"),
        with_schema({"ts_ms": 1}),
        with_schema(None),
        {"status": "BEGIN", "id": "571:53195829", "event_count": None, "data_collections": None},
        change("u", after={"id": 1, "title": "Renamed", "lyrics": "__debezium_unavailable_value"}),
    ],
}

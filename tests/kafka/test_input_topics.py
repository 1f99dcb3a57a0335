"""Input as other producers write it: compressed, transactional, compacted, and in their own shapes."""

import json

import pytest
from confluent_kafka import Producer

from tests.kafka.pipeline import tweets
from tests.kafka.waiting import wait_until


def test_input_in_every_compression_is_scored(pipeline):
    pipeline.create()
    for number, codec in enumerate(["gzip", "snappy", "lz4", "zstd"]):
        records = tweets(200, number * 200, text="compressible " * 20)
        pipeline.send(pipeline.tweets, records, config={"compression.type": codec})

    assert pipeline.assert_nothing_lost(pipeline.worker()) == 0
    assert len(pipeline.results()) == 800


def test_aborted_records_get_no_label_and_commits_pass_the_markers(apache_kafka, pipeline):
    producer = Producer(pipeline.create().client | {"transactional.id": pipeline.group})
    producer.init_transactions()
    worker = pipeline.worker()
    for number in range(20):
        producer.begin_transaction()
        for record in tweets(5, number * 5):
            producer.produce(pipeline.tweets, json.dumps(record), partition=0)
        producer.flush()
        (producer.abort_transaction if number % 2 else producer.commit_transaction)()
    wait_until(lambda: pipeline.ends(pipeline.tweets)[0] == 120, "the last marker")
    pipeline.wait_committed(worker)

    assert sorted(int(result["id"]) for result in pipeline.results()) == [n for n in range(100) if n % 10 < 5]


def test_compacted_topic_is_read_across_its_gaps(apache_kafka, pipeline):
    eager = {"cleanup.policy": "compact", "segment.ms": "100", "min.cleanable.dirty.ratio": "0"}
    pipeline.create(pipeline.tweets, partitions=1, config=eager).create()
    pipeline.send(pipeline.tweets, [{"id": n % 50 if n % 7 else f"kept{n}", "text": "v"} for n in range(700)])

    def compacted():
        pipeline.send(pipeline.tweets, [{"id": "rolls the segment", "text": "v"}])
        return (
            pipeline.run("tail", "--no-follow", f"--labels-topic={pipeline.tweets}").stdout.count("\n")
        ) < 300

    wait_until(compacted, "the log cleaner")
    pipeline.wait_committed(pipeline.worker())

    assert len(pipeline.labels_by_key()) == 50 + 100 + 1
    assert len(pipeline.results()) < 300


def test_compacted_topic_that_a_transactional_producer_wrote_is_read(apache_kafka, pipeline):
    eager = {"cleanup.policy": "compact", "segment.ms": "100", "min.cleanable.dirty.ratio": "0"}
    pipeline.create(pipeline.tweets, partitions=1, config=eager | {"delete.retention.ms": "0"}).create()
    producer = Producer(pipeline.client | {"transactional.id": pipeline.group})
    producer.init_transactions()
    for number in range(5):
        producer.begin_transaction()
        producer.produce(pipeline.tweets, json.dumps({"id": "a", "text": f"version {number}"}), "a")
        producer.commit_transaction()
    # The cleaner keeps an empty batch for a marker that began a new epoch, as a restart's abort does.
    producer.begin_transaction()
    producer.produce(pipeline.tweets, json.dumps({"id": "a", "text": "aborted"}), "a")
    producer.flush()
    Producer(pipeline.client | {"transactional.id": pipeline.group}).init_transactions()
    pipeline.send(pipeline.tweets, [{"id": "a", "text": "darn"}])

    def marker_emptied():
        pipeline.send(pipeline.tweets, [{"id": "rolls the segment", "text": "v"}])
        return any(
            is_control and not records for is_control, records in apache_kafka.batches(pipeline.tweets)
        )

    wait_until(marker_emptied, "the log cleaner to leave an empty control batch")
    pipeline.wait_committed(pipeline.worker())

    assert pipeline.labels_by_key()["tweet:a"] == ["offensive"]
    assert "darn" in pipeline.run("tail", "--no-follow", f"--labels-topic={pipeline.tweets}").stdout


def test_debezium_songs_beside_bluesky_posts(pipeline):
    def change(op, before, after):
        return {"op": op, "before": before, "after": after, "source": {"table": "songs"}}

    def commit(operation, **rest):
        where = {"operation": operation, "collection": "app.bsky.feed.post", "rkey": "3k"}
        return {"did": "did:plc:a", "kind": "commit", "commit": where | rest}

    row = {"id": 1, "title": "T", "lyrics": "darn", "album": "A"}
    unchanged = row | {"lyrics": "__debezium_unavailable_value"}
    changes = [change("c", None, row), change("u", None, unchanged), change("d", {"id": 1}, None), None]
    pipeline.create().send(pipeline.songs, changes, key='{"id": 1}')
    posts = [
        commit("create", record={"text": "hello"}),
        {"did": "did:plc:a", "kind": "identity"},
        commit("delete"),
    ]
    pipeline.send(pipeline.tweets, posts, key="did:plc:a")
    worker = pipeline.worker("--song-shape=debezium", "--song-copy=album", "--tweet-shape=bluesky")
    pipeline.wait_committed(worker)

    assert pipeline.labels_by_key() == {
        "song:1": ["explicit", None, None],
        "tweet:at://did:plc:a/app.bsky.feed.post/3k": ["not_offensive", None],
    }
    assert [result["extra"] for result in pipeline.results() if result["kind"] == "song"] == [{"album": "A"}]
    assert (worker.metric("earmuff_skipped_events_total"), worker.metric("earmuff_tombstones_total")) == (
        2,
        3,
    )
    assert pipeline.letters() == []


@pytest.mark.parametrize(
    ("shape", "post", "delete"),
    [
        (
            "x-v1",
            {"id": 2**63 - 1, "text": "cut…", "extended_tweet": {"full_text": "cut &amp; darn"}},
            {"delete": {"status": {"id": 2**63 - 1, "id_str": str(2**63 - 1)}}},
        ),
        (
            "x-v2",
            {"data": {"id": str(2**63 - 1), "text": "cut…", "note_tweet": {"text": "cut &amp; darn"}}},
            {"data": {"delete": {"tweet": {"id": str(2**63 - 1)}}}},
        ),
    ],
    ids=["x-v1", "x-v2"],
)
def test_posts_from_x_beside_songs_with_their_own_fields_behind_a_schema_id(pipeline, shape, post, delete):
    pipeline.create().send(pipeline.tweets, [post, delete], key="author")
    pipeline.send(pipeline.songs, [b'\0\0\0\0\x07{"track": {"code": "X1", "words": "la"}}'])
    fields = {"EARMUFF_SONG_ID_FIELD": "track.code", "EARMUFF_SONG_TEXT_FIELD": "track.words"}
    pipeline.wait_committed(pipeline.worker(f"--tweet-shape={shape}", env=fields))

    assert pipeline.labels_by_key() == {
        f"tweet:{2**63 - 1}": ["offensive", None],
        "song:X1": ["not_explicit"],
    }

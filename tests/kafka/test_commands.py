"""`feed` and `tail`."""

import json

import pytest
from confluent_kafka.admin import AclOperation, ResourceType

from tests.kafka.pipeline import tweets
from tests.kafka.waiting import free_ports


def lines_of(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_feed_sends_each_row_to_its_kind_and_reports_a_bad_one(pipeline):
    rows = '{"id": 1, "text": "hi"}\n{"id": 2, "text": 5}\n{"id": 3, "lyrics": "la", "album": "A"}\n'
    done = pipeline.create().run("feed", stdin=rows)

    assert done.returncode == 1
    assert done.stderr.startswith("earmuff: record 2 (line 2): ")
    assert done.stderr.endswith("earmuff: 2 sent, 1 unreadable\n")
    assert [each.key() for each in pipeline.messages(pipeline.tweets)] == [b"1"]
    assert pipeline.results(pipeline.songs) == [{"id": 3, "lyrics": "la", "album": "A"}]


@pytest.mark.parametrize(
    ("chosen", "theirs"), [([], "murmur2"), (["--partitioner=crc32"], "consistent_random")]
)
def test_feed_can_put_each_key_where_another_producer_would(pipeline, chosen, theirs):
    pipeline.create(partitions=6).send(pipeline.tweets, tweets(300), config={"partitioner": theirs})
    assert pipeline.run("feed", *chosen, stdin="\n".join(map(json.dumps, tweets(300)))).returncode == 0

    assert len({(each.key(), each.partition()) for each in pipeline.messages(pipeline.tweets)}) == 300


def test_feed_fails_when_the_broker_rejects_a_row(apache_kafka, pipeline):
    pipeline.create(pipeline.tweets, config={"max.message.bytes": "1000"})
    done = pipeline.run("feed", stdin=json.dumps({"text": "x" * 5000}))

    assert done.returncode == 2
    assert f"cannot write to {pipeline.tweets}: MessageSizeTooLarge" in done.stderr


def test_spreadsheet_fed_in_comes_out_of_tail_with_deletes_and_dead_letters(pipeline, tmp_path):
    (tmp_path / "songs.csv").write_text('ID;Title;Lyrics\r\n7;T;"la\nla darn"\r\n', encoding="utf-8-sig")
    assert pipeline.create().run("feed", tmp_path / "songs.csv").returncode == 0
    pipeline.send(pipeline.tweets, [None, b"\xff"], key="8")
    pipeline.wait_committed(pipeline.worker())

    shown = lines_of(pipeline.run("tail", "--no-follow"))
    assert sorted(shown, key=len) == [{"deleted": "tweet:8"}, *pipeline.results()]
    assert (pipeline.results()[0]["id"], pipeline.results()[0]["label"]) == ("7", "explicit")
    assert lines_of(pipeline.run("tail", "--no-follow", "--new")) == []
    (letter,) = lines_of(pipeline.run("tail", "--no-follow", "--dead-letters"))
    assert (letter["cause"], letter["value"]) == ("invalid_utf8", "\\xff")


def test_tail_needs_no_right_to_any_group(apache_kafka, pipeline):
    pipeline.create().send(pipeline.labels, [None], key="tweet:1")
    pipeline.forbid(ResourceType.GROUP, "earmuff", AclOperation.ALL)

    assert lines_of(pipeline.run("tail", "--no-follow")) == [{"deleted": "tweet:1"}]


def test_tail_names_a_missing_topic(pipeline):
    done = pipeline.run("tail")

    assert done.returncode == 2
    assert f"there is no topic {pipeline.labels}" in done.stderr


def test_broker_that_is_not_there_is_named_in_one_line(pipeline):
    address = f"127.0.0.1:{free_ports(1)[0]}"
    done = pipeline.run("tail", "--broker", address)

    assert (done.returncode, done.stderr) == (
        2,
        f"earmuff: {address} does not answer (ConnectionRefusedError)\n",
    )

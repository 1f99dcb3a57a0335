"""`replay`, which must never let an old version follow a newer one or a delete."""

import json
from pathlib import Path

import pytest
from confluent_kafka import TopicPartition

from tests.kafka.pipeline import EXACTLY_ONCE, tweets
from tests.kafka.processes import SCRIPTED, ServiceProcess

pytestmark = pytest.mark.usefixtures("apache_kafka")

SMALL_TOPIC = {"max.message.bytes": "5000"}
RELEASED_LETTERS = Path(__file__).parents[1] / "data" / "dead-letters-0.1.0.json"


def remove_before(pipeline, offset):
    for deletion in pipeline.admin.delete_records([TopicPartition(pipeline.tweets, 0, offset)]).values():
        deletion.result()


def cured_worker(pipeline, tmp_path, *arguments):
    """One that has made dead letters of all the poison so far, and would now score it."""
    worker = pipeline.worker(*arguments)
    pipeline.wait_committed(worker)
    (tmp_path / "cured").touch()
    return worker


def test_each_dead_letter_is_sent_back_once_and_those_too_large_to_keep_are_fetched(
    each_delivery, pipeline, tmp_path
):
    pipeline.create(pipeline.dead_letters, config=SMALL_TOPIC).create()
    small, large = {"id": "small", "text": "poison"}, {"id": "large", "text": "poison darn " + "x" * 9000}
    pipeline.send(
        pipeline.tweets, [small, large], headers={"traceparent": "t"}, config={"compression.type": "zstd"}
    )
    worker = cured_worker(pipeline, tmp_path)
    kept = sorted(("earmuff.sha256" in each, bool(each["value"])) for each in pipeline.letters())
    assert kept == [(False, True), (True, False)]

    first, second = pipeline.run("replay"), pipeline.run("replay")
    assert (first.returncode, first.stderr) == (0, "earmuff: 2 replayed\n")
    assert (second.returncode, second.stderr) == (0, "earmuff: 0 replayed\n")
    assert pipeline.assert_nothing_lost(worker) == 0
    assert pipeline.labels_by_key() == {"tweet:small": ["not_offensive"], "tweet:large": ["offensive"]}
    assert all(dict(each.headers())["traceparent"] == b"t" for each in pipeline.messages(pipeline.labels))


def test_versions_since_edited_or_deleted_are_passed_over_and_counted(pipeline, tmp_path):
    old = [{"id": name, "text": "poison"} for name in ("edited", "deleted", "moved", "twice", "alone")]
    pipeline.create().send(pipeline.tweets, old, key="author", partition=0)
    newer = [{"id": "edited", "text": "darn"}, {"id": "twice", "text": "poison darn"}]
    pipeline.send(pipeline.tweets, newer, key="author", partition=0)
    pipeline.send(pipeline.tweets, [None], key="deleted", partition=0)
    pipeline.send(pipeline.tweets, [{"id": "moved", "text": "darn"}], partition=1)
    worker = cured_worker(pipeline, tmp_path)

    done = pipeline.run("replay")
    assert (done.returncode, done.stderr) == (0, "earmuff: 2 replayed, 4 passed over for a newer version\n")
    pipeline.wait_committed(worker)
    assert pipeline.labels_by_key() == {
        "tweet:edited": ["offensive"],
        "tweet:deleted": [None],
        "tweet:moved": ["offensive"],
        "tweet:twice": ["offensive"],
        "tweet:alone": ["not_offensive"],
    }


def test_delete_that_arrives_between_the_check_and_the_send_still_wins(each_delivery, pipeline, tmp_path):
    pipeline.create().send(pipeline.tweets, [{"id": name, "text": "poison"} for name in "ab"])
    worker = cured_worker(pipeline, tmp_path)
    env = pipeline.env | {"FAULT": "pause_replay_between_check_and_send"}
    with ServiceProcess("replay", module=SCRIPTED, env=env) as replay:
        replay.wait_for((tmp_path / "paused").exists, "it to have checked")
        pipeline.send(pipeline.tweets, [None], key="a")
        (tmp_path / "resumed").touch()
        assert (replay.wait_exit(), replay.log) == (
            0,
            "earmuff: 1 replayed, 1 passed over for a newer version\n",
        )

    pipeline.wait_committed(worker)
    deleted = [None] if each_delivery == EXACTLY_ONCE else [None, "not_offensive", None]
    assert pipeline.labels_by_key() == {"tweet:a": deleted, "tweet:b": ["not_offensive"]}


def test_replay_without_the_workers_shape_lets_no_old_version_win(pipeline, tmp_path):
    posts = [{"code": "a", "text": "poison"}, {"code": "b", "text": "poison"}, {"code": "a", "text": "darn"}]
    pipeline.create().send(pipeline.tweets, posts, partition=0)
    worker = cured_worker(pipeline, tmp_path, "--tweet-id-field=code")

    assert pipeline.run("replay").returncode == 0
    pipeline.wait_committed(worker)
    assert [each["earmuff.cause"] for each in pipeline.letters()].count(b"replay_unchecked") == 2

    done = pipeline.run("replay", "--tweet-id-field=code")
    assert done.stderr == "earmuff: 1 replayed, 1 passed over for a newer version\n"
    pipeline.wait_committed(worker)
    assert pipeline.labels_by_key() == {"tweet:a": ["offensive"], "tweet:b": ["not_offensive"]}


def test_dead_letter_whose_later_history_is_gone_is_left_unless_forced(pipeline, tmp_path):
    pipeline.create().send(pipeline.tweets, [{"id": "a", "text": "poison"}, *tweets(3)], partition=0)
    worker = cured_worker(pipeline, tmp_path)
    remove_before(pipeline, 2)

    left = pipeline.run("replay")
    assert left.returncode == 1
    assert "may have had a newer version that its topic no longer holds" in left.stderr
    assert pipeline.ends(pipeline.tweets) == {0: 4, 1: 0}
    assert pipeline.run("replay", "--force", "--replay-group", f"{pipeline.group}-again").returncode == 0
    pipeline.wait_committed(worker)
    assert pipeline.labels_by_key()["tweet:a"] == ["not_offensive"]


def test_large_dead_letter_whose_origin_is_gone_is_named(pipeline):
    pipeline.create(pipeline.dead_letters, config=SMALL_TOPIC).create()
    pipeline.send(pipeline.tweets, [b"x" * 9000, *tweets(1)], partition=0)
    pipeline.wait_committed(pipeline.worker())
    remove_before(pipeline, 1)

    replay, (letter,) = pipeline.run("replay"), pipeline.messages(pipeline.dead_letters)
    assert replay.returncode == 1
    assert f"dead letter {letter.partition()}:0 was too large to keep, and is gone" in replay.stderr
    assert pipeline.ends(pipeline.tweets) == {0: 2, 1: 0}


def test_dead_letters_that_version_0_1_0_wrote_are_replayed(pipeline, tmp_path):
    """The file has what that worker was given, and what it wrote to a topic limited to 5,000 bytes."""
    recorded = json.loads(RELEASED_LETTERS.read_text().replace("INPUT_TOPIC", pipeline.tweets))
    pipeline.create()
    for topic, name in ((pipeline.tweets, "inputs"), (pipeline.dead_letters, "letters")):
        for each in recorded[name]:
            pipeline.send(
                topic, [each["value"].encode()], key=each["key"], headers=each["headers"], partition=0
            )
    pipeline.send(pipeline.tweets, [None], key="deleted", partition=0)
    (tmp_path / "cured").touch()
    pipeline.wait_committed(worker := pipeline.worker())

    done = pipeline.run("replay")
    assert (done.returncode, done.stderr) == (0, "earmuff: 2 replayed, 1 passed over for a newer version\n")
    pipeline.wait_committed(worker)
    assert pipeline.labels_by_key() == {
        "tweet:small": ["not_offensive"] * 2,
        "tweet:large": ["offensive"] * 2,
        "tweet:deleted": ["not_offensive", None],
    }

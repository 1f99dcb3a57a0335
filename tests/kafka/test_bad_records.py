"""Records that cannot be read, scored or sent."""

import json

import pytest
from confluent_kafka.admin import AclOperation, ResourceType

from tests.kafka.pipeline import tweets

SMALL_TOPIC = {"max.message.bytes": "5000"}
UNREADABLE = {
    b'{"text": "confidential': b"invalid_json",
    b"": b"invalid_json",
    b'{"text": "confidential \xff"}': b"invalid_utf8",
    b'{"text": ["confidential"]}': b"wrong_type",
    b'"confidential"': b"wrong_type",
    b'{"body": "confidential"}': b"no_text",
    b"[" * 50_000 + b"]" * 50_000: b"too_deep",
    b"\0\0\0\0\x07\x18confidential": b"binary_format",
    b'{"text": "%s"}' % (b"confidential " * 8000): b"too_long",
    b'{"text": "confidential poison"}': b"scorer_error",
}


def test_bad_records_become_dead_letters_their_neighbours_are_scored_and_no_text_leaks(pipeline):
    half_an_emoji = b'{"id": "cut", "text": "confidential darn \\ud83d"}'
    mixed = [value for pair in zip(UNREADABLE, tweets(len(UNREADABLE)), strict=True) for value in pair]
    pipeline.create().send(pipeline.tweets, [*mixed, half_an_emoji], key="k", headers={"mine": "kept"})
    worker = pipeline.worker("--log-format=json", "--verbose")

    assert pipeline.assert_nothing_lost(worker) == 0
    letters = pipeline.letters()
    assert {letter["value"]: letter["earmuff.cause"] for letter in letters} == UNREADABLE
    assert {(letter["key"], letter["mine"]) for letter in letters} == {(b"k", b"kept")}
    assert any(b"the limit is 100,000" in letter["earmuff.error"] for letter in letters)
    assert {result["id"]: result["flagged"] for result in pipeline.results()}["cut"] is True
    assert worker.metric("earmuff_dead_letters_total", cause="wrong_type") == 2
    assert "confidential" not in worker.request("/metrics")[1] + str(
        [each["earmuff.error"] for each in letters]
    )
    assert worker.stop() == 0
    assert "confidential" not in worker.log
    assert any("dead letters" in json.loads(line)["message"] for line in worker.log.splitlines())


def test_lost_device_stops_the_worker_and_makes_no_dead_letters(pipeline, tmp_path):
    pipeline.create().send(pipeline.tweets, tweets(1, text="subtle"))
    worker = pipeline.worker()
    pipeline.wait_committed(worker)
    (tmp_path / "device-lost").touch()
    pipeline.send(pipeline.tweets, [*tweets(50, 1), *tweets(1, 100, text="subtle")])

    assert worker.wait_exit() == 1
    assert "the scorer fails on records known to be sound" in worker.log.splitlines()[-1]
    (tmp_path / "device-lost").unlink()
    pipeline.assert_nothing_lost(pipeline.worker())
    assert pipeline.letters() == []


def test_scoring_process_that_dies_is_replaced_with_the_policy_in_force(pipeline, tmp_path):
    (policy := tmp_path / "policy.toml").write_text('block = ["first"]')
    worker = pipeline.create().worker("--policy", policy).wait_ready()
    policy.write_text("half saved")
    worker.scoring_processes()[0].kill()
    worker.wait_for(lambda: worker.metric("earmuff_replaced_processes_total"), "it to be replaced")
    pipeline.send(pipeline.tweets, tweets(10))

    assert pipeline.assert_nothing_lost(worker) == 0
    assert [result["model"] for result in pipeline.results()] == ["first"] * 10


def test_record_is_not_blamed_for_a_process_that_was_killed_under_it(pipeline, tmp_path):
    pipeline.create().send(pipeline.tweets, [{"id": 1, "text": "slow"}])
    worker = pipeline.worker()
    worker.wait_for((tmp_path / "scoring").exists, "the slow batch")
    worker.scoring_processes()[0].kill()
    (tmp_path / "released").touch()

    assert pipeline.assert_nothing_lost(worker) == 0
    assert pipeline.letters() == []


def test_process_that_cannot_be_replaced_stops_the_worker_and_makes_no_dead_letters(pipeline, tmp_path):
    worker = pipeline.create().worker().wait_ready()
    (tmp_path / "unloadable").touch()
    pipeline.send(pipeline.tweets, [{"text": "fatal"}, *tweets(10)], partition=0)

    assert worker.wait_exit() == 1
    assert "could not be replaced: the device is gone" in worker.log.splitlines()[-1]
    assert pipeline.letters() == []


@pytest.mark.parametrize(("text", "cause"), [("fatal", b"scorer_died"), ("endless", b"scorer_hung")])
def test_record_that_kills_or_hangs_its_process_is_the_only_dead_letter(pipeline, text, cause):
    pipeline.create().send(pipeline.tweets, [*tweets(100), {"id": "it", "text": text}, *tweets(300, 100)])
    pipeline.send(pipeline.songs, [{"id": n, "lyrics": "la"} for n in range(100)])
    worker = pipeline.worker("--batch-size=64", "--stall-timeout=20")

    assert pipeline.assert_nothing_lost(worker) == 0
    assert [(each["key"], each["earmuff.cause"]) for each in pipeline.letters()] == [(b"it", cause)]
    assert worker.metric("earmuff_replaced_processes_total", cause=cause.decode()) == 2
    assert worker.request("/healthz")[0] == 200


def test_batches_are_bounded_by_size(pipeline):
    pipeline.create().send(pipeline.tweets, [{"id": n, "text": "f*** " * 19_000} for n in range(200)])
    worker = pipeline.worker()

    assert pipeline.assert_nothing_lost(worker) == 0
    worker.wait_for(lambda: worker.metric("earmuff_batch_records_sum") == 200, "the last count")
    assert worker.metric("earmuff_batch_records_bucket", le="16.0") == worker.metric(
        "earmuff_batch_records_count"
    )


def test_batch_that_takes_longer_than_the_stall_timeout_still_gets_through(pipeline):
    pipeline.create().send(pipeline.tweets, tweets(60, text="laboured " * 35), partition=0)

    assert pipeline.assert_nothing_lost(pipeline.worker("--stall-timeout=20")) == 0
    assert pipeline.letters() == []


def test_header_whose_name_is_not_utf8_stops_no_command(pipeline):
    headers = [(b"\xff", b"x"), ("traceparent", b"t")]
    pipeline.create().send(pipeline.tweets, [*tweets(1), b"not JSON"], headers=headers)

    assert pipeline.assert_nothing_lost(pipeline.worker()) == 0
    assert dict(pipeline.messages(pipeline.labels)[0].headers())["traceparent"] == b"t"
    assert "invalid_json" in pipeline.run("tail", "--dead-letters", "--no-follow").stdout
    assert pipeline.run("replay").stderr == "earmuff: 1 replayed\n"


def test_message_that_unpacks_to_hundreds_of_megabytes_is_a_dead_letter(apache_kafka, pipeline):
    packed = {"compression.type": "zstd", "message.max.bytes": 10**9}
    pipeline.create().send(pipeline.tweets, tweets(3), partition=0)
    pipeline.send(pipeline.tweets, [b" " * 200_000_000], partition=0, config=packed)
    pipeline.send(pipeline.tweets, [b"[" + b"1," * 20_000_000 + b"1]"], partition=0, config=packed)
    pipeline.send(pipeline.tweets, tweets(3, 3), partition=0)
    pipeline.wait_committed(pipeline.worker())

    assert sorted(result["id"] for result in pipeline.results()) == list("012345")
    causes = {each["earmuff.offset"]: each["earmuff.cause"] for each in pipeline.letters()}
    assert causes == {b"3": b"too_large", b"4": b"too_large"}
    replay = pipeline.run("replay")
    assert replay.stderr.endswith("or cannot be unpacked\nearmuff: 0 replayed, 2 left\n")


def test_result_over_the_size_limit_loses_triggers_and_says_so(apache_kafka, pipeline):
    pipeline.create(pipeline.labels, config=SMALL_TOPIC).create()
    swearing, bulky = (
        {"id": "swearing", "text": "darn " * 900},
        {"id": "bulky", "text": "hi", "bio": "x" * 9000},
    )
    pipeline.send(pipeline.tweets, [*tweets(200), swearing, bulky, *tweets(200, 200)], partition=0)

    assert pipeline.assert_nothing_lost(pipeline.worker("--tweet-copy=bio")) == 0
    (capped,) = (result for result in pipeline.results() if result.get("triggers_truncated"))
    assert (capped["id"], capped["flagged"]) == ("swearing", True)
    assert pipeline.workers[0].metric("earmuff_refused_commits_total") == 0
    assert 0 < len(capped["triggers"]) < 900
    assert [(each["key"], each["earmuff.cause"]) for each in pipeline.letters()] == [
        (b"bulky", b"result_too_large")
    ]


def test_size_limit_that_the_broker_does_not_state_is_found_from_its_refusals(
    each_delivery, apache_kafka, pipeline
):
    pipeline.create(pipeline.labels, config={"max.message.bytes": "200000"}).create()
    pipeline.forbid(ResourceType.TOPIC, pipeline.labels, AclOperation.DESCRIBE_CONFIGS)
    pipeline.send(pipeline.tweets, [*tweets(50), {"id": "swearing", "text": "darn " * 5000}, *tweets(50, 50)])
    worker = pipeline.worker()

    pipeline.assert_nothing_lost(worker)
    assert {each["id"] for each in pipeline.results() if each.get("triggers_truncated")} == {"swearing"}
    assert worker.metric("earmuff_refused_commits_total") > 0
    assert pipeline.letters() == []

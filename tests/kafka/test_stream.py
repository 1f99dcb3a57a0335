"""The ordinary way of a record through Kafka."""

import json
import signal

from confluent_kafka import Producer

from tests.kafka.pipeline import tweets

TRACE = b"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"


def test_songs_and_tweets_come_out_once_each_and_are_counted(each_delivery, pipeline):
    pipeline.create().send(pipeline.tweets, tweets(3000))
    pipeline.send(pipeline.songs, [{"id": 0, "lyrics": "la la darn"}])
    worker = pipeline.worker("--processes=2")

    assert pipeline.assert_nothing_lost(worker) == 0
    keys = {message.key() for message in pipeline.messages(pipeline.labels)}
    assert keys == {b"song:0", *(b"tweet:%d" % n for n in range(3000))}
    worker.wait_for(lambda: worker.metric("earmuff_records_total") == 3001, "the last count")
    assert worker.metric("earmuff_records_total", kind="tweet", label="offensive") == 1000
    assert worker.metric("earmuff_triggers_total", category="profanity") == 1001
    for histogram in ("score_count", "end_to_end_latency_seconds_count", "batch_records_sum"):
        assert worker.metric(f"earmuff_{histogram}") == 3001


def test_results_carry_the_input_key_and_trace_and_lie_where_kafka_would_put_them(pipeline):
    pipeline.create().send(
        pipeline.tweets, tweets(30), key="author", headers={"traceparent": TRACE, "other": "x"}
    )
    pipeline.wait_committed(pipeline.worker())
    results = pipeline.messages(pipeline.labels)

    producer = Producer(pipeline.client | {"partitioner": "murmur2"})
    for result in results:
        assert dict(result.headers()) == {"traceparent": TRACE, "earmuff.key": b"author"}
        producer.produce(pipeline.labels, b"{}", result.key())
    producer.flush()
    assert len({(each.key(), each.partition()) for each in pipeline.messages(pipeline.labels)}) == 30


def test_versions_of_one_id_stay_in_order_when_an_earlier_batch_is_slower(pipeline, tmp_path):
    versions = [{"id": "a", "text": "slow"}, *[{"id": "a", "text": "darn"}] * 20, None]
    pipeline.create().send(pipeline.tweets, versions, key="a")
    worker = pipeline.worker("--processes=2", "--batch-size=4")
    worker.wait_for((tmp_path / "scoring").exists, "the slow batch")
    worker.wait_for(lambda: worker.metric("earmuff_consumer_lag_records") == 22, "the lag to show")
    (tmp_path / "released").touch()
    pipeline.wait_committed(worker)

    assert [result["origin"]["offset"] for result in pipeline.results()] == list(range(21))
    assert pipeline.messages(pipeline.labels)[-1].value() is None
    worker.wait_for(lambda: worker.metric("earmuff_consumer_lag_records") == 0, "the lag to go")


def test_tweets_pass_a_backlog_of_songs(pipeline):
    pipeline.create().send(pipeline.songs, [{"id": n, "lyrics": "laboured"} for n in range(2000)])
    worker = pipeline.worker("--batch-size=16")
    worker.wait_for(pipeline.results, "the first songs")
    pipeline.send(pipeline.tweets, tweets(100))
    worker.wait_for(lambda: worker.metric("earmuff_records_total", kind="tweet") == 100, "the tweets")

    assert worker.metric("earmuff_records_total", kind="song") < 1000


def test_missing_topics_are_created_and_each_kind_can_have_its_own_output(apache_kafka, pipeline):
    song_labels = f"{pipeline.group}.song-labels"
    worker = pipeline.worker("--partitions=3", f"--song-labels-topic={song_labels}").wait_ready()
    pipeline.send(pipeline.songs, [{"id": "s", "lyrics": "la"}])
    pipeline.send(pipeline.tweets, [{"text": "no id"}], partition=2)
    pipeline.wait_committed(worker)

    assert len(pipeline.partitions(pipeline.dead_letters)) == 3
    assert [result["id"] for result in pipeline.results(song_labels)] == ["s"]
    assert [result["id"] for result in pipeline.results()] == [f"{pipeline.tweets}:2:0"]


def test_sighup_takes_up_a_new_policy_and_keeps_the_old_one_if_it_is_invalid(pipeline, tmp_path):
    policy = tmp_path / "policy"
    policy.write_text('block = ["first"]')
    worker = pipeline.create().worker("--policy", policy, "--processes=2", "--batch-size=5").wait_ready()

    for start, (content, outcome) in enumerate(
        [("a = " + "[" * 2000, "refused"), ('block = ["second"]', "applied")]
    ):
        policy.write_text(content)
        worker.process.send_signal(signal.SIGHUP)
        worker.wait_for(lambda o=outcome: worker.metric("earmuff_policy_reloads_total", outcome=o), outcome)
        pipeline.send(pipeline.tweets, tweets(100, start * 100))
        pipeline.wait_committed(worker)

    assert {(int(r["id"]) // 100, r["model"]) for r in pipeline.results()} == {(0, "first"), (1, "second")}
    assert "the old policy stays in force" in worker.log
    assert worker.metric("earmuff_model_info") == worker.metric("earmuff_model_info", model="second") == 1


def test_http_gives_the_same_result_as_the_stream(pipeline):
    record = {"id": 7, "text": "oh darn"}
    pipeline.create().send(pipeline.tweets, [record])
    worker = pipeline.worker()
    pipeline.wait_committed(worker)

    assert json.loads(worker.request("/v1/score", record)[1]) == pipeline.results()[0] | {"origin": None}

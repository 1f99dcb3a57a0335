import json
import time

import pytest
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer
from confluent_kafka.serialization import MessageField, SerializationContext

from tests.kafka.pipeline import tweets
from tests.worker.registry.producers import FORMATS, PLACEMENTS, Producer
from tests.worker.registry.small_registry import SmallRegistry

STALL_SECONDS = 12


@pytest.fixture
def registry(pipeline):
    with SmallRegistry() as running:
        pipeline.create().env |= {
            "EARMUFF_SCHEMA_REGISTRY": running.url,
            "EARMUFF_SONG_TEXT_FIELD": "words.lyrics",
        }
        yield running


def send(pipeline, *messages):
    for key, value, headers in messages:
        pipeline.send(pipeline.songs, [value], key=key, headers=headers, partition=0)


def test_every_format_goes_in_and_avro_comes_out(pipeline, registry, tmp_path):
    for number, (schema_format, placement) in enumerate(zip(FORMATS, PLACEMENTS, strict=True)):
        producer = Producer(registry.url, schema_format, placement, pipeline.songs)
        send(pipeline, producer.song(number, "oh darn"), producer.tombstone(number))
    send(pipeline, (None, b'{"id": 3, "words": {"lyrics": "la"}}', []), (None, b"\0\0\0\0\x63lost", []))
    routed = f"{pipeline.group}.threats"
    rule = f'[[tweet.rules]]\naction = "escalate"\nany = {{ violence = 0.5 }}\ntopic = "{routed}"'
    (tmp_path / "policy.toml").write_text(rule)
    pipeline.wait_committed(pipeline.worker("--results-format=avro", "--policy", tmp_path / "policy.toml"))
    assert registry.subjects[f"{routed}-value"] == registry.subjects[f"{pipeline.labels}-value"] != []

    client, context = (
        SchemaRegistryClient({"url": registry.url}),
        SerializationContext(pipeline.labels, MessageField.VALUE),
    )
    deserialize = AvroDeserializer(client, conf={"subject.name.strategy.type": "TOPIC"})
    labels = {}
    for message in pipeline.messages(pipeline.labels):
        result = deserialize(message.value(), context)
        labels.setdefault(message.key(), []).append(result and result["label"])
    assert labels == {b"song:%d" % n: ["explicit", None] for n in range(3)} | {b"song:3": ["not_explicit"]}
    assert [letter["earmuff.cause"] for letter in pipeline.letters()] == [b"unknown_schema"]

    shown = [json.loads(line) for line in pipeline.run("tail", "--no-follow").stdout.splitlines()]
    assert sorted(each["id"] for each in shown if "label" in each) == ["0", "1", "2", "3"]
    without_registry = pipeline.run("tail", "--no-follow", env={"EARMUFF_SCHEMA_REGISTRY": ""})
    assert (without_registry.returncode, "--schema-registry" in without_registry.stderr) == (2, True)


def test_a_registry_that_is_down_is_waited_for_and_blames_no_record(pipeline, registry):
    song = Producer(registry.url, "avro", topic=pipeline.songs).song(1, "oh darn")
    registry.outage = 503
    first = pipeline.worker()
    first.wait_for(lambda: "answers 503" in first.log, "it to wait at its start")
    registry.outage = None
    first.wait_ready()

    registry.outage = 503
    send(pipeline, song)
    first.wait_for(lambda: "answers 503 to schemas/ids" in first.log, "it to wait for a schema")
    assert first.stop() == 0
    assert not any(pipeline.committed(pipeline.songs).values())

    def away_after_the_start(path, *request, answer=registry.answer):
        return answer(path, *request) if path == "/schemas/types" else (401, {})

    registry.outage, registry.answer = None, away_after_the_start
    second = pipeline.worker(f"--stall-timeout={STALL_SECONDS}")
    second.wait_for(lambda: "answers 401" in second.log, "it to wait for a schema")
    pipeline.send(pipeline.tweets, tweets(1))
    time.sleep(STALL_SECONDS + 1)
    assert second.request("/healthz")[0] == 200
    assert [result["kind"] for result in pipeline.results()] == ["tweet"]

    del registry.answer
    assert pipeline.assert_nothing_lost(second) == 0
    assert (len(pipeline.results()), pipeline.letters()) == (2, [])


def test_a_refused_login_ends_the_start(pipeline, registry):
    registry.authorization = "Bearer another"
    worker = pipeline.worker()
    assert worker.wait_exit() == 1
    assert "--schema-registry-username" in worker.log


def test_replay_passes_over_avro_that_has_a_newer_version(pipeline, registry):
    producer = Producer(registry.url, "avro", topic=pipeline.songs)
    send(pipeline, producer.song(1, "old"), producer.song(1, "new darn"))
    without_registry = pipeline.worker(env={"EARMUFF_SCHEMA_REGISTRY": ""})
    pipeline.wait_committed(without_registry)
    assert without_registry.stop() == 0
    assert [letter["earmuff.cause"] for letter in pipeline.letters()] == [b"binary_format"] * 2

    assert "1 replayed, 1 passed over" in pipeline.run("replay").stderr
    pipeline.wait_committed(pipeline.worker())
    assert [(result["id"], result["label"]) for result in pipeline.results()] == [("1", "explicit")]

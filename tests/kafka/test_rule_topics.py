"""Results that a rule also sends to a topic of its own."""

import signal

import pytest
from confluent_kafka.admin import AclOperation, ResourceType

from tests.kafka.pipeline import EXACTLY_ONCE, SHORT_SESSION, tweets

pytestmark = pytest.mark.usefixtures("apache_kafka")


@pytest.fixture
def threats(pipeline):
    return f"{pipeline.group}.threats"


@pytest.fixture
def policy(tmp_path, threats):
    (tmp_path / "policy.toml").write_text(rule(threats))
    return tmp_path / "policy.toml"


def rule(topic):
    return f'[[tweet.rules]]\naction = "escalate"\nany = {{ violence = 0.5 }}\ntopic = "{topic}"\n'


def menaces(*ids):
    return [{"id": each, "text": "darn menace"} for each in ids]


def standing(pipeline, topic):
    return {key for key, labels in pipeline.labels_by_key(topic).items() if labels[-1]}


def test_edits_and_deletes_take_a_result_back_even_after_a_restart(pipeline, policy, threats):
    pipeline.create().send(pipeline.tweets, [*menaces("kept", "edited", "deleted", "at once"), *tweets(50)])
    pipeline.send(pipeline.tweets, [{"id": "at once", "text": "sorry"}])
    pipeline.wait_committed(first := pipeline.worker("--policy", policy))
    assert first.stop() == 0
    assert all(result in pipeline.results() for result in pipeline.results(threats))

    pipeline.send(pipeline.tweets, [{"id": "edited", "text": "sorry"}, *tweets(50, 50)])
    pipeline.send(pipeline.tweets, [None], key="deleted")
    pipeline.wait_committed(second := pipeline.worker("--policy", policy))

    assert standing(pipeline, threats) == {"tweet:kept"}
    second.wait_for(lambda: second.log.count(f"knows the keys on {threats}"), "it to read the topic")
    before = len(pipeline.messages(threats))
    pipeline.send(pipeline.tweets, tweets(50, 100))
    pipeline.wait_committed(second)
    assert len(pipeline.messages(threats)) == before, "posts that were never there need no tombstone"


def test_results_are_taken_back_even_if_the_topic_may_not_be_read(pipeline, policy, threats):
    pipeline.create(threats).create().send(
        threats, [b'{"label": "offensive"}'], key="tweet:edited", config={"partitioner": "murmur2"}
    )
    pipeline.send(pipeline.tweets, [{"id": "edited", "text": "sorry"}])
    with pipeline.forbidden(ResourceType.TOPIC, threats, AclOperation.READ):
        pipeline.wait_committed(worker := pipeline.worker("--policy", policy))
        worker.wait_for(lambda: f"cannot read {threats}" in worker.log, "it to say so")

    assert pipeline.labels_by_key(threats) == {"tweet:edited": ["offensive", None]}


@pytest.mark.parametrize("delivery", [EXACTLY_ONCE])
def test_rules_topic_is_written_in_the_same_transaction(pipeline, policy, threats):
    pipeline.create().send(pipeline.tweets, menaces("a"))
    killed = pipeline.worker("--policy", policy, SHORT_SESSION, env={"FAULT": "die_before_commit"})
    assert killed.wait_exit() == -signal.SIGKILL
    pipeline.assert_nothing_lost(pipeline.worker("--policy", policy))

    assert pipeline.labels_by_key(threats, uncommitted=True) == {"tweet:a": ["offensive"] * 2}
    assert pipeline.labels_by_key(threats) == {"tweet:a": ["offensive"]}


def test_sighup_creates_a_new_rules_topic_and_refuses_one_that_is_an_input(pipeline, policy, threats):
    policy.write_text("")
    worker = pipeline.create().worker("--policy", policy, "--partitions=3").wait_ready()
    for topic, outcome in [(pipeline.tweets, "refused"), (threats, "applied")]:
        policy.write_text(rule(topic))
        worker.process.send_signal(signal.SIGHUP)
        worker.wait_for(lambda o=outcome: worker.metric("earmuff_policy_reloads_total", outcome=o), outcome)
    pipeline.send(pipeline.tweets, menaces("a"))
    pipeline.wait_committed(worker)

    assert "a rule needs a topic of its own" in worker.log
    assert (len(pipeline.partitions(threats)), standing(pipeline, threats)) == (3, {"tweet:a"})

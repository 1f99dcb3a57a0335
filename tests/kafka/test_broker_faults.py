"""A broker that is away, restarts, freezes or refuses."""

import time

import pytest
from confluent_kafka import ConsumerGroupTopicPartitions, TopicPartition
from confluent_kafka.admin import AclOperation, ResourcePatternType, ResourceType

from tests.kafka.pipeline import (
    AT_LEAST_ONCE,
    EXACTLY_ONCE,
    SHORT_SESSION,
    steady_load,
    tweets,
    wait_for_more_results,
)
from tests.kafka.waiting import free_ports, wait_until

pytestmark = pytest.mark.usefixtures("apache_kafka")


def assert_fails_uncommitted(worker, pipeline, cause):
    assert worker.wait_exit() == 1
    assert cause in worker.log.splitlines()[-1]
    assert not any(pipeline.committed(pipeline.tweets).values())


def test_restart_loses_nothing_and_a_worker_started_meanwhile_waits_for_it(
    each_delivery, apache_kafka, pipeline
):
    running = pipeline.create().worker()
    with steady_load(pipeline):
        wait_for_more_results(running)
        with apache_kafka.stopped():
            started = pipeline.worker()
            started.wait_for(lambda: "does not answer" in started.log, "it to miss the broker")
            assert started.request("/readyz")[0] == 503
        wait_for_more_results(started)
        wait_for_more_results(running)

    pipeline.assert_nothing_lost(running)


def test_broker_frozen_past_the_session_timeout_loses_nothing(each_delivery, apache_kafka, pipeline):
    worker = pipeline.create().worker(SHORT_SESSION)
    with steady_load(pipeline):
        wait_for_more_results(worker)
        with apache_kafka.frozen():
            worker.wait_for(lambda: worker.metric("earmuff_longest_wait_seconds") > 6, "the session to lapse")
        wait_for_more_results(worker)

    pipeline.assert_nothing_lost(worker)


def test_idle_workers_are_healthy_until_the_broker_stays_frozen_and_then_exit(apache_kafka, pipeline):
    # Three workers for two partitions, so that one has none.
    workers = [pipeline.create(partitions=1).worker("--stall-timeout=16") for _ in range(3)]
    for worker in workers:
        worker.wait_ready()
    time.sleep(9)
    assert [worker.request("/healthz")[0] for worker in workers] == [200] * 3

    with apache_kafka.frozen():
        for worker in workers:
            worker.wait_for(lambda worker=worker: worker.request("/healthz")[0] == 503, "/healthz to fail")
        assert [worker.wait_exit() for worker in workers] == [1] * 3


def test_broker_that_never_comes_ends_the_worker(pipeline):
    address = f"127.0.0.1:{free_ports(1)[0]}"
    worker = pipeline.worker("--broker", address, "--stall-timeout=3")

    assert worker.wait_exit() == 1
    assert f"for a broker at {address}" in worker.log.splitlines()[-1]


def test_rejected_send_commits_nothing(each_delivery, pipeline):
    # A compacted topic rejects a message without a key.
    pipeline.create(pipeline.dead_letters, config={"cleanup.policy": "compact"})
    pipeline.create().send(pipeline.tweets, [b"not JSON", *tweets(10)], partition=0)

    assert_fails_uncommitted(pipeline.worker(), pipeline, f"cannot write to {pipeline.dead_letters}")
    assert f"{pipeline.tweets} 0:0" in pipeline.workers[0].log.splitlines()[-1]


def test_forbidden_output_topic_commits_nothing(each_delivery, pipeline):
    pipeline.create().send(pipeline.tweets, tweets(10))
    pipeline.forbid(ResourceType.TOPIC, pipeline.labels, AclOperation.WRITE)

    assert_fails_uncommitted(pipeline.worker(), pipeline, "TOPIC_AUTHORIZATION_FAILED")
    assert pipeline.labels in pipeline.workers[0].log.splitlines()[-1]


def test_forbidden_input_topic_ends_the_worker(pipeline):
    pipeline.create().send(pipeline.tweets, tweets(10))
    pipeline.forbid(ResourceType.TOPIC, pipeline.tweets, AclOperation.READ)

    assert_fails_uncommitted(pipeline.worker(), pipeline, f"{pipeline.tweets}: TOPIC_AUTHORIZATION_FAILED")


def test_forbidden_group_ends_the_worker(pipeline):
    pipeline.create().forbid(ResourceType.GROUP, pipeline.group, AclOperation.READ)

    assert_fails_uncommitted(pipeline.worker(), pipeline, "GROUP_AUTHORIZATION_FAILED")


def test_missing_output_topic_that_may_not_be_created_ends_the_worker(pipeline):
    pipeline.create(pipeline.tweets).send(pipeline.tweets, tweets(10))
    pipeline.forbid(ResourceType.TOPIC, pipeline.labels, AclOperation.CREATE)
    # Whoever may create topics in the cluster may create any.
    pipeline.forbid(ResourceType.BROKER, "kafka-cluster", AclOperation.CREATE)

    assert_fails_uncommitted(pipeline.worker(), pipeline, "cannot create the missing topic")


@pytest.mark.parametrize("delivery", [EXACTLY_ONCE])
def test_forbidden_transactions_are_named_at_start_with_the_way_round_them(pipeline):
    pipeline.create().send(pipeline.tweets, tweets(10))
    ids = ResourceType.TRANSACTIONAL_ID, f"{pipeline.group}-"
    pipeline.forbid(*ids, AclOperation.WRITE, ResourcePatternType.PREFIXED)

    assert_fails_uncommitted(pipeline.worker(), pipeline, "or use --delivery at-least-once")
    assert pipeline.assert_nothing_lost(pipeline.worker(f"--delivery={AT_LEAST_ONCE}")) == 0


def test_no_request_is_over_a_megabyte_however_many_partitions_it_is_for(pipeline):
    rows = "".join(f'{{"id": {n}, "text": "hi", "bio": "{"x" * 300_000}"}}\n' for n in range(60))
    assert pipeline.create(partitions=6).run("feed", stdin=rows).stderr == "earmuff: 60 sent\n"
    worker = pipeline.worker("--tweet-copy=bio", "--batch-size=4096")

    assert pipeline.assert_nothing_lost(worker) == 0
    assert (len(pipeline.results()), worker.metric("earmuff_refused_commits_total")) == (60, 0)


def test_partition_that_ends_before_its_committed_offset_is_read_from_its_start(pipeline):
    pipeline.create().send(pipeline.tweets, tweets(5), partition=0)
    group = ConsumerGroupTopicPartitions(pipeline.group, [TopicPartition(pipeline.tweets, 0, 1000)])
    wait_until(lambda: pipeline.committed(pipeline.tweets), "the group's coordinator")
    pipeline.admin.alter_consumer_group_offsets([group])[pipeline.group].result()

    assert pipeline.assert_nothing_lost(pipeline.worker()) == 0


def test_records_that_retention_removed_unread_are_logged_and_counted(pipeline):
    pipeline.create().send(pipeline.tweets, tweets(5), partition=0)
    pipeline.wait_committed(first := pipeline.worker())
    assert (first.metric("earmuff_expired_offsets_total"), first.stop()) == (0, 0)
    pipeline.send(pipeline.tweets, tweets(25, 5), partition=0)
    for deletion in pipeline.admin.delete_records([TopicPartition(pipeline.tweets, 0, 20)]).values():
        deletion.result()
    pipeline.wait_committed(second := pipeline.worker())

    assert sorted(int(result["id"]) for result in pipeline.results()) == [*range(5), *range(20, 30)]
    assert second.metric("earmuff_expired_offsets_total", kind="tweet") == 15
    assert f"retention removed {pipeline.tweets} 0:5 to 19 before they were read" in second.log


def test_output_topic_deleted_while_running_ends_the_worker_and_loses_nothing(pipeline):
    worker = pipeline.create().worker("--stall-timeout=20", SHORT_SESSION).wait_ready()
    pipeline.admin.delete_topics([pipeline.labels])[pipeline.labels].result()
    worker.wait_for(lambda: not pipeline.partitions(pipeline.labels), "the topic to go")
    pipeline.send(pipeline.tweets, tweets(10))
    assert_fails_uncommitted(worker, pipeline, "to confirm the results")

    assert pipeline.assert_nothing_lost(pipeline.worker()) == 0

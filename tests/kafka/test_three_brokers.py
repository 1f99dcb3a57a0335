"""A cluster whose leaders and coordinators move."""

import signal

import pytest

from tests.kafka.pipeline import steady_load, wait_for_more_results


@pytest.fixture
def broker_address(three_brokers):
    three_brokers.wait_in_sync()
    return three_brokers.address


def leader_of(pipeline, topic):
    return pipeline.admin.list_topics(topic, timeout=60).topics[topic].partitions[0].leader


def test_killing_a_leader_and_the_coordinators_loses_nothing(each_delivery, three_brokers, pipeline):
    worker = pipeline.create(partitions=3).worker()
    # Each of the two internal topics has one partition, whose leader coordinates.
    roles = [pipeline.labels, "__consumer_offsets", "__transaction_state"]
    with steady_load(pipeline):
        wait_for_more_results(worker)
        for topic in roles if each_delivery == "exactly-once" else roles[:2]:
            killed = leader_of(pipeline, topic)
            # Frozen first, so that it dies in the middle of a checkpoint.
            three_brokers.brokers[killed].process.send_signal(signal.SIGSTOP)
            worker.wait_for(lambda: worker.metric("earmuff_longest_wait_seconds") > 1, "it to be held up")
            with three_brokers.brokers[killed].stopped(signal.SIGKILL):
                worker.wait_for(
                    lambda t=topic, k=killed: leader_of(pipeline, t) not in (k, -1), "a new leader"
                )
                wait_for_more_results(worker)
            three_brokers.wait_in_sync()

    pipeline.assert_nothing_lost(worker)


def test_rolling_restart_loses_nothing(each_delivery, three_brokers, pipeline):
    workers = [pipeline.create(partitions=3).worker() for _ in range(2)]
    with steady_load(pipeline):
        for broker in three_brokers.brokers.values():
            for worker in workers:
                wait_for_more_results(worker)
            with broker.stopped():
                pass
            three_brokers.wait_in_sync()

    pipeline.assert_nothing_lost(workers[0])
    assert workers[1].running


def test_topics_created_while_a_broker_is_down_get_the_clusters_own_number_of_replicas(
    three_brokers, pipeline
):
    with three_brokers.brokers[3].stopped():
        assert pipeline.run("feed", stdin='{"text": "hi"}').returncode == 0
    three_brokers.wait_in_sync()

    partitions = pipeline.admin.list_topics(pipeline.tweets, timeout=60).topics[pipeline.tweets].partitions
    assert [len(each.replicas) for each in partitions.values()] == [3] * 6

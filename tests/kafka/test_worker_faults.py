"""Workers that are killed, stopped, stuck, joined and left."""

import signal

import psutil
import pytest
from confluent_kafka.admin import NewPartitions

from tests.kafka.pipeline import (
    AT_LEAST_ONCE,
    EXACTLY_ONCE,
    SHORT_SESSION,
    steady_load,
    tweets,
    wait_for_more_results,
)
from tests.kafka.waiting import wait_until


@pytest.mark.parametrize("step", ["after_fetch", "mid_score", "after_send", "before_commit"])
def test_sigkill_loses_nothing(each_delivery, pipeline, tmp_path, step):
    slow = [{"id": "slow", "text": "slow"}] if step == "mid_score" else []
    pipeline.create().send(pipeline.tweets, [*tweets(120), *slow, *tweets(900, 120)], partition=0)
    killed = pipeline.worker("--batch-size=50", "--processes=2", SHORT_SESSION, env={"FAULT": f"die_{step}"})
    assert killed.wait_exit() == -signal.SIGKILL
    assert pipeline.committed(pipeline.tweets) != pipeline.ends(pipeline.tweets)
    (tmp_path / "released").touch()

    duplicates = pipeline.assert_nothing_lost(pipeline.worker())
    assert duplicates > 0 or (step, pipeline.delivery) != ("before_commit", AT_LEAST_ONCE)


def test_sigterm_finishes_the_batch_commits_and_leaves_no_duplicates(each_delivery, pipeline, tmp_path):
    pipeline.create().send(pipeline.tweets, [{"id": "slow", "text": "slow"}, *tweets(2000)], partition=0)
    worker = pipeline.worker("--batch-size=50")
    worker.wait_for((tmp_path / "scoring").exists, "the slow batch")
    # As a service manager does, to every process.
    for process in [worker.process, *psutil.Process(worker.process.pid).children()]:
        process.send_signal(signal.SIGTERM)
    worker.wait_for(lambda: worker.request("/readyz")[0] == 503, "it to begin stopping")
    (tmp_path / "released").touch()

    assert worker.wait_exit() == 0
    assert 50 <= pipeline.committed(pipeline.tweets)[0] == len(pipeline.results()) < 2000
    assert f"{pipeline.tweets} 0:{len(pipeline.results())} 1:0" in worker.log.splitlines()[-1]
    assert pipeline.assert_nothing_lost(pipeline.worker()) == 0


def test_agent_that_raises_ends_the_worker_and_its_batch_is_not_passed_over(pipeline):
    pipeline.create().send(pipeline.tweets, tweets(300), partition=0)
    worker = pipeline.worker("--batch-size=50", env={"FAULT": "break_the_agent"})
    assert worker.wait_exit() == 1
    assert "a bug in the agent" in worker.log

    assert pipeline.assert_nothing_lost(pipeline.worker()) == 0


@pytest.mark.parametrize("delivery", [EXACTLY_ONCE])
def test_client_that_overruns_its_timeout_is_replaced(apache_kafka, pipeline):
    pipeline.create().send(pipeline.tweets, tweets(2000))
    worker = pipeline.worker(
        "--batch-size=50", SHORT_SESSION, env={"FAULT": "never_return_from_sending_offsets"}
    )

    assert pipeline.assert_nothing_lost(worker) == 0
    assert "the offsets were not taken" in worker.log


def test_fetch_dropped_in_a_rebalance_is_fetched_again(apache_kafka, pipeline, tmp_path):
    pipeline.create().send(pipeline.tweets, tweets(300))
    worker = pipeline.worker(env={"FAULT": "rebalance_in_the_middle_of_a_fetch"})

    assert pipeline.assert_nothing_lost(worker) == 0
    assert (tmp_path / "struck").exists()


def test_worker_with_a_slow_batch_does_not_hold_up_a_rebalance(apache_kafka, pipeline, tmp_path):
    pipeline.create().send(pipeline.tweets, [{"text": "slow"}, *tweets(500)], partition=0)
    busy = pipeline.worker("--batch-size=10", "--stall-timeout=600")
    busy.wait_for((tmp_path / "scoring").exists, "the slow batch")
    pipeline.worker().wait_ready()
    (tmp_path / "released").touch()

    assert pipeline.assert_nothing_lost(busy) == 0


def test_workers_joining_and_leaving_under_load_lose_and_repeat_nothing(
    each_delivery, apache_kafka, pipeline
):
    first = pipeline.create(partitions=6).worker()
    with steady_load(pipeline):
        wait_for_more_results(first)
        second, third = pipeline.worker(), pipeline.worker()
        for leaving, staying in [(first, second), (second, third)]:
            wait_for_more_results(staying)
            wait_for_more_results(third)
            assert leaving.stop() == 0
        wait_for_more_results(third)

    assert pipeline.assert_nothing_lost(third) == 0


def test_partitions_added_while_running_are_read_from_their_start(apache_kafka, pipeline):
    worker = pipeline.create().worker().wait_ready()
    # Both, because only one of the two has the group's leader among its members.
    for topic in (pipeline.tweets, pipeline.songs):
        pipeline.admin.create_partitions([NewPartitions(topic, 4)])[topic].result()
        wait_until(lambda topic=topic: len(pipeline.partitions(topic)) == 4, "the new partitions")
        pipeline.send(topic, tweets(100), partition=3)
        pipeline.wait_committed(worker)

    assert pipeline.assert_nothing_lost(worker) == 0


def test_scoring_processes_end_with_a_killed_worker_even_mid_batch(pipeline, tmp_path):
    pipeline.create().send(pipeline.tweets, [{"text": "slow"}])
    worker = pipeline.worker("--processes=2")
    worker.wait_for((tmp_path / "scoring").exists, "the slow batch")
    children = psutil.Process(worker.process.pid).children()
    worker.kill()

    def ended(child):
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert len(children) >= 2
    wait_until(lambda: all(map(ended, children)), "the scoring processes to end", seconds=30)


def test_blocked_event_loop_ends_the_worker(pipeline):
    pipeline.create().send(pipeline.tweets, tweets(1))
    worker = pipeline.worker("--stall-timeout=8", env={"FAULT": "block_the_event_loop"})

    assert worker.wait_exit() == 1
    assert "faults.py" in worker.log


@pytest.mark.parametrize(
    ("delivery", "moment"),
    [
        (EXACTLY_ONCE, "before_claim"),
        (EXACTLY_ONCE, "after_claim"),
        (EXACTLY_ONCE, "before_commit"),
        (AT_LEAST_ONCE, "before_claim"),
    ],
)
def test_worker_frozen_past_its_session_undoes_no_edit_or_delete(apache_kafka, pipeline, moment):
    pipeline.create().send(pipeline.tweets, [{"id": n, "text": "harmless"} for n in range(20)])
    frozen = pipeline.worker(SHORT_SESSION, env={"FAULT": f"freeze_{moment}"})
    frozen.wait_frozen()
    pipeline.send(pipeline.tweets, [{"id": n, "text": "darn"} for n in range(10)])
    for deleted in range(10, 20):
        pipeline.send(pipeline.tweets, [None], key=str(deleted))
    successor = pipeline.worker()
    pipeline.wait_committed(successor)
    written = len(pipeline.messages(pipeline.labels, uncommitted=True))

    frozen.process.send_signal(signal.SIGCONT)
    frozen.wait_for(lambda: frozen.metric("earmuff_refused_commits_total"), "its commit to be refused")
    assert "a commit of tweets was refused" in frozen.log
    assert len(pipeline.messages(pipeline.labels, uncommitted=True)) == written
    latest = {key: labels[-1] for key, labels in pipeline.labels_by_key(uncommitted=True).items()}
    assert latest == {f"tweet:{n}": "offensive" if n < 10 else None for n in range(20)}

    assert successor.stop() == 0
    pipeline.send(pipeline.tweets, tweets(10, 20))
    assert pipeline.assert_nothing_lost(frozen) == 0


def test_signals_while_it_starts_do_no_harm(pipeline, tmp_path):
    worker = pipeline.create().worker(env={"FAULT": "pause_while_starting"})
    worker.wait_for((tmp_path / "paused").exists, "it to be starting")
    worker.process.send_signal(signal.SIGHUP)
    (tmp_path / "resumed").touch()
    # A scoring process is still importing when it is first seen.
    worker.wait_for(worker.scoring_processes, "a scoring process")
    for process in worker.family():
        process.send_signal(signal.SIGHUP)

    assert worker.wait_ready().metric("earmuff_replaced_processes_total") == 0
    assert worker.stop() == 0

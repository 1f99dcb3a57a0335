"""Faults that `scripted_worker` puts into a command. Each public function is one value of FAULT."""

import itertools
import os
import signal
import threading
import time

from earmuff_worker.broker import producer, replay
from earmuff_worker.broker.producer import ConfirmingProducer
from earmuff_worker.scoring.plan import ScoringPlan
from earmuff_worker.scoring.pool import ScoringPool
from earmuff_worker.stream import member
from earmuff_worker.stream.checkpoint import Checkpoint
from earmuff_worker.stream.labeller import Labeller
from tests.kafka.fake_scorer import switch
from tests.kafka.waiting import wait_until


def die_after_fetch():
    _before_call(3, ScoringPool, "run", _die)


def die_mid_score():
    """While one batch hangs in the scorer, and the one behind it is done."""
    original = ScoringPool.run

    async def run(pool, job, work):
        done = await original(pool, job, work)
        if switch("scoring").exists():
            threading.Timer(1, _die).start()
        return done

    ScoringPool.run = run


def die_after_send():
    """The client has taken the messages, and they never reach the broker."""
    _before_call(2, ConfirmingProducer, "confirm", _die)


def die_before_commit():
    _before_call(1, Checkpoint, "_finish", _die)


def freeze_before_claim():
    _before_call(1, Checkpoint, "_claim", _freeze)


def freeze_after_claim():
    _before_call(1, Checkpoint, "_send", _freeze)


def freeze_before_commit():
    _before_call(1, Checkpoint, "_finish", _freeze)


def rebalance_in_the_middle_of_a_fetch():
    """One call gives the last messages of a tenure and the first of the next."""
    original, struck = member.Consumer, threading.Event()

    class Consumer(original):
        def subscribe(self, topics, **callbacks):
            self.again = lambda: original.subscribe(self, topics, **callbacks)
            self.again()

        def consume(self, most, seconds):
            events = super().consume(most, seconds)
            if any(not each.error() for each in events) and not struck.is_set():
                struck.set()
                self.unsubscribe()
                self.again()
                events += wait_until(lambda: super(Consumer, self).consume(10, 0.1), "the next tenure")
                switch("struck").touch()
            return events

    member.Consumer = Consumer


def never_return_from_sending_offsets():
    class Producer(producer.Producer):
        pass

    _before_call(2, Producer, "send_offsets_to_transaction", lambda: time.sleep(3600))
    producer.Producer = Producer


def break_the_agent():
    def fail():
        raise RuntimeError("a bug in the agent")

    _before_call(2, Labeller, "_job_for", fail)


def block_the_event_loop():
    _before_call(1, ScoringPool, "run", lambda: time.sleep(3600))


def pause_while_starting():
    _before_call(1, ScoringPlan, "of", _pause)


def pause_replay_between_check_and_send():
    _before_call(1, replay, "_send", _pause)


def _die():
    os.kill(os.getpid(), signal.SIGKILL)


def _freeze():
    # To this very thread, which could otherwise run on for a moment.
    signal.pthread_kill(threading.get_ident(), signal.SIGSTOP)


def _pause():
    switch("paused").touch()
    wait_until(switch("resumed").exists, "the test to resume it")


def _before_call(number, owner, name, act):
    original, calls = getattr(owner, name), itertools.count(1)

    def replacement(*arguments, **options):
        if next(calls) == number:
            act()
        return original(*arguments, **options)

    setattr(owner, name, replacement)

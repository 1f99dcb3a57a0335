"""A scorer without models, which a test steers through words in the text and files in a folder."""

import os
import re
import signal
import time
from pathlib import Path

from earmuff.errors import DeviceError
from earmuff.policy import Policy
from earmuff.result import SCHEMA, Result, Trigger
from earmuff.trace import StageRun
from tests.kafka.waiting import wait_until

LABELS = {"song": ("not_explicit", "explicit"), "tweet": ("not_offensive", "offensive")}


def switch(name):
    """A test and the processes that it started signal each other by creating this file."""
    return Path(os.environ.get("SWITCHES", "/nonexistent"), name)


class FakeScorer:
    """Flags "darn". Only a text with "subtle" reaches its last stage.

    It raises on "poison" until the switch `cured`, waits on "slow" until `released`, and loses its last
    stage at `device-lost`. "laboured" takes a while, "fatal" kills its process and "endless" hangs it.
    "menace" is violent. The policy's first blocked term is its version. It does not load at `unloadable`.
    """

    device = "cpu"

    def __init__(self, policy=None):
        self.policy = policy or Policy()
        self.model = next(iter(self.policy.block), "fake")

    @classmethod
    def load(cls, profile="default", *, policy=None, **_):
        if switch("unloadable").exists():
            raise DeviceError("the device is gone")
        return cls(policy)

    def device_memory(self):
        return 0

    def score(self, records, kind=None, *, trace=None):
        if trace is not None:
            trace += [StageRun(record.kind, "lexicon", len(records), 0.001, 1) for record in records[:1]]
        return [self._score(record) for record in records]

    def _score(self, record):
        text = record.text
        if "poison" in text and not switch("cured").exists():
            raise ValueError(f"cannot score {text}")
        if "subtle" in text and switch("device-lost").exists():
            raise RuntimeError("device lost")
        if "fatal" in text:
            os.kill(os.getpid(), signal.SIGKILL)
        if "endless" in text:
            time.sleep(3600)
        if "laboured" in text:
            time.sleep(0.01 * text.count("laboured"))
        if "slow" in text and not switch("released").exists():
            switch("scoring").touch()
            wait_until(switch("released").exists, "the test to release the scorer")
        triggers = [
            Trigger("darn", "darn", record.text_field, *found.span(), 1, "profanity", "lexicon", 0.9)
            for found in re.finditer("darn", text)
        ]
        score = 0.9 if triggers else 0.1
        stages = ["lexicon", "bert"] if "subtle" in text else ["lexicon"]
        violent, rules = "menace" in text, self.policy.thresholds(record.kind).rules
        return Result(
            schema=SCHEMA,
            id=record.id,
            kind=record.kind,
            label=LABELS[record.kind][bool(triggers)],
            flagged=bool(triggers),
            score=score,
            review=False,
            reason=None,
            decided_by=stages[-1],
            scores=dict.fromkeys(stages, score),
            categories=["profanity"] if triggers else [],
            triggers=triggers,
            model=self.model,
            origin=record.origin,
            extra=record.extra,
            action=rules[0].action if rules and violent else "allow",
            harms={"violence": 0.9 if violent else 0.1},
        )

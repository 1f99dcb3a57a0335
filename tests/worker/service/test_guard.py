import pytest

from earmuff.errors import RecordError
from earmuff.records.record import Record
from earmuff.records.shape import Shape
from earmuff_worker import samples
from earmuff_worker.broker.messages import Incoming
from earmuff_worker.errors import ScoringError
from earmuff_worker.monitoring.tally import Tally
from earmuff_worker.scoring.guard import GuardedScorer
from earmuff_worker.stream.labelling import MessageBatch, label_batch
from tests.kafka.fake_scorer import FakeScorer


def records(*texts):
    return [Record(str(number), "tweet", text) for number, text in enumerate(texts)]


def test_even_a_batch_of_nothing_but_poison_is_blamed_on_its_records():
    outcomes = GuardedScorer(FakeScorer(), records("sound")).score(records(*["poison"] * 5), Tally())

    assert [type(outcome) for outcome in outcomes] == [RecordError] * 5
    assert str(outcomes[0]).startswith("scoring raised ValueError at fake_scorer.py:")


def test_fault_in_the_last_stage_is_found_by_a_sample_that_reaches_it(tmp_path, monkeypatch):
    guarded = GuardedScorer(FakeScorer(), records("plain", "subtle", "plain"))
    monkeypatch.setenv("SWITCHES", str(tmp_path))
    (tmp_path / "device-lost").touch()

    with pytest.raises(ScoringError, match="known to be sound"):
        guarded.score(records("subtle too"), Tally())


def test_unforeseen_error_in_reading_becomes_a_dead_letter_without_the_text():
    class BrokenShape(Shape):
        def read(self, value, *_):
            raise KeyError(value)

    batch = MessageBatch(
        "tweet",
        BrokenShape(),
        "in",
        [Incoming(0, 0, None, b'"confidential"', ())],
        "out",
        "dead",
        {"out": 999, "dead": 999},
    )
    (letter,) = label_batch(GuardedScorer(FakeScorer(), []), batch).messages

    assert letter.cause == "unreadable"
    assert "confidential" not in str(letter.headers)


def test_trial_records_reach_the_last_stage_of_the_shipped_models(scorer):
    assert "bert" in {result.decided_by for result in scorer.score(samples.trial_records())}

import re
from pathlib import Path

import pytest
from msgspec.structs import replace
from prometheus_client import CollectorRegistry, Histogram

import earmuff
import earmuff_worker
from earmuff.records.record import Record
from earmuff_worker.monitoring.metrics import DEAD_LETTER_CAUSES, MAX_ACTIONS, SCORES, BulkHistogram, Metrics
from earmuff_worker.monitoring.tally import Tally
from tests.kafka.fake_scorer import FakeScorer


def result(kind="tweet", **fields):
    return replace(FakeScorer().score([Record("1", kind, "hello")])[0], **fields)


def counts_of(results, counter):
    metrics, tally = Metrics(), Tally()
    tally.count(results)
    metrics.count(tally)
    (family,) = getattr(metrics, counter).collect()
    return {tuple(s.labels.values()): s.value for s in family.samples if s.name.endswith("_total")}


def test_a_harm_is_counted_where_it_is_likely_or_has_no_score_but_a_trigger():
    results = [
        result(harms={"insult": 0.5, "violence": 0.9, "sexual": 0.49}, categories=["insult", "sexual"]),
        result(harms={"insult": 0.8}, categories=["substances"]),
        result(harms=None),
        result("song", harms={}, categories=["violence"]),
    ]
    counts = counts_of(results, "harms")

    assert {labels: count for labels, count in counts.items() if count} == {
        ("tweet", "insult"): 2,
        ("tweet", "violence"): 1,
        ("tweet", "substances"): 1,
        ("song", "violence"): 1,
    }
    assert counts["tweet", "sexual"] == 0


def test_a_policys_own_actions_are_counted_by_name_up_to_a_limit():
    results = [result(action=f"queue-{n}") for n in range(200)] + [result(action="remove")] * 2
    counts = counts_of(results, "actions")

    assert [counts["tweet", action] for action in ("queue-0", "remove", "support")] == [1, 2, 0]
    assert len({action for _, action in counts} - {"other"}) == MAX_ACTIONS
    assert sum(counts.values()) == len(results)


def test_bulk_histogram_counts_as_the_stock_one_does():
    values = [0, 0.1, 0.1000001, 0.5, 1, 7]
    bulk = BulkHistogram("x", "", SCORES)
    stock = Histogram("x", "", ["kind"], buckets=SCORES, registry=CollectorRegistry())
    bulk.observe("song", values[:2])
    bulk.observe("song", values[2:])
    stock.labels("tweet")
    for value in values:
        stock.labels("song").observe(value)

    def samples(histogram):
        (family,) = histogram.collect()
        return {(s.name, *sorted(s.labels.items())): s.value for s in family.samples if s.name != "x_created"}

    assert samples(bulk) == pytest.approx(samples(stock))


def test_every_cause_of_a_dead_letter_has_a_series_from_the_start():
    sources = (
        file
        for package in (earmuff, earmuff_worker)
        for file in Path(package.__path__[0]).rglob("*.py")
        if "http" not in file.relative_to(package.__path__[0]).parts
    )
    causes = {
        cause
        for file in sources
        for cause in re.findall(r'(?:Record|ProcessLost)Error\(\s*"(\w+)"', file.read_text())
    }
    outside_kafka = {"invalid_row", "no_post"}

    assert causes - outside_kafka == set(DEAD_LETTER_CAUSES)

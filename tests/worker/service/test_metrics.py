import re
from pathlib import Path

import pytest
from prometheus_client import CollectorRegistry, Histogram

import earmuff
import earmuff_worker
from earmuff_worker.monitoring.metrics import DEAD_LETTER_CAUSES, SCORES, BulkHistogram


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
        file for package in (earmuff, earmuff_worker) for file in Path(package.__path__[0]).rglob("*.py")
    )
    causes = {cause for file in sources for cause in re.findall(r'RecordError\(\s*"(\w+)"', file.read_text())}
    outside_kafka = {"invalid_row", "no_post"}

    assert causes - outside_kafka == set(DEAD_LETTER_CAUSES)

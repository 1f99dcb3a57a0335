"""Every Prometheus metric. They move once a batch, and no label takes its value from a record."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Final, get_args

import numpy as np
from numpy.typing import ArrayLike
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.core import HistogramMetricFamily
from prometheus_client.registry import Collector

from earmuff.policy.rules import ALLOW, REMOVE, REVIEW, SUPPORT, UNJUDGED
from earmuff.result import KINDS, Category, Kind, StageName
from earmuff_worker.monitoring.tally import Tally

NONE: Final = "none"
SECONDS: Final = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)
BACKLOG_SECONDS: Final = (*SECONDS, 60, 300, 1800, 3600)
SCORES: Final = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1)
BATCH_SIZES: Final = (1, 4, 16, 64, 128, 256, 512, 1024, 4096)
LABELS: Final = {"song": ("explicit", "not_explicit"), "tweet": ("offensive", "not_offensive")}
DEFAULT_ACTIONS: Final = (ALLOW, REVIEW, REMOVE, SUPPORT, UNJUDGED)
# A policy names its own actions, and each reload may name new ones.
MAX_ACTIONS: Final = 64
OTHER_ACTIONS: Final = "other"
DEAD_LETTER_CAUSES: Final = (
    "binary_format",
    "invalid_json",
    "invalid_utf8",
    "no_id",
    "no_text",
    "replay_unchecked",
    "result_too_large",
    "schema_mismatch",
    "scorer_died",
    "scorer_error",
    "scorer_hung",
    "too_deep",
    "too_large",
    "too_long",
    "unknown_schema",
    "unreadable",
    "wrong_type",
)


class BulkHistogram(Collector):
    """A histogram for each kind that takes a whole batch's values in one call."""

    def __init__(self, name: str, documentation: str, buckets: Sequence[float]) -> None:
        self._name, self._documentation = name, documentation
        self._bounds = np.array(buckets, dtype=float)
        self._counts = {kind: np.zeros(len(buckets) + 1, dtype=np.int64) for kind in KINDS}
        self._sums = dict.fromkeys(KINDS, 0.0)

    def observe(self, kind: Kind, values: ArrayLike) -> None:
        values = np.asarray(values, dtype=float)
        self._counts[kind] += np.bincount(self._bounds.searchsorted(values), minlength=len(self._bounds) + 1)
        self._sums[kind] += float(values.sum())

    def collect(self) -> Iterator[HistogramMetricFamily]:
        family = HistogramMetricFamily(self._name, self._documentation, labels=["kind"])
        bounds = [*map(str, self._bounds.tolist()), "+Inf"]
        for kind, counts in self._counts.items():
            buckets = list(zip(bounds, counts.cumsum().tolist(), strict=True))
            family.add_metric([kind], buckets, self._sums[kind])
        yield family


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)

        self.records = self._counter(
            "records", "Records labelled, by deciding stage.", "kind", "label", "stage"
        )
        self.actions = self._counter("actions", "Results by the policy's action.", "kind", "action")
        self._action_names = set(DEFAULT_ACTIONS)
        self.languages = self._counter("languages", "Results by language.", "kind", "language", "label")
        self.harms = self._counter("harms", "Results in which a harm was found.", "kind", "harm")
        self.reviews = self._counter("reviews", "Results that a person should look at.", "kind")
        self.triggers = self._counter("triggers", "Triggers reported.", "kind", "category")
        self.dead_letters = self._counter("dead_letters", "Dead letters confirmed.", "kind", "cause")
        self.tombstones = self._counter("tombstones", "Deletes passed on.", "kind")
        self.skipped = self._counter("skipped_events", "Events that held no post.", "kind")
        self.scores = self._bulk_histogram("score", "Calibrated scores.", SCORES)

        self.stage_records = self._counter("stage_records", "Records that reached a stage.", "kind", "stage")
        self.stage_tokens = self._counter("stage_tokens", "Tokens that a stage read.", "kind", "stage")
        self.stage_padding = self._counter(
            "stage_padding_tokens", "Tokens computed only to fill a batch.", "kind", "stage"
        )
        self.stage_seconds = self._histogram(
            "stage_duration_seconds", "A stage's time on one batch.", SECONDS, "kind", "stage"
        )
        self.batch_records = self._histogram("batch_records", "Records in a batch.", BATCH_SIZES, "kind")
        self.publish_seconds = self._histogram(
            "publish_duration_seconds", "From sending a batch to the broker's confirmation.", SECONDS, "kind"
        )
        self.end_to_end = self._bulk_histogram(
            "end_to_end_latency_seconds",
            "From a record's timestamp to its confirmed result.",
            BACKLOG_SECONDS,
        )

        self.lag = self._gauge("consumer_lag_records", "Offsets not yet dealt with.", "topic", "partition")
        self.rebalances = self._counter("rebalances", "Times that the group assigned partitions.")
        self.refused_commits = self._counter("refused_commits", "Checkpoints that had to be redone.", "kind")
        self.expired = self._counter("expired_offsets", "Offsets that retention removed unread.", "kind")
        self.replaced_processes = self._counter("replaced_processes", "Scoring processes lost.", "cause")
        self.longest_wait = self._gauge("longest_wait_seconds", "Age of the oldest wait; grows in a stall.")
        self.healthy = self._gauge("healthy", "1 while /healthz answers 200.")
        self.device_memory = self._gauge("device_memory_bytes", "As the scorers report it.", "device")
        self.model = self._gauge("model_info", "The model in use.", "model", "profile", "device")
        self.policy_reloads = self._counter("policy_reloads", "Reloads: applied or refused.", "outcome")
        self.http_requests = self._counter(
            "http_requests", "Requests to score, through any of the APIs.", "code"
        )
        self._start_at_zero()

    def count(self, tally: Tally) -> None:
        for (kind, label, stage), records in tally.labels.items():
            self.records.labels(kind, label, stage or NONE).inc(records)
        for (kind, action), records in tally.actions.items():
            self.actions.labels(kind, self._action_label(action or NONE)).inc(records)
        for (kind, language, label), records in tally.languages.items():
            self.languages.labels(kind, language or NONE, label).inc(records)
        for (kind, harm), records in tally.harms.items():
            self.harms.labels(kind, harm).inc(records)
        for (kind, category), triggers in tally.triggers.items():
            self.triggers.labels(kind, category or NONE).inc(triggers)
        for kind, reviews in tally.reviews.items():
            self.reviews.labels(kind).inc(reviews)
        for kind, scores in tally.scores.items():
            self.scores.observe(kind, scores)
        for run in tally.stages:
            self.stage_records.labels(run.kind, run.stage).inc(run.records)
            self.stage_tokens.labels(run.kind, run.stage).inc(run.tokens)
            self.stage_padding.labels(run.kind, run.stage).inc(run.padding)
            self.stage_seconds.labels(run.kind, run.stage).observe(run.seconds)

    def set_lag(self, lags: Mapping[tuple[str, int], int]) -> None:
        self.lag.clear()
        for (topic, partition), lag in lags.items():
            self.lag.labels(topic, partition).set(lag)

    def set_model(self, model: str, profile: str, device: str) -> None:
        self.model.clear()
        self.model.labels(model, profile, device).set(1)

    def _action_label(self, action: str) -> str:
        if len(self._action_names) < MAX_ACTIONS:
            self._action_names.add(action)
        return action if action in self._action_names else OTHER_ACTIONS

    def _start_at_zero(self) -> None:
        """`rate` misses the first increase of a series that was not there before it."""
        for kind in KINDS:
            for label, stage in [*product(LABELS[kind], get_args(StageName)), ("unknown", NONE)]:
                self.records.labels(kind, label, stage)
            for action in DEFAULT_ACTIONS:
                self.actions.labels(kind, action)
            for harm in get_args(Category):
                self.harms.labels(kind, harm)
            for category in (*get_args(Category), NONE):
                self.triggers.labels(kind, category)
            for cause in DEAD_LETTER_CAUSES:
                self.dead_letters.labels(kind, cause)
            for counter in (self.reviews, self.tombstones, self.skipped, self.refused_commits, self.expired):
                counter.labels(kind)
        for cause in ("scorer_died", "scorer_hung"):
            self.replaced_processes.labels(cause)
        for outcome in ("applied", "refused"):
            self.policy_reloads.labels(outcome)
        for code in (200, 429):
            self.http_requests.labels(code)

    def _counter(self, name: str, documentation: str, *labels: str) -> Counter:
        return Counter(f"earmuff_{name}_total", documentation, labels, registry=self.registry)

    def _gauge(self, name: str, documentation: str, *labels: str) -> Gauge:
        return Gauge(f"earmuff_{name}", documentation, labels, registry=self.registry)

    def _histogram(self, name: str, documentation: str, buckets: Sequence[float], *labels: str) -> Histogram:
        return Histogram(f"earmuff_{name}", documentation, labels, buckets=buckets, registry=self.registry)

    def _bulk_histogram(self, name: str, documentation: str, buckets: Sequence[float]) -> BulkHistogram:
        histogram = BulkHistogram(f"earmuff_{name}", documentation, buckets)
        self.registry.register(histogram)
        return histogram

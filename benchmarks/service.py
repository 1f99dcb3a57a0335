"""The worker on Apache Kafka, and HTTP."""

import http.client
import json
import os
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import psutil
from confluent_kafka import Consumer, Producer, TopicPartition

from benchmarks.timing import median_seconds, one_core, timed
from benchmarks.workloads import Workload, shares
from earmuff_training.evaluation.table import Cell, Table
from tests.kafka.pipeline import Pipeline
from tests.kafka.processes import REAL, ServiceProcess

PARTITIONS = 6


@dataclass(frozen=True)
class Drain:
    records: int
    seconds: float
    f1: float
    shares: str
    megabytes: int

    @property
    def rate(self) -> float:
        return self.records / self.seconds


def clock_backlog(
    pipeline: Pipeline, worker: ServiceProcess, count: int, *, by_commits: bool = True
) -> tuple[int, float, int]:
    """Records and seconds from the worker's first results to its last, and its processes' peak memory.

    Transaction markers take up offsets among earmuff's results, so it is clocked by its commits.
    """

    def published() -> int:
        assert worker.running, worker.log
        if by_commits:
            return int(
                sum(sum(pipeline.committed(each).values()) for each in (pipeline.songs, pipeline.tweets))
            )
        return int(sum(pipeline.ends(pipeline.labels).values()))

    while not (head_start := published()):
        time.sleep(0.02)
    began, memory, main = time.perf_counter(), 0, psutil.Process(worker.process.pid)
    family = [main, *main.children(recursive=True)]
    while (done := published()) < count:
        memory = max(memory, sum(process.memory_info().rss for process in family))
        time.sleep(0.02 if done > 0.9 * count else 0.2)
    return count - head_start, time.perf_counter() - began, memory >> 20


def drain(address: str, workload: Workload, count: int, *options: str, single_core: bool = False) -> Drain:
    with Pipeline(address).create(partitions=PARTITIONS) as pipeline:
        records = workload.reshuffled(count)
        pipeline.send(pipeline.songs if workload.kind == "song" else pipeline.tweets, records)
        with one_core() if single_core else nullcontext():
            worker = pipeline.worker(*options, module=REAL)
        done, seconds, megabytes = clock_backlog(pipeline, worker, len(records))
        results = pipeline.results()
    assert Counter(result["id"] for result in results) == Counter(record["id"] for record in records)
    flagged = {int(result["id"].split("-")[1]): result["flagged"] for result in results}
    f1 = workload.f1([flagged[number] for number in range(len(workload.texts))])
    return Drain(done, seconds, f1, shares(r["decided_by"] for r in results), megabytes)


def latencies(
    address: str,
    tweets: Workload,
    backlog: list[dict[str, str]],
    seconds: int = 15,
    delivery: str = "exactly-once",
) -> list[float]:
    """Milliseconds from producing a tweet to reading its result, at 200 a second, behind any songs."""
    settings = {"EARMUFF_SONG_LABELS_TOPIC": "song-labels", "EARMUFF_DELIVERY": delivery}
    with Pipeline(address, settings).create(partitions=PARTITIONS) as pipeline:
        pipeline.send(pipeline.songs, backlog)
        pipeline.worker(module=REAL).wait_ready()
        quick = pipeline.client | {"socket.nagle.disable": True}
        producer, consumer = Producer(quick | {"linger.ms": 0}), Consumer(quick | {"group.id": "latency"})
        consumer.assign([TopicPartition(pipeline.labels, number, 0) for number in range(PARTITIONS)])
        # The first second opens connections and is not counted.
        records = tweets.reshuffled(200 * (seconds + 1))[: 200 * (seconds + 1)]
        sent: dict[str, float] = {}

        def produce() -> None:
            began = time.perf_counter()
            for number, record in enumerate(records):
                time.sleep(max(0, began + number / 200 - time.perf_counter()))
                sent[record["id"]] = time.perf_counter()
                producer.produce(pipeline.tweets, json.dumps(record).encode(), record["id"])
            producer.flush()

        with ThreadPoolExecutor(1) as sender:
            sending, arrived = sender.submit(produce), {}
            while len(arrived) < len(records):
                message = consumer.poll(30)
                assert message is not None, "no result for 30 seconds"
                arrived[json.loads(message.value() or b"")["id"]] = time.perf_counter()
            sending.result()
        consumer.close()
        assert not backlog or sum(pipeline.committed(pipeline.songs).values()) < len(backlog), (
            "it ran out of songs"
        )
    return [1000 * (arrived[record["id"]] - sent[record["id"]]) for record in records[200:]]


def latency_row(name: str, milliseconds: list[float]) -> tuple[Cell, ...]:
    return name, *map(float, np.percentile(milliseconds, (50, 99)))


def over_http(workloads: dict[str, Workload]) -> Table:
    rows: list[tuple[Cell, ...]] = []
    with ServiceProcess("serve", module=REAL).wait_ready() as server:

        def post(kind: str, bodies: list[Any]) -> None:
            connection = http.client.HTTPConnection(urlsplit(server.url).netloc)
            for body in bodies:
                connection.request("POST", f"/v1/score?kind={kind}", json.dumps(body))
                response = connection.getresponse()
                assert response.read() and response.status == 200

        for workload in workloads.values():
            records, send = workload.reshuffled(8000), partial(post, workload.kind)
            alone = median_seconds(partial(send, records[:500]), 1) / 500
            lists = [[records[first : first + 500]] for first in range(0, len(records), 500)]
            with ThreadPoolExecutor(2 * len(os.sched_getaffinity(0))) as clients:
                seconds, _ = timed(partial(list, clients.map(send, lists)))
            rows.append((workload.name, 1000 * alone, len(records) / seconds))
    return Table("HTTP", ("set", "one record a request, mean ms", "lists of 500, records a second"), rows)

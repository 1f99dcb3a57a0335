"""Posts, edits and deletes through two real workers on Apache Kafka, with faults and then without.

python -m benchmarks.soak [--records 2000000] [--rounds 10] [--delivery exactly-once]
"""

import json
import random
import signal
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import Annotated, Any

import numpy as np
import typer
from confluent_kafka import OFFSET_BEGINNING, Consumer, Producer, TopicPartition

from earmuff_worker import samples
from earmuff_worker.settings.consuming import Guarantee
from tests.kafka.apache_kafka import ApacheKafka
from tests.kafka.pipeline import Pipeline
from tests.kafka.processes import REAL, ServiceProcess

ROUND = ["kill", "kill", "freeze", "rebalance", "scoring process killed"]
BROKER_FAULTS = ["broker restart", "broker crash"]
SETTINGS = {"EARMUFF_PROCESSES": 1, "EARMUFF_SESSION_TIMEOUT": 6}
SONG_EVERY = 50
EDITS, DELETES = 0.2, 0.05
# An edit or delete is of an id this recent, so that it often follows a version that a fault has caught.
RECENT = 5000
MOST_GROWTH = 1.1


class Source:
    """Each message carries its number in a trace header, which its result or tombstone keeps."""

    def __init__(self, pipeline: Any) -> None:
        self.sent = 0
        self.latest: dict[bytes, tuple[int, bool]] = {}
        self._producer = Producer(
            pipeline.client | {"enable.idempotence": True, "queue.buffering.max.messages": 0}
        )
        self._topics = {"song": pipeline.songs, "tweet": pipeline.tweets}
        self._texts = {
            "song": [json.loads(line)["lyrics"] for line in samples.SONGS.read_bytes().splitlines()],
            "tweet": [json.loads(line)["text"] for line in samples.TWEETS.read_bytes().splitlines()],
        }

    def send_until(self, total: int) -> None:
        for number in range(self.sent, total):
            chance = random.random()
            record_id = max(0, number - random.randrange(RECENT)) if chance < EDITS + DELETES else number
            kind, deleted = "tweet" if record_id % SONG_EVERY else "song", chance < DELETES
            text = f"{random.choice(self._texts[kind])} {number}"
            value = None if deleted else json.dumps({"id": record_id, "text": text})
            self._producer.produce(self._topics[kind], value, str(record_id), headers={"b3": str(number)})
            self.latest[f"{kind}:{record_id}".encode()] = number, deleted
        self.sent = total
        assert self._producer.flush(300) == 0


def outputs(pipeline: Any, isolation: str) -> Iterator[tuple[bytes, int, bool]]:
    """Each result's or tombstone's key, the number of its input, and whether it is a tombstone."""
    ends = pipeline.ends(pipeline.labels)
    config = {"group.id": "audit", "isolation.level": isolation, "enable.partition.eof": True}
    with closing(Consumer(pipeline.client | config | {"fetch.queue.backoff.ms": 10})) as reader:
        reader.assign([TopicPartition(pipeline.labels, number, OFFSET_BEGINNING) for number in ends])
        while ends:
            events: list[Any] = reader.consume(10_000, 0.1)
            for event in events:
                if not event.error():
                    yield event.key(), int(dict(event.headers())["b3"]), event.value() is None
                elif event.offset() >= ends.get(event.partition(), 0):
                    ends.pop(event.partition(), None)


def audit(pipeline: Any, source: Source, isolation: str) -> Counter[str]:
    times, last = np.zeros(source.sent, dtype=int), {}
    for key, number, deleted in outputs(pipeline, isolation):
        times[number] += 1
        last[key] = number, deleted
    return Counter(
        lost=int((times == 0).sum()),
        duplicates=int(np.maximum(times - 1, 0).sum()),
        stale=sum(last.get(key) != latest for key, latest in source.latest.items()),
    )


def backlog(pipeline: Any) -> int:
    topics = (pipeline.songs, pipeline.tweets)
    return int(sum(sum(pipeline.ends(t).values()) - sum(pipeline.committed(t).values()) for t in topics))


def drain(pipeline: Any, workers: list[ServiceProcess]) -> None:
    while backlog(pipeline):
        assert all(worker.running for worker in workers), [worker.log for worker in workers]
        time.sleep(0.5)


def with_faults(kafka: ApacheKafka, records: int, rounds: int, delivery: Guarantee) -> bool:
    """Each fault strikes in the first half of its share of the records, which the second half then edits."""
    faults = ROUND * rounds + BROKER_FAULTS
    random.shuffle(faults)
    with Pipeline(kafka.address, SETTINGS | {"EARMUFF_DELIVERY": delivery}).create(partitions=6) as pipeline:
        source, workers = Source(pipeline), [pipeline.worker(module=REAL) for _ in range(2)]
        for turn, fault in enumerate(faults):
            for worker in workers:
                worker.wait_ready()
            victim = random.choice(workers)
            done = victim.metric("earmuff_records_total")
            source.send_until((2 * turn + 1) * records // (2 * len(faults)))
            victim.wait_for(lambda v=victim, d=done: v.metric("earmuff_records_total") > d, "results")
            print(
                f"{turn + 1}/{len(faults)} {fault}, with {backlog(pipeline):,} uncommitted", file=sys.stderr
            )
            strike(fault, victim, kafka)
            if not victim.running:
                workers[workers.index(victim)] = pipeline.worker(module=REAL)
            source.send_until((turn + 1) * records // len(faults))
            drain(pipeline, workers)
            victim.process.send_signal(signal.SIGCONT)
        assert [worker.stop() for worker in workers] == [0, 0]
        committed, uncommitted = (
            audit(pipeline, source, f"read_{each}") for each in ("committed", "uncommitted")
        )
        letters = len(pipeline.letters())

    counts = ", ".join(f"{fault}: {count}" for fault, count in sorted(Counter(faults).items()))
    print(
        f"{records:,} records for {len(source.latest):,} ids, {delivery}; {counts}; dead letters: {letters}"
    )
    for reader, found in (("committed", committed), ("uncommitted", uncommitted)):
        print(f"A reader of {reader} data: {', '.join(f'{count:,} {name}' for name, count in found.items())}")
    forbidden = committed.total() if delivery == "exactly-once" else committed["lost"]
    return not (forbidden or letters)


def strike(fault: str, victim: ServiceProcess, kafka: ApacheKafka) -> None:
    if fault == "kill":
        victim.kill()
    elif fault == "freeze":
        victim.process.send_signal(signal.SIGSTOP)
    elif fault == "rebalance":
        assert victim.stop() == 0, victim.log
    elif fault == "scoring process killed":
        victim.scoring_processes()[0].kill()
    else:
        kafka.stop(signal.SIGKILL if fault == "broker crash" else signal.SIGTERM)
        kafka.start()


def behind_a_backlog(kafka: ApacheKafka, records: int, delivery: Guarantee) -> bool:
    with Pipeline(kafka.address, {"EARMUFF_DELIVERY": delivery}).create(partitions=6) as pipeline:
        Source(pipeline).send_until(records)
        worker, peaks = pipeline.worker(module=REAL).wait_ready(), [0] * 5
        while left := backlog(pipeline):
            assert worker.running, worker.log
            fifth = 5 * (records - left) // records
            peaks[fifth] = max(peaks[fifth], worker.megabytes())
            time.sleep(0.2)
    print(f"MB of one worker and its processes, by fifth of a backlog of {records:,}: {peaks}")
    return peaks[4] <= MOST_GROWTH * peaks[2]


def soak(
    records: Annotated[int, typer.Option(min=100_000)] = 2_000_000,
    rounds: Annotated[int, typer.Option(min=1, help=f"Each has: {', '.join(ROUND)}.")] = 10,
    delivery: Guarantee = "exactly-once",
) -> None:
    """Exits 1 if the guarantee was broken, or if memory was still growing."""
    random.seed(0)
    with ApacheKafka() as kafka:
        passed = [
            with_faults(kafka, records, rounds, delivery),
            behind_a_backlog(kafka, records // 4, delivery),
        ]
    raise typer.Exit(0 if all(passed) else 1)


if __name__ == "__main__":
    typer.run(soak)

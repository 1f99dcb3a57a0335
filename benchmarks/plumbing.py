"""Kafka to Kafka with a scorer that does nothing, beside a textbook Faust agent that does nothing.

python -m benchmarks.plumbing
"""

from dataclasses import dataclass
from typing import Any

from benchmarks.service import PARTITIONS, clock_backlog
from tests.kafka.apache_kafka import ApacheKafka
from tests.kafka.pipeline import Pipeline, tweets

TEXTBOOK = "benchmarks.textbook_agent"
TEXT = "about as long as the usual post, which comes to some twenty words and a hundred letters or so"


@dataclass(frozen=True)
class Plumbing:
    """Records a second."""

    earmuff: float
    textbook: float

    @property
    def ratio(self) -> float:
        return self.earmuff / self.textbook


def measure_plumbing(address: str, records: int = 600_000, textbook_records: int = 30_000) -> Plumbing:
    return Plumbing(
        rate_of(address, "benchmarks.null_worker", tweets(records, text=TEXT)),
        rate_of(address, TEXTBOOK, tweets(textbook_records, text=TEXT)),
    )


def rate_of(
    address: str, module: str, records: list[dict[str, Any]], env: dict[str, str] | None = None
) -> float:
    with Pipeline(address, env).create(partitions=PARTITIONS) as pipeline:
        pipeline.send(pipeline.tweets, records)
        worker = pipeline.worker(module=module)
        done, seconds, _ = clock_backlog(pipeline, worker, len(records), by_commits=module != TEXTBOOK)
        assert len({message.key() for message in pipeline.messages(pipeline.labels)}) == len(records)
    return done / seconds


if __name__ == "__main__":
    with ApacheKafka() as kafka:
        rates = measure_plumbing(kafka.address)
    print(f"earmuff {rates.earmuff:,.0f}/s, textbook Faust {rates.textbook:,.0f}/s: {rates.ratio:.1f} times")

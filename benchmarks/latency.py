"""From producing a tweet to reading its committed result, at 200 a second, in each delivery mode.

python -m benchmarks.latency --data FOLDER
"""

from pathlib import Path
from typing import Annotated, get_args

import typer

from benchmarks.service import latencies, latency_row
from benchmarks.workloads import load_workloads
from earmuff_training.evaluation.table import Table
from earmuff_worker.settings.consuming import Guarantee
from tests.kafka.apache_kafka import ApacheKafka


def main(data: Annotated[Path, typer.Option(help="The folder of the public data sets.")]) -> None:
    tweets = load_workloads(data)["SOLID"]
    with ApacheKafka() as kafka:
        # A broker that has just started runs its transactions in Java's interpreter.
        latencies(kafka.address, tweets, [])
        rows = [
            latency_row(delivery, latencies(kafka.address, tweets, [], delivery=delivery))
            for delivery in get_args(Guarantee)
        ]
    print(Table("Latency at 200 tweets a second, ms", ("delivery", "median", "p99"), rows).markdown())


if __name__ == "__main__":
    typer.run(main)

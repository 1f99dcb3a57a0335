"""Times earmuff and its peers in one run, and prints Markdown tables. Run nothing else meanwhile.

python -m benchmarks.speed --data DIR [--only library --only kafka ...] [--plot FILE]
"""

import itertools
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from benchmarks import apis, commands, library, peers, report, service
from benchmarks.plot import plot_f1_against_speed
from benchmarks.plumbing import measure_plumbing, rate_of
from benchmarks.timing import timed
from benchmarks.workloads import Workload, load_workloads
from earmuff_training.data import datasets
from earmuff_training.evaluation.table import Cell, Table
from tests.kafka.apache_kafka import ApacheKafka

HEADLINE_SECONDS = 60
OTHER_SECONDS = 10
EVERY_STAGE = Path(__file__).with_name("every_stage.toml")


def kafka_tables(workloads: dict[str, Workload]) -> Iterator[Table]:
    toxic_bert, solid = peers.in_transformers(), workloads["SOLID"]
    toxic_bert(solid.texts[:32])
    their_rates = {}
    for name, workload in workloads.items():
        some = workload.sample(peers.BATCH if workload.kind == "song" else 20 * peers.BATCH)
        their_rates[name] = len(some.texts) / timed(partial(toxic_bert, some.texts))[0]
    alone = [1000 * timed(partial(toxic_bert, [text]))[0] for text in solid.sample(200).texts]

    with ApacheKafka() as kafka:
        rows: list[tuple[Cell, ...]] = []

        def run(label: str, name: str, count: int, *options: str, single_core: bool = False) -> float:
            done = service.drain(kafka.address, workloads[name], count, *options, single_core=single_core)
            speed = round(done.seconds), round(done.rate), round(done.rate / their_rates[name])
            rows.append((label, name, *speed, done.f1, done.shares, done.megabytes))
            return done.rate

        pilot = service.drain(kafka.address, solid, 30_000).rate
        rate = run("default", "SOLID", int(1.15 * pilot * HEADLINE_SECONDS))
        run("default, one core", "SOLID", int(rate * OTHER_SECONDS), single_core=True)
        run("default, every stage", "SOLID", 20_000, "--policy", str(EVERY_STAGE))
        run("default", "OLID", 40_000)
        run("default", "songs", 40_000)
        run("fast", "SOLID", 400_000, "--profile", "fast")
        run("fast", "songs", 60_000, "--profile", "fast")
        header = (
            "set",
            "seconds",
            "records a second",
            "times toxic-bert",
            "macro-F1",
            "lexicon / TDS / BERT",
            "MB",
        )
        yield Table("Kafka to Kafka", ("worker", *header), rows)

        plumbing = measure_plumbing(kafka.address)
        around_toxic_bert = rate_of(
            kafka.address, "benchmarks.textbook_agent", solid.reshuffled(1)[:200], {"WITH_TOXIC_BERT": "1"}
        )
        others: list[tuple[Cell, ...]] = [
            *((f"toxic-bert's bare loop, {name}", rate) for name, rate in their_rates.items()),
            ("a textbook Faust agent around toxic-bert, SOLID", around_toxic_bert),
            ("a textbook Faust agent that does nothing", round(plumbing.textbook)),
            ("earmuff's worker with a scorer that does nothing", round(plumbing.earmuff)),
        ]
        yield Table("Peers and plumbing", ("what", "records a second"), others)

        backlog = workloads["songs"].reshuffled(160_000)
        waits = [
            service.latency_row("toxic-bert, one tweet alone, no broker", alone),
            service.latency_row("earmuff, produce to result", service.latencies(kafka.address, solid, [])),
            service.latency_row(
                "the same behind a backlog of songs", service.latencies(kafka.address, solid, backlog, 5)
            ),
        ]
        yield Table("Latency at 200 tweets a second, ms", ("what", "median", "p99"), waits)


def main(
    data: Annotated[Path, typer.Option(help="The folder of the public data sets.")],
    only: Annotated[
        list[str] | None, typer.Option(help="library, fast, bert, kafka, http, apis, report or commands.")
    ] = None,
    plot: Annotated[Path | None, typer.Option(help="Draw the library table here.")] = None,
) -> None:
    workloads = load_workloads(data)

    def beside_peers() -> list[Table]:
        table = library.profiles_and_peers(workloads)
        if plot:
            plot_f1_against_speed(table, plot)
        return [table]

    others = [
        example.text
        for name in ("unlabelled", "olid/train")
        for example in datasets.load(name, data)[:50_000]
    ]
    sections: dict[str, Callable[[], Iterator[Table] | list[Table]]] = {
        "library": beside_peers,
        "fast": lambda: [library.fast_on_one_core(workloads, others)],
        "bert": lambda: [library.bert_stage(workloads["SOLID"])],
        "kafka": partial(kafka_tables, workloads),
        "http": lambda: [service.over_http(workloads)],
        "apis": lambda: [apis.lists_through_each(workloads["SOLID"])],
        "report": lambda: [report.in_browsers(workloads[name]) for name in ("SOLID", "songs")],
        "commands": lambda: [commands.command_times(workloads)],
    }
    for table in itertools.chain.from_iterable(sections[name]() for name in only or sections):
        print(table.markdown(), flush=True)


if __name__ == "__main__":
    typer.run(main)

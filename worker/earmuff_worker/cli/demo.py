"""The whole service on one machine: an embedded broker, the real worker, and the samples."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import msgspec
from rich.console import Console

from earmuff.formats.files import Row, read_rows
from earmuff.records.shape import Shape
from earmuff.result import Result
from earmuff_worker import samples
from earmuff_worker.broker.cluster import connect
from earmuff_worker.broker.embedded import embedded_broker
from earmuff_worker.broker.feed import feed_rows
from earmuff_worker.broker.terminal import describe_result, quote_record
from earmuff_worker.broker.topic_reader import TopicReader, open_reader
from earmuff_worker.errors import ScoringError
from earmuff_worker.settings.connection import Connection
from earmuff_worker.settings.topics import Topics


def run_demo(worker_arguments: Sequence[str], keep_running: bool) -> None:
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    console, topics, shape = Console(highlight=False, markup=False, soft_wrap=True), Topics(), Shape.of()
    rows = [*read_rows(samples.SONGS, shape), *read_rows(samples.TWEETS, shape)]
    with (
        embedded_broker(topics.written) as broker,
        # The embedded broker accepts transactions, but forgets the offsets in them.
        _worker(["--broker", broker, "--delivery=at-least-once", *worker_arguments]) as worker,
    ):
        cluster = connect(Connection(broker))
        feed_rows(rows, shape, None, cluster, topics, console.print)
        console.print(f"Sent {len(rows)} samples to an embedded Kafka broker at {broker}.")
        with open_reader(cluster, [topics.labels_topic]) as reader:
            results = _results(reader, worker)
            _show_samples(console, rows, results)
            if not keep_running:
                console.print("To send records of your own: earmuff demo --keep-running")
                return
            console.print(f"Send your own from another terminal: earmuff feed FILE --broker {broker}")
            console.print("Their results appear here. Ctrl-C stops.")
            with suppress(KeyboardInterrupt):
                for result in results:
                    console.print(describe_result(result))


@contextmanager
def _worker(arguments: Sequence[str]) -> Iterator[subprocess.Popen[bytes]]:
    # Settings meant for a real cluster would not suit this one.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("EARMUFF_")}
    command = [sys.executable, "-m", "earmuff_worker", "worker", *arguments]
    with subprocess.Popen(command, env=environment, start_new_session=True) as worker:
        try:
            yield worker
        finally:
            worker.terminate()
            worker.wait()


def _results(reader: TopicReader, worker: subprocess.Popen[bytes]) -> Iterator[Result]:
    while worker.poll() is None:
        yield from (
            msgspec.json.decode(message.value, type=Result) for _, message in reader.poll() if message.value
        )
    raise ScoringError("the worker stopped; its last line says why")


def _show_samples(console: Console, rows: Sequence[Row], results: Iterator[Result]) -> None:
    fields_by_id: dict[str, Any] = {
        row.fields["id"]: row.fields for row in rows if isinstance(row.fields, dict)
    }
    found: dict[str, Result] = {}
    while fields_by_id.keys() - found.keys():
        result = next(results)
        found[result.id] = result
    for record_id, fields in fields_by_id.items():
        result = found[record_id]
        console.print(describe_result(result, quote_record(result, fields)), end="\n\n")

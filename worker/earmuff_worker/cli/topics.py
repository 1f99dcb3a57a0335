"""The commands that read or write the topics."""

import sys
from collections import Counter
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from earmuff_worker.cli import options
from earmuff_worker.cli.option_groups import with_option_groups
from earmuff_worker.cli.service import Shapes
from earmuff_worker.settings.connection import Connection
from earmuff_worker.settings.consuming import Delivering
from earmuff_worker.settings.registry import Registry
from earmuff_worker.settings.topics import Partitioner, Topics


@with_option_groups
def feed(
    *,
    file: options.File = Path("-"),
    kind: options.Kind = None,
    connection: Connection,
    topics: Topics,
    preset: options.Preset = "plain",
    id_field: options.IdField = None,
    text_field: options.TextField = None,
    partitioner: Annotated[
        Partitioner,
        typer.Option(
            envvar="EARMUFF_PARTITIONER",
            help="How keys are hashed: murmur2 as Java's producer does, crc32 as librdkafka's.",
        ),
    ] = "murmur2",
) -> None:
    """Send a file's rows to the input topics, unchanged. Exits 1 if some rows could not be read."""
    from earmuff.formats.files import read_rows
    from earmuff.records.shape import Shape
    from earmuff_worker.broker.cluster import connect
    from earmuff_worker.broker.feed import feed_rows

    if str(file) == "-" and sys.stdin.isatty():
        raise typer.BadParameter("name a file, or pipe one in", param_hint="FILE")
    shape = Shape.of(preset, id=id_field, text=text_field)
    rows = read_rows(file, shape, progress=sys.stderr.isatty())
    counts = feed_rows(rows, shape, kind, connect(connection), topics, _say, partitioner)
    _finish(counts, done="sent", failed="unreadable")


@with_option_groups
def tail(
    connection: Connection,
    topics: Topics,
    registry: Registry,
    dead_letters: Annotated[bool, typer.Option("--dead-letters", help="Show those instead.")] = False,
    new: Annotated[bool, typer.Option("--new", help="Leave out what is already there.")] = False,
    follow: Annotated[bool, typer.Option(help="Wait for more at the end.")] = True,
    count: Annotated[int | None, typer.Option(min=1, help="Stop after this many.")] = None,
) -> None:
    """Show the results: as text on a terminal, as JSON Lines in a pipe."""
    from earmuff_worker.broker.cluster import connect
    from earmuff_worker.broker.registry import open_registry
    from earmuff_worker.broker.tail import show_messages
    from earmuff_worker.broker.topic_reader import open_reader

    names = [topics.dead_letters_topic] if dead_letters else topics.outputs.values()
    with open_reader(connect(connection), names, only_new=new) as reader, suppress(KeyboardInterrupt):
        found = reader.follow() if follow else reader.read_to(reader.ends(reader.positions))
        show_messages((message for _, message in islice(found, count)), open_registry(registry, connection))


@with_option_groups
def replay(
    connection: Connection,
    topics: Topics,
    delivering: Delivering,
    shapes: Shapes,
    registry: Registry,
    replay_group: Annotated[
        str, typer.Option(envvar="EARMUFF_REPLAY_GROUP", help="Remembers which were sent back already.")
    ] = "earmuff-replay",
    force: Annotated[
        bool, typer.Option("--force", help="Also send those whose later history is gone from their topic.")
    ] = False,
) -> None:
    """Send dead letters back, unless a newer version or a delete followed. Exits 1 if some were left."""
    from earmuff_worker.broker.cluster import connect
    from earmuff_worker.broker.history import InputTopic
    from earmuff_worker.broker.registry import open_registry
    from earmuff_worker.broker.replay import LEFT, REPLAYED, Replay, Replaying

    schemas = open_registry(registry, connection)
    replaying = Replaying(
        dead_letters_topic=topics.dead_letters_topic,
        inputs=[
            InputTopic(topics.inputs[kind], kind, shape, schemas) for kind, shape in shapes.by_kind().items()
        ],
        group=replay_group,
        transactional=delivering.delivery == "exactly-once",
        force=force,
    )
    with Replay(connect(connection), replaying, _say) as running:
        counts = running.run()
    _finish(counts, done=REPLAYED, failed=LEFT)


def _say(line: str) -> None:
    print(f"earmuff: {line}", file=sys.stderr)


def _finish(counts: Counter[str], done: str, failed: str) -> None:
    _say(", ".join(f"{count:,} {outcome}" for outcome, count in {done: 0, **counts}.items()))
    if counts[failed]:
        raise typer.Exit(1)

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
from earmuff_worker.settings.connection import Connection
from earmuff_worker.settings.topics import Topics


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
) -> None:
    """Send a file's rows to the input topics, unchanged. Exits 1 if some rows could not be read."""
    from earmuff.formats.files import read_rows
    from earmuff.records.shape import Shape
    from earmuff_worker.broker.connection import blocking_client_options
    from earmuff_worker.broker.feed import feed_rows

    if str(file) == "-" and sys.stdin.isatty():
        raise typer.BadParameter("name a file, or pipe one in", param_hint="FILE")
    shape = Shape.of(preset, id=id_field, text=text_field)
    rows = read_rows(file, shape, progress=sys.stderr.isatty())
    counts = feed_rows(rows, shape, kind, blocking_client_options(connection), topics, _say)
    _finish(counts, done="sent", failed="unreadable")


@with_option_groups
def tail(
    connection: Connection,
    topics: Topics,
    dead_letters: Annotated[bool, typer.Option("--dead-letters", help="Show those instead.")] = False,
    new: Annotated[bool, typer.Option("--new", help="Leave out what is already there.")] = False,
    follow: Annotated[bool, typer.Option(help="Wait for more at the end.")] = True,
    count: Annotated[int | None, typer.Option(min=1, help="Stop after this many.")] = None,
) -> None:
    """Show the results: as text on a terminal, as JSON Lines in a pipe."""
    from earmuff_worker.broker import topic_reader
    from earmuff_worker.broker.connection import blocking_client_options
    from earmuff_worker.broker.tail import show_messages

    names = [topics.dead_letters_topic] if dead_letters else topics.outputs.values()
    client = blocking_client_options(connection) | {"auto_offset_reset": "latest" if new else "earliest"}
    with topic_reader.open_reader(client, names) as reader, suppress(KeyboardInterrupt):
        show_messages(
            islice(topic_reader.follow(reader) if follow else topic_reader.read_to_end(reader), count)
        )


@with_option_groups
def replay(
    connection: Connection,
    topics: Topics,
    replay_group: Annotated[
        str, typer.Option(envvar="EARMUFF_REPLAY_GROUP", help="Remembers which were sent back already.")
    ] = "earmuff-replay",
) -> None:
    """Send dead letters back to their topics, each one once. Exits 1 if some could not be."""
    from earmuff_worker.broker.connection import blocking_client_options
    from earmuff_worker.broker.replay import replay_dead_letters

    counts = replay_dead_letters(blocking_client_options(connection), topics, replay_group, _say)
    _finish(counts, done="replayed", failed="left")


def _say(line: str) -> None:
    print(f"earmuff: {line}", file=sys.stderr)


def _finish(counts: Counter[str], done: str, failed: str) -> None:
    _say(", ".join(f"{count:,} {outcome}" for outcome, count in {done: 0, **counts}.items()))
    if counts[failed]:
        raise typer.Exit(1)

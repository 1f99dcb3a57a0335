"""The `earmuff` command. Commands import what they need when they run, so that `--help` is quick."""

import sys
from typing import Annotated

import typer

from earmuff_worker.cli import files, models, service, topics

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    service.demo,
    files.score,
    files.report,
    files.compare,
    service.worker,
    service.serve,
    topics.feed,
    topics.tail,
    topics.replay,
    models.train,
    models.evaluate,
    models.paper,
    models.lexicon,
):
    app.command()(command)


def show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"earmuff {version('earmuff')}")
        raise typer.Exit


@app.callback()
def root(
    version: Annotated[
        bool, typer.Option("--version", callback=show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Label explicit songs and offensive tweets, and report the words that did it."""


def main() -> None:
    try:
        app()
    except Exception as error:
        from earmuff.errors import EarmuffError

        if not isinstance(error, EarmuffError | OSError):
            raise
        print(f"earmuff: {error}", file=sys.stderr)
        sys.exit(2)

"""The commands that run the service."""

import signal
import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from earmuff_worker.cli import options
from earmuff_worker.cli.option_groups import with_option_groups
from earmuff_worker.settings.connection import Connection
from earmuff_worker.settings.consuming import Consuming
from earmuff_worker.settings.registry import ResultEncoding
from earmuff_worker.settings.serving import Serving
from earmuff_worker.settings.topics import Topics

if TYPE_CHECKING:
    from earmuff.records.shape import Shape
    from earmuff.result import Kind
    from earmuff_worker.scoring.plan import ScoringPlan

    Preset = str
else:
    Preset = get_args(options.Preset)[0]


@dataclass(frozen=True)
class Models:
    profile: options.Profile = "default"
    bundle: options.Bundle = None
    policy: options.Policy = None
    device: options.Device = "auto"

    def plan(self, processes: int | None) -> "ScoringPlan":
        from earmuff_worker.scoring.plan import ScoringPlan

        return ScoringPlan.of(self.profile, self.bundle, self.policy, self.device, processes)


@dataclass(frozen=True)
class Shapes:
    song_shape: Annotated[Preset, "Whose format the songs are in."] = "plain"
    song_id_field: Annotated[str | None, "The dotted path of a song's id."] = None
    song_text_field: Annotated[str | None, "The same for its lyrics."] = None
    song_title_field: Annotated[str | None, "The same for its title."] = None
    song_language_field: Annotated[str | None, "The same for its declared language."] = None
    song_explicit_field: Annotated[str | None, "The same for its declared explicit flag."] = None
    song_copy: Annotated[list[str] | None, "A song's field to copy into `extra`. May be repeated."] = None
    tweet_shape: Annotated[Preset, "Whose format the tweets are in."] = "plain"
    tweet_id_field: Annotated[str | None, "The dotted path of a tweet's id."] = None
    tweet_text_field: Annotated[str | None, "The same for its text."] = None
    tweet_language_field: Annotated[str | None, "The same for its declared language."] = None
    tweet_copy: Annotated[list[str] | None, "A tweet's field to copy into `extra`. May be repeated."] = None

    def by_kind(self) -> "dict[Kind, Shape]":
        from earmuff.records.shape import Shape

        song = Shape.of(
            self.song_shape,
            id=self.song_id_field,
            text=self.song_text_field,
            title=self.song_title_field,
            language=self.song_language_field,
            explicit=self.song_explicit_field,
            copy=self.song_copy or (),
        )
        tweet = Shape.of(
            self.tweet_shape,
            id=self.tweet_id_field,
            text=self.tweet_text_field,
            language=self.tweet_language_field,
            copy=self.tweet_copy or (),
        )
        return {"song": song, "tweet": tweet}


@with_option_groups
def worker(
    connection: Connection,
    models: Models,
    serving: Serving,
    topics: Topics,
    consuming: Consuming,
    encoding: ResultEncoding,
    shapes: Shapes,
) -> None:
    """Label the songs and tweets that arrive on Kafka. SIGHUP reloads the policy."""
    _take_signals_while_starting()
    from earmuff_worker.service import run_service
    from earmuff_worker.stream.worker import Streaming

    streaming = Streaming(connection, topics, consuming, encoding)
    run_service(models.plan(serving.processes), serving, shapes.by_kind(), streaming)


@with_option_groups
def serve(models: Models, serving: Serving, shapes: Shapes) -> None:
    """Answer POST /v1/score without a broker. SIGHUP reloads the policy."""
    _take_signals_while_starting()
    from earmuff_worker.service import run_service

    run_service(models.plan(serving.processes), serving, shapes.by_kind(), None)


@with_option_groups
def demo(
    models: Models,
    keep_running: Annotated[
        bool, typer.Option("--keep-running", help="Stay up after the samples, to be fed records of your own.")
    ] = False,
    http: Annotated[
        str, typer.Option(help="The worker's HOST:PORT. Port 0 takes a free one.")
    ] = "127.0.0.1:0",
) -> None:
    """Run the whole service on an embedded broker, and show what it makes of some samples."""
    from earmuff_worker.cli.demo import run_demo

    chosen = {**vars(models), "http": http, "processes": 1}
    run_demo([f"--{name}={value}" for name, value in chosen.items() if value], keep_running)


def _take_signals_while_starting() -> None:
    """Until the service handles them itself. The policy is yet to be read, so a SIGHUP asks for nothing."""
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: sys.exit(0))

"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

File = Annotated[
    Path,
    typer.Argument(
        allow_dash=True,
        help="JSON Lines, JSON, CSV, TSV, xlsx, Parquet or Avro, gzipped or not; a folder of lyric files; "
        "or - for standard input.",
    ),
]
Profile = Annotated[
    str, typer.Option(envvar="EARMUFF_PROFILE", help="fast, default, accurate, or another in the bundle.")
]
Bundle = Annotated[
    Path | None, typer.Option(envvar="EARMUFF_BUNDLE", help="A trained bundle, instead of the shipped one.")
]
Policy = Annotated[
    Path | None, typer.Option(envvar="EARMUFF_POLICY", help="A TOML file of your thresholds and terms.")
]
Device = Annotated[
    Literal["auto", "cpu", "cuda"], typer.Option(envvar="EARMUFF_DEVICE", help="Where BERT runs.")
]
Kind = Annotated[
    Literal["song", "tweet"] | None,
    typer.Option(help="What the records are. Without it, a lyrics field means a song."),
]

Preset = Annotated[
    Literal["plain", "x-v1", "x-v2", "bluesky", "mastodon", "debezium"],
    typer.Option("--shape", envvar="EARMUFF_SHAPE", help="Whose format the records are in."),
]
IdField = Annotated[
    str | None, typer.Option(envvar="EARMUFF_ID_FIELD", help="The column or dotted path of the id.")
]
TextField = Annotated[
    str | None,
    typer.Option(envvar="EARMUFF_TEXT_FIELD", help="The column or dotted path of the text or lyrics."),
]
TitleField = Annotated[
    str | None, typer.Option(envvar="EARMUFF_TITLE_FIELD", help="The same for a song's title.")
]
LanguageField = Annotated[
    str | None, typer.Option(envvar="EARMUFF_LANGUAGE_FIELD", help="The same for the declared language.")
]
ExplicitField = Annotated[
    str | None, typer.Option(envvar="EARMUFF_EXPLICIT_FIELD", help="The same for the declared explicit flag.")
]
Copy = Annotated[
    list[str] | None,
    typer.Option(
        envvar="EARMUFF_COPY",
        metavar="FIELD",
        help="A field to copy into the result's `extra`. May be repeated.",
    ),
]

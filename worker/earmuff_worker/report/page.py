"""Writes the page. Users' text goes in only as JSON, which the page's script shows as text."""

import base64
import hashlib
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from typing import Any, Final

import jinja2
import msgspec

from earmuff.records.record import Record
from earmuff.result import Result
from earmuff_worker.files.destination import written_aside
from earmuff_worker.files.job import FileJob, Scored

ALBUM_IDS: Final = ("album_id", "upc")
ALBUM_NAMES: Final = ("album", "album_title", "album_name", "release_title")
ARTISTS: Final = ("album_artist", "artist", "artist_name")


def album_paths(album_field: str | None) -> tuple[str, ...]:
    """The fields that have to be copied into the results for albums to be rolled up."""
    return (album_field,) if album_field else (*ALBUM_IDS, *ALBUM_NAMES, *ARTISTS)


def write_report(
    job: FileJob, batches: Iterable[Scored], path: Path, *, album_field: str | None, include_text: bool
) -> None:
    assets = files(__package__)
    style, script = (assets.joinpath(name).read_text("utf-8") for name in ("page.css", "page.js"))
    entries = ([_entry(*pair, album_field, include_text) for pair in batch] for batch in batches)
    page = jinja2.Template(assets.joinpath("page.html").read_text("utf-8"), autoescape=True).stream(
        job=job,
        name=job.path.resolve().name if job.path.exists() else "standard input",
        batches=(msgspec.json.encode(batch).replace(b"<", rb"\u003c").decode() for batch in entries),
        style=style,
        script=script,
        digest=lambda source: base64.b64encode(hashlib.sha256(source.encode()).digest()).decode(),
    )
    with written_aside(path) as stream:
        page.dump(stream, encoding="utf-8", errors="replace")


def _entry(record: Record, result: Result, album_field: str | None, include_text: bool) -> dict[str, Any]:
    copied = {path: str(value) for path, value in (result.extra or {}).items() if value not in (None, "")}

    def first(paths: tuple[str, ...]) -> str:
        return next((copied[path].strip() for path in paths if path in copied), "")

    album_id = first((album_field,) if album_field else ALBUM_IDS)
    album, artist = first(ALBUM_NAMES) or album_id, first(ARTISTS)
    return {
        "result": msgspec.structs.replace(result, extra=None, masked=None),
        "title": record.title if include_text else "",
        "text": record.text if include_text else "",
        "textField": record.text_field,
        "declared": record.declared_explicit,
        # Many artists have an album of the same name.
        "album": {"key": album_id or f"{album}\n{artist}".casefold(), "name": album, "artist": artist}
        if album and record.kind == "song"
        else None,
        "details": list(copied.values()),
    }

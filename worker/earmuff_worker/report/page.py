"""Writes the page. Users' text goes in only as JSON, which the page's script shows as text."""

import base64
import hashlib
from importlib.resources import files
from pathlib import Path
from typing import Any, Final

import jinja2
import msgspec

from earmuff import Scorer
from earmuff_worker.files.destination import written_aside
from earmuff_worker.files.job import FileJob
from earmuff_worker.report.contents import Contents

# Joined into one script, in this order.
SCRIPTS: Final = ("elements.js", "search.js", "cards.js", "view.js", "filters.js", "page.js")


def write_report(
    job: FileJob, scorer: Scorer, path: Path, *, album_field: str | None, include_text: bool
) -> None:
    contents = Contents(job.shape, album_field, include_text)
    job.on_unscored = contents.note_unscored
    entries = ([contents.entry(*pair) for pair in batch] for batch in job.run(scorer))
    page = jinja2.Template(_asset("page.html"), autoescape=True).stream(
        job=job,
        name=job.path.resolve().name if job.path.exists() else "standard input",
        batches=entries,
        albums=contents.albums,
        style=_asset("page.css"),
        script="\n".join(['"use strict";', *map(_asset, SCRIPTS)]),
        script_json=_script_json,
        digest=_digest,
    )
    with written_aside(path) as stream:
        page.dump(stream, encoding="utf-8", errors="replace")


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _script_json(value: Any) -> str:
    """Without `<`, nothing in it can end the script element that holds it."""
    return msgspec.json.encode(value).replace(b"<", rb"\u003c").decode()


def _digest(source: str) -> str:
    return base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()

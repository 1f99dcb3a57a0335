"""Writes the page. Users' text goes in only as JSON, which the page's script shows as text."""

import base64
import hashlib
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from typing import Any, Final

import jinja2
import msgspec

from earmuff import Scorer
from earmuff.formats.formula_cells import FORMULA_START
from earmuff.result import ATTACKS, Trigger
from earmuff_worker.files.destination import written_aside
from earmuff_worker.files.job import FileJob
from earmuff_worker.report.comparison import Comparison
from earmuff_worker.report.contents import Contents

# Joined into one script, in this order.
SCRIPTS: Final = "elements search cards view filters decisions export controls keys page".split()
REVIEW: Final = {
    "harms": {
        "tweet": ["profanity", *ATTACKS, "self_harm"],
        "song": ["profanity", "substances", "violence", "discrimination", "sexual", "self_harm"],
    },
    "offences": ["profanity", *ATTACKS],
    "formulaStart": FORMULA_START,
}


def write_report(
    job: FileJob, scorer: Scorer, path: Path, *, album_field: str | None, include_text: bool
) -> None:
    contents = Contents(job.shape, album_field, include_text)
    job.on_unscored = contents.note_unscored
    entries = ([contents.entry(*pair) for pair in batch] for batch in job.run(scorer))
    _write_page(job, entries, contents, path, comparison=None)


def write_comparison(job: FileJob, comparison: Comparison, path: Path, *, include_text: bool) -> None:
    contents = Contents(job.shape, None, include_text)
    _write_page(job, comparison.entries(job, contents), contents, path, comparison)


def _write_page(
    job: FileJob,
    batches: Iterable[list[dict[str, Any]]],
    contents: Contents,
    path: Path,
    comparison: Comparison | None,
) -> None:
    page = jinja2.Template(_asset("page.html"), autoescape=True).stream(
        job=job,
        name=job.path.resolve().name if job.path.exists() else "standard input",
        comparison=comparison,
        batches=batches,
        albums=contents.albums,
        trigger_fields=Trigger.__struct_fields__,
        review=REVIEW | {"exportName": f"{path.stem}-decisions.csv"},
        style=_asset("page.css"),
        script="\n".join(['"use strict";', *(_asset(f"{name}.js") for name in SCRIPTS)]),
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

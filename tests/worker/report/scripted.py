"""A report of scripted results, so that no test of the page depends on what the models say."""

import json
import re
from dataclasses import replace as replace_shape

from msgspec.structs import replace

from earmuff.records.shape import Shape
from earmuff.result import Trigger
from earmuff_worker.files.job import FileJob
from earmuff_worker.report.albums import album_paths
from earmuff_worker.report.page import write_report
from tests.kafka.fake_scorer import LABELS, FakeScorer


class ScriptedScorer(FakeScorer):
    """Flags "darn" in any field. `script` maps a record's id to other values for its result."""

    def __init__(self, script):
        super().__init__()
        self._script = script

    def _score(self, record):
        texts = {record.title_field: record.title, record.text_field: record.text}
        texts |= {attachment.field: attachment.text for attachment in record.attachments}
        triggers = [
            _trigger(field, text, found)
            for field, text in texts.items()
            for found in re.finditer("darn", text, re.IGNORECASE)
        ]
        flagged, declared = bool(triggers), record.declared_explicit
        result = replace(
            super()._score(record),
            label=LABELS[record.kind][flagged],
            flagged=flagged,
            score=0.9 if flagged else 0.1,
            triggers=triggers,
            categories=["profanity"] if flagged else [],
            disagrees=None if declared is None else declared != flagged,
            action="allow",
            harms={},
        )
        if not record.text:
            result = replace(
                result,
                label="unknown",
                flagged=None,
                score=None,
                reason="empty",
                harms=None,
                action="unjudged",
            )
        return replace(result, **self._script.get(record.id, {}))


def _trigger(field, text, found):
    return Trigger(
        text=found[0],
        term="darn",
        field=field,
        start=found.start(),
        end=found.end(),
        line=1 + text.count("\n", 0, found.start()),
        category="profanity",
        source="lexicon",
        weight=0.9,
    )


def write_scripted_report(rows, path, script=None, *, preset="plain", album_field=None):
    """A row that is a string is written as it is."""
    source = path.with_suffix(".jsonl")
    source.write_text("\n".join(row if isinstance(row, str) else json.dumps(row) for row in rows))
    shape = replace_shape(Shape.of(preset), copy=album_paths(album_field))
    job = FileJob(source, shape, None, progress=False)
    write_report(job, ScriptedScorer(script or {}), path, album_field=album_field, include_text=True)

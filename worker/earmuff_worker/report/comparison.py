"""Two scorers over one file: which records get another action."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Final

from msgspec.structs import replace

from earmuff import Scorer
from earmuff.errors import RecordError
from earmuff.records.fields import find
from earmuff.records.labels import LABEL_FIELDS, as_label
from earmuff.records.record import Record
from earmuff.result import Result
from earmuff_worker import samples
from earmuff_worker.files.job import FileJob
from earmuff_worker.monitoring.tally import Tally
from earmuff_worker.report.contents import Contents
from earmuff_worker.scoring.guard import GuardedScorer

NOT_SCORED: Final = "not_scored"


@dataclass
class Comparison:
    new: Scorer
    old: Scorer
    # By the old action, the new one, and whether the file labels the record as one to flag.
    changes: Counter[tuple[str, str, bool | None]] = field(default_factory=Counter)

    def entries(self, job: FileJob, contents: Contents) -> Iterator[list[dict[str, Any]]]:
        """The page's entries, for the records that change. The job must copy the `LABEL_FIELDS`."""
        old = GuardedScorer(self.old, samples.trial_records())
        for batch in job.run(self.new):
            earlier = old.score([record for record, _ in batch], Tally())
            yield [
                self._entry(contents, record, result, before)
                for (record, result), before in zip(batch, earlier, strict=True)
                if _action(before) != result.action
            ]

    def summary(self, scored: int) -> str:
        """A Markdown table, with the commonest change first."""
        heading = f"{self.changes.total():,} of {scored:,} records change action"
        heading += f" from {self.old.model} to {self.new.model}."
        if not self.changes:
            return heading
        totals: Counter[tuple[str, str]] = Counter()
        for (before, after, _), count in self.changes.items():
            totals[before, after] += count
        labelled = any(label is not None for *_, label in self.changes)
        columns = {"labelled to flag": True, "labelled harmless": False} if labelled else {}
        rows = [["from", "to", "records", *columns]] + [
            [*change, f"{count:,}", *(f"{self.changes[*change, label]:,}" for label in columns.values())]
            for change, count in totals.most_common()
        ]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, ["-" * width for width in widths])
        return "\n".join([heading, "", *(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)])

    def _entry(
        self, contents: Contents, record: Record, result: Result, before: Result | RecordError
    ) -> dict[str, Any]:
        copied = dict(result.extra or {})
        label_field, cell = find(copied, LABEL_FIELDS)
        label = as_label(cell)
        labelled = None if label is None else label >= 0.5
        copied.pop(label_field or "", None)
        self.changes[_action(before), str(result.action), labelled] += 1
        return contents.entry(record, replace(result, extra=copied)) | {
            "before": {
                "action": _action(before),
                "score": before.score if isinstance(before, Result) else None,
            },
            "labelled": labelled,
            # An album of only the tracks that change would be miscounted.
            "release": None,
        }


def _action(outcome: Result | RecordError) -> str:
    return str(outcome.action) if isinstance(outcome, Result) else NOT_SCORED

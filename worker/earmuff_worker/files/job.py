"""One pass over a file: what was scored, and an account of every row that was not."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Final

from earmuff import Scorer
from earmuff.errors import RecordError
from earmuff.formats.files import read_rows
from earmuff.records.record import Record
from earmuff.records.shape import Shape
from earmuff.result import Kind, Result
from earmuff_worker.files.batches import ReadAhead, in_batches
from earmuff_worker.scoring.guard import GuardedScorer
from earmuff_worker.scoring.tally import Tally

Scored = list[tuple[Record, Result]]

PROBLEMS_KEPT: Final = 100


@dataclass
class FileJob:
    path: Path
    shape: Shape
    kind: Kind | None
    progress: bool
    scored: int = 0
    skipped: int = 0
    unreadable: int = 0
    first_problems: list[str] = field(default_factory=list)

    def run(self, scorer: Scorer) -> Iterator[Scored]:
        """Scores the first batch at once, so that an unusable file fails before any output is touched."""
        batches = self._score(scorer)
        return chain(list(islice(batches, 1)), batches)

    def summary(self) -> str:
        counts = {"scored": self.scored, "deletes and other events skipped": self.skipped}
        counts["not scored, as listed above"] = self.unreadable
        return "; ".join(f"{count:,} {what}" for what, count in counts.items() if count or what == "scored")

    def _score(self, scorer: Scorer) -> Iterator[Scored]:
        if self.path.is_file() or self.path.is_dir():
            batches = in_batches(self._records(), lambda: True)
        else:
            pipe = ReadAhead(self._records())
            batches = in_batches(iter(pipe), pipe.more_is_ready)
        guarded = GuardedScorer(scorer, samples=[])
        for batch in batches:
            scored = []
            for record, outcome in zip(batch, guarded.score(batch, Tally()), strict=True):
                if isinstance(outcome, Result):
                    scored.append((record, outcome))
                else:
                    self._note(f"id {record.id!r}: {outcome}")
            self.scored += len(scored)
            yield scored

    def _records(self) -> Iterator[Record]:
        for row in read_rows(self.path, self.shape, progress=self.progress):
            try:
                record = row.read(self.shape, self.kind)
            except RecordError as error:
                self._note(row.describe(error))
                continue
            if isinstance(record, Record):
                yield record
            else:
                self.skipped += 1

    def _note(self, problem: str) -> None:
        print(f"earmuff: {problem}", file=sys.stderr)
        self.unreadable += 1
        if self.unreadable <= PROBLEMS_KEPT:
            self.first_problems.append(problem)

"""One pass over a file: what was scored, and an account of every row that was not."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any, Final

from earmuff import Scorer
from earmuff.errors import InputError, RecordError
from earmuff.formats.files import STANDARD_INPUT, read_rows
from earmuff.records.decoding import decode_row
from earmuff.records.record import Record
from earmuff.records.shape import Shape
from earmuff.result import Kind, Result
from earmuff_worker import samples
from earmuff_worker.files.batches import ReadAhead, in_batches
from earmuff_worker.monitoring.tally import Tally
from earmuff_worker.scoring.guard import GuardedScorer

Scored = list[tuple[Record, Result]]

PROBLEMS_KEPT: Final = 100
ROWS_TO_RECOGNISE: Final = 100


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
    # Given what there is of a row that gets no result, and which row it is.
    on_unscored: Callable[[Any, str], None] = lambda fields, place: None

    def run(self, scorer: Scorer) -> Iterator[Scored]:
        """Scores the first batch at once, so that an unusable file fails before any output is touched."""
        batches = self._score(scorer)
        return chain(list(islice(batches, 1)), batches)

    def may_be_piped_from(self, file: Path) -> bool:
        """A pipe hides its origin, but a file of records is likelier that than an old output."""
        if not self._is_piped or not file.is_file():
            return False
        with suppress(InputError):
            for row in islice(read_rows(file, self.shape), ROWS_TO_RECOGNISE):
                record = decode_row(row.fields, self.shape, self.kind, "")
                if isinstance(record, Record) and record.text and isinstance(row.fields, dict):
                    return "triggers" not in row.fields
        return False

    def summary(self) -> str:
        counts = {"scored": self.scored, "deletes and other events skipped": self.skipped}
        counts["not scored, as listed above"] = self.unreadable
        return "; ".join(f"{count:,} {what}" for what, count in counts.items() if count or what == "scored")

    @property
    def _is_piped(self) -> bool:
        return self.path == STANDARD_INPUT or self.path.is_fifo() or self.path.is_char_device()

    def _score(self, scorer: Scorer) -> Iterator[Scored]:
        if not self._is_piped:
            batches = in_batches(self._records(), lambda: True)
        else:
            pipe = ReadAhead(self._records())
            batches = in_batches(iter(pipe), pipe.more_is_ready)
        for batch in batches:
            scored = []
            for record, outcome in zip(batch, _outcomes(scorer, batch), strict=True):
                if isinstance(outcome, Result):
                    scored.append((record, outcome))
                else:
                    self._note(f"id {record.id!r}: {outcome}")
                    self.on_unscored(record.extra, f"id {record.id!r}")
            self.scored += len(scored)
            yield scored

    def _records(self) -> Iterator[Record]:
        for row in read_rows(self.path, self.shape, progress=self.progress):
            try:
                record = row.read(self.shape, self.kind)
            except RecordError as error:
                self._note(row.describe(error))
                self.on_unscored(row.fields, row.place)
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


def _outcomes(scorer: Scorer, batch: list[Record]) -> Sequence[Result | RecordError]:
    """After a failure, the samples show whether a record or the scorer is to blame."""
    try:
        return scorer.score(batch)
    except Exception:
        return GuardedScorer(scorer, samples.trial_records()).score(batch, Tally())

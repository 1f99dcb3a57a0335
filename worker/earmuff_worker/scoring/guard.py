"""Tells a record that breaks the scorer from a scorer that is broken."""

import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from earmuff import Scorer
from earmuff.errors import RecordError
from earmuff.records.record import Record
from earmuff.result import Kind, Result
from earmuff.trace import StageRun
from earmuff_worker.errors import ScoringError
from earmuff_worker.monitoring.tally import Tally

Other = TypeVar("Other")


class GuardedScorer:
    """A record is blamed only if the scorer still manages records that it has scored before.

    The one kept for each kind is the one that went furthest through the cascade, so that a fault in the
    last stage alone is not mistaken for a run of bad records.
    """

    def __init__(self, scorer: Scorer, samples: Sequence[Record]) -> None:
        self.scorer = scorer
        self.fault: ScoringError | None = None
        self._sound_records: dict[Kind, tuple[int, Record]] = {}
        self._keep_sound_records(samples, self._score_sound_records(samples))

    def score(self, items: Sequence[Record | Other], tally: Tally) -> list[Result | RecordError | Other]:
        """Each record gives way to its result or its error. Other items keep their places."""
        scored = self._isolate([item for item in items if isinstance(item, Record)], tally.stages)
        tally.count(result for result in scored if isinstance(result, Result))
        outcomes = iter(scored)
        return [next(outcomes) if isinstance(item, Record) else item for item in items]

    def _isolate(self, records: Sequence[Record], trace: list[StageRun]) -> list[Result | RecordError]:
        try:
            results = self.scorer.score(records, trace=trace)
        except Exception as error:
            failure = type_and_place(error)
        else:
            self._keep_sound_records(records, results)
            return list(results)
        if len(records) > 1:
            middle = len(records) // 2
            return self._isolate(records[:middle], trace) + self._isolate(records[middle:], trace)
        self._score_sound_records([record for _, record in self._sound_records.values()])
        return [RecordError("scorer_error", f"scoring raised {failure}") for _ in records]

    def _score_sound_records(self, records: Sequence[Record]) -> list[Result]:
        try:
            return self.scorer.score(records)
        except Exception as error:
            self.fault = ScoringError(
                f"the scorer fails on records known to be sound: {type_and_place(error)}"
            )
            raise self.fault from None

    def _keep_sound_records(self, records: Sequence[Record], results: Sequence[Result]) -> None:
        for record, result in zip(records, results, strict=True):
            kept = self._sound_records.get(record.kind)
            if kept is None or len(result.scores) > kept[0]:
                self._sound_records[record.kind] = len(result.scores), record


def type_and_place(error: Exception) -> str:
    """Its type and place only: the message may quote the text."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"

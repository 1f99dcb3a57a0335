"""What one batch came to. A scoring process counts, so that the main one only adds up."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from earmuff.result import Category, Kind, Label, Result, StageName
from earmuff.trace import StageRun


@dataclass
class Tally:
    stages: list[StageRun] = field(default_factory=list)
    labels: Counter[tuple[Kind, Label, StageName | None]] = field(default_factory=Counter)
    triggers: Counter[tuple[Kind, Category | None]] = field(default_factory=Counter)
    reviews: Counter[Kind] = field(default_factory=Counter)
    scores: dict[Kind, list[float]] = field(default_factory=dict)

    def count(self, results: Iterable[Result]) -> None:
        for result in results:
            kind = result.kind
            self.labels[kind, result.label, result.decided_by] += 1
            for trigger in result.triggers:
                self.triggers[kind, trigger.category] += 1
            if result.review:
                self.reviews[kind] += 1
            if result.score is not None:
                self.scores.setdefault(kind, []).append(result.score)

"""What one batch came to. A scoring process counts, so that the main one only adds up."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Final

from earmuff.result import Category, Kind, Label, Result, StageName
from earmuff.trace import StageRun

# Harms are calibrated, so this is "more likely than not", whatever the policy does about it.
LIKELY: Final = 0.5


def harms_found(result: Result) -> list[str]:
    """The harms that are likely. One that the models do not score is found where a trigger names it."""
    scored = result.harms or {}
    found = [harm for harm, probability in scored.items() if probability >= LIKELY]
    if result.categories:
        found += [category for category in result.categories if category not in scored]
    return found


@dataclass
class Tally:
    stages: list[StageRun] = field(default_factory=list)
    labels: Counter[tuple[Kind, Label, StageName | None]] = field(default_factory=Counter)
    actions: Counter[tuple[Kind, str | None]] = field(default_factory=Counter)
    languages: Counter[tuple[Kind, str | None, Label]] = field(default_factory=Counter)
    harms: Counter[tuple[Kind, str]] = field(default_factory=Counter)
    triggers: Counter[tuple[Kind, Category | None]] = field(default_factory=Counter)
    reviews: Counter[Kind] = field(default_factory=Counter)
    scores: dict[Kind, list[float]] = field(default_factory=dict)

    def count(self, results: Iterable[Result]) -> None:
        for result in results:
            kind = result.kind
            self.labels[kind, result.label, result.decided_by] += 1
            self.actions[kind, result.action] += 1
            self.languages[kind, result.language, result.label] += 1
            for harm in harms_found(result):
                self.harms[kind, harm] += 1
            for trigger in result.triggers:
                self.triggers[kind, trigger.category] += 1
            if result.review:
                self.reviews[kind] += 1
            if result.score is not None:
                self.scores.setdefault(kind, []).append(result.score)

"""The texts that the benchmarks score: the test sets, on which nothing was fitted or tuned."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from earmuff.result import Kind
from earmuff_training.data import datasets
from earmuff_training.evaluation.metrics import macro_f1


@dataclass(frozen=True)
class Workload:
    name: str
    kind: Kind
    texts: list[str]
    gold: list[bool]

    def sample(self, count: int) -> "Workload":
        chosen = random.Random(0).sample(range(len(self.texts)), min(count, len(self.texts)))
        return Workload(self.name, self.kind, [self.texts[n] for n in chosen], [self.gold[n] for n in chosen])

    def reshuffled(self, count: int) -> list[dict[str, str]]:
        """Whole passes over the set, each in a new order. An id is `pass-number`."""
        chance, size = random.Random(0), len(self.texts)
        return [
            {"id": f"{lap}-{number}", "text": self.texts[number]}
            for lap in range(-(-count // size))
            for number in chance.sample(range(size), size)
        ]

    def f1(self, flagged: Sequence[bool | None]) -> float:
        return macro_f1(self.gold, [bool(flag) for flag in flagged])


def shares(stages: Iterable[str | None]) -> str:
    counts = Counter(stages)
    return " / ".join(f"{counts[stage] / counts.total():.0%}" for stage in ("lexicon", "tds", "bert"))


def load_workloads(data: Path) -> dict[str, Workload]:
    sets: list[tuple[str, Kind, str]] = [
        ("SOLID", "tweet", "solid/test"),
        ("OLID", "tweet", "olid/test"),
        ("songs", "song", "lyrics/test"),
    ]
    loaded = [(name, kind, datasets.load(source, data)) for name, kind, source in sets]
    return {
        name: Workload(name, kind, [e.text for e in examples], [bool(e.label) for e in examples])
        for name, kind, examples in loaded
    }

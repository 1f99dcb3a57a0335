"""What a trainer is given."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from earmuff.arrays import Floats
from earmuff.members.specs import MemberSpec
from earmuff.reading.passages import Passages
from earmuff.result import Kind
from earmuff_training.data.example import Example
from earmuff_training.trainers.run import Run


@dataclass(frozen=True)
class Labelled:
    """Examples, and the part of each that the model is to read. None is empty."""

    examples: list[Example]
    passages: Passages

    @property
    def flagged(self) -> Floats:
        return np.array([(example.label or 0) >= 0.5 for example in self.examples], float)


@dataclass(frozen=True)
class Job:
    run: Run
    kind: Kind
    name: str
    train: Labelled
    dev: Labelled
    folder: Path
    # A trained member to go on from, and its folder.
    start: tuple[MemberSpec, Path] | None

    def file(self, suffix: str) -> str:
        return f"{self.kind}-{self.name}.{suffix}"

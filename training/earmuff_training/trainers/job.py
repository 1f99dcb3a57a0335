"""What a trainer is given."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from earmuff.arrays import Floats
from earmuff.bundle.manifest import MemberSpec
from earmuff.members.device import Runtime
from earmuff.reading.pieces import Passages
from earmuff.reading.reader import Reader
from earmuff.result import Kind
from earmuff_training.data.example import Example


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
    kind: Kind
    name: str
    train: Labelled
    dev: Labelled
    folder: Path
    reader: Reader
    encoder: str
    # A trained member to go on from, and its folder.
    start: tuple[MemberSpec, Path] | None
    runtime: Runtime
    seed: int

    def file(self, suffix: str) -> str:
        return f"{self.kind}-{self.name}.{suffix}"

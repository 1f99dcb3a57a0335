"""The other side of a comparison."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from earmuff_worker.cli.service import Models

if TYPE_CHECKING:
    from earmuff import Scorer


@dataclass(frozen=True)
class Against:
    against: Annotated[str | None, typer.Option(help="A bundle to compare with, or a shipped profile.")] = (
        None
    )
    against_policy: Annotated[
        Path | None, typer.Option(help="The other side's policy. Alone, it is tried with the same models.")
    ] = None

    def load(self, ours: Models) -> "Scorer | None":
        """`--policy` is ours alone: the other side has its own, or none."""
        from earmuff import Scorer

        if not self.against and not self.against_policy:
            return None
        theirs = replace(ours, policy=self.against_policy)
        if self.against and Path(self.against).exists():
            theirs = replace(theirs, bundle=Path(self.against))
        elif self.against:
            theirs = replace(theirs, profile=self.against, bundle=None)
        return Scorer.load(**vars(theirs))

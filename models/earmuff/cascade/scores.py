"""What the score step takes and gives."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from earmuff.arrays import Bools, Floats
from earmuff.reading.passages import Passages
from earmuff.result import StageName, Target
from earmuff.trace import StageRun

# The scores that matter, each with the lowest and the highest threshold that a decision hangs on.
Stakes = Mapping[str, tuple[float, float]]


@dataclass(frozen=True, slots=True)
class Suspects:
    """The passages that reach a score that matters, and what the models saw in them."""

    passages: Passages
    # For each passage: its scores by name, and the stage that weighed its words.
    scores: dict[str, Floats]
    sources: list[StageName]
    # For each piece, from 0 to 1.
    weights: Floats


@dataclass(frozen=True, slots=True)
class Scores:
    """Each array has a value for each record. NaN stands for "not asked" or "cannot be judged"."""

    label: Floats
    harms: dict[str, Floats]
    # The stage that gave the label's score, and what the lexicon and each member made of the label.
    decided_by: NDArray[Any]
    by_member: dict[str, Floats]
    # The logit of each target, where the record may be flagged; empty if no member names targets.
    targets: dict[Target, Floats]
    has_settling_word: Bools
    has_blocked_term: Bools
    # The models were shown a word that the policy allows, and may have held it against the label.
    saw_allowed_word: Bools
    # The models judged some text of the record.
    modelled: Bools
    suspects: Suspects
    trace: list[StageRun]

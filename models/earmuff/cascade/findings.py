"""What the lexicon alone says of each record."""

from dataclasses import dataclass

import numpy as np

from earmuff.arrays import Bools, Floats
from earmuff.lexicon.evidence import Evidence
from earmuff.reading.reading import Reading


@dataclass(frozen=True, slots=True)
class Findings:
    """Each array has a value for each record."""

    evidence: Floats
    score: Floats
    has_settling_word: Bools
    has_blocked_term: Bools
    has_strong_swearing: Bools
    # It holds a word that the policy allows, and no swear word that the policy does not.
    only_allowed_swearing: Bools

    @property
    def floor(self) -> Floats:
        """The lowest score that the label may get: no model outvotes a strong word."""
        return self.score * self.has_settling_word


def consult_lexicon(reading: Reading, evidence: Evidence, blocked_only: bool) -> Findings:
    hits = reading.pieces.hits
    entries, weight = hits.entries, evidence.weigh(reading.hit_records, hits.entries, len(reading))
    blocked, shown = evidence.blocked[entries], evidence.shown[entries]
    # A coarse word may be an innocent one of another language: Swedish "slut" means "end".
    settling = np.where(reading.foreign[hits.texts], evidence.unambiguous[entries], evidence.settles[entries])
    if blocked_only:
        settling &= blocked
    swearing = (settling & ~blocked) | (shown & (evidence.categories[entries] == "profanity"))
    return Findings(
        evidence=weight,
        score=evidence.score(weight),
        has_settling_word=reading.records_with(settling),
        has_blocked_term=reading.records_with(blocked),
        has_strong_swearing=reading.records_with(settling & ~blocked),
        only_allowed_swearing=reading.records_with(~shown) & ~reading.records_with(swearing),
    )

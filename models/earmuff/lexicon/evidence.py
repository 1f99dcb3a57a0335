"""What the lexicon's hits add up to: each different term is a separate chance of being flagged."""

import numpy as np
from msgspec import Struct

from earmuff.arrays import Floats, Ints, different_pairs
from earmuff.lexicon.entries import Lexicon
from earmuff.result import Kind

_BLOCKED_SCORE = 1 - 1e-9


class TermScores(Struct, frozen=True):
    """The chance that each term, alone, gets a record flagged; `base` is the chance with no term."""

    base: float
    terms: dict[str, float]


class Evidence:
    """What each entry means for one kind of record. Every array has a value for each entry."""

    def __init__(self, lexicon: Lexicon, scores: TermScores, kind: Kind) -> None:
        entries = lexicon.entries
        self.entries = entries
        self._base = scores.base
        self.categories = np.array([entry.category for entry in entries], object)
        self.shown = np.array([not entry.hidden for entry in entries])
        self.settles = self.shown & [entry.settles(kind) for entry in entries]
        self.unambiguous = self.shown & [entry.strength in ("blocked", "strong") for entry in entries]
        self.blocked = self.shown & [entry.strength == "blocked" for entry in entries]
        alone = np.where(self.blocked, _BLOCKED_SCORE, [scores.terms.get(entry.term, 0) for entry in entries])
        self._weights = -np.log1p(-alone) * self.shown
        self.entry_scores = self.score(self._weights)

    def weigh(self, records: Ints, entries: Ints, count: int) -> Floats:
        """Evidence for each of `count` records, from the record and the entry of each hit."""
        record, entry, _ = different_pairs(records, entries, len(self._weights))
        return np.bincount(record, self._weights[entry], count).astype(float)

    def score(self, evidence: Floats) -> Floats:
        return 1 - (1 - self._base) * np.exp(-evidence)

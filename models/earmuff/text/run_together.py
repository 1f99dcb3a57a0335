"""Cuts words that were run together, as in a hashtag, at the likeliest places."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick

# As costly as a word of this rank: a scrap of a few letters is far less likely than any known word.
_COST_OF_A_STRAY_LETTER = math.log(20_000)
_COST_OF_A_WORD = math.log(50)


class RunPart(NamedTuple):
    start: int
    end: int
    known: bool


class RunSplitter:
    """`words` are in order of frequency, the commonest first."""

    def __init__(self, words: Sequence[str]) -> None:
        self._finder = AhoCorasick(words)
        self._costs = [_COST_OF_A_WORD + math.log(rank + 100) / 2 for rank in range(len(words))]

    def split(self, run: str) -> list[RunPart]:
        """Letters that are in no known word stay together as one part.

        >>> [part[:2] for part in RunSplitter(["the", "cat", "at"]).split("thexyzcat")]
        [(0, 3), (3, 6), (6, 9)]
        """
        # For each length of the run's beginning: the lowest cost of cutting it, and its last part.
        best = [(0.0, 0, True)]
        for word, start, end in [
            *self._finder.find_matches_as_indexes(run, overlapping=True),
            (None, 0, len(run)),
        ]:
            while len(best) <= end:
                cost, scrap_start, known = best[-1]
                best.append((cost + _COST_OF_A_STRAY_LETTER, len(best) - 1 if known else scrap_start, False))
            if word is not None and (cost := best[start][0] + self._costs[word]) < best[end][0]:
                best[end] = cost, start, True
        parts, end = [], len(run)
        while end:
            _, start, known = best[end]
            parts.append(RunPart(start, end, known))
            end = start
        return parts[::-1]

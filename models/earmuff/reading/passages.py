"""What a model is given: stretches of some texts, as word pieces."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from earmuff.arrays import Floats, Ints, bounds_of, item_at, ranges
from earmuff.reading.pieces import HIDDEN, NO_PIECE, OPENS_WORD, Column, Pieces

# About two lines of a song.
_BLOCK = 16
_SENTENCE_END = re.compile(r"[.!?]\s|\n")


@dataclass(frozen=True)
class Passages:
    """Passage `i` is from text `texts[i]`, and has the rows `rows[bounds[i] : bounds[i + 1]]` of `source`.

    A "place" is an index into `rows`.
    """

    source: Pieces
    texts: Ints
    rows: Ints
    bounds: Ints

    @classmethod
    def whole(cls, source: Pieces, with_hidden: bool = True) -> "Passages":
        """Each text as one passage, which is empty if the text has no pieces."""
        wanted = source.rows[:, Column.PIECE] != NO_PIECE
        rows = np.flatnonzero(wanted if with_hidden else wanted & ~source.marked(HIDDEN))
        return cls(source, np.arange(len(source.texts)), rows, np.searchsorted(rows, source.text_bounds))

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def lengths(self) -> Ints:
        return np.diff(self.bounds)

    @cached_property
    def ids(self) -> Ints:
        """The number in the vocabulary of the piece at each place."""
        return self.source.rows[:, Column.PIECE][self.rows]

    @cached_property
    def owners(self) -> Ints:
        """The passage that each place is in."""
        return np.repeat(np.arange(len(self)), self.lengths)

    def take(self, chosen: Ints) -> "Passages":
        lengths = self.lengths[chosen]
        rows = self.rows[ranges(self.bounds[chosen], lengths)]
        return Passages(self.source, self.texts[chosen], rows, bounds_of(lengths))

    def without_empty(self) -> "Passages":
        return self.take(np.flatnonzero(self.lengths))

    def keep(self, places: Ints) -> "Passages":
        """Only the pieces at these ascending places."""
        return Passages(self.source, self.texts, self.rows[places], np.searchsorted(places, self.bounds))

    def relative(self, values: Floats) -> Floats:
        """A value for each place, as a share of the highest in its passage; negatives count as none."""
        highest = np.maximum.reduceat(values, self.bounds[:-1])
        return np.maximum(values, 0) / np.maximum(highest, 1e-12)[self.owners]

    def most_salient(self, saliency: Floats | None, most: int) -> "Passages":
        """At most `most` pieces of each: the blocks that hold the most salient ones, or else the first."""
        wanted = np.ones(len(self.rows), bool)
        for number in np.flatnonzero(self.lengths > most):
            start, end = self.bounds[number : number + 2]
            if saliency is None:
                wanted[start + most : end] = False
                continue
            blocks = np.arange(end - start) // _BLOCK
            weight = np.bincount(blocks, saliency[start:end] ** 2).round(6)
            wanted[start:end] = np.isin(blocks, np.argsort(-weight, kind="stable")[: max(1, most // _BLOCK)])
        return self.keep(np.flatnonzero(wanted))

    def cut(self, most: int) -> "Passages":
        """All the same pieces, in passages of at most `most` that end where a sentence does if they can."""
        cuts = [
            cut for number in np.flatnonzero(self.lengths > most).tolist() for cut in self._cuts(number, most)
        ]
        if not cuts:
            return self
        bounds = np.union1d(self.bounds, cuts)
        return Passages(self.source, self.texts[item_at(self.bounds, bounds[:-1])], self.rows, bounds)

    def extents(self) -> tuple[list[int], list[int]]:
        """Where each passage starts and ends in its text. Together, a text's passages leave nothing out."""
        source, texts = self.source, self.texts
        piece_rows = np.append(np.flatnonzero(source.rows[:, Column.PIECE] != NO_PIECE), len(source.rows))
        firsts, lasts = self.rows[self.bounds[:-1]], self.rows[self.bounds[1:] - 1]
        opens_text = piece_rows[np.searchsorted(piece_rows, source.text_bounds[texts])] == firsts
        following = piece_rows[np.searchsorted(piece_rows, lasts, "right")]
        closes_text = following >= source.text_bounds[texts + 1]
        next_starts = source.spans(np.where(closes_text, lasts, following))[0]
        text_ends = np.array([len(source.texts[text]) for text in texts.tolist()], int)
        starts = np.where(opens_text, 0, source.spans(firsts)[0])
        return starts.tolist(), np.where(closes_text, text_ends, next_starts).tolist()

    def _cuts(self, number: int, most: int) -> list[int]:
        first, end = self.bounds[number : number + 2].tolist()
        rows, text = self.rows[first:end], self.source.texts[self.texts[number]]
        stops = [stop.end() for stop in _SENTENCE_END.finditer(text)]
        sentences = first + np.searchsorted(self.source.spans(rows)[0], stops)
        words = first + np.flatnonzero(self.source.marked(OPENS_WORD, rows))
        cuts = [first]
        while end - cuts[-1] > most:
            earliest, latest = cuts[-1] + most // 3, cuts[-1] + most
            cuts.append(
                _last_between(sentences, earliest, latest) or _last_between(words, earliest, latest) or latest
            )
        return cuts[1:]


def _last_between(ascending: Ints, low: int, high: int) -> int | None:
    index = np.searchsorted(ascending, high, "right") - 1
    return int(ascending[index]) if index >= 0 and ascending[index] > low else None

"""A batch of texts as the stages see it: word pieces laid end to end, and the lexicon's hits."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from earmuff.arrays import Floats, Ints, bounds_of, ranges
from earmuff.text.normalise import Normalised

NO_PIECE = NO_ENTRY = -1
# About two lines of a song.
_BLOCK = 16
_MENTIONS = re.compile(r"(?<!\w)@\w+(?: +@\w+)*")
_ADDRESS = re.compile(r"https?://\S+")


class Column(IntEnum):
    """Each piece is one row of these numbers. A hidden or wordless token has a row with no piece."""

    PIECE = 0
    FLAGS = 1
    # On the first row of a hit.
    ENTRY = 2
    # Where the piece's word lies in its token.
    START = 3
    END = 4
    WORD_HASH = 5


OPENS_TOKEN, OPENS_WORD, ENGLISH, NEUTRAL, GROUP = 1, 2, 4, 8, 16


class Reading:
    def __init__(self, texts: Sequence[str], normalised: Normalised, token_starts: Ints, rows: Ints) -> None:
        self.texts = texts
        self.rows = rows
        self.flags = np.ascontiguousarray(rows[:, Column.FLAGS])
        self._normalised = normalised
        self._token_starts = token_starts
        self._token_rows = np.append(np.flatnonzero(self.flags & OPENS_TOKEN != 0), len(rows))
        self.row_bounds = self._token_rows[np.searchsorted(token_starts, normalised.text_starts)]

        self.hit_rows = np.flatnonzero(rows[:, Column.ENTRY] != NO_ENTRY)
        self.hit_entries = rows[self.hit_rows, Column.ENTRY]
        self.hit_texts = self.text_of(self.hit_rows)

        piece_rows = np.flatnonzero(rows[:, Column.PIECE] != NO_PIECE)
        bounds = np.searchsorted(piece_rows, self.row_bounds)
        self.whole = Passages(self, np.arange(len(texts)), piece_rows, bounds)

    def text_of(self, rows: Ints) -> Ints:
        return np.searchsorted(self.row_bounds, rows, "right") - 1

    def count(self, flag: int) -> Ints:
        """How many rows of each text carry the flag."""
        return np.diff(np.searchsorted(np.flatnonzero(self.flags & flag != 0), self.row_bounds))

    def spans(self, rows: Ints) -> tuple[Ints, Ints]:
        """Where the word of each row lies in its original text."""
        token_starts = self._token_starts[np.searchsorted(self._token_rows, rows, "right") - 1]
        starts, ends = self.rows[rows, Column.START], self.rows[rows, Column.END]
        return self._normalised.original_span(self.text_of(rows), token_starts + starts, token_starts + ends)


@dataclass(frozen=True)
class Passages:
    """What a model is given: for each of some texts, some of its pieces, in order."""

    reading: Reading
    texts: Ints
    rows: Ints
    bounds: Ints

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def lengths(self) -> Ints:
        return np.diff(self.bounds)

    @cached_property
    def pieces(self) -> Ints:
        return self.reading.rows[:, Column.PIECE][self.rows]

    @cached_property
    def owners(self) -> Ints:
        """For each piece, which of these passages it is in."""
        return np.repeat(np.arange(len(self)), self.lengths)

    def take(self, chosen: Ints) -> "Passages":
        lengths = self.lengths[chosen]
        rows = self.rows[ranges(self.bounds[chosen], lengths)]
        return Passages(self.reading, self.texts[chosen], rows, bounds_of(lengths))

    def keep(self, places: Ints) -> "Passages":
        """Only the pieces at these ascending places."""
        return Passages(self.reading, self.texts, self.rows[places], np.searchsorted(places, self.bounds))

    def relative(self, values: Floats) -> Floats:
        """A value for each piece, as a share of the highest in its passage; negatives count as none."""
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

    def as_text(self, spellings: dict[int, str]) -> list[str]:
        """For models with a tokeniser of their own: the original wording, with disguised words spelled
        plainly (`spellings` has them by hash) and with what is hidden or not in the passage left out."""
        reading = self.reading
        wanted = np.zeros(len(reading.rows), bool)
        wanted[self.rows] = True
        is_hit = reading.rows[:, Column.ENTRY] != NO_ENTRY
        is_piece = reading.rows[:, Column.PIECE] != NO_PIECE
        changed = np.flatnonzero((is_hit | (is_piece & ~wanted)) & (reading.flags & OPENS_WORD != 0))
        starts, ends = (edges.tolist() for edges in reading.spans(changed))
        hashes = np.where(wanted[changed], reading.rows[changed, Column.WORD_HASH], -1).tolist()
        bounds = np.searchsorted(changed, reading.row_bounds).tolist()

        rewritten = []
        for number in self.texts.tolist():
            text, parts, done = reading.texts[number], [], 0
            for at in range(bounds[number], bounds[number + 1]):
                word, plain = text[starts[at] : ends[at]], spellings.get(hashes[at], "")
                between = text[done : starts[at]]
                parts += [between if plain or " " in between.strip() or between[:1].isalnum() else " "]
                parts += [word if word.lower() == plain else plain]
                done = ends[at]
            joined = html.unescape("".join(parts) + text[done:]).encode(errors="replace").decode()
            rewritten.append(" ".join(_ADDRESS.sub("URL", _MENTIONS.sub("@USER", joined)).split()))
        return rewritten

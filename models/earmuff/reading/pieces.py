"""A batch of texts as one table, with a row for each word piece.

A token is what stands between spaces, such as "you,idiot". It holds words, and BERT's vocabulary cuts each
word into pieces. The rows of all the texts follow one another.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Final

import numpy as np

from earmuff.arrays import Bools, Ints, count_by_item, item_at
from earmuff.text.normalise import Normalised

NO_PIECE = NO_ENTRY = -1


class Column(IntEnum):
    # NO_PIECE for a token with no word in it, and for a word that the models must not see in pieces.
    PIECE = 0
    FLAGS = 1
    # The lexicon's entry, on the first row of a hit.
    ENTRY = 2
    # Where the piece's word lies in its token.
    START = 3
    END = 4
    WORD_HASH = 5


OPENS_TOKEN: Final = 1
OPENS_WORD: Final = 2
# An everyday English word.
ENGLISH: Final = 4
# Never part of a trigger: a mention, a link, a mark of a genre or the name of a group.
NEUTRAL: Final = 8
GROUP: Final = 16
# The policy allows the word, or ignores its category.
HIDDEN: Final = 32
# Such as "be" or "never": part of a trigger only beside a word that carries meaning.
FUNCTION_WORD: Final = 64
# Not English, and another language's lexicon has it.
FOREIGN: Final = 128
# The English vocabulary does not have it whole.
RARE: Final = 256


@dataclass(frozen=True, slots=True)
class Hits:
    """The lexicon's hits, in order: the first row of each, its entry and the text that it is in."""

    rows: Ints
    entries: Ints
    texts: Ints


@dataclass(frozen=True, slots=True)
class Pieces:
    texts: Sequence[str]
    rows: Ints
    # The rows of text `i` are `text_bounds[i]` up to `text_bounds[i + 1]`.
    text_bounds: Ints
    hits: Hits
    # The lexicon's forms, by their hash.
    spellings: Mapping[int, str]
    _flags: Ints
    _normalised: Normalised
    _token_starts: Ints
    _token_bounds: Ints

    @classmethod
    def of(
        cls,
        texts: Sequence[str],
        normalised: Normalised,
        token_starts: Ints,
        rows: Ints,
        spellings: Mapping[int, str],
    ) -> "Pieces":
        flags = np.ascontiguousarray(rows[:, Column.FLAGS])
        token_bounds = np.append(np.flatnonzero(flags & OPENS_TOKEN != 0), len(rows))
        text_bounds = token_bounds[np.searchsorted(token_starts, normalised.text_starts)]
        hit_rows = np.flatnonzero(rows[:, Column.ENTRY] != NO_ENTRY)
        hits = Hits(rows=hit_rows, entries=rows[hit_rows, Column.ENTRY], texts=item_at(text_bounds, hit_rows))
        return cls(texts, rows, text_bounds, hits, spellings, flags, normalised, token_starts, token_bounds)

    def marked(self, flag: int, rows: Ints | slice = slice(None)) -> Bools:
        return np.asarray(self._flags[rows] & flag != 0)

    def count(self, flag: int) -> Ints:
        """How many rows of each text carry the flag."""
        return count_by_item(self.text_bounds, self.marked(flag))

    def is_hit(self, rows: Ints | slice = slice(None)) -> Bools:
        return np.asarray(self.rows[rows, Column.ENTRY] != NO_ENTRY)

    def text_of(self, rows: Ints) -> Ints:
        return item_at(self.text_bounds, rows)

    def spans(self, rows: Ints) -> tuple[Ints, Ints]:
        """Where the word of each row starts and ends in its original text."""
        token_starts = self._token_starts[item_at(self._token_bounds, rows)]
        starts, ends = self.rows[rows, Column.START], self.rows[rows, Column.END]
        return self._normalised.original_span(self.text_of(rows), token_starts + starts, token_starts + ends)

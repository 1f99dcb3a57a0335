"""What the tokenisers share: a word of a token, and its rows."""

import re
import struct
import zlib
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from earmuff.lexicon.entries import Lexicon
from earmuff.reading.pieces import HIDDEN, NEUTRAL, NO_ENTRY, NO_PIECE, OPENS_TOKEN, Column, Pieces
from earmuff.result import Kind
from earmuff.text.vocabulary import Vocabulary

_pack_row = struct.Struct(f"={len(Column)}i").pack
WORDLESS = _pack_row(NO_PIECE, OPENS_TOKEN, NO_ENTRY, 0, 1, 0)
EMAIL_ADDRESS = re.compile(r"[\w.+-]{1,64}@[a-z0-9-]{2,63}(?:\.[a-z0-9-]{1,63}){0,3}\.[a-z]{2,6}")
# OLID writes URL where other tweets have the address itself.
SAME_WORD = {"https": "url", "http": "url"}


class AnyTokeniser(Protocol):
    @property
    def vocabulary(self) -> Vocabulary: ...

    @property
    def lexicon(self) -> Lexicon: ...

    def tokenise(self, texts: Sequence[str], kind: Kind) -> Pieces: ...


class Word(NamedTuple):
    """`text` is a hit's plain form. `start` and `end` are in the token."""

    text: str
    start: int
    end: int
    entry: int


def word_hash(word: str) -> int:
    return zlib.crc32(word.encode("latin-1")) >> 1


def word_rows(pieces: list[int], flags: int, start: int, end: int, entry: int, hashed: int) -> bytes:
    """A row for each piece. Only the first has the entry and all the flags."""
    rows = _pack_row(pieces[0], flags, entry, start, end, hashed)
    for piece in pieces[1:]:
        rows += _pack_row(piece, flags & (NEUTRAL | HIDDEN), NO_ENTRY, start, end, hashed)
    return rows

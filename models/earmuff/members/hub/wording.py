"""Passages as strings again, for models with a tokeniser of their own."""

import html
import re

import numpy as np

from earmuff.reading.passages import Passages
from earmuff.reading.pieces import NO_PIECE, OPENS_WORD, Column

_MENTIONS = re.compile(r"(?<!\w)@\w+(?: +@\w+)*")
_ADDRESS = re.compile(r"https?://\S+")
_LEFT_OUT = -1


def wording_of(passages: Passages) -> list[str]:
    """The original wording, punctuation and all, with each disguised word spelled plainly and without the
    words that a passage leaves out."""
    source = passages.source
    wanted = np.zeros(len(source.rows), bool)
    wanted[passages.rows] = True
    left_out = (source.rows[:, Column.PIECE] != NO_PIECE) & ~wanted
    changed = np.flatnonzero((source.is_hit() | left_out) & source.marked(OPENS_WORD))
    starts, ends = (edges.tolist() for edges in source.spans(changed))
    hashes = np.where(wanted[changed], source.rows[changed, Column.WORD_HASH], _LEFT_OUT).tolist()
    changes = [
        (start, end, "" if key == _LEFT_OUT else source.spellings.get(key))
        for start, end, key in zip(starts, ends, hashes, strict=True)
    ]
    bounds = np.searchsorted(changed, source.text_bounds).tolist()
    return [
        _tidied(_rewritten(source.texts[text], start, end, changes[bounds[text] : bounds[text + 1]]))
        for text, start, end in zip(passages.texts.tolist(), *passages.extents(), strict=True)
    ]


def _rewritten(text: str, first: int, last: int, changes: list[tuple[int, int, str | None]]) -> str:
    parts, done = [], first
    for start, end, plain in changes:
        if first <= start < last and plain is not None:
            between, word = text[done:start], text[start:end]
            # The punctuation between two words that are left out goes with them.
            parts.append(between if plain or " " in between.strip() or between[:1].isalnum() else " ")
            parts.append(word if word.lower() == plain else plain)
            done = end
    return "".join(parts) + text[done:last]


def _tidied(text: str) -> str:
    encodable = html.unescape(text).encode(errors="replace").decode()
    return " ".join(_ADDRESS.sub("URL", _MENTIONS.sub("@USER", encodable)).split())

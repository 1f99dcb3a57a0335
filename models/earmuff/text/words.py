"""Cuts normalised text into words. Spaced-out letters and known phrases come out as one word each."""

import re
from collections.abc import Iterable

import numpy as np
from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind
from numpy.typing import NDArray

from earmuff.arrays import Ints, ranges
from earmuff.text.normalise import SEPARATOR

# Normalising leaves no such character, so it can mark the gaps that were closed here.
JOINER = "~"
_UNSPACED_GAP = re.compile(f"(?<=[\x80-\xbf]){JOINER}(?=[\xe0-\xf0])")
_SPACE = ord(" ")


class WordSplitter:
    def __init__(self, phrases: Iterable[str] = ()) -> None:
        self._phrases = BytesAhoCorasick(
            [b" " + spaced.encode("latin-1") for phrase in phrases for spaced in _as_spaced(phrase)],
            MatchKind.LeftmostLongest,
            Implementation.DFA,
        )

    def split(self, data: bytearray) -> tuple[Ints, Ints]:
        """Where each word starts and ends. `data` is changed in place, but nothing in it moves."""
        codes = np.frombuffer(data, np.uint8)
        _blank_outer_punctuation(codes)
        self._join_phrases(data)
        edges = _word_edges(codes)
        if _join_spaced_letters(codes, edges[::2], edges[1::2]):
            edges = _word_edges(codes)
        return edges[::2].copy(), edges[1::2].copy()

    def _join_phrases(self, data: bytearray) -> None:
        for _, start, end in self._phrases.find_matches_as_indexes(bytes(data).replace(b"\n", b" ")):
            phrase = data[start + 1 : end]
            if not data[end : end + 1].isalnum() and b"\n" not in phrase:
                data[start + 1 : end] = phrase.replace(b" ", JOINER.encode())


def _as_spaced(phrase: str) -> list[str]:
    """With one space between its words, and with the two that stand between letters of an unspaced script."""
    return list(
        dict.fromkeys([phrase.replace(JOINER, " "), _UNSPACED_GAP.sub("  ", phrase).replace(JOINER, " ")])
    )


def _blank_outer_punctuation(codes: NDArray[np.uint8]) -> None:
    marks = np.flatnonzero((codes == ord(".")) | (codes == ord("!")) | (codes == ord("'")))
    # Three rounds clear an ellipsis. Longer runs stay on the word and are dropped when it is read.
    for _ in range(3):
        codes[marks[codes[marks + 1] <= _SPACE]] = _SPACE


def _word_edges(codes: NDArray[np.uint8]) -> Ints:
    in_word = codes > _SPACE
    return np.flatnonzero(in_word[1:] != in_word[:-1]) + 1


def _join_spaced_letters(codes: NDArray[np.uint8], starts: Ints, ends: Ints) -> bool:
    letters = starts[ends - starts == 1]
    gaps = np.diff(letters) - 1
    # A gap this narrow could hold a two-letter word only with no space on one side.
    close = gaps < len(SEPARATOR)
    three_in_a_row = np.flatnonzero(close[1:] & close[:-1])
    if not len(three_in_a_row):
        return False
    closed = np.union1d(three_in_a_row, three_in_a_row + 1)
    codes[ranges(letters[closed] + 1, gaps[closed])] = ord(JOINER)
    return True

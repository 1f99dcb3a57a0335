"""Finds the English songs that have a line in another language."""

import numpy as np

from earmuff.arrays import Bools, Ints
from earmuff.languages.identification import Identifier
from earmuff.languages.prose import OTHER_THAN_LATIN
from earmuff.reading.pieces import ENGLISH, FOREIGN, OPENS_WORD, RARE, Pieces

_WORDS_IN_A_RUN = 4
_FEWEST_RARE_WORDS = 3
# How far on each side of a word its line is read.
_REACH = 100


def texts_with_a_foreign_line(pieces: Pieces, identifier: Identifier, wanted: Bools) -> Bools:
    """Identifying every line would take longer than scoring the song, so only the odd ones are."""
    rows = _odd_words(pieces)
    rows = rows[wanted[pieces.text_of(rows)]]
    places = list(zip(pieces.text_of(rows).tolist(), pieces.spans(rows)[0].tolist(), strict=True))
    for number, text in enumerate(pieces.texts):
        if not text.isascii() and wanted[number]:
            places += [(number, letters.start()) for letters in OTHER_THAN_LATIN.finditer(text)]
    found, asked = np.zeros(len(pieces.texts), bool), dict[str, bool]()
    for number, place in places:
        if not found[number]:
            line = _line_at(pieces.texts[number], place)
            if line not in asked:
                asked[line] = identifier.is_foreign_line(line)
            found[number] = asked[line]
    return found


def _odd_words(pieces: Pieces) -> Ints:
    """The words that another lexicon knows, and one from each run of rare words with no English one."""
    words = np.flatnonzero(pieces.marked(OPENS_WORD))
    odd = pieces.marked(FOREIGN, words)
    if len(words) >= _WORDS_IN_A_RUN:
        rarity = pieces.marked(RARE, words).astype(np.int8) - 2 * pieces.marked(ENGLISH, words).astype(
            np.int8
        )
        runs = len(words) - _WORDS_IN_A_RUN + 1
        in_run = sum(rarity[shift : shift + runs] for shift in range(_WORDS_IN_A_RUN))
        odd[1 : runs + 1] |= in_run >= _FEWEST_RARE_WORDS
    return words[odd]


def _line_at(text: str, place: int) -> str:
    before, after = text[max(0, place - _REACH) : place], text[place : place + _REACH]
    return f"{before} ".splitlines()[-1][:-1] + f"{after} ".splitlines()[0]

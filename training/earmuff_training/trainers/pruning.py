"""Prunes a multilingual encoder's vocabulary to the pieces that some languages need."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from earmuff.text.letters import LETTERS, from_bytes
from earmuff.text.normalise import normalise
from earmuff.text.vocabulary import OPENING, UnigramVocabulary
from earmuff_training.trainers.encoder import SPECIAL_PIECES, cut_into_pieces, scored_pieces_of

_READABLE = re.compile(rf"{OPENING}?[a-z0-9'{LETTERS}]*")
_WORD = re.compile(r"[^\W_]+'?")


def pruned_vocabulary(
    encoder: str, texts_by_language: Iterable[Sequence[str]], size: int
) -> UnigramVocabulary:
    """Every letter, and then the commonest pieces.

    Each language counts alike, however few its texts. The encoder's own frequencies count as one more.
    """
    scores = {
        piece: round(score, 2)
        for piece, score in scored_pieces_of(encoder).items()
        if _READABLE.fullmatch(piece) and piece == piece.lower()
    }
    worth = {piece: math.inf if len(piece) == 1 else math.exp(score) for piece, score in scores.items()}
    for texts in texts_by_language:
        for piece, share in _shares_of_pieces(encoder, texts).items():
            if piece in worth:
                worth[piece] += share
    kept = sorted(worth, key=lambda piece: (-worth[piece], piece))[: size - len(SPECIAL_PIECES)]
    return UnigramVocabulary(dict.fromkeys(SPECIAL_PIECES, 0.0) | {piece: scores[piece] for piece in kept})


def _shares_of_pieces(encoder: str, texts: Sequence[str]) -> dict[str, float]:
    normalised = normalise(texts, "tweet", keep_letters=True).data.decode("latin-1")
    words, counts = Counter(_WORD.findall(from_bytes(normalised))), Counter[str]()
    for pieces, count in zip(cut_into_pieces(encoder, list(words)), words.values(), strict=True):
        for piece in pieces:
            counts[piece] += count
    total = counts.total()
    return {piece: count / total for piece, count in counts.items()}

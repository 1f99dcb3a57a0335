"""The word pieces that TDS and the small BERT share, so that a text is tokenised once."""

from collections.abc import Sequence
from pathlib import Path

# BERT lists its words by frequency; the ones before this row are everyday English.
_COMMON_ROWS = 9000
# It has nearly every pair of letters as a word too. These are the real ones.
SHORT_WORDS = frozenset(
    "a i u am an as at be by do go he if im in is it me my no of oh ok on or so to up ur us we".split()
)
_LONGEST_WORD = 40
_CONTINUES = "##"


class Vocabulary:
    def __init__(self, pieces: Sequence[str]) -> None:
        self.ids = {piece: row for row, piece in enumerate(pieces)}
        self.unknown = self.ids["[UNK]"]
        self.common = frozenset(
            piece for piece in pieces[:_COMMON_ROWS] if piece.isascii() and piece.isalpha() and len(piece) > 1
        ) | {"a", "i", "u"}
        self._continuations = {
            piece.removeprefix(_CONTINUES): row
            for piece, row in self.ids.items()
            if piece.startswith(_CONTINUES)
        }

    @classmethod
    def read(cls, path: Path) -> "Vocabulary":
        return cls(path.read_text("utf-8").removesuffix("\n").split("\n"))

    def __len__(self) -> int:
        return len(self.ids)

    def pieces_of(self, word: str) -> list[int]:
        """BERT's WordPiece: the longest piece that fits, again and again. "earmuff" is ear, ##mu, ##ff."""
        if word in self.ids:
            return [self.ids[word]]
        if len(word) > _LONGEST_WORD:
            return [self.unknown]
        rows, candidates = [], self.ids
        while word:
            piece = word
            while piece not in candidates:
                if not (piece := piece[:-1]):
                    return [self.unknown]
            rows.append(candidates[piece])
            word, candidates = word[len(piece) :], self._continuations
        return rows

"""The word pieces that TDS and the small BERT share, so that a text is tokenised once."""

from collections.abc import Mapping, Sequence
from pathlib import Path

# BERT lists its words by frequency; the ones before this row are everyday English.
_COMMON_ROWS = 9000
# It has nearly every pair of letters as a word too. These are the real ones.
SHORT_WORDS = frozenset(
    "a i u am an as at be by do go he if im in is it me my no of oh ok on or so to up ur us we".split()
)
_LONGEST_WORD = 40
_CONTINUES = "##"
OPENING = "▁"
_SCORE_OF_A_STRAY_LETTER = -100.0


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

    def write(self, path: Path) -> None:
        path.write_bytes("".join(f"{piece}\n" for piece in self.ids).encode())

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


class UnigramVocabulary(Vocabulary):
    """SentencePiece's pieces, each with the logarithm of its frequency. `OPENING` begins a word."""

    def __init__(self, scores: Mapping[str, float]) -> None:
        super().__init__(list(scores))
        self.scores = scores
        self._longest = max(map(len, scores))

    @classmethod
    def read(cls, path: Path) -> "UnigramVocabulary":
        rows = (line.split("\t") for line in path.read_text("utf-8").removesuffix("\n").split("\n"))
        return cls({piece: float(score) for piece, score in rows})

    def write(self, path: Path) -> None:
        path.write_bytes("".join(f"{piece}\t{score:.2f}\n" for piece, score in self.scores.items()).encode())

    def pieces_of(self, word: str) -> list[int]:
        """The likeliest cut, by Viterbi's method. A letter that no piece has is left out.

        >>> UnigramVocabulary({"[UNK]": 0, "▁a": -1, "▁ab": -5, "b": -3, "bc": -2, "c": -3}).pieces_of("abc")
        [1, 4]
        """
        word, scores = OPENING + word, self.scores
        if word in scores:
            return [self.ids[word]]
        # For each length of the word's beginning: the score of its best cut, and where its last piece starts.
        best, starts = [0.0], [0]
        for end in range(1, len(word) + 1):
            highest, chosen = best[-1] + _SCORE_OF_A_STRAY_LETTER, end - 1
            for start in range(max(0, end - self._longest), end):
                if (piece := word[start:end]) in scores and (score := best[start] + scores[piece]) > highest:
                    highest, chosen = score, start
            best.append(highest)
            starts.append(chosen)
        pieces, end = [], len(word)
        while end:
            pieces.append(word[starts[end] : end])
            end = starts[end]
        return [self.ids[piece] for piece in reversed(pieces) if piece in scores]

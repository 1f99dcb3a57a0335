"""What speaks for each language, in some words of one script. The constants were set on training data."""

import math
from dataclasses import dataclass
from typing import Final

MOST_WORDS_IN_A_SHORT_TEXT: Final = 3
_CHANCE_IF_NOT_GUESSED = 0.02
_SUPPORT_IF_ALL_WORDS_ARE_KNOWN = 6.0
_SUPPORT_IF_DECLARED = 1.0
# A language with no lexicon counts as knowing this share of the words, times the detector's chance of it.
_SHARE_WITHOUT_A_LEXICON = 0.5
# The detector hardly knows some languages, such as Somali. Their mark is that nothing speaks for any other.
_LEAST_SHARE_AND_CHANCE = 0.45
_FEWEST_LETTERS_TO_BE_STRANGE = 15


@dataclass(frozen=True, slots=True)
class Signs:
    # The different words, without accents.
    words: frozenset[str]
    # By language: the detector's chance, and the share of the words that the lexicon knows.
    chances: dict[str, float]
    shares: dict[str, float]
    # The declared language.
    hint: str | None

    @property
    def is_short(self) -> bool:
        return len(self.words) <= MOST_WORDS_IN_A_SHORT_TEXT

    def chance(self, language: str) -> float:
        return self.chances.get(language, 0)

    def share(self, language: str) -> float:
        return self.shares.get(language, 0)

    def support(self, language: str) -> float:
        return self._support(language, self.share(language))

    def support_without_lexicon(self, language: str) -> float:
        return self._support(language, _SHARE_WITHOUT_A_LEXICON * self.chance(language))

    def is_strange_to(self, language: str) -> bool:
        return (
            self.share(language) + self.chance(language) < _LEAST_SHARE_AND_CHANCE
            and language != self.hint
            and not self.is_short
            and sum(map(len, self.words)) >= _FEWEST_LETTERS_TO_BE_STRANGE
        )

    def _support(self, language: str, share: float) -> float:
        return (
            math.log(self.chance(language) + _CHANCE_IF_NOT_GUESSED)
            + _SUPPORT_IF_ALL_WORDS_ARE_KNOWN * share
            + _SUPPORT_IF_DECLARED * (language == self.hint)
        )

"""Which languages a text may be in, going by the detector, the words that each lexicon knows, and a hint."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import chain
from typing import Final

from ahocorasick_rs import AhoCorasick

from earmuff.languages.detection import guess_languages
from earmuff.languages.english import ENGLISH_CODE
from earmuff.languages.prose import Script, script_of, words_by_script
from earmuff.text.letters import unaccented

_MOST_WORDS_IN_A_SHORT_TEXT = 3
# A language's support is the logarithm of the detector's chance, and these, which were set on training data.
_CHANCE_IF_NOT_GUESSED = 0.02
_SUPPORT_IF_ALL_WORDS_ARE_KNOWN = 6.0
_SUPPORT_IF_DECLARED = 1.0
# A language with no lexicon counts as knowing this share of the words.
_SHARE_WITHOUT_A_LEXICON = 0.25
_SURE = 0.5
_POSSIBLE = 0.3
# The detector hardly knows some languages, such as Somali. Their mark is that no lexicon knows their words.
_LEAST_KNOWN_SHARE = 0.26
_FEWEST_LETTERS_TO_BE_STRANGE = 15
# A second language needs so many words of its own, and this share of them all.
_FEWEST_WORDS_OF_A_PART = 3
_SHARE_OF_A_PART = 0.25
# Words that this many lexicons have, such as "haha", belong to none.
_LANGUAGES_OF_A_BORROWED_WORD = 4
_WORDS_TO_TELL_A_SCRIPT = 50
_END_OF_CODE = re.compile(r"[-_ (]")


@dataclass(frozen=True, slots=True)
class Words:
    """What a language's lexicon tells. A phrase has spaces."""

    known: Sequence[str]
    # They offend, and could hardly be in a text of another language by chance.
    unmistakable: Collection[str] = ()


@dataclass(frozen=True, slots=True)
class Identity:
    # ISO 639-1; None if it cannot be told.
    language: str | None
    # Those that have a lexicon, and that some of the text may be in.
    judged_in: frozenset[str]
    # No large part of it is in any other language.
    understood: bool


_WORDLESS: Final = Identity(None, frozenset({ENGLISH_CODE}), understood=True)


class Identifier:
    def __init__(self, words: Mapping[str, Words]) -> None:
        self.languages = tuple(words)
        self._remembered: dict[tuple[str, str | None], Identity] | None = None
        self._known = {code: frozenset(map(unaccented, each.known)) for code, each in words.items()}
        self._by_script: dict[Script, list[str]] = defaultdict(list)
        self._languages_of: dict[str, tuple[str, ...]] = {}
        for code, known in self._known.items():
            sample = words[code].known[:: max(1, len(known) // _WORDS_TO_TELL_A_SCRIPT)]
            self._by_script[Counter(map(script_of, sample)).most_common(1)[0][0]].append(code)
            for word in known:
                self._languages_of[word] = (*self._languages_of.get(word, ()), code)
        oaths = {f" {unaccented(form)} ": code for code, each in words.items() for form in each.unmistakable}
        self._oaths, self._oath_languages = AhoCorasick(list(oaths)), list(oaths.values())
        # One of these makes it worth asking about a text that otherwise looks English.
        self.foreign_words = frozenset(
            word
            for word in chain(self._languages_of, *map(str.split, oaths))
            if len(word) > 2
            and word not in self._known[ENGLISH_CODE]
            and len(self._languages_of.get(word, ())) < _LANGUAGES_OF_A_BORROWED_WORD
        )

    def remembering(self) -> "Identifier":
        """A copy for one batch, which identifies each different text once."""
        other = copy(self)
        other._remembered = {}
        return other

    def identify(self, text: str, declared: str | None = None) -> Identity:
        if self._remembered is None:
            return self._identify(text, declared)
        if (text, declared) not in self._remembered:
            self._remembered[text, declared] = self._identify(text, declared)
        return self._remembered[text, declared]

    def _identify(self, text: str, declared: str | None) -> Identity:
        """Each script is a part of its own. The largest gives the language."""
        hint = declared and _END_OF_CODE.split(declared.strip().lower())[0]
        parts = sorted(words_by_script(text).items(), key=lambda part: -len(part[1]))
        if not parts:
            return _WORDLESS
        main, total = self._identify_part(*parts[0], hint), sum(len(words) for _, words in parts)
        judged_in, understood = main.judged_in, main.understood
        for script, words in parts[1:]:
            # A few Latin letters among others are mostly names.
            if script != "latin" or len(words) > _MOST_WORDS_IN_A_SHORT_TEXT:
                part = self._identify_part(script, words, hint)
                is_small = len(words) <= _MOST_WORDS_IN_A_SHORT_TEXT and len(words) < _SHARE_OF_A_PART * total
                judged_in, understood = (
                    judged_in | part.judged_in,
                    understood and (part.understood or is_small),
                )
        # Every lexicon but the English one has the others' strong words.
        if judged_in <= {ENGLISH_CODE}:
            judged_in |= self._languages_of_oaths([word for _, words in parts for word in words])
        return Identity(main.language, judged_in, understood)

    def is_foreign_line(self, line: str) -> bool:
        """Whether a line of an English song may hold something that the English models would miss."""
        parts = words_by_script(line)
        words = parts.pop("latin", [])
        if parts or self._languages_of_oaths(words):
            return True
        if len(set(words)) <= _MOST_WORDS_IN_A_SHORT_TEXT:
            return False
        return self._identify_part("latin", words, None).language != ENGLISH_CODE

    def _languages_of_oaths(self, words: list[str]) -> set[str]:
        found = self._oaths.find_matches_as_indexes(f" {unaccented(' '.join(words))} ")
        return {self._oath_languages[oath] for oath, _, _ in found[:1]}

    def _identify_part(self, script: Script, words: list[str], hint: str | None) -> Identity:
        ours, guesses = self._by_script.get(script, []), guess_languages(words)
        bare = set(unaccented(" ".join(words)).split())
        known = Counter(chain.from_iterable(filter(None, map(self._languages_of.get, bare))))

        def support(code: str) -> float:
            share = known[code] / len(bare) if code in self._known else _SHARE_WITHOUT_A_LEXICON
            return (
                math.log(guesses.get(code, 0) + _CHANCE_IF_NOT_GUESSED)
                + _SUPPORT_IF_ALL_WORDS_ARE_KNOWN * share
                + _SUPPORT_IF_DECLARED * (code == hint)
            )

        rival = max((code for code in guesses if code not in self._known), key=support, default=None)
        if not ours:
            return _unsupported(rival)
        best = max(
            [ours[0], *(code for code in ours if code in known or code in guesses or code == hint)],
            key=support,
        )
        is_short, letters = len(bare) <= _MOST_WORDS_IN_A_SHORT_TEXT, "".join(bare)
        is_sure = guesses.get(best, 0) >= _SURE or known[best] >= _SURE * len(bare)
        if rival and support(rival) > support(best):
            # Slang and names pass for many a language, so a few plain letters need more than a guess.
            is_telling = not is_short or not "".join(words).isascii()
            if rival == hint or (is_telling and guesses[rival] >= _SURE):
                return _unsupported(rival)
        is_strange = known[best] < _LEAST_KNOWN_SHARE * len(bare) and not is_sure and best != hint
        if is_strange and not is_short and len(letters) >= _FEWEST_LETTERS_TO_BE_STRANGE:
            return _unsupported(None)

        if is_short:
            others = self._others_of_a_short_text(ours, len(bare), known, guesses, hint)
            return Identity(
                best if is_sure else None, others | {best} if is_sure or not others else others, True
            )
        return Identity(best, self._other_parts(bare, known, best) | {best}, understood=True)

    def _others_of_a_short_text(
        self, ours: list[str], words: int, known: Counter[str], guesses: dict[str, float], hint: str | None
    ) -> frozenset[str]:
        """Those that know all its words. Failing any, every one that something speaks for."""
        if knowing_all := [code for code in ours if known[code] == words]:
            return frozenset(code for code in ours if code in knowing_all or code == hint)
        likely = [code for code in ours if code == hint or guesses.get(code, 0) >= _POSSIBLE]
        likely += [code for code in ours if 2 * known[code] > words]
        may_be_english = ENGLISH_CODE in ours and known[ENGLISH_CODE] >= max(known.values(), default=0)
        return frozenset([*likely, ENGLISH_CODE] if may_be_english else likely)

    def _other_parts(self, words: set[str], known: Counter[str], main: str) -> frozenset[str]:
        """The language that knows most of the words that `main` does not, if those are enough for a part."""
        # The English models can read no other language, so beside English even two words count.
        fewest = 2 if main == ENGLISH_CODE else max(_FEWEST_WORDS_OF_A_PART, _SHARE_OF_A_PART * len(words))
        left = words - self._known[main]
        if main == ENGLISH_CODE:
            left &= self.foreign_words
        own = {
            code: len(left & self._known[code]) for code in known if known[code] >= fewest and code != main
        }
        return frozenset(
            sorted((code for code in own if own[code] >= fewest), key=lambda c: (-own[c], c))[:1]
        )


def _unsupported(code: str | None) -> Identity:
    # A code of three letters is of a language that ISO 639-1 does not have.
    return Identity(code if code and len(code) == 2 else None, frozenset(), understood=False)

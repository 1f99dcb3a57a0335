"""Which languages a text may be in, going by the detector, the words that each lexicon knows, and a hint."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import chain
from typing import Final

from ahocorasick_rs import AhoCorasick

from earmuff.languages.detection import guess_languages
from earmuff.languages.english import ENGLISH_CODE
from earmuff.languages.prose import Script, script_of, words_by_script
from earmuff.languages.signs import MOST_WORDS_IN_A_SHORT_TEXT, Signs
from earmuff.text.letters import unaccented

_SURE = 0.5
_POSSIBLE = 0.3
_CERTAIN = 0.85
# A language whose support is this near to the best one's may be the text's as well.
_CLOSE = 1.2
# A shorter word counts for less, as many languages share it.
_LETTERS_OF_A_TELLING_WORD = 4
# A second language needs so many words of its own, and this share of them all.
_FEWEST_WORDS_OF_A_PART = 3
_SHARE_OF_A_PART = 0.25
# Words that this many lexicons have, such as "haha", belong to none.
_LANGUAGES_OF_A_BORROWED_WORD = 4
_WORDS_TO_TELL_A_SCRIPT = 500
_TWO_SCRIPTS_IN_A_WORD = re.compile("[a-zA-Z](?:[\u0370-\u052f]|(?<=[\u0370-\u052f].))")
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
            self._by_script[script_of("".join(words[code].known[:_WORDS_TO_TELL_A_SCRIPT]))].append(code)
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
            if script != "latin" or len(words) > MOST_WORDS_IN_A_SHORT_TEXT:
                part = self._identify_part(script, words, hint)
                is_small = len(words) <= MOST_WORDS_IN_A_SHORT_TEXT and len(words) < _SHARE_OF_A_PART * total
                judged_in, understood = (
                    judged_in | part.judged_in,
                    understood and (part.understood or is_small),
                )
        # Look-alike letters can make an English text pass for a Russian or a Greek one.
        if parts[0][0] != "latin" and _TWO_SCRIPTS_IN_A_WORD.search(text):
            judged_in |= {ENGLISH_CODE}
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
        if len(set(words)) <= MOST_WORDS_IN_A_SHORT_TEXT:
            return False
        return self._identify_part("latin", words, None).language != ENGLISH_CODE

    def _languages_of_oaths(self, words: list[str]) -> set[str]:
        found = self._oaths.find_matches_as_indexes(f" {unaccented(' '.join(words))} ")
        return {self._oath_languages[oath] for oath, _, _ in found[:1]}

    def _identify_part(self, script: Script, words: list[str], hint: str | None) -> Identity:
        ours, signs = self._by_script.get(script, []), self._signs_of(words, hint)
        rival = max(
            (code for code in signs.chances if code not in self._known),
            key=signs.support_without_lexicon,
            default=None,
        )
        if not ours:
            return _unsupported(rival)
        likely = [code for code in ours if code in signs.shares or code in signs.chances or code == hint]
        ranked = sorted(likely or ours[:1], key=signs.support, reverse=True)
        best = ranked[0]
        # A neighbour's models may still catch an offence, although they cannot clear the text.
        neighbours = frozenset([best] if signs.share(best) >= _SURE else [])
        if rival and signs.support_without_lexicon(rival) > signs.support(best):
            is_certain = signs.chance(rival) >= _CERTAIN and len(signs.words) > 1
            is_certain &= not signs.is_short or self._has_a_strange_word(signs)
            # Slang and names pass for many a language, so plain letters need more than a guess.
            is_plain = "".join(words).isascii() or max(map(len, words)) == 1
            is_slang = is_plain and (signs.is_short or signs.share(ENGLISH_CODE) >= _POSSIBLE)
            if is_certain or rival == hint:
                return _unsupported(rival, neighbours - {ENGLISH_CODE})
            if signs.chance(rival) >= _SURE and not is_slang:
                return _unsupported(rival, neighbours)
        if signs.is_strange_to(best):
            return _unsupported(None)

        is_sure = signs.chance(best) >= _SURE or signs.share(best) >= _SURE
        if signs.is_short:
            return Identity(best if is_sure else None, _of_a_short_text(ranked, ours, signs), understood=True)
        judged_in = {best, *self._second_language(signs, best)}
        if signs.chance(best) < _SURE:
            judged_in.update(
                code for code in ranked[1:2] if signs.support(best) - signs.support(code) < _CLOSE
            )
        if signs.share(ENGLISH_CODE) >= max(_SURE, signs.share(best)):
            judged_in.add(ENGLISH_CODE)
        return Identity(best, frozenset(judged_in), understood=True)

    def _has_a_strange_word(self, signs: Signs) -> bool:
        return any(len(w) >= _LETTERS_OF_A_TELLING_WORD and w not in self._languages_of for w in signs.words)

    def _signs_of(self, words: list[str], hint: str | None) -> Signs:
        bare = frozenset(unaccented(" ".join(words)).split())
        weights, total = dict[str, int](), 0
        for word in bare:
            total += (weight := min(len(word), _LETTERS_OF_A_TELLING_WORD))
            for code in self._languages_of.get(word, ()):
                weights[code] = weights.get(code, 0) + weight
        shares = {code: weight / total for code, weight in weights.items()}
        return Signs(words=bare, chances=guess_languages(words), shares=shares, hint=hint)

    def _second_language(self, signs: Signs, main: str) -> list[str]:
        """The language that knows most of the words that `main` does not, if those are enough for a part."""
        left = signs.words - self._known[main]
        if main == ENGLISH_CODE:
            # The English models can read no other language, so beside English even two words count.
            left, fewest = left & self.foreign_words, 2.0
        else:
            fewest = max(_FEWEST_WORDS_OF_A_PART, _SHARE_OF_A_PART * len(signs.words))
        if len(left) < fewest:
            return []
        own = {code: len(left & self._known[code]) for code in sorted(signs.shares)}
        return [code for code in sorted(own, key=own.__getitem__, reverse=True)[:1] if own[code] >= fewest]


def _of_a_short_text(ranked: list[str], ours: list[str], signs: Signs) -> frozenset[str]:
    """The languages that know all its words. Failing any, every one that something speaks for."""
    declared = [code for code in ours if code == signs.hint]
    if knowing_all := [code for code in ranked if signs.share(code) == 1]:
        # A word that English shares, such as "no", is no reason to load the other models.
        is_english = ENGLISH_CODE in knowing_all and ENGLISH_CODE in ranked[:2]
        return frozenset([*([ENGLISH_CODE] if is_english else knowing_all), *declared])
    likely = [code for code in ranked if signs.chance(code) >= _POSSIBLE or signs.share(code) > _SURE]
    # A word that no lexicon has may be of any language. The likeliest one's models serve the others too.
    if any(len(word) >= _LETTERS_OF_A_TELLING_WORD for word in signs.words):
        likely += [code for code in ranked if code != ENGLISH_CODE][:1]
    if ENGLISH_CODE in ours and signs.share(ENGLISH_CODE) >= max(signs.shares.values(), default=0):
        likely.append(ENGLISH_CODE)
    return frozenset([ranked[0], *likely, *declared])


def _unsupported(code: str | None, neighbours: frozenset[str] = frozenset()) -> Identity:
    # A code of three letters is of a language that ISO 639-1 does not have.
    return Identity(code if code and len(code) == 2 else None, neighbours, understood=False)

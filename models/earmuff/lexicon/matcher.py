"""Finds the lexicon's entries in one word, which may be several run together."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, MatchKind

from earmuff.lexicon.entries import Lexicon
from earmuff.lexicon.spellings import FILLER, LEET, Spellings
from earmuff.text.run_together import RunPart, RunSplitter
from earmuff.text.vocabulary import SHORT_WORDS, Vocabulary
from earmuff.text.words import JOINER

# A word that is no form as a whole is cut ever finer: at punctuation, then at what might have been a mask.
_CUTS = tuple(map(re.compile, (r"(?:[^-.~&']|(?<!-)-(?=-)|(?<=-)-)+", r"[^-_+|]+", r"[^!#%@*$]+")))
_SPELLED_OUT = re.compile(r"[^-._*+~](?:[-._*+~]+[^-._*+~]){2,}")
_EDGE_MARKS = "'.!-_+|&#%*~"
_LONGEST_GLUED_WORD = 80
_MOST_WORDS_IN_A_PHRASE = 3
# Where the lexicon's own words stand among the vocabulary's, by frequency.
_RANK_OF_FORMS = 3000
# No word has one of these by accident inside a swear word, and few have a consonant stuck to one.
_STRAY_INSIDE = re.compile(r"[qxzj](?<=..)(?=.)")
_STRAY_AT_EDGE = frozenset("bcdfghjklmnpqrstvwxz")


class Hit(NamedTuple):
    start: int
    end: int
    entry: int
    form: str

    def shifted(self, offset: int) -> "Hit":
        return self._replace(start=self.start + offset, end=self.end + offset)


class Matcher:
    def __init__(self, lexicon: Lexicon, vocabulary: Vocabulary) -> None:
        self._lexicon = lexicon
        self._vocabulary = vocabulary
        self._spellings = Spellings(lexicon, vocabulary)
        self.forms = self._spellings.entry_of
        self.phrases = [form for form in (*self.forms, *sorted(lexicon.innocent)) if JOINER in form]
        self._inner_forms = [form for form in self.forms if form.isalpha() and len(form) > 2]
        self._inner = AhoCorasick(self._inner_forms, MatchKind.LeftmostLongest)

    def find(self, word: str) -> list[Hit]:
        """Hits in order, none overlapping."""
        if not word.isalpha():
            # Letters of an unspaced script are joined by two gaps.
            if (phrase := word.replace(2 * JOINER, JOINER)) != word and phrase in self.forms:
                return [Hit(0, len(word), self.forms[phrase], phrase)]
            return list(self._find(word, 0, 0))
        if word in self._lexicon.innocent:
            return []
        form = self._spellings.form_of(word)
        if form:
            return [Hit(0, len(word), self.forms[form], form)]
        return self._glued(word, spelled_out=False) or self._with_stray_letter(word)

    def split_run(self, run: str) -> tuple[list[RunPart], list[Hit]]:
        """The words that were run together, and the entries among them. A word or a name has no parts."""
        if run in self._vocabulary.ids or run in self._lexicon.innocent:
            return [], []
        parts = self._run_splitter.split(run)
        words, hits, number = [run[start:end] for start, end, _ in parts], [], 0
        while number < len(parts):
            phrases = (JOINER.join(words[number : number + n]) for n in range(_MOST_WORDS_IN_A_PHRASE, 0, -1))
            found = next(
                (each for each in phrases if each in self.forms or each in self._lexicon.innocent), ""
            )
            last = number + found.count(JOINER)
            if found in self.forms:
                if not all(part.known for part in parts[max(0, number - 1) : last + 2]):
                    return [], []
                hits.append(Hit(parts[number].start, parts[last].end, self.forms[found], found))
            number = last + 1
        # A slower and larger dictionary must agree, before a word is held against anyone.
        if hits and len(run) <= _LONGEST_GLUED_WORD:
            cut = set(_cut(run))
            if not all(
                cut.issuperset(hit.form.split(JOINER)) or hit.form in self._lexicon.anywhere for hit in hits
            ):
                return [], []
        return parts, hits

    @cached_property
    def _run_splitter(self) -> RunSplitter:
        words = [word for word in self._vocabulary.ids if word.isalpha() and word.isascii()]
        words = [word for word in words if len(word) > 2 or word in SHORT_WORDS]
        return RunSplitter(
            list(dict.fromkeys([*words[:_RANK_OF_FORMS], *self._inner_forms, *words[_RANK_OF_FORMS:]]))
        )

    def _with_stray_letter(self, word: str) -> list[Hit]:
        candidates = []
        if word[1:] in self.forms and word[0] in _STRAY_AT_EDGE:
            candidates.append((1, len(word), word[1:]))
        if word[:-1] in self.forms and word[-1] in _STRAY_AT_EDGE:
            candidates.append((0, len(word) - 1, word[:-1]))
        if _STRAY_INSIDE.search(word):
            candidates.append((0, len(word), _STRAY_INSIDE.sub("", word, count=1)))
        for start, end, form in candidates:
            is_strong = len(form) > 3 and form in self.forms and form not in self._spellings.weak
            if is_strong and word not in self._vocabulary.ids and not self.is_bystander(word):
                return [Hit(start, end, self.forms[form], form)]
        return []

    def is_bystander(self, word: str) -> bool:
        """A word or name in its own right, whatever it holds: Penistone, Dickinson."""
        return word in self._lexicon.innocent or (len(word) <= _LONGEST_GLUED_WORD and _cut(word) == [word])

    def _find(self, word: str, offset: int, depth: int) -> Iterator[Hit]:
        if word.isalpha():
            yield from (hit.shifted(offset) for hit in self.find(word))
            return
        lead = len(word) - len(word.lstrip(_EDGE_MARKS))
        core = word[lead:].rstrip(_EDGE_MARKS).removesuffix("'s")
        # Marks that close a word may be its mask, unless the same marks open it: "f***", but "*hits*".
        candidates = [(word, 0)] if word in self.forms else [(core, lead)]
        if core != word and "*" not in word[:lead]:
            candidates.append((word[lead:].rstrip("'.!"), lead))
        if core in self._lexicon.innocent:
            return
        for candidate, start in candidates:
            if candidate and (form := self._spellings.form_of(candidate)):
                yield Hit(offset + start, offset + start + len(candidate), self.forms[form], form)
                return
        if _SPELLED_OUT.fullmatch(core):
            places = [offset + lead + at for at, letter in enumerate(core) if not FILLER.match(letter)]
            for hit in self._glued(FILLER.sub("", core), spelled_out=True):
                yield hit._replace(start=places[hit.start], end=places[hit.end - 1] + 1)
        elif JOINER in core and (form := self._spellings.form_of(core.replace(JOINER, ""))):
            yield Hit(offset + lead, offset + lead + len(core), self.forms[form], form)
        elif word.isalnum() or depth == len(_CUTS):
            yield from (hit.shifted(offset) for hit in self._glued(word, spelled_out=False))
        else:
            for part in _CUTS[depth].finditer(word):
                yield from self._find(part[0], offset + part.start(), depth + 1)

    def _glued(self, word: str, spelled_out: bool) -> list[Hit]:
        if word in self._vocabulary.ids:
            return []
        inner = self._inner.find_matches_as_indexes(word if word.isalpha() else word.translate(LEET))
        if not inner:
            return []
        found = [
            Hit(start, end, self.forms[form], form)
            for number, start, end in inner
            if ((form := self._inner_forms[number]) not in self._spellings.weak or spelled_out)
            and not word[start:end].isdigit()
        ]
        sure = [hit for hit in found if any(stem in hit.form for stem in self._lexicon.anywhere)]
        if len(sure) == len(found) or len(word) > _LONGEST_GLUED_WORD:
            return sure
        # Digits beside a form are digits; inside it they are letters.
        for hit in found:
            word = word[: hit.start] + hit.form + word[hit.end :]
        return self._among_everyday_words(word, spelled_out) or sure

    def _among_everyday_words(self, word: str, spelled_out: bool) -> list[Hit]:
        """The likeliest cut into words must show the form, and leave no scraps: not "S-cunt-horpe"."""
        hits, end = [], 0
        for part in _cut(word):
            start = word.index(part, end)
            end = start + len(part)
            if part in self.forms:
                if spelled_out or part not in self._spellings.weak:
                    hits.append(Hit(start, end, self.forms[part], part))
            elif self._is_scrap(part, spelled_out):
                return []
        return hits

    def _is_scrap(self, part: str, spelled_out: bool) -> bool:
        if part in self._vocabulary.common or part.isdigit():
            return False
        # Spaced letters take in the one-letter words beside them: "u r a b i t c h".
        if spelled_out and not part.strip("aiury"):
            return False
        return len(part) < 5


def _cut(word: str) -> list[str]:
    import wordninja  # Its word list is slow to load, and few texts need it.

    return list(wordninja.split(word))

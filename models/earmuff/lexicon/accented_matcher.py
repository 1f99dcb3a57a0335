"""Finds the entries of a lexicon whose language has accents, or a script of its own."""

import re
from collections import defaultdict
from dataclasses import replace

from earmuff.lexicon.entries import Lexicon
from earmuff.lexicon.matcher import Hit, Matcher
from earmuff.text.letters import unaccented
from earmuff.text.vocabulary import Vocabulary

_STRETCHED = re.compile(r"(.)\1\1|(.)\2$")


class AccentedMatcher:
    """A form matches with its accents or without them, but not with others of the same language.

    So "cabron" is "cabrón" and "pùta" is "puta", while Turkish "sık" (often) is not "sik".
    """

    def __init__(self, lexicon: Lexicon, vocabulary: Vocabulary) -> None:
        self.forms = [form for entry in lexicon.entries for form in entry.forms]
        self._spelled: dict[str, list[str]] = defaultdict(list)
        for form in self.forms:
            self._spelled[unaccented(form)].append(form)
        self._innocent = lexicon.innocent
        self._alphabet = frozenset("".join([*lexicon.everyday, *lexicon.function_words, *lexicon.innocent]))
        bare = replace(
            lexicon,
            entries=tuple(replace(e, forms=tuple(map(unaccented, e.forms))) for e in lexicon.entries),
            innocent=frozenset(map(unaccented, lexicon.innocent)).difference(self._spelled),
        )
        self._matcher = _WholeWordMatcher(bare, vocabulary)

    def find(self, token: str) -> list[Hit]:
        """Each hit's `form` is the word as it was written, unless that was a disguise."""
        bare, hits = unaccented(token), []
        for hit in self._matcher.find(bare):
            written, plain, forms = (
                token[hit.start : hit.end],
                bare[hit.start : hit.end],
                self._spelled[hit.form],
            )
            if plain == hit.form:
                if written not in self._innocent and any(self._agrees(written, form) for form in forms):
                    hits.append(hit._replace(form=written))
            elif not plain.isalpha() or _STRETCHED.search(plain):
                hits.append(hit._replace(form=forms[0]))
        return hits

    def _agrees(self, written: str, form: str) -> bool:
        return all(
            letter in (meant, unaccented(meant)) or letter not in self._alphabet
            for letter, meant in zip(written, form, strict=True)
        )


class _WholeWordMatcher(Matcher):
    """Looking inside a word takes a dictionary of its language: Italian "sputa" holds no "puta"."""

    def _with_stray_letter(self, word: str) -> list[Hit]:
        return []

    def _among_everyday_words(self, word: str, spelled_out: bool) -> list[Hit]:
        return [Hit(0, len(word), self.forms[word], word)] if word in self.forms else []

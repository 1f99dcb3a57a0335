"""Turns texts into `Pieces` for the multilingual models, which are shown accents and other scripts."""

import re
from collections.abc import Iterator, Sequence

from earmuff.languages.prose import script_of
from earmuff.lexicon.accented_matcher import AccentedMatcher
from earmuff.lexicon.entries import Lexicon
from earmuff.reading.pieces import (
    FUNCTION_WORD,
    GROUP,
    HIDDEN,
    NEUTRAL,
    NO_ENTRY,
    NO_PIECE,
    OPENS_TOKEN,
    OPENS_WORD,
    Column,
    Pieces,
)
from earmuff.reading.words import EMAIL_ADDRESS, SAME_WORD, WORDLESS, Word, word_hash, word_rows
from earmuff.result import Kind
from earmuff.text.letters import as_bytes, from_bytes, in_one_script, unaccented
from earmuff.text.normalise import normalise
from earmuff.text.token_table import TokenTable
from earmuff.text.vocabulary import UnigramVocabulary
from earmuff.text.words import JOINER, WordSplitter

# An apostrophe ends a word: "l'", "homme".
_WORD = re.compile(r"[^\W_]+'?")
_STRETCH = re.compile(r"(\D)\1\1+")
_MARKUP = frozenset({"user", "url", "rt"})
# Every language has a table of its own, and most meet a small share of a feed.
_TABLE_HALVINGS = 2


class MultilingualTokeniser:
    def __init__(self, vocabulary: UnigramVocabulary, lexicon: Lexicon) -> None:
        self.vocabulary = vocabulary
        self.lexicon = lexicon
        self._matcher = AccentedMatcher(lexicon, vocabulary)
        phrases = [form for form in (*self._matcher.forms, *lexicon.innocent) if JOINER in form]
        self._splitter = WordSplitter(sorted(map(as_bytes, {*phrases, *map(unaccented, phrases)})))
        self._table = TokenTable(self._rows_of, len(Column), _TABLE_HALVINGS)
        self._script = script_of("".join(lexicon.everyday))
        self._groups = frozenset(map(unaccented, lexicon.groups))
        self._function_words = frozenset(map(unaccented, lexicon.function_words))
        self._spellings = {
            word_hash(as_bytes(form)): form.replace(JOINER, " ") for form in self._matcher.forms
        }

    def tokenise(self, texts: Sequence[str], kind: Kind) -> Pieces:
        normalised = normalise(texts, kind, keep_letters=True)
        starts, ends = self._splitter.split(normalised.data)
        return Pieces.of(
            texts, normalised, starts, self._table.look_up(normalised.data, starts, ends), self._spellings
        )

    def _rows_of(self, encoded: str) -> bytes:
        token = from_bytes(encoded)
        rows: list[bytes] = []
        for text, start, end, entry in self._words_of(in_one_script(token, self._script)):
            in_bytes = Word(text, len(token[:start].encode()), len(token[:end].encode()), entry)
            rows.append(self._word_rows(in_bytes, 0 if rows else OPENS_TOKEN))
        return b"".join(rows) or WORDLESS

    def _words_of(self, token: str) -> Iterator[Word]:
        """The hits, and the words between them."""
        if "@" in token and EMAIL_ADDRESS.fullmatch(token):
            yield Word("url", 0, len(token), NO_ENTRY)
            return
        done = 0
        for hit in (*self._matcher.find(token), None):
            for found in _WORD.finditer(token, done, hit.start if hit else len(token)):
                yield Word(SAME_WORD.get(found[0], found[0]), *found.span(), NO_ENTRY)
            if hit:
                yield Word(hit.form, hit.start, hit.end, hit.entry)
                done = hit.end

    def _word_rows(self, word: Word, opens: int) -> bytes:
        stem = unaccented(word.text).removesuffix("'")
        flags = opens | OPENS_WORD | (FUNCTION_WORD if stem in self._function_words else 0)
        if word.entry != NO_ENTRY:
            flags |= HIDDEN if self.lexicon.entries[word.entry].hidden else 0
        elif stem in self._groups:
            flags |= NEUTRAL | GROUP
        elif stem in _MARKUP:
            flags |= NEUTRAL
        pieces = [
            piece for part in word.text.split(JOINER) for piece in self.vocabulary.pieces_of(_tidied(part))
        ]
        return word_rows(
            pieces or [NO_PIECE], flags, word.start, word.end, word.entry, word_hash(as_bytes(word.text))
        )


def _tidied(word: str) -> str:
    """Without stretching, and with the final sigma that a Greek word in capitals does not show."""
    word = _STRETCH.sub(lambda run: run[0][:2], word)
    return word[:-1] + "ς" if word.endswith("σ") else word

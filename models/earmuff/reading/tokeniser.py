"""Turns texts into `Pieces`: normalise once, then one table look-up for each word."""

import re
from collections.abc import Iterator, Sequence
from operator import attrgetter

from earmuff.languages.english import is_plainly_english
from earmuff.lexicon.entries import Lexicon
from earmuff.lexicon.matcher import Hit, Matcher
from earmuff.reading.pieces import (
    ENGLISH,
    FOREIGN,
    FUNCTION_WORD,
    GROUP,
    HIDDEN,
    NEUTRAL,
    NO_ENTRY,
    NO_PIECE,
    OPENS_TOKEN,
    OPENS_WORD,
    RARE,
    Column,
    Pieces,
)
from earmuff.reading.words import EMAIL_ADDRESS, SAME_WORD, WORDLESS, Word, word_hash, word_rows
from earmuff.result import Kind
from earmuff.text.normalise import normalise
from earmuff.text.token_table import TokenTable
from earmuff.text.vocabulary import Vocabulary
from earmuff.text.words import JOINER, WordSplitter

_WORD = re.compile(r"[a-z0-9\x80-\xff]+(?:'[a-z]{1,2}\b)?")
_PARTS = re.compile(rf"'|[^'{JOINER}]+")
# An unknown word this long may be several run together. Past the second length it surely is.
_LONG_WORD, _TOO_LONG_FOR_A_WORD = 14, 30
_STRETCH = re.compile(r"([a-z])\1\1+")


class Tokeniser:
    def __init__(
        self,
        vocabulary: Vocabulary,
        lexicon: Lexicon,
        foreign_words: frozenset[str] = frozenset(),
        splits_runs: bool = False,
    ) -> None:
        self._splits_runs = splits_runs
        self._flags_of_stem = _flags_by_word(lexicon, foreign_words)
        self.vocabulary = vocabulary
        self.lexicon = lexicon
        self._matcher = Matcher(lexicon, vocabulary)
        self._splitter = WordSplitter(self._matcher.phrases)
        # Most new tokens are one of these, and need no search for a disguise.
        self._plain_words = {word for word in vocabulary.ids if word.isalpha() and word.isascii()}
        self._plain_words -= self._matcher.forms.keys()
        self._table = TokenTable(self._rows_of, len(Column))
        self._form_pieces = {vocabulary.ids.get(form) for form in lexicon.in_names}
        self._spellings = {
            word_hash(form): form.replace(JOINER, " ").encode("latin-1").decode(errors="replace")
            for form in self._matcher.forms
        }

    def tokenise(self, texts: Sequence[str], kind: Kind) -> Pieces:
        normalised = normalise(texts, kind)
        starts, ends = self._splitter.split(normalised.data)
        return Pieces.of(
            texts, normalised, starts, self._table.look_up(normalised.data, starts, ends), self._spellings
        )

    def _rows_of(self, token: str) -> bytes:
        if token in self._plain_words:
            return self._word_rows(token, 0, len(token), NO_ENTRY, OPENS_TOKEN)
        if "@" in token and EMAIL_ADDRESS.fullmatch(token):
            return self._word_rows("url", 0, len(token), NO_ENTRY, OPENS_TOKEN)
        lead = int(token[0] == "#")
        core = token[lead:]
        hits = self._matcher.find(core) if core else []
        if not (hits or lead) and len(token) < _LONG_WORD and token.isalpha() and token.isascii():
            return self._word_rows(token, 0, len(token), NO_ENTRY, OPENS_TOKEN)
        rows: list[bytes] = []
        for word, start, end, entry in self._words_of(core, hits, is_hashtag=bool(lead)):
            rows.append(self._word_rows(word, lead + start, lead + end, entry, 0 if rows else OPENS_TOKEN))
        return b"".join(rows) or WORDLESS

    def _words_of(self, token: str, hits: list[Hit], is_hashtag: bool) -> Iterator[Word]:
        """The hits, and the words between them."""
        done = 0
        for hit in (*hits, None):
            for found in _WORD.finditer(token, done, hit.start if hit else len(token)):
                yield from self._run_together(found[0], found.start(), is_hashtag)
            if hit:
                yield Word(hit.form, hit.start, hit.end, hit.entry)
                done = hit.end

    def _run_together(self, word: str, offset: int, is_hashtag: bool) -> list[Word]:
        whole = [Word(word, offset, offset + len(word), NO_ENTRY)]
        if not self._splits_runs:
            return whole
        length = len(word if len(word) < _LONG_WORD else _STRETCH.sub(_twice, word))
        if not (is_hashtag or length >= _LONG_WORD) or not word.isascii() or "'" in word:
            return whole
        parts, hits = self._matcher.split_run(word)
        is_clean_cut = len(parts) > 2 and all(part.known for part in parts)
        if not parts or not (is_hashtag or is_clean_cut or length >= _TOO_LONG_FOR_A_WORD):
            return whole
        in_hits = {place for hit in hits for place in range(hit.start, hit.end)}
        words = [
            Word(word[start:end], start, end, NO_ENTRY) for start, end, _ in parts if start not in in_hits
        ]
        words += [Word(hit.form, hit.start, hit.end, hit.entry) for hit in hits]
        words.sort(key=attrgetter("start"))
        return [each._replace(start=offset + each.start, end=offset + each.end) for each in words]

    def _word_rows(self, word: str, start: int, end: int, entry: int, opens: int) -> bytes:
        word = SAME_WORD.get(word, word)
        stem = word.partition("'")[0]
        flags = opens | OPENS_WORD | self._flags_of_stem.get(stem, 0)
        if is_plainly_english(stem, self.vocabulary.common):
            flags |= ENGLISH
        if entry != NO_ENTRY:
            flags = flags & ~(NEUTRAL | GROUP) | (HIDDEN if self.lexicon.entries[entry].hidden else 0)
        elif stem not in self.vocabulary.ids:
            flags |= RARE
        hashed = word_hash(word if entry != NO_ENTRY else word.replace("'", ""))
        return word_rows(self._pieces_of(word, entry), flags, start, end, entry, hashed)

    def _pieces_of(self, word: str, entry: int) -> list[int]:
        if word in self.vocabulary.ids:
            return [self.vocabulary.ids[word]]
        pieces: list[int] = []
        for part in _PARTS.findall(_STRETCH.sub(_twice, word)):
            pieces += self.vocabulary.pieces_of(part)
        # A model that is given "penis" and "##tone" would see what the lexicon knows is not there.
        if (
            entry == NO_ENTRY
            and not self._form_pieces.isdisjoint(pieces)
            and self._matcher.is_bystander(word)
        ):
            return [NO_PIECE]
        return [piece for piece in pieces if piece != self.vocabulary.unknown] or [NO_PIECE]


def _flags_by_word(lexicon: Lexicon, foreign_words: frozenset[str]) -> dict[str, int]:
    flags = dict.fromkeys(foreign_words, FOREIGN)
    for words, flag in (
        (lexicon.neutral, NEUTRAL),
        (lexicon.groups, GROUP),
        (lexicon.function_words, FUNCTION_WORD),
    ):
        flags |= {word: flags.get(word, 0) | flag for word in words}
    return flags


def _twice(run: re.Match[str]) -> str:
    return run[0][:2]

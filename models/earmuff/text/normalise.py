"""Normalises a whole batch in one pass, and maps positions back to the original texts."""

import html
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from earmuff.arrays import Ints, bounds_of
from earmuff.result import Kind
from earmuff.text.characters import fold
from earmuff.text.html_tags import MARKUP_OF_A_POST, reading_of_tag
from earmuff.text.letters import LETTERS, fold_keeping_letters
from earmuff.text.lyrics import MARKUP_AFTER_BRACKET

# Wider than any gap that spaced-out letters may have, so that no word spans two texts.
SEPARATOR = "\n" * 4

_ENTITY = r"(?<=&)(?:amp;){0,3}#?[a-zA-Z0-9]{1,10};"
_ADDRESS = r"(?:(?<=https:)|(?<=http:))//[!-;=-~]*"
# The path of an address that has no scheme. Its host is still read.
_PATH = (
    "(?:"
    + "|".join(rf"(?<=\w\.{end}/)" for end in "com org net edu gov io co ly uk tv".split())
    + ")[!-;=-~]+"
)
# Strike-through, spoiler and code marks inside a word.
_MARKDOWN = r"(?<=[a-zA-Z][~|])[~|][a-zA-Z]|(?<=[a-zA-Z]`)[a-zA-Z]"
_MENTIONS = r"(?<=(?<![\w*$@#%])@)(?!(?i:ss(?:es|hole|holes|hat)?)\b)\w{1,30}(?: {1,4}@\w{1,30})*"
_BEYOND_ASCII = r"(?<=[^\x00-\x7f])"
# Each pattern opens with one character class, which lets `re` skip ordinary text at speed.
_REWRITTEN: dict[Kind, re.Pattern[str]] = {
    "tweet": re.compile(
        rf"([&:@/~|`<\x80-\U0010ffff]"
        rf"(?:{_BEYOND_ASCII}|{_ENTITY}|{_ADDRESS}|{_MENTIONS}|{_PATH}|{_MARKDOWN}|{MARKUP_OF_A_POST}))"
    ),
    "song": re.compile(
        rf"([&:\[<\x80-\U0010ffff](?:{_BEYOND_ASCII}|{_ENTITY}|{_ADDRESS}|{MARKUP_AFTER_BRACKET}))"
    ),
}

# Where letters are kept, a run of them is rewritten at once: no word ends inside it.
_REWRITTEN_IN_RUNS = {
    kind: re.compile(pattern.pattern.replace(_BEYOND_ASCII, f"(?<=[{LETTERS}])[{LETTERS}]*|{_BEYOND_ASCII}"))
    for kind, pattern in _REWRITTEN.items()
}

# These may stand inside a word: as apostrophes, masks, leetspeak or filler between letters.
_WORD_SYMBOLS = b"'*$@#%!.-_+|&"
_LOWER_WORDS = bytes(
    byte if byte >= 0x80 or bytes([byte]).isalnum() or byte in _WORD_SYMBOLS + b"\n" else ord(" ")
    for byte in range(256)
).lower()


@dataclass(frozen=True, slots=True)
class Normalised:
    """Lower-case words, separated by spaces and line feeds. Text `i` begins at `text_starts[i]`."""

    data: bytearray
    text_starts: Ints
    original_starts: Ints
    # Untouched and rewritten stretches alternate; these are their edges after and before.
    edges: Ints
    original_edges: Ints

    def original_span(self, texts: Ints, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """A span that touches a rewritten stretch takes in all of it."""
        first = np.searchsorted(self.edges, starts, "right") - 1
        last = np.searchsorted(self.edges, ends - 1, "right") - 1
        start = self.original_edges[first] + np.where(first & 1, 0, starts - self.edges[first])
        end = np.where(
            last & 1, self.original_edges[last + 1], self.original_edges[last] + ends - self.edges[last]
        )
        return start - self.original_starts[texts], end - self.original_starts[texts]


def normalise(texts: Sequence[str], kind: Kind, keep_letters: bool = False) -> Normalised:
    """With `keep_letters`, accents stay, and no letter is taken for one of another script."""
    patterns, folded = (_REWRITTEN_IN_RUNS, fold_keeping_letters) if keep_letters else (_REWRITTEN, fold)
    stretches = patterns[kind].split(SEPARATOR.join(["", *texts, ""]))
    original_edges = _edges(stretches)
    stretches[1::2] = [
        folded(found) if len(found) == 1 else _rewrite(found, folded) for found in stretches[1::2]
    ]
    edges = _edges(stretches)

    original_starts = _edges(texts) + len(SEPARATOR) * np.arange(1, len(texts) + 2)
    # The separator before a text is never rewritten, so it shifts as its stretch does.
    stretch = np.searchsorted(original_edges, original_starts - 1, "right") - 1
    text_starts = original_starts + edges[stretch] - original_edges[stretch]

    data = bytearray("".join(stretches), "latin-1").translate(_LOWER_WORDS)
    return Normalised(data, text_starts, original_starts, edges, original_edges)


def _edges(strings: Sequence[str]) -> Ints:
    return bounds_of(np.fromiter(map(len, strings), np.int64, len(strings)))


def _rewrite(markup: str, folded: Callable[[str], str]) -> str:
    if not markup[0].isascii():
        return "".join(map(folded, markup))
    if markup[0] == "&":
        return "".join(map(folded, html.unescape("&" + markup[1:-1].rpartition(";")[2] + ";")))
    if markup[0] in "~|`":
        return markup[-1]
    if markup[0] == "<":
        return reading_of_tag(markup)
    return " user " if markup[0] == "@" else " "

"""The words of a text that say something of its language, sorted by script."""

import html
import re
import unicodedata
from typing import Final, Literal

from earmuff.text.characters import fold
from earmuff.text.letters import LETTERS, fold_keeping_letters, from_bytes, in_one_script

Script = Literal["latin", "cyrillic", "greek", "arabic", "other"]

_LONGEST_SAMPLE = 4000
_MOST_CHARACTERS_REMEMBERED = 1 << 15
_MARKUP = r"@\w+|https?\S*|\bURL\b|\bRT\b|<[^<>\n]{1,200}>|\[[^\]\n]{0,40}\]"
_NOT_PROSE = re.compile(_MARKUP)
_NOT_PROSE_OR_TAG = re.compile(rf"{_MARKUP}|#\w+")
_DIGITS_FOR_LETTERS = re.compile(r"[01345](?<=[a-z].)(?=[a-z])")
_LEET = dict(zip("01345", "oieas", strict=True))
_STRETCH = re.compile(r"(\S)\1\1+")
_WORD = re.compile(r"[^\s\d]+")
_OTHER_SCRIPTS = "\u0530-\u05ff\u0700-\u1cff\u2d00-\u2ddf\u2e80-\ua4ff\ua840-\ud7ff\uf900-\ufb4f\uff66-\uffdc"
_SCRIPTS: Final[dict[Script, re.Pattern[str]]] = {
    "cyrillic": re.compile("[\u0400-\u052f]"),
    "arabic": re.compile("[\u0600-\u06ff]"),
    "greek": re.compile("[\u0370-\u03ff\u1f00-\u1fff]"),
    "other": re.compile(f"[{_OTHER_SCRIPTS}]"),
}
# Its letters are met mostly as a disguise for Latin ones.
_CHEROKEE = re.compile("[\u13a0-\u13ff]")
_NOT_LATIN = re.compile(f"[{''.join(script.pattern[1:-1] for script in _SCRIPTS.values())}]")
# Chinese, Japanese and Thai have no spaces, and about this many letters to a word.
_UNSPACED_WORD = re.compile("[\u0e00-\u0eff]{1,5}|[\u3040-\u9fff]{1,2}|[^\u0e00-\u0eff\u3040-\u9fff]+")
FOREIGN_LETTER: Final = re.compile(f"[{LETTERS}{_OTHER_SCRIPTS}]")
OTHER_THAN_LATIN: Final = re.compile(2 * _NOT_LATIN.pattern)


def words_by_script(text: str) -> dict[Script, list[str]]:
    """In lower case, without mentions and links. Hashtags count only where there is nothing else.

    >>> words_by_script("@ann Привет, my friend! #tbt")
    {'cyrillic': ['привет'], 'latin': ['my', 'friend']}
    """
    text = html.unescape(text[:_LONGEST_SAMPLE])
    words = _words(_NOT_PROSE_OR_TAG.sub(" ", text)) or _words(_NOT_PROSE.sub(" ", text))
    joined = "".join(words)
    if joined.isascii() or not _NOT_LATIN.search(joined):
        return {"latin": words} if words else {}
    by_script: dict[Script, list[str]] = {}
    for word in words:
        script = script_of(word := in_one_script(word))
        by_script.setdefault(script, []).extend(_UNSPACED_WORD.findall(word) if script == "other" else [word])
    # Lone letters among symbols make a face, not words: ¯\_(ツ)_/¯
    return {
        script: found
        for script, found in by_script.items()
        if any(len(word) > 1 for word in found) or " ".join(found) == text.strip().lower()
    }


def script_of(word: str) -> Script:
    """Latin, unless most of its letters are of another."""
    if 2 * len(_NOT_LATIN.findall(word)) <= len(word):
        return "latin"
    return next(script for script, letter in _SCRIPTS.items() if letter.search(word))


def _words(text: str) -> list[str]:
    plain = _DIGITS_FOR_LETTERS.sub(lambda digit: _LEET[digit[0]], text.translate(_PLAIN))
    return _WORD.findall(_STRETCH.sub(r"\1", plain))


class _PlainLetters(dict[int, str]):
    """For `str.translate`: a letter in lower case and without decoration, and a space for anything else."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if _SCRIPTS["other"].match(character) and unicodedata.category(character)[0] in "LM":
            plain = fold(character) if _CHEROKEE.match(character) and fold(character).isascii() else character
        else:
            plain = from_bytes(fold_keeping_letters(character)).lower()
            # An emoji folds to its name, which is English whatever the text is.
            plain = plain if not plain or plain.isalnum() else " "
        if len(self) < _MOST_CHARACTERS_REMEMBERED:
            self[code] = plain
        return plain


_PLAIN: Final = _PlainLetters()

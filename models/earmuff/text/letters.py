"""Accented, Greek, Cyrillic and Arabic letters, for the languages that are written with them."""

import re
import unicodedata
from functools import lru_cache

from earmuff.text.characters import fold

# As the inside of a character class.
LETTERS = "À-ÖØ-öø-ſȘ-țΆΈ-ϿЀ-ӿ\u0620-\u065f\u066e-\u06d3ἀ-ῼ\ufb50-\ufdfb\ufe70-\ufefc"
_LETTER = re.compile(f"[{LETTERS}]")
# It only stretches an Arabic word.
_TATWEEL = "\u0640"
# Letters that people swap for a plainer one, although Unicode gives them no accent.
_PLAINER = dict(zip("ıłøđςىة", "ilodσيه", strict=True))
_BASES = {
    letter: unicodedata.normalize("NFD", letter)[0]
    for letter in _LETTER.findall("".join(map(chr, range(0x2000))))
}
_UNACCENTED = str.maketrans({letter: _PLAINER.get(base, base) for letter, base in _BASES.items()})

_SCRIPTS = {"latin": re.compile("[a-zß-ſ]"), "cyrillic": re.compile("[а-ӿ]"), "greek": re.compile("[ά-ώ]")}
# By the script that they are read in: the letters of the others that pass for its own.
_TWINS = {
    "latin": str.maketrans("авсенікмортхуѕјαβεικνορτυχ", "abcehikmoptxysjabeikvoptux"),
    "cyrillic": str.maketrans("abcehkmnoptuxyαεκορτχ", "авсенкмпортихуаекортх"),
    "greek": str.maketrans("abehikmnoptuvxyzаекорх", "αβεηικμνορτυνχυζαεκορχ"),
}


@lru_cache(maxsize=1 << 15)
def fold_keeping_letters(character: str) -> str:
    """As `fold`, but one of `LETTERS` stays itself, in lower case: its UTF-8 bytes, one to a character."""
    if not _LETTER.match(character):
        return fold(character)
    plain = unicodedata.normalize("NFKC", character).lower().replace(_TATWEEL, "")
    return as_bytes("".join(filter(str.isalpha, plain)))


def as_bytes(word: str) -> str:
    return word.encode().decode("latin-1")


def from_bytes(word: str) -> str:
    return word.encode("latin-1").decode(errors="replace")


def unaccented(word: str) -> str:
    """Letter for letter, so that offsets hold.

    >>> unaccented("coño"), unaccented("μαλάκας")
    ('cono', 'μαλακασ')
    """
    return word if word.isascii() else word.translate(_UNACCENTED)


def in_one_script(word: str, preferred: str | None = None) -> str:
    """A word that mixes scripts, in the one that its letters all pass for. Any other word stays as it is.

    >>> in_one_script("cукa") == "сука", in_one_script("сор") == "сор"
    (True, True)
    """
    if word.isascii():
        return word
    counts = _letters_by_script(word)
    if len(counts) > 1:
        for script in sorted(
            counts, key=lambda each: (each == preferred, counts[each], each != "latin"), reverse=True
        ):
            if len(_letters_by_script(rewritten := word.translate(_TWINS[script]))) == 1:
                return rewritten
    return word


def _letters_by_script(word: str) -> dict[str, int]:
    return {script: len(found) for script, letter in _SCRIPTS.items() if (found := letter.findall(word))}

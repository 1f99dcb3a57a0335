"""What one character beyond ASCII reads as."""

import re
import unicodedata
from functools import lru_cache

from anyascii import anyascii

# By shape, not by sound: transliteration would read Cyrillic "с" as "s".
_LOOK_ALIKES = dict(
    zip(
        "авсԁеһніјкӏмпоргԛѕтцѵԝхуьαβϲεϝηικνορτυχγωμςսօոհցᎪᏴᏟᎠᎬᏀᎻᎥᏦᏞᎷᏢᏒᏚᎢᏌᏔ§†",
        "abcdehhijklmnoprqstuvwxybabcefnikvoptuxywucuonhgabcdeghiklmprstuwst",
        strict=True,
    )
) | {"Η": "h", "Ν": "n", "Μ": "m", "Υ": "y", "Ζ": "z", "€": "$", "£": "$", "×": " "}
# Thai, Lao, Tibetan, Burmese, Khmer, Korean, Japanese and Chinese: a word may begin at any letter, so each
# letter stands alone, and a term is found as a phrase.
_UNSPACED = re.compile(
    "[\u0e00-\u109f\u1100-\u115e\u1161-\u11ff\u1780-\u17ff\u3005-\u3163\u3165-\u9fff\uac00-\ud7ff\uf900-\ufaff"
    "\uff66-\uff9f\U00020000-\U0003ffff]"
)
# In the scripts of India such a mark is a vowel, not an accent.
_VOWEL_SIGNS = re.compile("[\u0900-\u0dff]")
_BULLETS = frozenset("•·●★☆∙⋅◦▪■◆♦✦✧")
_INVISIBLE_CATEGORIES = frozenset({"Mn", "Me", "Cf", "Cc", "Cs"})
_INVISIBLE_OTHERS = frozenset("\u115f\u1160\u3164\uffa0\u2800🏻🏼🏽🏾🏿")


@lru_cache(maxsize=1 << 15)
def fold(character: str) -> str:
    """ASCII where a reader would see ASCII, and an emoji's name.

    Letters of other scripts stay as their UTF-8 bytes, one to a character: transliterating them
    would invent English words (Korean "니가", Chinese "是特").
    """
    if character.isascii():
        return character
    if character.isspace() or character in _BULLETS:
        return "\n" if character in "\x85\u2028\u2029" else " "
    category = unicodedata.category(character)
    if category[0] in "LM" and _UNSPACED.match(character):
        return f" {unicodedata.normalize('NFKC', character).encode().decode('latin-1')} "
    if category == "Mn" and _VOWEL_SIGNS.match(character):
        return character.encode().decode("latin-1")
    if category in _INVISIBLE_CATEGORIES or character in _INVISIBLE_OTHERS:
        return ""
    base = unicodedata.normalize("NFKD", character)[0]
    if twin := _LOOK_ALIKES.get(base) or _LOOK_ALIKES.get(base.lower()):
        return twin
    if category in ("Ll", "Lu", "Lt", "Lo", "Mc") and not _is_latin(base):
        return character.lower().encode().decode("latin-1")
    return anyascii(character).replace("_", " ") or " "


def _is_latin(letter: str) -> bool:
    return letter.isascii() or "LATIN" in unicodedata.name(letter, "")

"""Which words show that a text is English."""

from typing import Final

ENGLISH_CODE: Final = "en"
_SHORT_ENGLISH = frozenset(
    """i am an as at be by go if in is it my of oh on or so to up us we all and any are big but can day did
    for get got had has her him his how its let lol man new not now off old one our out say see she the too
    try two use was way who why yes you""".split()
)


def is_plainly_english(word: str, common: frozenset[str]) -> bool:
    """Short common words are shared with other languages, so only some count."""
    return word in (common if len(word) > 3 else _SHORT_ENGLISH)

"""Whether a text is in a language that the models do not know."""

import re

import pycld2

# English, and what sources write when they cannot tell (X's q codes mark posts of only tags or links).
_NOT_FOREIGN = frozenset("en eng english und un unknown zxx mul mis art qam qct qht qme qst".split())
# Slang and names pass for many a small language, so only these are believed of text in Latin letters.
_BELIEVED = frozenset(
    "es pt fr de it nl sv da no fi pl cs sk hu ro tr id ms tl vi ca gl hr sr bs sl lt lv et sq sw eo".split()
)
_FEWEST_WORDS = 4
_LEAST_PERCENT = 70
_LONGEST_SAMPLE = 4000
_NOT_PROSE = re.compile(r"[@#]\w+|https?://\S+|\bURL\b|\[[^\]\n]{0,200}\]|&\w+;")
_WORD = re.compile(r"[^\W\d_]+")
_OTHER_SCRIPT = re.compile(r"[\u0370-\u1cff\u1f00-\u1fff\u2e80-\ud7ff\ufb1d-\ufdff\ufe70-\ufefc]")
_SHORT_ENGLISH = frozenset(
    """i am an as at be by go if in is it my of oh on or so to up us we all and any are big but can day did
    for get got had has her him his how its let lol man new not now off old one our out say see she the too
    try two use was way who why yes you""".split()
)


def is_plainly_english(word: str, common: frozenset[str]) -> bool:
    """Short common words are shared with other languages, so only some count."""
    return word in (common if len(word) > 3 else _SHORT_ENGLISH)


def declared_foreign(language: str) -> bool:
    return re.split(r"[-_ (]", language.strip().lower())[0] not in {*_NOT_FOREIGN, ""}


def detected_foreign(text: str) -> bool:
    words = _WORD.findall(_NOT_PROSE.sub(" ", text[:_LONGEST_SAMPLE]))
    prose = " ".join(words)
    if not prose.isascii():
        other = len(_OTHER_SCRIPT.findall(prose))
        # A lone such letter among symbols makes a face, not a word: ¯\_(ツ)_/¯
        if (other > 1 or prose == text.strip()) and 2 * other > len(prose) - len(words):
            return True
    if len(set(words)) < _FEWEST_WORDS:
        return False
    reliable, _, ((_, code, percent, _), *_) = pycld2.detect(prose, isPlainText=True)
    return bool(reliable and code in _BELIEVED and percent >= _LEAST_PERCENT)

"""Which words show that a text is English."""

from typing import Final

ENGLISH_CODE: Final = "en"
_SHORT_ENGLISH = frozenset(
    """i am an as at be by go if in is it my of oh on or so to up us we all and any are big but can day did
    for get got had has her him his how its let lol man new not now off old one our out say see she the too
    try two use was way who why yes you""".split()
)

# What chat has and a vocabulary of books lacks, and the ends of contractions: an apostrophe ends a word.
INFORMAL_WORDS: Final = frozenset(
    """s t d m ll re ve don doesn didn isn aren ain wasn dont cant wont didnt doesnt isnt aint ive youre thats
    r y n k ya yo yall ima imma gonna wanna gotta kinda bro bruh dude fam homie haha hahaha hehe xd lmao lmfao
    rofl omg omfg wtf idk idc ikr imo tbh ngl smh btw irl rn af pls plz thx ty np ppl cuz coz tho gud luv wat
    wut yeah yep yup nah nope okay hi hey gg wp ez noob noobs rekt afk brb dm kys stfu gtfo""".split()
)


def is_plainly_english(word: str, common: frozenset[str]) -> bool:
    """Short common words are shared with other languages, so only some count."""
    return word in (common if len(word) > 3 else _SHORT_ENGLISH)

"""What the lexicons tell the identifier of languages."""

from collections.abc import Mapping

from earmuff.languages.english import ENGLISH_CODE, INFORMAL_WORDS
from earmuff.languages.identification import Identifier, Words
from earmuff.lexicon.entries import Lexicon
from earmuff.text.vocabulary import SHORT_WORDS, Vocabulary
from earmuff.text.words import JOINER


def identifier_for(lexicons: Mapping[str, Lexicon], english: Vocabulary) -> Identifier:
    words = {code: _words_of(lexicon) for code, lexicon in lexicons.items()}
    own = words.pop(ENGLISH_CODE).known
    foreign = {word for each in words.values() for word in each.known}
    # The vocabulary has foreign words too, and nearly every pair of letters.
    listed = [
        word
        for word in english.ids
        if word.isalpha()
        and word.isascii()
        and len(word) > 2
        and (word in english.common or word not in foreign)
    ]
    return Identifier({ENGLISH_CODE: Words([*listed, *own, *SHORT_WORDS, *INFORMAL_WORDS]), **words})


def _words_of(lexicon: Lexicon) -> Words:
    forms = [(form, entry.strength) for entry in lexicon.entries for form in entry.forms]
    listed = [
        *sorted(lexicon.function_words | lexicon.everyday | lexicon.groups),
        *(form for form, _ in forms),
    ]
    return Words(
        known=[word for form in listed for word in form.replace("'", JOINER).split(JOINER) if word],
        unmistakable=[
            form.replace(JOINER, " ").replace("-", " ").replace("'", " ")
            for form, strength in forms
            if strength == "strong" or (strength == "coarse" and JOINER in form)
        ],
    )

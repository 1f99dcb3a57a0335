"""The lexicon's contents, read from its TOML file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import msgspec

from earmuff.result import Category, Kind
from earmuff.text.letters import from_bytes
from earmuff.text.normalise import normalise
from earmuff.text.words import JOINER, WordSplitter

# blocked: the user's own. strong: settles any record. coarse: settles a tweet. weak: evidence only.
Strength = Literal["blocked", "strong", "coarse", "weak"]


@dataclass(frozen=True, slots=True)
class Entry:
    term: str
    forms: tuple[str, ...]
    category: Category | None
    strength: Strength
    hidden: bool = False

    def settles(self, kind: Kind) -> bool:
        return self.strength != "weak" and (self.strength != "coarse" or kind == "tweet")


@dataclass(frozen=True, slots=True)
class Lexicon:
    """Where two entries share a form, the earlier has it."""

    entries: tuple[Entry, ...]
    # Forms that hold one of these are found inside any word: no English word has them by chance.
    anywhere: tuple[str, ...]
    # A harmless word is hidden from the models if one of its pieces is among these.
    in_names: tuple[str, ...]
    # Words and phrases that only look like an entry.
    innocent: frozenset[str]
    # Names of groups and marks of a genre: no model may report them as triggers.
    neutral: frozenset[str]
    groups: frozenset[str]
    # Never a trigger by themselves.
    function_words: frozenset[str]
    # The commonest other words. They tell the language of a post that is too short for the detector.
    everyday: frozenset[str] = frozenset()

    def with_house_rules(
        self, allow: list[str], block: list[str], ignored: list[Category], keep_letters: bool = False
    ) -> "Lexicon":
        """Naming an entry's term takes in all its forms; any other word or phrase stands for itself."""
        by_term = {spelling_of(entry.term, keep_letters): entry for entry in self.entries}

        def entry_for(term: str) -> Entry:
            form = spelling_of(term, keep_letters)
            return by_term.get(form) or Entry(term, (form,), None, "blocked")

        allowed = [replace(entry_for(term), hidden=True) for term in allow]
        blocked = [replace(entry_for(term), strength="blocked") for term in block]
        # A single form that the user names wins over a whole entry that they name.
        named = sorted(allowed + blocked, key=lambda entry: len(entry.forms))
        rest = [replace(entry, hidden=entry.category in ignored) for entry in self.entries]
        innocent = self.innocent - {entry.forms[0] for entry in named}
        return replace(self, entries=(*named, *rest), innocent=innocent)


class _LexiconFile(msgspec.Struct, forbid_unknown_fields=True):
    innocent: str
    groups: str
    entries: dict[Literal["strong", "coarse", "weak"], dict[Category, dict[str, str]]]
    anywhere: list[str] = []
    in_names: list[str] = []
    neutral: dict[str, str] = {}
    function_words: str = ""
    everyday: str = ""


def parse_lexicon(toml: bytes) -> Lexicon:
    file = msgspec.toml.decode(toml, type=_LexiconFile)
    entries = tuple(
        Entry(term.replace("_", " "), _listed(f"{term} {forms}"), category, strength)
        for strength, categories in file.entries.items()
        for category, terms in categories.items()
        for term, forms in terms.items()
    )
    groups = frozenset(file.groups.split())
    neutral = groups.union(*map(str.split, file.neutral.values()))
    return Lexicon(
        entries=entries,
        anywhere=tuple(file.anywhere),
        in_names=tuple(file.in_names),
        innocent=frozenset(_listed(file.innocent)),
        neutral=neutral,
        groups=groups,
        function_words=frozenset(file.function_words.split()),
        everyday=frozenset(_listed(file.everyday)),
    )


def with_borrowed_words(language: str, lexicons: Mapping[str, Lexicon]) -> Lexicon:
    """A language's lexicon, with the others' strong words: those are unmistakable wherever they stand."""
    own = lexicons[language]
    others = [lexicon for code, lexicon in lexicons.items() if code != language]
    harmless = own.innocent | own.everyday | own.function_words | own.groups
    borrowed = [
        replace(entry, forms=forms)
        for lexicon in others
        for entry in lexicon.entries
        if entry.strength == "strong" and (forms := tuple(f for f in entry.forms if f not in harmless))
    ]
    anywhere = [stem for lexicon in (own, *others) for stem in lexicon.anywhere]
    return replace(own, entries=(*own.entries, *borrowed), anywhere=tuple(anywhere))


def joined_lexicons(lexicons: Sequence[Lexicon]) -> Lexicon:
    """One lexicon that has the words of all."""

    def union(field: str) -> frozenset[str]:
        return frozenset().union(*(getattr(lexicon, field) for lexicon in lexicons))

    return Lexicon(
        entries=tuple(entry for lexicon in lexicons for entry in lexicon.entries),
        anywhere=tuple(sorted(union("anywhere"))),
        in_names=tuple(sorted(union("in_names"))),
        innocent=union("innocent"),
        neutral=union("neutral"),
        groups=union("groups"),
        function_words=union("function_words"),
        everyday=union("everyday"),
    )


def spelling_of(term: str, keep_letters: bool = False) -> str:
    """A user's word or phrase as it looks once normalised; empty if nothing of it is left."""
    if term.isascii() and term.isalpha():
        return term.lower()
    data = normalise([term], "song", keep_letters).data
    WordSplitter().split(data)
    spelling = JOINER.join(word.decode("latin-1") for word in data.split())
    return from_bytes(spelling) if keep_letters else spelling


def _listed(words: str) -> tuple[str, ...]:
    return tuple(words.replace("_", JOINER).split())

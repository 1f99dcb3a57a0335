"""A bundle's languages other than English. Their models are loaded when a post first needs them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from earmuff.bundle.bundle import Bundle
from earmuff.cascade.cascade import Cascade
from earmuff.lexicon.entries import Lexicon, with_borrowed_words
from earmuff.lexicon.evidence import Evidence, TermScores
from earmuff.members.device import Runtime
from earmuff.members.loading import load_member
from earmuff.members.member import Member
from earmuff.reading.multilingual_tokeniser import MultilingualTokeniser
from earmuff.reading.words import AnyTokeniser
from earmuff.text.vocabulary import UnigramVocabulary


@dataclass(frozen=True, slots=True)
class Judge:
    """All that it takes to score one kind of record in one language."""

    tokeniser: AnyTokeniser
    cascade: Cascade


class Families:
    """A fork could catch a lock held, so there is none: if two threads load the same, one copy is kept."""

    def __init__(
        self,
        bundle: Bundle,
        profile: str,
        lexicons: Mapping[str, Lexicon],
        with_house_rules: Callable[[Lexicon], Lexicon],
        runtime: Runtime,
    ) -> None:
        self._bundle = bundle
        self._profile = profile
        self._lexicons = lexicons
        self._with_house_rules = with_house_rules
        self._runtime = runtime
        self._family_of = {
            code: name for name, spec in bundle.manifest.families.items() for code in spec.languages
        }
        self._shared: dict[str, tuple[UnigramVocabulary, dict[str, Member]]] = {}
        self._judges: dict[str, Judge] = {}

    def judge(self, language: str) -> Judge:
        return self._judges.get(language) or self._judges.setdefault(language, self._load_judge(language))

    def _load_judge(self, language: str) -> Judge:
        name = self._family_of[language]
        vocabulary, members = self._shared.get(name) or self._shared.setdefault(name, self._load_family(name))
        lexicon = self._with_house_rules(with_borrowed_words(language, self._lexicons))
        profile = self._bundle.manifest.families[name].profile(self._profile, language)
        evidence = Evidence(lexicon, self._term_scores(language), "tweet")
        return Judge(MultilingualTokeniser(vocabulary, lexicon), Cascade(profile, members, evidence))

    def _load_family(self, name: str) -> tuple[UnigramVocabulary, dict[str, Member]]:
        family, folder = self._bundle.manifest.families[name], self._bundle.folder
        vocabulary = UnigramVocabulary.read(folder / family.vocabulary)
        members = {
            member: load_member(family.members[member], folder, vocabulary, self._runtime)
            for member in family.shared_profile(self._profile).members
        }
        return vocabulary, members

    def _term_scores(self, language: str) -> TermScores:
        """A borrowed word has the score that its own language gives it."""
        manifest = self._bundle.manifest
        specs = {code: manifest.families[name].languages[code] for code, name in self._family_of.items()}
        own, terms = specs[language].term_scores, dict(manifest.kinds["tweet"].term_scores.terms)
        # Where two languages spell a term alike, it is the stronger one that can be borrowed.
        for spec in specs.values():
            terms |= {term: max(score, terms.get(term, 0)) for term, score in spec.term_scores.terms.items()}
        return TermScores(own.base, terms | own.terms)

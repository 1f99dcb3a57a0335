"""The bundle format: what `manifest.json` holds."""

from typing import Any, Final

from msgspec import Struct
from msgspec.structs import replace

from earmuff.cascade.profile import Blend, Profile, Stage
from earmuff.lexicon.evidence import TermScores
from earmuff.members.specs import MemberSpec, files_of
from earmuff.result import LABEL, Kind

FORMAT: Final = 2
MANIFEST: Final = "manifest.json"
VOCABULARY: Final = "vocabulary.txt"
LEXICON: Final = "lexicon.toml"


class KindSpec(Struct, frozen=True):
    term_scores: TermScores
    members: dict[str, MemberSpec]
    profiles: dict[str, Profile]
    # For people: the recipe and data behind each member, and each profile's scores on the dev set.
    training: dict[str, Any] = {}
    dev_macro_f1: dict[str, float] = {}


class LanguageSpec(Struct, frozen=True):
    lexicon: str
    term_scores: TermScores
    # By profile: the label's blend at each of its stages, calibrated for this language.
    label: dict[str, list[Blend]] = {}


class FamilySpec(Struct, frozen=True):
    """Languages that share a vocabulary and members, for posts."""

    vocabulary: str
    members: dict[str, MemberSpec]
    profiles: dict[str, Profile]
    # By ISO 639-1 code.
    languages: dict[str, LanguageSpec]
    training: dict[str, Any] = {}

    def shared_profile(self, name: str) -> Profile:
        return self.profiles[self._offered(name)]

    def profile(self, name: str, language: str) -> Profile:
        shared, labels = self.shared_profile(name), self.languages[language].label.get(self._offered(name))
        if not labels:
            return shared
        stages = [
            Stage(s.blends | {LABEL: label}) for s, label in zip(shared.all_stages, labels, strict=True)
        ]
        return replace(
            shared, stages=stages[: len(shared.stages)], for_groups=shared.for_groups and stages[-1]
        )

    def _offered(self, name: str) -> str:
        return name if name in self.profiles else "default"


class Manifest(Struct, frozen=True):
    format: int
    kinds: dict[Kind, KindSpec]
    checksums: dict[str, str]
    families: dict[str, FamilySpec] = {}
    # Whether hashtags and long runs of letters are cut into words. Models must read as they were trained to.
    splits_runs: bool = False


def files_in(manifest: Manifest) -> set[str]:
    """Every file that it names."""
    families = manifest.families.values()
    groups: list[KindSpec | FamilySpec] = [*manifest.kinds.values(), *families]
    return {
        VOCABULARY,
        LEXICON,
        *(family.vocabulary for family in families),
        *(language.lexicon for family in families for language in family.languages.values()),
        *(name for group in groups for member in group.members.values() for name in files_of(member)),
    }

"""The bundle format: what `manifest.json` holds."""

from typing import Any, Final

from msgspec import Struct

from earmuff.cascade.profile import Profile
from earmuff.lexicon.evidence import TermScores
from earmuff.members.specs import MemberSpec
from earmuff.result import Kind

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


class Manifest(Struct, frozen=True):
    format: int
    kinds: dict[Kind, KindSpec]
    checksums: dict[str, str]

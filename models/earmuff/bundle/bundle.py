"""Opens a bundle, and refuses one that is damaged or too new."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import msgspec

from earmuff.bundle.manifest import (
    FORMAT,
    LEXICON,
    MANIFEST,
    VOCABULARY,
    FamilySpec,
    KindSpec,
    Manifest,
    files_in,
)
from earmuff.bundle.migrations import from_format_1
from earmuff.cascade.cascade import Cascade
from earmuff.errors import BundleError
from earmuff.languages.english import ENGLISH_CODE
from earmuff.lexicon.entries import Lexicon, parse_lexicon
from earmuff.lexicon.evidence import Evidence
from earmuff.members.device import Runtime
from earmuff.members.loading import load_member
from earmuff.reading.tokeniser import Tokeniser
from earmuff.result import KINDS, LABEL, Kind
from earmuff.text.vocabulary import Vocabulary

SHIPPED = Path(__file__).parent / "default"


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest

    @classmethod
    def open(cls, folder: Path) -> "Bundle":
        try:
            return cls(folder, _verified_manifest(folder))
        except OSError as error:
            raise BundleError(f"cannot read the bundle: {error.strerror}: {error.filename}") from None
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise BundleError(f"{folder / MANIFEST} is damaged: {error}") from None

    def vocabulary(self) -> Vocabulary:
        return Vocabulary.read(self.folder / VOCABULARY)

    def lexicon(self) -> Lexicon:
        return parse_lexicon((self.folder / LEXICON).read_bytes())

    def lexicons(self) -> dict[str, Lexicon]:
        """By language, English first."""
        return {ENGLISH_CODE: self.lexicon()} | {
            code: parse_lexicon((self.folder / language.lexicon).read_bytes())
            for family in self.manifest.families.values()
            for code, language in family.languages.items()
        }

    def cascade(self, kind: Kind, profile: str, tokeniser: Tokeniser, runtime: Runtime) -> Cascade:
        if profile not in self.profiles():
            raise BundleError(f"the bundle has no profile {profile!r}; it has {', '.join(self.profiles())}")
        spec = self.manifest.kinds[kind]
        names = spec.profiles[profile].members
        members = {
            name: load_member(spec.members[name], self.folder, tokeniser.vocabulary, runtime)
            for name in names
        }
        return Cascade(spec.profiles[profile], members, Evidence(tokeniser.lexicon, spec.term_scores, kind))

    def profiles(self) -> list[str]:
        songs, tweets = (self.manifest.kinds[kind].profiles for kind in KINDS)
        return [name for name in songs if name in tweets]


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class _Version(msgspec.Struct):
    format: int


def _verified_manifest(folder: Path) -> Manifest:
    raw = (folder / MANIFEST).read_bytes()
    if (version := msgspec.json.decode(raw, type=_Version).format) > FORMAT:
        raise BundleError(
            f"{folder} has bundle format {version}; this earmuff reads up to {FORMAT}: upgrade it"
        )
    manifest = from_format_1(raw) if version == 1 else msgspec.json.decode(raw, type=Manifest)
    for kind in KINDS:
        if kind not in manifest.kinds:
            raise BundleError(f"{folder / MANIFEST} is damaged: it has no models for {kind}s")
        _check_stages(manifest.kinds[kind], folder)
    for family in manifest.families.values():
        _check_family(family, folder)
    for name in sorted(files_in(manifest)):
        if Path(name).name != name or checksum(folder / name) != manifest.checksums.get(name):
            raise BundleError(f"{folder / name} is damaged: its checksum is not the manifest's")
    return manifest


def _check_family(family: FamilySpec, folder: Path) -> None:
    _check_stages(family, folder)
    if "default" not in family.profiles:
        raise BundleError(f"{folder / MANIFEST} is damaged: a family of languages has no default profile")
    for code, language in family.languages.items():
        for name, labels in language.label.items():
            stages = family.shared_profile(name).all_stages
            if len(labels) != len(stages) or not all(
                label.weights and set(label.weights) <= set(stage.blends[LABEL].weights)
                for label, stage in zip(labels, stages, strict=True)
            ):
                raise BundleError(f"{folder / MANIFEST} is damaged: {code} does not fit profile {name!r}")


def _check_stages(spec: KindSpec | FamilySpec, folder: Path) -> None:
    offered = {(name, output) for name, member in spec.members.items() for output in member.outputs}
    for name, profile in spec.profiles.items():
        whole = profile.stages and all(
            LABEL in stage.blends and list(stage.blends) == profile.scores for stage in profile.all_stages
        )
        blends = [pair for stage in profile.all_stages for pair in stage.blends.items()]
        staffed = all(
            blend.weights and all((m, score) in offered for m in blend.weights) for score, blend in blends
        )
        if not (whole and staffed and set(profile.target_members) <= set(profile.members)):
            raise BundleError(f"{folder / MANIFEST} is damaged: profile {name!r} lacks a stage or a member")

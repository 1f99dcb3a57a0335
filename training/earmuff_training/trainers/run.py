"""What every member of one training run shares."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec
import torch

from earmuff.bundle.bundle import SHIPPED, Bundle, checksum
from earmuff.bundle.manifest import LEXICON, FamilySpec
from earmuff.errors import InputError
from earmuff.languages.english import ENGLISH_CODE
from earmuff.lexicon.entries import Lexicon, joined_lexicons, parse_lexicon
from earmuff.members.device import Runtime, choose_device, usable_cores
from earmuff.members.specs import MemberSpec
from earmuff.reading.multilingual_tokeniser import MultilingualTokeniser
from earmuff.reading.tokeniser import Tokeniser
from earmuff.reading.words import AnyTokeniser
from earmuff.records.shape import Shape
from earmuff.result import Kind
from earmuff.text.vocabulary import UnigramVocabulary, Vocabulary
from earmuff_training.data import datasets
from earmuff_training.recipe import LEXICONS, RECIPES, FamilyRecipe, Recipe
from earmuff_training.trainers.encoder import pieces_of
from earmuff_training.trainers.pruning import pruned_vocabulary


@dataclass(frozen=True)
class Run:
    recipe: Recipe
    data: Path
    shape: Shape
    work: Path
    base: Bundle | None
    # By language: English, and those of the recipe's family.
    lexicon_files: dict[str, Path]
    lexicons: dict[str, Lexicon]
    tokeniser: AnyTokeniser
    runtime: Runtime

    @classmethod
    def start(cls, recipe: Recipe, data: Path, work: Path, device: str, shape: Shape | None = None) -> "Run":
        if not data.exists():
            raise InputError(f"{data}: no such file or folder")
        base = (
            Bundle.open(SHIPPED if recipe.base == "default" else Path(recipe.base)) if recipe.base else None
        )
        files = {ENGLISH_CODE: (base.folder if base else RECIPES) / LEXICON}
        tokeniser: AnyTokeniser
        if family := recipe.family:
            if not base or recipe.song:
                raise InputError(
                    "a recipe for a family of languages needs a base bundle, and is for tweets only"
                )
            vocabulary_file, family_files = _family_files(family, recipe.encoder, base, data, work)
            lexicons = _parsed(files := files | family_files)
            # A training text's language is not looked up: the lexicon only undoes its disguises.
            every_word = joined_lexicons([lexicons[code] for code in family_files])
            tokeniser = MultilingualTokeniser(UnigramVocabulary.read(vocabulary_file), every_word)
        else:
            lexicons = _parsed(files)
            vocabulary = base.vocabulary() if base else Vocabulary(pieces_of(recipe.encoder))
            tokeniser = Tokeniser(vocabulary, lexicons[ENGLISH_CODE], splits_runs=_splits_runs(recipe, base))
        runtime = Runtime(choose_device(device), usable_cores())
        torch.set_num_threads(runtime.threads)
        return cls(recipe, data, shape or Shape(), work, base, files, lexicons, tokeniser, runtime)

    @property
    def splits_runs(self) -> bool:
        return _splits_runs(self.recipe, self.base)

    @property
    def lexicon_checksum(self) -> str:
        """Of the lexicons that the tokeniser reads with."""
        codes = [code for code in self.lexicon_files if code != ENGLISH_CODE] or [ENGLISH_CODE]
        return "".join(checksum(self.lexicon_files[code]) for code in codes)

    @property
    def base_family(self) -> FamilySpec:
        assert self.base is not None and self.recipe.family is not None
        return _family_of(self.base, self.recipe.family.name)

    def base_members(self, kind: Kind) -> Mapping[str, MemberSpec]:
        if not self.base:
            return {}
        return self.base_family.members if self.recipe.family else self.base.manifest.kinds[kind].members


def _splits_runs(recipe: Recipe, base: Bundle | None) -> bool:
    return recipe.splits_runs or bool(base and base.manifest.splits_runs)


def _parsed(files: dict[str, Path]) -> dict[str, Lexicon]:
    return {code: parse_lexicon(path.read_bytes()) for code, path in files.items()}


def _family_of(base: Bundle, name: str) -> FamilySpec:
    if name not in base.manifest.families:
        raise InputError(f"the base bundle has no family of languages named {name!r} to go on from")
    return base.manifest.families[name]


def _family_files(
    family: FamilyRecipe, encoder: str, base: Bundle, data: Path, work: Path
) -> tuple[Path, dict[str, Path]]:
    """The vocabulary, and the lexicon of each language."""
    if not family.languages:
        spec = _family_of(base, family.name)
        return base.folder / spec.vocabulary, {
            c: base.folder / each.lexicon for c, each in spec.languages.items()
        }
    lexicons = {code: LEXICONS / f"{code}.toml" for code in family.languages}
    for code, path in lexicons.items():
        if not path.is_file():
            raise InputError(f"the language {code!r} needs a lexicon: {path}")
    sets = [*(language.train for language in family.languages.values()), family.vocabulary_from]
    texts = [[example.text for name in names for example in datasets.load(name, data)] for names in sets]
    fingerprint = hashlib.sha256(msgspec.json.encode((encoder, family.pieces, texts))).hexdigest()[:10]
    vocabulary = work / f"vocabulary-{fingerprint}.txt"
    if not vocabulary.exists():
        work.mkdir(parents=True, exist_ok=True)
        pruned_vocabulary(encoder, texts, family.pieces).write(vocabulary.with_suffix(".part"))
        vocabulary.with_suffix(".part").replace(vocabulary)
    return vocabulary, lexicons

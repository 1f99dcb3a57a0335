"""What every member of one training run shares."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import msgspec
import torch

from earmuff.bundle.bundle import SHIPPED, Bundle
from earmuff.bundle.manifest import LEXICON
from earmuff.errors import InputError
from earmuff.lexicon.entries import joined_lexicons, parse_lexicon
from earmuff.members.device import Runtime, choose_device, usable_cores
from earmuff.reading.multilingual_tokeniser import MultilingualTokeniser
from earmuff.reading.tokeniser import Tokeniser
from earmuff.reading.words import AnyTokeniser
from earmuff.records.shape import Shape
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
    lexicon_file: Path
    tokeniser: AnyTokeniser
    runtime: Runtime

    @classmethod
    def start(cls, recipe: Recipe, data: Path, work: Path, device: str, shape: Shape | None = None) -> "Run":
        if not data.exists():
            raise InputError(f"{data}: no such file or folder")
        base = (
            Bundle.open(SHIPPED if recipe.base == "default" else Path(recipe.base)) if recipe.base else None
        )
        lexicon_file = (base.folder if base else RECIPES) / LEXICON
        tokeniser: AnyTokeniser
        if recipe.family:
            lexicons = [
                parse_lexicon((LEXICONS / f"{code}.toml").read_bytes()) for code in recipe.family.languages
            ]
            tokeniser = MultilingualTokeniser(
                _family_vocabulary(recipe.family, recipe.encoder, data, work), joined_lexicons(lexicons)
            )
        else:
            vocabulary = base.vocabulary() if base else Vocabulary(pieces_of(recipe.encoder))
            tokeniser = Tokeniser(vocabulary, parse_lexicon(lexicon_file.read_bytes()))
        runtime = Runtime(choose_device(device), usable_cores())
        torch.set_num_threads(runtime.threads)
        return cls(recipe, data, shape or Shape(), work, base, lexicon_file, tokeniser, runtime)


def _family_vocabulary(family: FamilyRecipe, encoder: str, data: Path, work: Path) -> UnigramVocabulary:
    """It is kept in the work folder, under a fingerprint of what it was chosen from."""
    sets = [*(language.train for language in family.languages.values()), family.vocabulary_from]
    texts = [[example.text for name in names for example in datasets.load(name, data)] for names in sets]
    fingerprint = hashlib.sha256(msgspec.json.encode((encoder, family.pieces, texts))).hexdigest()[:10]
    path = work / f"vocabulary-{fingerprint}.txt"
    if not path.exists():
        work.mkdir(parents=True, exist_ok=True)
        pruned_vocabulary(encoder, texts, family.pieces).write(path)
    return UnigramVocabulary.read(path)

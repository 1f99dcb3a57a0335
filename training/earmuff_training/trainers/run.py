"""What every member of one training run shares."""

from dataclasses import dataclass
from pathlib import Path

import torch

from earmuff.bundle.bundle import SHIPPED, Bundle
from earmuff.bundle.manifest import LEXICON
from earmuff.errors import InputError
from earmuff.lexicon.entries import parse_lexicon
from earmuff.members.device import Runtime, choose_device, usable_cores
from earmuff.reading.tokeniser import Tokeniser
from earmuff.records.shape import Shape
from earmuff.text.vocabulary import Vocabulary
from earmuff_training.recipe import RECIPES, Recipe
from earmuff_training.trainers.encoder import pieces_of


@dataclass(frozen=True)
class Run:
    recipe: Recipe
    data: Path
    shape: Shape
    work: Path
    base: Bundle | None
    lexicon_file: Path
    tokeniser: Tokeniser
    runtime: Runtime

    @classmethod
    def start(cls, recipe: Recipe, data: Path, work: Path, device: str, shape: Shape | None = None) -> "Run":
        if not data.exists():
            raise InputError(f"{data}: no such file or folder")
        base = (
            Bundle.open(SHIPPED if recipe.base == "default" else Path(recipe.base)) if recipe.base else None
        )
        lexicon_file = (base.folder if base else RECIPES) / LEXICON
        vocabulary = base.vocabulary() if base else Vocabulary(pieces_of(recipe.encoder))
        tokeniser = Tokeniser(vocabulary, parse_lexicon(lexicon_file.read_bytes()))
        runtime = Runtime(choose_device(device), usable_cores())
        torch.set_num_threads(runtime.threads)
        return cls(recipe, data, shape or Shape(), work, base, lexicon_file, tokeniser, runtime)

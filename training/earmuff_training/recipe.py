"""Recipes: TOML files that say which members to train, on what, and how profiles combine them."""

import tomllib
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from earmuff.errors import InputError
from earmuff.result import Kind

RECIPES = Path(__file__).parent / "recipes"
LEXICONS = RECIPES / "lexicons"
Servable = Literal["average", "grid", "logistic", "linear-svm"]


# The user's file, or else the recipe's `train` set.
OWN_SET = "own"


class Source(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Examples from one data set, or several. The steps apply in the order of the fields."""

    set: str | tuple[str, ...]
    # Leave out a score that a set gives for one class only: a model would learn the set's style from it.
    two_sided: bool = False
    # Cut long texts into passages of at most this many pieces.
    cut: int | None = None
    # In place of the texts, about this many new ones: the start of one and the end of another.
    crossed: int = 0
    # Keep this many: at random, or those nearest to 0.5 for the member `uncertain_for`.
    most: int | None = None
    uncertain_for: str | None = None
    # Their mean gives every label that the set lacks; `gold` is the share that the set's own labels keep.
    teachers: tuple[str, ...] = ()
    gold: float = 0.0
    # Pass the teachers' labels through a file in SOLID's format, and take one of the paper's subsets.
    solid_subset: Literal["whole", "A", "B"] | None = None
    # This member marks the offending spans, in place of any that the set has.
    spans_by: str | None = None
    # Learn only where the offending spans are.
    spans_only: bool = False
    # Learn only the targets, and only from the texts that are more likely offensive than not.
    targets_only: bool = False
    # Show each text this many times, or as often as it takes to make `fewest` examples.
    repeat: int = 1
    fewest: int = 0
    # Run this many texts together, so that length alone means nothing.
    join: int = 1
    # Put a harmless text of this set before or after each.
    beside: str | None = None
    # Misspell one word of each.
    mistyped: bool = False
    weight: float = 1.0

    @property
    def sets(self) -> tuple[str, ...]:
        return (self.set,) if isinstance(self.set, str) else self.set


class _Member(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, tag_field="model"):
    data: tuple[Source, ...] = ()


class BaseRecipe(_Member, frozen=True, tag="base"):
    """The base bundle's member of this name, as it is."""

    name: str = "bert"


class LinearRecipe(_Member, frozen=True, tag="linear"):
    method: Literal["majority", "lookup", "dictionary", "tfidf", "svm"] = "tfidf"
    # Dictionary sizes and values of C to choose among on dev.
    sizes: tuple[int, ...] = (2, 4, 8, 16, 32, 64, 128, 256, 512, 1000)
    c: tuple[float, ...] = (1.0,)


class NeuralRecipe(_Member, frozen=True):
    epochs: int = 2
    # A small file gets as many more epochs as it takes to make this many steps.
    fewest_steps: int = 0
    learning_rate: float = 1e-4
    batch_size: int = 32
    dropout: float = 0.1
    warm_up: float = 0.05
    max_pieces: int = 96
    # Of the targets' loss and the spans', beside that of the scores.
    target_weight: float = 0.4
    span_weight: float = 3.0
    # Above 1, small differences among a teacher's lowest scores count for more.
    temperature: float = 1.0
    # Go on from this other member of the recipe.
    after: str | None = None
    # Go on from the member of this name in the base bundle.
    from_base: bool = False
    # A long text is cut to the passages that this member finds most salient, not to its opening.
    passages_by: str | None = None


class TdsRecipe(NeuralRecipe, frozen=True, tag="tds"):
    # "word2vec" (trained on the member's texts), "encoder" (the vocabulary's own), or a GloVe text file.
    vectors: str = "word2vec"
    width: int = 128
    filters: int = 128
    hidden: int = 64
    word_dropout: float = 0.0
    # The chance that a text is shown without its strong words, so that context is learned too.
    strong_word_dropout: float = 0.0


class BertRecipe(NeuralRecipe, frozen=True, tag="bert"):
    """Fine-tunes the recipe's encoder, or some `layers` of it: the first so many, or those listed."""

    layers: int | tuple[int, ...] | None = None
    # Factorise the word embeddings to this width, and train them too. Otherwise they are frozen.
    embedding_rank: int = 0
    strong_word_dropout: float = 0.0


class HubRecipe(NeuralRecipe, frozen=True, tag="hub"):
    """With a `label` it is used as it is. Otherwise it is trained: whole, or adapters of `rank`."""

    name: str = "google-bert/bert-base-uncased"
    label: str | None = None
    rank: int = 0
    paper_preprocessing: bool = False


MemberRecipe = BaseRecipe | LinearRecipe | TdsRecipe | BertRecipe | HubRecipe


class ProfileRecipe(Struct, frozen=True, forbid_unknown_fields=True):
    # In an average, a member that is named twice counts twice.
    stages: tuple[tuple[str, ...], ...]
    ensemble: Servable = "average"
    lexicon: bool = True
    calibrate: bool = True
    # These members alone judge a text that names a group.
    for_groups: tuple[str, ...] = ()
    # An early stage may change this share of the dev labels in each direction by settling them.
    tolerance: float = 0.002
    # Of the last stage's finds of a harm in any dev set, an early stage may miss this share, and add as many.
    harm_tolerance: float = 0.03
    # A longer text is cut into passages, and scores as its worst one.
    passage_pieces: int | None = None
    # In a word's weight, the share of BERT's token head, beside TDS's.
    token_head_share: float = 0.5

    @property
    def members(self) -> list[str]:
        return list(dict.fromkeys(name for names in (*self.stages, self.for_groups) for name in names))


class KindRecipe(Struct, frozen=True, forbid_unknown_fields=True):
    # Term scores are fitted on `train`, the label on all of `dev`. The first of those is the one reported.
    train: str
    dev: tuple[str, ...]
    # The harms are calibrated on `harm_dev`. Their unsure bands must suit each set of `gate_dev` too.
    harm_dev: tuple[str, ...] = ()
    gate_dev: tuple[str, ...] = ()
    members: dict[str, MemberRecipe] = {}
    profiles: dict[str, ProfileRecipe] = {}


class LanguageRecipe(Struct, frozen=True, forbid_unknown_fields=True):
    # The vocabulary and the term scores are fitted on `train`, and the label's calibration on `dev`.
    train: tuple[str, ...] = ()
    dev: tuple[str, ...] = ()


class FamilyRecipe(Struct, frozen=True, forbid_unknown_fields=True):
    """Languages that share a vocabulary and members. With none listed, they are the base bundle's."""

    name: str = "multilingual"
    languages: dict[str, LanguageRecipe] = {}
    pieces: int = 40_000
    # More texts that the vocabulary should suit.
    vocabulary_from: tuple[str, ...] = ()


class Recipe(Struct, frozen=True, forbid_unknown_fields=True):
    # A bundle ("default" is the shipped one) that gives the vocabulary, the lexicon and any kind left out.
    base: str | None = None
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    seed: int = 0
    # Cut hashtags and long runs of letters into words. It is on anyway if the base bundle does.
    splits_runs: bool = False
    # With one, the members are for these languages, and English is left as the base bundle has it.
    family: FamilyRecipe | None = None
    song: KindRecipe | None = None
    tweet: KindRecipe | None = None

    def kinds(self) -> dict[Kind, KindRecipe]:
        both: dict[Kind, KindRecipe | None] = {"song": self.song, "tweet": self.tweet}
        return {kind: recipe for kind, recipe in both.items() if recipe and recipe.profiles}


def load_recipe(name: str) -> Recipe:
    """`name` is a file, or a shipped recipe such as "default" or "songs/tfidf"."""
    try:
        return msgspec.convert(_settings(name, Path()), Recipe)
    except (msgspec.ValidationError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"recipe {name}: {error}") from None


def _settings(name: str, beside: Path) -> dict[str, Any]:
    path = next((p for p in (beside / name, RECIPES / f"{name}.toml") if p.is_file()), None)
    if path is None:
        shipped = sorted(p.relative_to(RECIPES).with_suffix("").as_posix() for p in _shipped_files())
        raise InputError(f"there is no recipe {name!r}; give a TOML file or one of: {', '.join(shipped)}")
    settings = tomllib.loads(path.read_text("utf-8-sig"))
    extended = settings.pop("extends", None)
    return _merged(_settings(extended, path.parent), settings) if extended else settings


def _shipped_files() -> list[Path]:
    files = [
        *RECIPES.glob("[!_]*.toml"),
        *RECIPES.glob("songs/[!_]*.toml"),
        *RECIPES.glob("tweets/[!_]*.toml"),
    ]
    return [file for file in files if file.stem not in ("lexicon", "counterfactuals")]


def _merged(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    return under | {
        key: _merged(under[key], value) if isinstance(value, dict) and key in under else value
        for key, value in over.items()
    }

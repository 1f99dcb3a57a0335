"""Trains a recipe's members when they are first needed, and keeps them and their predictions on disk."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

import msgspec
import numpy as np
import torch
from scipy.special import softmax

from earmuff.arrays import Floats
from earmuff.bundle.bundle import checksum
from earmuff.errors import InputError
from earmuff.members.loading import load_member
from earmuff.members.member import TARGETS, Explainer, Member
from earmuff.members.specs import HubSpec, MemberSpec
from earmuff.reading.passages import Passages
from earmuff.result import Kind
from earmuff_training.data import datasets
from earmuff_training.data.example import Example, Span
from earmuff_training.data.labelled_file import hold_out, read_labelled
from earmuff_training.progress import say
from earmuff_training.recipe import (
    OWN_SET,
    BaseRecipe,
    BertRecipe,
    HubRecipe,
    KindRecipe,
    LinearRecipe,
    MemberRecipe,
    NeuralRecipe,
    Source,
    TdsRecipe,
)
from earmuff_training.trainers.bert import train_bert
from earmuff_training.trainers.hub import train_hub
from earmuff_training.trainers.job import Job, Labelled
from earmuff_training.trainers.linear import train_linear
from earmuff_training.trainers.loss import mixed_precision
from earmuff_training.trainers.predictions import PredictionCache
from earmuff_training.trainers.run import Run
from earmuff_training.trainers.sources import examples_from
from earmuff_training.trainers.tds import train_tds
from earmuff_training.trainers.training_set import without_strong_words

_SPEC = "member.json"
_LIKELY_SPAN = 0.45
_TEXTS_IN_A_ROUND = {"cpu": 4096, "cuda": 1 << 17}


@dataclass
class MemberStore:
    """The members of one kind."""

    run: Run
    kind: Kind
    recipe: KindRecipe
    _loaded: dict[str, Member] = field(default_factory=dict)
    _caches: dict[str, PredictionCache] = field(default_factory=dict)
    _fingerprints: dict[str, str] = field(default_factory=dict)

    def examples(self, name: str) -> list[Example]:
        if name == OWN_SET:
            return self._own_file[0] if self._own_file else datasets.load(self.recipe.train, self.run.data)
        return datasets.load(name, self.run.data)

    def dev_sets(self) -> list[list[Example]]:
        """The first is the one reported. A user's file takes the place of those that are not shipped."""
        if not self._own_file:
            return [self.examples(name) for name in self.recipe.dev]
        return [
            self._own_file[1],
            *(self.examples(name) for name in self.recipe.dev if datasets.is_shipped(name)),
        ]

    def trained(self, name: str) -> tuple[MemberSpec, Path]:
        """A member, and the folder that has its files."""
        if isinstance(recipe := self._recipe_of(name), BaseRecipe):
            return self._of_base(recipe.name)
        folder = self._folder(name)
        if not (folder / _SPEC).exists():
            (folder / _SPEC).write_bytes(msgspec.json.encode(self._train(name, recipe, folder)))
        return msgspec.json.decode((folder / _SPEC).read_bytes(), type=MemberSpec), folder

    def predict(self, name: str, texts: list[str]) -> dict[str, Floats]:
        """The chance of each of the member's outputs, for each text."""
        if name not in self._caches:
            outputs, at_a_time = self.trained(name)[0].outputs, _TEXTS_IN_A_ROUND[self.run.runtime.device]
            self._caches[name] = PredictionCache(
                self._folder(name), outputs, partial(self._predict, name), at_a_time
            )
        return self._caches[name].get(texts, f"scoring with {name}")

    def mark_spans(self, name: str, texts: list[str]) -> list[tuple[Span, ...]]:
        passages = self._passages_for(name, texts)
        chances = self._member(name).predict(passages).spans
        if chances is None:
            raise InputError(f"{self.kind} member {name!r} has no token head")
        rows, pieces = passages.rows[chances >= _LIKELY_SPAN], passages.source
        spans: list[list[Span]] = [[] for _ in texts]
        for text, start, end in zip(
            *(a.tolist() for a in (pieces.text_of(rows), *pieces.spans(rows))), strict=True
        ):
            spans[text].append((start, end))
        return list(map(tuple, spans))

    def passages_of(self, texts: list[str], pieces: int) -> list[list[str]]:
        """Each text, cut as the cascade cuts a long one."""
        passages, parts = self._whole(texts).cut(pieces), [list[str]() for _ in texts]
        for text, start, end in zip(passages.texts.tolist(), *passages.extents(), strict=True):
            parts[text].append(texts[text][start:end])
        return parts

    def labelled(self, examples: list[Example], member: str | None = None) -> Labelled:
        texts = [example.text for example in examples]
        passages = self._passages_for(member, texts) if member else self._whole(texts)
        return Labelled([examples[number] for number in passages.texts.tolist()], passages)

    @cached_property
    def _own_file(self) -> tuple[list[Example], list[Example]] | None:
        """A user's file, split for training and dev."""
        if self.run.data.is_dir():
            return None
        return hold_out(
            [e for _, e in read_labelled(self.run.data, self.kind, self.run.shape)], self.run.data
        )

    def _recipe_of(self, name: str) -> MemberRecipe:
        if name not in self.recipe.members:
            raise InputError(f"the recipe has no {self.kind} member {name!r}")
        return self.recipe.members[name]

    def _sources(self, recipe: MemberRecipe) -> tuple[Source, ...]:
        """A user's file takes the place of a recipe's sources, unless the recipe has a place for it."""
        if isinstance(recipe, BaseRecipe) or (isinstance(recipe, HubRecipe) and recipe.label):
            return ()
        has_place = any(OWN_SET in source.sets for source in recipe.data)
        return recipe.data if recipe.data and (has_place or not self._own_file) else (Source(OWN_SET),)

    def _folder(self, name: str) -> Path:
        folder = self.run.work / f"{self.kind}-{name}-{self._fingerprint(name)}"
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def _fingerprint(self, name: str) -> str:
        """Of all that shapes a member: its recipe, its examples, how they are read, and its teachers."""
        if name not in self._fingerprints:
            recipe, run = self._recipe_of(name), self.run
            sources = self._sources(recipe)
            sets = [each for source in sources for each in (*source.sets, source.beside) if each]
            others = [
                each
                for source in sources
                for each in (*source.teachers, source.uncertain_for, source.spans_by)
            ]
            others += [getattr(recipe, "passages_by", None), getattr(recipe, "after", None)]
            uses_base = isinstance(recipe, BaseRecipe) or getattr(recipe, "from_base", False)
            vectors = Path(getattr(recipe, "vectors", ""))
            parts = [
                (recipe, run.recipe.encoder, run.recipe.seed),
                (run.lexicon_checksum, run.splits_runs, list(run.tokeniser.vocabulary.ids)),
                [self.examples(each) for each in dict.fromkeys(sets)],
                [self._fingerprint(other) for other in others if other],
                run.base.manifest.checksums if run.base and uses_base else None,
                # A linear model's settings are chosen on dev.
                self.dev_sets()[0] if isinstance(recipe, LinearRecipe) else None,
                checksum(vectors) if vectors.is_file() else None,
            ]
            self._fingerprints[name] = hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:10]
        return self._fingerprints[name]

    def _train(
        self, name: str, recipe: LinearRecipe | TdsRecipe | BertRecipe | HubRecipe, folder: Path
    ) -> MemberSpec:
        run, seed = self.run, self.run.recipe.seed
        if isinstance(recipe, HubRecipe) and recipe.label:
            return HubSpec(
                recipe.name,
                recipe.max_pieces,
                their_labels=(recipe.label,),
                paper_preprocessing=recipe.paper_preprocessing,
            )
        sources = self._sources(recipe)
        train = self.labelled(
            [e for source in sources for e in examples_from(source, self, folder, seed)], name
        )
        if len(set(train.flagged)) < 2:
            raise InputError(f"the data of {self.kind} member {name!r} does not hold both classes")
        if isinstance(recipe, TdsRecipe | BertRecipe) and recipe.strong_word_dropout:
            train = without_strong_words(
                train, run.tokeniser.lexicon, self.kind, recipe.strong_word_dropout, seed
            )
        say(f"{self.kind} {name}: {len(train.examples):,} texts, {len(train.passages.rows):,} pieces")
        dev = self.labelled(self.dev_sets()[0])
        job = Job(
            run=run, kind=self.kind, name=name, train=train, dev=dev, folder=folder, start=self._start(name)
        )
        torch.manual_seed(seed)
        match recipe:
            case LinearRecipe():
                return train_linear(recipe, job)
            case TdsRecipe():
                return train_tds(recipe, job)
            case BertRecipe():
                return train_bert(recipe, job)
            case HubRecipe():
                return train_hub(recipe, job)

    def _start(self, name: str) -> tuple[MemberSpec, Path] | None:
        recipe = self._recipe_of(name)
        if not isinstance(recipe, NeuralRecipe):
            return None
        if recipe.after:
            return self.trained(recipe.after)
        return self._of_base(name) if recipe.from_base else None

    def _of_base(self, name: str) -> tuple[MemberSpec, Path]:
        base = self.run.base
        if not base or name not in self.run.base_members(self.kind):
            raise InputError(f"the base bundle has no {self.kind} member {name!r} to go on from")
        return self.run.base_members(self.kind)[name], base.folder

    def _member(self, name: str) -> Member:
        if name not in self._loaded:
            self._loaded[name] = load_member(
                *self.trained(name), self.run.tokeniser.vocabulary, self.run.runtime
            )
        return self._loaded[name]

    def _whole(self, texts: list[str]) -> Passages:
        return Passages.whole(self.run.tokeniser.tokenise(texts, self.kind)).without_empty()

    def _passages_for(self, name: str, texts: list[str]) -> Passages:
        """As much of each text as the member takes."""
        passages, recipe = self._whole(texts), self._recipe_of(name)
        most = (
            self._member(name).max_pieces
            if isinstance(recipe, BaseRecipe)
            else getattr(recipe, "max_pieces", None)
        )
        if most is None or not len(passages):
            return passages
        guide = self._member(by) if (by := getattr(recipe, "passages_by", None)) else None
        return passages.most_salient(
            guide.weigh_pieces(passages) if isinstance(guide, Explainer) else None, most
        )

    def _predict(self, name: str, texts: list[str]) -> dict[str, Floats]:
        member = self._member(name)
        passages = self._passages_for(name, texts) if member.max_pieces else self._whole(texts)
        chances: dict[str, Floats] = {
            output: np.zeros(len(texts)) for output in self.trained(name)[0].outputs
        }
        if not len(passages):
            return chances
        # On CUDA the members are in half precision already.
        with mixed_precision("cpu"):
            prediction = member.predict(passages)
        for output, values in chances.items():
            values[passages.texts] = prediction.probability(output)
        if chances.keys() >= set(TARGETS):
            shares = softmax([prediction.logits[target] for target in TARGETS], axis=0)
            for target, share in zip(TARGETS, shares, strict=True):
                chances[target][passages.texts] = share
        return chances

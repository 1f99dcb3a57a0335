"""Trains a recipe's members when they are first needed, and keeps them and their predictions on disk."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np
import torch
from scipy.special import softmax

from earmuff.arrays import Floats
from earmuff.bundle.bundle import checksum
from earmuff.bundle.manifest import HubSpec, MemberSpec, Profile
from earmuff.errors import InputError
from earmuff.members.loading import load_member
from earmuff.members.member import OUTPUTS, Explainer, Member
from earmuff.reading.pieces import Passages
from earmuff.result import Kind
from earmuff_training.data import datasets
from earmuff_training.data.example import Example
from earmuff_training.data.labelled_file import hold_out, read_labelled
from earmuff_training.data.sources import drawn
from earmuff_training.predictions import remembered
from earmuff_training.progress import say
from earmuff_training.recipe import (
    BertRecipe,
    HubRecipe,
    KindRecipe,
    LinearRecipe,
    MemberRecipe,
    NeuralRecipe,
    TdsRecipe,
)
from earmuff_training.run import Run
from earmuff_training.trainers.bert import train_bert
from earmuff_training.trainers.hub import train_hub
from earmuff_training.trainers.job import Job, Labelled
from earmuff_training.trainers.lessons import without_strong_words
from earmuff_training.trainers.linear import train_linear
from earmuff_training.trainers.loop import mixed_precision
from earmuff_training.trainers.tds import train_tds

_SPEC = "member.json"
_LIKELY_SPAN = 0.45


@dataclass
class Workshop:
    """The members of one kind. When the run's data is a file, that file takes the place of every set."""

    run: Run
    kind: Kind
    recipe: KindRecipe
    _loaded: dict[str, Member] = field(default_factory=dict)

    def train_set(self) -> list[Example]:
        return self._own[0] if self._own else datasets.load(self.recipe.train, self.run.data)

    def dev_sets(self) -> list[list[Example]]:
        return (
            [self._own[1]] if self._own else [datasets.load(name, self.run.data) for name in self.recipe.dev]
        )

    def trained(self, name: str) -> tuple[MemberSpec, Path]:
        folder = self.run.work / f"{self.kind}-{name}-{self._fingerprint(name)}"
        if not (folder / _SPEC).exists():
            folder.mkdir(parents=True, exist_ok=True)
            (folder / _SPEC).write_bytes(msgspec.json.encode(self._train(name, folder)))
        return msgspec.json.decode((folder / _SPEC).read_bytes(), type=MemberSpec), folder

    def predict(self, name: str, texts: list[str]) -> Floats:
        path = self.trained(name)[1] / "predictions.safetensors"
        return remembered(path, texts, lambda some: self._predict(name, some), f"scoring with {name}")

    def mark_spans(self, name: str, texts: list[str]) -> list[tuple[tuple[int, int], ...]]:
        passages = self._passages(texts, self._recipe_of(name))
        chances = self._member(name).predict(passages).spans
        if chances is None:
            raise InputError(f"{self.kind} member {name!r} has no token head")
        rows, reading = passages.rows[chances >= _LIKELY_SPAN], passages.reading
        spans: list[list[tuple[int, int]]] = [[] for _ in texts]
        for text, start, end in zip(reading.text_of(rows), *reading.spans(rows), strict=True):
            spans[text].append((int(start), int(end)))
        return list(map(tuple, spans))

    def labelled(self, examples: list[Example], recipe: MemberRecipe | None = None) -> Labelled:
        passages = self._passages([example.text for example in examples], recipe)
        return Labelled([examples[number] for number in passages.texts], passages)

    def base_target_bias(self) -> tuple[float, ...]:
        profiles = self.run.base.manifest.kinds[self.kind].profiles if self.run.base else {}
        return profiles.get("default", Profile([])).target_bias

    @cached_property
    def _own(self) -> tuple[list[Example], list[Example]] | None:
        if self.run.data.is_dir():
            return None
        return hold_out(
            [e for _, e in read_labelled(self.run.data, self.kind, self.run.shape)], self.run.data
        )

    def _recipe_of(self, name: str) -> MemberRecipe:
        if name not in self.recipe.members:
            raise InputError(f"the recipe has no {self.kind} member {name!r}")
        return self.recipe.members[name]

    def _fingerprint(self, name: str) -> str:
        """Changes when the member's recipe or data does, or that of a member that it learns from."""
        recipe, run = self._recipe_of(name), self.run
        others = [
            other
            for source in recipe.data
            for other in (*source.teachers, source.uncertain_for, source.spans_by)
        ]
        others += [getattr(recipe, "passages_by", None), getattr(recipe, "after", None)]
        base = run.base.manifest.checksums if run.base and getattr(recipe, "from_base", False) else None
        data = checksum(run.data) if self._own else str(run.data.resolve())
        parts = [recipe, run.recipe.encoder, run.recipe.seed, data, base]
        parts += [self._fingerprint(other) for other in others if other]
        return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:10]

    def _train(self, name: str, folder: Path) -> MemberSpec:
        recipe, run = self._recipe_of(name), self.run
        if isinstance(recipe, HubRecipe) and recipe.label:
            return HubSpec(recipe.name, recipe.max_pieces, recipe.label, None, 0, recipe.paper_preprocessing)
        train = self.labelled(self._examples(recipe, folder), recipe)
        if len(set(train.flagged)) < 2:
            raise InputError(f"the data of {self.kind} member {name!r} does not hold both classes")
        if isinstance(recipe, TdsRecipe | BertRecipe) and recipe.strong_word_dropout:
            share = recipe.strong_word_dropout
            train = without_strong_words(train, run.reader, self.kind, share, run.recipe.seed)
        say(f"{self.kind} {name}: {len(train.examples):,} texts, {len(train.passages.rows):,} pieces")
        dev = self.labelled(self.dev_sets()[0])
        encoder, seed = run.recipe.encoder, run.recipe.seed
        start = self._start(name, recipe)
        job = Job(self.kind, name, train, dev, folder, run.reader, encoder, start, run.runtime, seed)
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

    def _start(self, name: str, recipe: MemberRecipe) -> tuple[MemberSpec, Path] | None:
        if isinstance(recipe, BertRecipe) and recipe.after:
            return self.trained(recipe.after)
        if not (isinstance(recipe, NeuralRecipe) and recipe.from_base):
            return None
        base = self.run.base
        if not base or name not in base.manifest.kinds[self.kind].members:
            raise InputError(f"the base bundle has no {self.kind} member {name!r} to go on from")
        return base.manifest.kinds[self.kind].members[name], base.folder

    def _examples(self, recipe: MemberRecipe, folder: Path) -> list[Example]:
        if self._own or not recipe.data:
            return self.train_set()
        run = self.run
        return [
            example
            for source in recipe.data
            for example in drawn(source, datasets.load(source.set, run.data), self, folder, run.recipe.seed)
        ]

    def _member(self, name: str) -> Member:
        if name not in self._loaded:
            self._loaded[name] = load_member(*self.trained(name), self.run.reader, self.run.runtime)
        return self._loaded[name]

    def _passages(self, texts: list[str], recipe: MemberRecipe | None) -> Passages:
        whole = self.run.reader.read(texts, self.kind).whole
        passages = whole.take(np.flatnonzero(whole.lengths))
        if not isinstance(recipe, NeuralRecipe) or not len(passages):
            return passages
        guide = self._member(recipe.passages_by) if recipe.passages_by else None
        saliency = guide.explain(passages) if isinstance(guide, Explainer) else None
        return passages.most_salient(saliency, recipe.max_pieces)

    def _predict(self, name: str, texts: list[str]) -> Floats:
        member = self._member(name)
        passages = self._passages(texts, self._recipe_of(name) if member.max_pieces else None)
        outputs = np.full((len(texts), OUTPUTS), np.nan)
        outputs[:, 0] = 0
        if len(passages):
            with mixed_precision(self.run.runtime.device):
                prediction = member.predict(passages)
            outputs[passages.texts, 0] = prediction.probability
            if prediction.target_logits is not None:
                outputs[passages.texts, 1:] = softmax(prediction.target_logits, axis=1)
        return outputs

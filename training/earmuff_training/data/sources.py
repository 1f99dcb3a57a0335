"""Turns one line of a recipe's `data` into examples: choosing texts, and having teachers label them."""

import random
from dataclasses import replace
from pathlib import Path
from typing import Protocol

import numpy as np

from earmuff.arrays import Floats
from earmuff_training.data.example import Example
from earmuff_training.data.labelled_file import read_labelled
from earmuff_training.data.solid import subset, write_solid
from earmuff_training.recipe import Source


class Teachers(Protocol):
    def predict(self, name: str, texts: list[str]) -> Floats:
        """A member's outputs; targets are NaN where it has no such head."""

    def mark_spans(self, name: str, texts: list[str]) -> list[tuple[tuple[int, int], ...]]: ...


def drawn(
    source: Source, examples: list[Example], teachers: Teachers, folder: Path, seed: int
) -> list[Example]:
    if source.most is not None:
        examples = _chosen(source, examples, teachers, seed)
    if source.teachers:
        texts = [example.text for example in examples]
        outputs = np.array([teachers.predict(teacher, texts) for teacher in source.teachers])
        if source.solid_subset:
            write_solid(folder / "committee.tsv", texts, outputs[..., 0])
            examples = [example for _, example in read_labelled(folder / "committee.tsv", "tweet")]
        else:
            examples = _taught(examples, outputs, source.gold)
    if source.solid_subset:
        examples = subset(examples, source.solid_subset, seed)
    if source.spans_by:
        marked = teachers.mark_spans(source.spans_by, [example.text for example in examples])
        examples = [replace(example, spans=spans) for example, spans in zip(examples, marked, strict=True)]
    if source.spans_only:
        examples = [Example(example.text, spans=example.spans) for example in examples]
    if source.targets_only:
        examples = [Example(e.text, target=e.target) for e in examples if (e.label or 0) >= 0.5]
    if source.join > 1:
        examples = _joined(examples, source.join, seed)
    return [replace(example, weight=example.weight * source.weight) for example in examples]


def _chosen(source: Source, examples: list[Example], teachers: Teachers, seed: int) -> list[Example]:
    if source.uncertain_for:
        doubt = np.abs(
            teachers.predict(source.uncertain_for, [example.text for example in examples])[:, 0] - 0.5
        )
        order = np.argsort(doubt, kind="stable")
    else:
        order = np.random.default_rng(seed).permutation(len(examples))
    return [examples[number] for number in order[: source.most]]


def _taught(examples: list[Example], outputs: Floats, gold: float) -> list[Example]:
    labels = outputs[..., 0].mean(axis=0)
    with_targets = outputs[~np.isnan(outputs[..., 1]).all(axis=1), :, 1:]
    taught = []
    for number, example in enumerate(examples):
        label, target = float(labels[number]), example.target
        if len(with_targets):
            # Only an offence has a target, so the lesson counts as much as the text offends.
            guess = np.nan_to_num(with_targets[:, number].mean(axis=0)) * label
            target = tuple(guess + gold * (np.array(target) - guess) if target else guess)
        if example.label is not None:
            label += gold * (example.label - label)
        taught.append(replace(example, label=label, target=target))
    return taught


def _joined(examples: list[Example], size: int, seed: int) -> list[Example]:
    """Harmless texts in a row, every other time with an offensive one among them."""
    chance = random.Random(seed)
    harmless = [example for example in examples if (example.label or 0) < 0.25]
    offensive = [example for example in examples if (example.label or 0) >= 0.5]
    joined = []
    for number in range(len(harmless) // size):
        group = harmless[number * size : (number + 1) * size]
        if number % 2 and offensive:
            group[chance.randrange(size)] = chance.choice(offensive)
        joined.append(Example("\n".join(e.text for e in group), max(e.label or 0 for e in group)))
    return joined

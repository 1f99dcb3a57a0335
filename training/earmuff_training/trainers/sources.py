"""Turns one line of a recipe's `data` into examples: chosen, labelled by teachers, and varied."""

import random
from pathlib import Path
from typing import Protocol

import numpy as np
from msgspec.structs import replace

from earmuff.arrays import Floats
from earmuff.members.member import TARGETS
from earmuff.result import LABEL
from earmuff_training.data.example import OFFENCES, Example, Span
from earmuff_training.data.labelled_file import read_labelled
from earmuff_training.data.solid import subset, write_solid
from earmuff_training.data.variations import beside, crossed, joined, mistyped
from earmuff_training.recipe import Source


class Store(Protocol):
    def examples(self, name: str) -> list[Example]: ...

    def predict(self, name: str, texts: list[str]) -> dict[str, Floats]: ...

    def mark_spans(self, name: str, texts: list[str]) -> list[tuple[Span, ...]]: ...

    def passages_of(self, texts: list[str], pieces: int) -> list[list[str]]: ...


def examples_from(source: Source, store: Store, folder: Path, seed: int) -> list[Example]:
    chance = random.Random(seed)
    sets = [store.examples(name) for name in source.sets]
    examples = [example for one in sets for example in (_two_sided(one) if source.two_sided else one)]
    if source.cut:
        examples = _cut(examples, store, source.cut)
    if source.crossed:
        examples = crossed(examples, source.crossed, chance)
    if source.most is not None:
        examples = _chosen(source, examples, store, seed)
    if source.teachers:
        texts = [example.text for example in examples]
        answers = [store.predict(teacher, texts) for teacher in source.teachers]
        if source.solid_subset:
            write_solid(folder / "committee.tsv", texts, np.array([answer[LABEL] for answer in answers]))
            examples = [example for _, example in read_labelled(folder / "committee.tsv", "tweet")]
        else:
            examples = _taught(examples, answers, source.gold)
    if source.solid_subset:
        examples = subset(examples, source.solid_subset, seed)
    if source.spans_by:
        marked = store.mark_spans(source.spans_by, [example.text for example in examples])
        examples = [replace(example, spans=spans) for example, spans in zip(examples, marked, strict=True)]
    if source.spans_only:
        examples = [Example(example.text, spans=example.spans) for example in examples]
    if source.targets_only:
        examples = [Example(e.text, targets=e.targets) for e in examples if (e.label or 0) >= 0.5]
    examples = _varied(source, examples, store, chance)
    return [replace(example, weight=example.weight * source.weight) for example in examples]


def _varied(source: Source, examples: list[Example], store: Store, chance: random.Random) -> list[Example]:
    examples = examples * max(source.repeat, source.fewest // max(1, len(examples)))
    if source.join > 1:
        examples = joined(examples, source.join, chance)
    if source.beside:
        sentences = [example.text for example in store.examples(source.beside)]
        examples = [beside(example, chance.choice(sentences), chance.random() < 0.5) for example in examples]
    if source.mistyped:
        examples = [mistyped(example, chance) for example in examples]
    return examples


def _two_sided(examples: list[Example]) -> list[Example]:
    classes = {(name, value >= 0.5) for example in examples for name, value in example.scores.items()}
    kept = {name for name, side in classes if (name, not side) in classes}
    return [
        e.with_scores({name: value for name, value in e.scores.items() if name in kept}) for e in examples
    ]


def _cut(examples: list[Example], store: Store, pieces: int) -> list[Example]:
    """Where the whole has none of a harm, nor has any part. Which part has one is for teachers to say."""
    parts = []
    for example, passages in zip(
        examples, store.passages_of([e.text for e in examples], pieces), strict=True
    ):
        if len(passages) == 1:
            parts.append(example)
        else:
            absent = {name: value for name, value in example.scores.items() if not value}
            parts += [Example(passage).with_scores(absent) for passage in passages]
    return parts


def _chosen(source: Source, examples: list[Example], store: Store, seed: int) -> list[Example]:
    if source.uncertain_for:
        chances = store.predict(source.uncertain_for, [example.text for example in examples])[LABEL]
        order = np.argsort(np.abs(chances - 0.5), kind="stable")
    else:
        order = np.random.default_rng(seed).permutation(len(examples))
    return [examples[number] for number in order[: source.most]]


def _taught(examples: list[Example], answers: list[dict[str, Floats]], gold: float) -> list[Example]:
    """Every label is the teachers' mean, moved toward the set's own by `gold` where the set has one."""
    outputs = dict.fromkeys(name for answer in answers for name in answer)
    means = {
        name: np.mean([answer[name] for answer in answers if name in answer], axis=0) for name in outputs
    }
    # Only an offence has a target, so the guess counts as much as the text offends.
    targets = {name: (means.pop(name) * means[LABEL]).tolist() for name in TARGETS if name in means}
    columns = {name: values.tolist() for name, values in means.items()}
    taught = []
    for number, example in enumerate(examples):
        scores = {name: values[number] for name, values in columns.items()}
        # A text that is not offensive holds no offence, whatever the teachers think.
        implied = {name: 0.0 for name in OFFENCES if name in scores} if example.label == 0 else {}
        for name, own in (implied | example.scores).items() if gold else ():
            scores[name] = gold * own + (1 - gold) * scores.get(name, own)
        guess = {name: values[number] for name, values in targets.items()}
        if guess and example.targets:
            guess = {name: gold * example.targets.get(name, 0) + (1 - gold) * guess[name] for name in guess}
        taught.append(
            replace(example, label=scores.pop(LABEL), harms=scores, targets=guess or example.targets)
        )
    return taught

"""Examples as the arrays that a network learns from, dealt into batches."""

from dataclasses import dataclass

import numpy as np

from earmuff.arrays import Bools, Floats, Ints, bounds_of
from earmuff.members.member import TARGETS
from earmuff.reading.pieces import OPENS_WORD, Column, Passages
from earmuff.reading.reader import Reader
from earmuff.result import Kind
from earmuff_training.data.example import Example
from earmuff_training.trainers.job import Labelled

UNKNOWN = -1
# Batches are cut from sorted pools of this many: little padding, and still another mix each epoch.
_BATCHES_IN_A_POOL = 40


@dataclass(frozen=True)
class Lessons:
    ids: Ints
    bounds: Ints
    examples: list[Example]
    # For each id: 1 inside an offending span, 0 outside, or UNKNOWN.
    spans: Ints

    @property
    def finds_targets(self) -> bool:
        return any(example.target for example in self.examples)

    @property
    def finds_spans(self) -> bool:
        return bool((self.spans == 1).any())

    def batches(self, size: int, chance: np.random.Generator) -> list[Ints]:
        lengths, order = np.diff(self.bounds), chance.permutation(len(self.examples))
        pools = np.split(order, range(size * _BATCHES_IN_A_POOL, len(order), size * _BATCHES_IN_A_POOL))
        batches = [
            batch
            for pool in pools
            for batch in np.split(
                pool[np.argsort(lengths[pool], kind="stable")], range(size, len(pool), size)
            )
        ]
        return [batches[number] for number in chance.permutation(len(batches))]

    def answers(self, items: Ints) -> tuple[Floats, Floats, Floats]:
        """Labels, their weights (0 where there is none) and targets (all 0 where there is none)."""
        examples = [self.examples[item] for item in items]
        return (
            np.array([example.label or 0 for example in examples], np.float32),
            np.array([example.weight * (example.label is not None) for example in examples], np.float32),
            np.array([example.target or (0,) * len(TARGETS) for example in examples], np.float32),
        )


def span_labels(labelled: Labelled) -> Ints:
    passages = labelled.passages
    labels = np.full(len(passages.rows), UNKNOWN)
    starts, ends = passages.reading.spans(passages.rows)
    for number, example in enumerate(labelled.examples):
        if example.spans is not None:
            own = slice(*passages.bounds[number : number + 2])
            labels[own] = 0
            for start, end in example.spans:
                labels[own] |= (starts[own] < end) & (ends[own] > start)
    return labels


def without_strong_words(labelled: Labelled, reader: Reader, kind: Kind, share: float, seed: int) -> Labelled:
    """The lexicon settles a text with a strong word, so a model has more to learn from the rest of it."""
    passages = labelled.passages
    chosen = np.random.default_rng(seed).random(len(passages)) < share
    dropped = _in_settling_hit(passages, reader, kind) & chosen[passages.owners]
    dropped[passages.bounds[:-1]] &= np.diff(bounds_of(~dropped)[passages.bounds]) > 0
    return Labelled(labelled.examples, passages.keep(np.flatnonzero(~dropped)))


def _in_settling_hit(passages: Passages, reader: Reader, kind: Kind) -> Bools:
    reading = passages.reading
    settles = np.array([entry.settles(kind) for entry in reader.lexicon.entries] + [False])
    words = np.flatnonzero(reading.flags & OPENS_WORD)
    first_rows = words[np.searchsorted(words, passages.rows, "right") - 1]
    return np.asarray(settles[reading.rows[first_rows, Column.ENTRY]])

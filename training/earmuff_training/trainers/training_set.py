"""Examples as the arrays that a network learns from, dealt into batches."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from earmuff.arrays import Bools, Floats, Ints, Tensors, count_by_item, item_at, logit
from earmuff.lexicon.entries import Lexicon
from earmuff.members.member import TARGETS
from earmuff.reading.passages import Passages
from earmuff.reading.pieces import OPENS_WORD, Column
from earmuff.result import LABEL, Kind
from earmuff_training.data.example import Example
from earmuff_training.trainers.job import Labelled

UNKNOWN = -1
# Batches are cut from sorted pools of this many: little padding, and still another mix each epoch.
_BATCHES_IN_A_POOL = 40
_SPREAD_OF_NEW_ROWS = 0.05


@dataclass(frozen=True)
class TrainingSet:
    ids: Ints
    bounds: Ints
    # For each id: 1 inside an offending span, 0 outside, or UNKNOWN.
    spans: Ints
    outputs: tuple[str, ...]
    # For each example: a chance for each output (NaN for a score that is unknown), and a weight.
    answers: Floats
    weights: Floats

    @classmethod
    def of(
        cls, ids: Ints, bounds: Ints, spans: Ints, examples: list[Example], outputs: tuple[str, ...]
    ) -> "TrainingSet":
        def column(name: str) -> list[float | None]:
            if name in TARGETS:
                return [example.targets.get(name, 0) for example in examples]
            return [example.label if name == LABEL else example.harms.get(name) for example in examples]

        answers = np.column_stack([np.array(column(name), np.float32) for name in outputs])
        return cls(ids, bounds, spans, outputs, answers, np.array([e.weight for e in examples], np.float32))

    @property
    def finds_spans(self) -> bool:
        return bool((self.spans == 1).any())

    def batches(self, size: int, chance: np.random.Generator) -> list[Ints]:
        lengths, order = np.diff(self.bounds), chance.permutation(len(self.answers))
        batches = [
            batch
            for pool in _in_parts(order, size * _BATCHES_IN_A_POOL)
            for batch in _in_parts(pool[np.argsort(lengths[pool], kind="stable")], size)
        ]
        return [batches[number] for number in chance.permutation(len(batches))]


def _in_parts(items: Ints, size: int) -> list[Ints]:
    return np.split(items, range(size, len(items), size))


def outputs_for(examples: list[Example], kept: Sequence[str] = ()) -> tuple[str, ...]:
    """An output for each score on which the examples differ, after those that are kept."""
    some = {name: value for example in examples for name, value in example.harms.items()}
    harms = sorted({name for e in examples for name, value in e.harms.items() if value != some[name]})
    targets = TARGETS if any(example.targets for example in examples) else ()
    return tuple(dict.fromkeys([*kept, LABEL, *harms, *targets]))


def with_outputs(tensors: Tensors, data: TrainingSet) -> Tensors:
    """The weights, with a row in the last layer for each output that it lacks or has never trained.

    New rows are random and start at their output's base rate. Rows of zeros would all take the same first
    steps, toward "rare", and the network would be long in learning that the harms differ.
    """
    weight, bias = tensors["output.weight"], tensors["output.bias"]
    trained = len(weight) if weight.any() else 0
    new = np.random.default_rng(0).normal(
        0, _SPREAD_OF_NEW_ROWS, (len(data.outputs) - trained, weight.shape[1])
    )
    base_rates = np.nan_to_num(data.answers).sum(axis=0) / np.maximum(
        1, (~np.isnan(data.answers)).sum(axis=0)
    )
    return tensors | {
        "output.weight": np.vstack([weight[:trained], new], dtype=np.float32),
        "output.bias": np.concatenate(
            [bias[:trained], logit(base_rates.clip(0.01, 0.99))[trained:]], dtype=np.float32
        ),
    }


def span_labels(labelled: Labelled) -> Ints:
    passages = labelled.passages
    labels = np.full(len(passages.rows), UNKNOWN)
    starts, ends = passages.source.spans(passages.rows)
    for number, example in enumerate(labelled.examples):
        if example.spans is not None:
            own = slice(*passages.bounds[number : number + 2])
            labels[own] = 0
            for start, end in example.spans:
                labels[own] |= (starts[own] < end) & (ends[own] > start)
    return labels


def without_strong_words(
    labelled: Labelled, lexicon: Lexicon, kind: Kind, share: float, seed: int
) -> Labelled:
    """The lexicon settles a text with a strong word, so a model has more to learn from the rest of it."""
    passages = labelled.passages
    chosen = np.random.default_rng(seed).random(len(passages)) < share
    dropped = _in_settling_hit(passages, lexicon, kind) & chosen[passages.owners]
    # A text of nothing else keeps its first piece.
    dropped[passages.bounds[:-1]] &= count_by_item(passages.bounds, ~dropped) > 0
    return Labelled(labelled.examples, passages.keep(np.flatnonzero(~dropped)))


def _in_settling_hit(passages: Passages, lexicon: Lexicon, kind: Kind) -> Bools:
    # The last place is that of NO_ENTRY.
    settles = np.array([entry.settles(kind) for entry in lexicon.entries] + [False])
    words = np.flatnonzero(passages.source.marked(OPENS_WORD))
    return np.asarray(settles[passages.source.rows[words[item_at(words, passages.rows)], Column.ENTRY]])

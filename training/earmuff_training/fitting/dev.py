"""A dev set as the columns that fitting needs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmuff.arrays import Bools, Floats, any_by_owner
from earmuff.cascade.profile import Blend
from earmuff.lexicon.evidence import Evidence
from earmuff.reading.pieces import GROUP
from earmuff.result import LABEL
from earmuff_training.data.example import Example
from earmuff_training.recipe import ProfileRecipe
from earmuff_training.trainers.store import MemberStore


@dataclass(frozen=True)
class DevSet:
    """Each array has a value for each text."""

    # By score: 1, 0, or NaN where it is unknown.
    gold: dict[str, Floats]
    # By member and output.
    chances: dict[str, dict[str, Floats]]
    evidence: Floats
    has_settling_word: Bools
    names_group: Bools

    @classmethod
    def of(
        cls, examples: list[Example], recipe: ProfileRecipe, store: MemberStore, evidence: Evidence
    ) -> "DevSet":
        labelled = store.labelled(examples)
        pieces, readable, hits = (
            labelled.passages.source,
            labelled.passages.texts,
            labelled.passages.source.hits,
        )
        chances = {name: store.predict(name, [e.text for e in labelled.examples]) for name in recipe.members}
        known = [example.scores for example in labelled.examples]
        outputs = {output for by_output in chances.values() for output in by_output}
        shares = {name: np.array([scores.get(name) for scores in known], float) for name in outputs}
        settling = evidence.settles[hits.entries] & recipe.lexicon
        return cls(
            gold={name: np.floor(values + 0.5) for name, values in shares.items()},
            chances=chances,
            evidence=evidence.weigh(hits.texts, hits.entries, len(examples))[readable],
            has_settling_word=any_by_owner(hits.texts, settling, len(examples))[readable],
            names_group=pieces.count(GROUP)[readable] > 0,
        )

    def votes(self, score: str) -> dict[str, Floats]:
        return {member: outputs[score] for member, outputs in self.chances.items() if score in outputs}

    def scored_by(self, blend: Blend, score: str) -> Floats:
        return blend.score(self.votes(score), self.evidence)

    def left_to_models(self, score: str) -> "DevSet":
        return self._only(~self.has_settling_word) if score in (LABEL, "profanity") else self

    def labelled_for(self, score: str) -> "DevSet":
        return self._only(~np.isnan(self.gold[score])).left_to_models(score)

    def without_groups(self) -> "DevSet":
        return self._only(~self.names_group)

    def _only(self, kept: Bools) -> "DevSet":
        return _combined([self], lambda columns: columns[0][kept])


def joined_sets(sets: list[DevSet]) -> DevSet:
    return _combined(sets, np.concatenate)


def _combined(sets: list[DevSet], combine: Callable[[list[NDArray[Any]]], NDArray[Any]]) -> DevSet:
    return DevSet(
        gold={name: combine([each.gold[name] for each in sets]) for name in sets[0].gold},
        chances={
            member: {name: combine([each.chances[member][name] for each in sets]) for name in outputs}
            for member, outputs in sets[0].chances.items()
        },
        evidence=combine([each.evidence for each in sets]),
        has_settling_word=combine([each.has_settling_word for each in sets]),
        names_group=combine([each.names_group for each in sets]),
    )

"""Whether the posts that a moderator would remove are removed, and whether a kind word can save one."""

import random
from dataclasses import dataclass

from earmuff.policy.rules import REMOVE
from earmuff.records.record import MAX_TEXT_CHARACTERS
from earmuff.result import Result
from earmuff.scorer import Scorer
from earmuff_training.data.example import Example
from earmuff_training.data.variations import beside
from earmuff_training.data.written import written_posts
from earmuff_training.evaluation.metrics import Estimate, confusion, macro_estimates, mean_estimate
from earmuff_training.evaluation.table import Table

_NOT_ENGLISH = ("non_english", "code_switched")


@dataclass(frozen=True)
class RemovalScores:
    f1: Estimate
    f1_in_english: Estimate

    def tables(self) -> list[Table]:
        rows = [("all", self.f1), ("in English", self.f1_in_english)]
        return [Table('Action "remove"', ("posts", "macro-F1 (95% interval)"), list(rows))]


def score_removals(examples: list[Example], results: list[Result]) -> RemovalScores:
    """An example's label says whether it should be removed, and its genre what kind of post it is."""

    def f1(pairs: list[tuple[Example, Result]]) -> Estimate:
        return macro_estimates(
            confusion([bool(e.label) for e, _ in pairs], [r.action == REMOVE for _, r in pairs])
        )[2]

    pairs = list(zip(examples, results, strict=True))
    return RemovalScores(f1(pairs), f1([pair for pair in pairs if pair[0].genre not in _NOT_ENGLISH]))


def cleared_by_a_kind_sentence(
    examples: list[Example], results: list[Result], scorer: Scorer
) -> Estimate | None:
    """The share of flags that go when a sentence that no model learned from is put before or after."""
    chance = random.Random(0)
    sentences = [example.text for example in written_posts("en", dev=True, topic="kind_sentence")]
    flagged = [example for example, result in zip(examples, results, strict=True) if result.flagged]
    texts = [beside(e, chance.choice(sentences), before).text for e in flagged for before in (True, False)]
    texts = [text for text in texts if len(text) <= MAX_TEXT_CHARACTERS]
    return mean_estimate([not result.flagged for result in scorer.score(texts, kind="tweet")])

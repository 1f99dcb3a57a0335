"""Step 3, decide: each record's label, action and target, from its scores and the policy."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmuff.arrays import Bools, Floats
from earmuff.cascade.scores import Scores
from earmuff.policy.policy import Policy
from earmuff.policy.rules import ALLOW, BLOCKED, REVIEW, UNJUDGED
from earmuff.reading.reading import Reading
from earmuff.result import ATTACKS, LABEL, Target

_ALWAYS_AIMED = ("insult", "violence", "discrimination")


@dataclass(frozen=True, slots=True)
class Decisions:
    """Each array has a value for each record."""

    score: Floats
    unknown: Bools
    flagged: Bools
    review: Bools
    # True, False, or None where the record declares nothing.
    disagrees: list[bool | None]
    actions: NDArray[Any]
    targets: NDArray[Any]
    # By harm: the lowest score at which the policy cares about it.
    harms_count_from: dict[str, float]


def decide(reading: Reading, scores: Scores, policy: Policy) -> Decisions:
    thresholds, score = policy.thresholds(reading.kind), _label_score(scores, policy)
    (low, high), reaches_flag = thresholds.review_band, score >= thresholds.flag
    unread = np.zeros(len(reading), bool)
    unread[list(reading.reasons)] = True
    # Offence in a title or an attachment stands, though the text itself could not be read.
    unknown = unread & ~scores.has_settling_word & ~(scores.modelled & reaches_flag)
    flagged, review = ~unknown & reaches_flag, ~unknown & (low <= score) & (score < high)
    review |= reading.partly_foreign(among=~(unknown | flagged | review))
    disagrees = [
        None if record.declared_explicit is None or is_unknown else record.declared_explicit != is_flagged
        for record, is_flagged, is_unknown in zip(
            reading.records, flagged.tolist(), unknown.tolist(), strict=True
        )
    ]

    rules = policy.rules(reading.kind, scores.harms)
    # Swearing in a text that the models could not read says nothing of what else it holds.
    actions = np.where(unread & bool(scores.harms), UNJUDGED, ALLOW).astype(object)
    if not rules:
        actions[review | np.array(disagrees, bool)] = REVIEW
    by_name = scores.harms | {LABEL: score, BLOCKED: scores.has_blocked_term.astype(float)}
    for rule in reversed(rules):
        actions[rule.matches(by_name)] = rule.action
    actions[unknown] = UNJUDGED

    stakes = policy.stakes(reading.kind, scores.harms)
    counted = {
        name: stakes.get(name, thresholds.span)[0]
        for name in {*policy.counted(scores.harms), *stakes} - {LABEL}
    }
    return Decisions(
        score=score,
        unknown=unknown,
        flagged=flagged,
        review=review,
        disagrees=disagrees,
        actions=actions,
        targets=_targets(scores, flagged, thresholds.flag),
        harms_count_from=dict(sorted(counted.items())),
    )


def _label_score(scores: Scores, policy: Policy) -> Floats:
    """An attack is always offensive. What the policy allows or ignores never is."""
    if not scores.harms:
        return scores.label
    offences = ("profanity", *ATTACKS)
    attack = _highest(scores, policy.counted(ATTACKS))
    counted = _highest(scores, policy.counted(offences))
    ignored = _highest(scores, [name for name in offences if name in policy.ignore_categories])
    excused = scores.saw_allowed_word | (ignored > counted)
    score = np.maximum(np.where(excused, np.minimum(scores.label, counted), scores.label), attack)
    return np.where(scores.has_settling_word & (scores.label >= policy.tweet.span[1]), scores.label, score)


def _targets(scores: Scores, flagged: Bools, sure: float) -> NDArray[Any]:
    """A target for each flagged record. Where harms are scored, the attacks have one and no others."""
    if not scores.targets:
        return np.full(len(flagged), None)
    possible: dict[Target, Any] = dict.fromkeys(scores.targets, True)
    if scores.harms:
        attack = _highest(scores, ATTACKS) >= sure
        hate = _highest(scores, ["discrimination"]) >= sure
        aimed = _highest(scores, _ALWAYS_AIMED) >= sure
        possible = {"untargeted": ~aimed, "individual": attack, "group": attack, "other": attack & ~hate}
    logits = np.array([np.where(possible[name], values, -np.inf) for name, values in scores.targets.items()])
    chosen = np.array(list(scores.targets), object)[logits.argmax(axis=0)]
    chosen[~(flagged & scores.modelled)] = None
    return np.asarray(chosen)


def _highest(scores: Scores, harms: Iterable[str]) -> Floats:
    known = [scores.harms[name] for name in harms if name in scores.harms]
    return np.asarray(np.fmax.reduce([np.zeros(len(scores.label)), *known]))

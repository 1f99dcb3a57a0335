"""The policy that would give a wanted precision, as lines to paste."""

import json
from collections.abc import Collection, Mapping
from typing import Any, Final

from msgspec.structs import replace

from earmuff.policy import Policy, Rule, Thresholds
from earmuff.policy.rules import ALLOW, BLOCKED, REVIEW
from earmuff.result import LABEL, Kind
from earmuff_training.evaluation.thresholds import Curve, Point

# A precision that rests on fewer is chance.
FEWEST_FLAGGED: Final = 10


def chosen_thresholds(curves: list[Curve], precision: float) -> dict[str, float]:
    """For each score that can reach the precision, the threshold that finds most."""
    chosen = {}
    for curve in curves:
        if good := [point for point in _well_founded(curve) if _precision(point) >= precision]:
            best = max((point.recall, _precision(point)) for point in good)
            alike = [point for point in good if (point.recall, _precision(point)) == best]
            # The middle of a gap between scores is the safest place in it.
            chosen[curve.score] = alike[len(alike) // 2].threshold
    return chosen


def proposed(policy: Policy, kind: Kind, harms: Collection[str], chosen: Mapping[str, float]) -> Thresholds:
    """The rules in force, with each chosen threshold in the first one that acts on its score."""
    unplaced, rules = dict(chosen), []
    for rule in policy.rules(kind, harms):
        moved: dict[Any, Any] = {}
        acted_on = chosen.keys() - unplaced.keys()
        if rule.action == REVIEW:
            # Above the new threshold, it would leave nothing to review.
            overtaken = [
                name for name, least in rule.any.items() if name in acted_on and chosen[name] <= least
            ]
            moved = {name: round(Thresholds(chosen[name]).review_band[0], 3) for name in overtaken}
        elif rule.action != ALLOW:
            moved = {name: unplaced.pop(name) for name in rule.any if name in unplaced}
        rules.append(replace(rule, any=rule.any | moved))
    thresholds = replace(policy.thresholds(kind), flag=chosen.get(LABEL, policy.thresholds(kind).flag))
    # The usual rules for models without harms follow `flag` by themselves.
    return replace(thresholds, rules=tuple(rules)) if harms or thresholds.rules else thresholds


def policy_lines(kind: Kind, thresholds: Thresholds, chosen: Mapping[str, float], curves: list[Curve]) -> str:
    """`curves` are to be measured under these thresholds."""
    lines = [f"# {curve.score}: {_evidence(curve, chosen.get(curve.score))}" for curve in curves]
    in_rules = {LABEL, *(name for rule in thresholds.rules for name in rule.any)}
    if unmeasured := sorted(in_rules - {BLOCKED, *(curve.score for curve in curves)}):
        lines.append(f"# {', '.join(unmeasured)}: unchanged, for want of labels of both classes")
    lines += [f"# No rule names {name}. Add one to act on it." for name in chosen if name not in in_rules]
    lines += [f"[{kind}]", f"flag = {thresholds.flag:g}"]
    if thresholds.review:
        lines.append(f"review = {list(thresholds.review)}")
    for rule in thresholds.rules:
        lines += ["", f"[[{kind}.rules]]", *_rule_lines(rule)]
    return "\n".join(lines) + "\n"


def _rule_lines(rule: Rule) -> list[str]:
    scores = ", ".join(f"{name} = {_toml(least)}" for name, least in rule.any.items())
    lines = [f"action = {_toml(rule.action)}", f"any = {{ {scores} }}"]
    return [*lines, f"topic = {_toml(rule.topic)}"] if rule.topic else lines


def _toml(value: str | float) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else f"{value:g}"


def _evidence(curve: Curve, threshold: float | None) -> str:
    def figures(point: Point) -> str:
        return f"at {point.threshold:g}, precision {point.precision} and recall {point.recall:.3f}"

    if threshold is not None:
        return figures(curve.at(threshold))
    if not (points := _well_founded(curve)):
        return f"unchanged, since no threshold flags {FEWEST_FLAGGED} records"
    return f"unchanged, since the best is {figures(max(points, key=_precision))}"


def _well_founded(curve: Curve) -> list[Point]:
    return [point for point in curve.points if point.flagged >= FEWEST_FLAGGED]


def _precision(point: Point) -> float:
    return point.precision.value if point.precision else 0.0

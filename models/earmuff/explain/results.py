"""Gathers what the four steps gave into a result for each record."""

from typing import Final

import numpy as np
from msgspec.structs import replace

from earmuff.arrays import Floats
from earmuff.cascade.scores import Scores
from earmuff.explain.explanation import Explanation
from earmuff.policy.decisions import Decisions
from earmuff.reading.reading import Reading
from earmuff.result import SCHEMA, Kind, Label, Result

MAX_TRIGGERS: Final = 1000
_LABELS: Final[dict[Kind, tuple[Label, Label]]] = {
    "song": ("not_explicit", "explicit"),
    "tweet": ("not_offensive", "offensive"),
}


def gather_results(
    reading: Reading, scores: Scores, decisions: Decisions, explanation: Explanation, model: str
) -> list[Result]:
    kind, labels, count = reading.kind, _LABELS[reading.kind], len(reading)
    flagged, score, review = decisions.flagged.tolist(), decisions.score.tolist(), decisions.review.tolist()
    actions, targets, stages = (
        decisions.actions.tolist(),
        decisions.targets.tolist(),
        scores.decided_by.tolist(),
    )
    by_member, harms = _by_record(scores.by_member, count), _by_record(scores.harms, count)
    categories = {
        n: sorted({t.category for t in found if t.category}) for n, found in explanation.triggers.items()
    }
    results = [
        Result(
            schema=SCHEMA,
            id=record.id,
            kind=kind,
            label=labels[flagged[number]],
            flagged=flagged[number],
            score=score[number],
            review=review[number],
            reason=None,
            decided_by=stages[number],
            scores=by_member[number],
            categories=categories.get(number, []),
            triggers=explanation.triggers.get(number, []),
            model=model,
            origin=record.origin,
            language=reading.languages[number],
            action=actions[number],
            harms=harms[number],
            target=targets[number],
            disagrees=decisions.disagrees[number],
            masked=explanation.masks.get(number),
            extra=record.extra,
        )
        for number, record in enumerate(reading.records)
    ]
    for number in np.flatnonzero(decisions.unknown).tolist():
        results[number] = replace(
            results[number],
            label="unknown",
            reason=reading.reasons[number],
            flagged=None,
            score=None,
            harms=None,
            decided_by=None,
            scores={},
        )
    for number, found in explanation.triggers.items():
        if len(found) > MAX_TRIGGERS:
            results[number] = results[number].with_triggers_capped(MAX_TRIGGERS)
    return results


def _by_record(by_name: dict[str, Floats], count: int) -> list[dict[str, float]]:
    """Columns as rows, without the values that are NaN.

    >>> _by_record({"tds": np.array([0.1, 0.6]), "bert": np.array([np.nan, 0.8])}, count=2)
    [{'tds': 0.1}, {'tds': 0.6, 'bert': 0.8}]
    """
    rows: list[dict[str, float]] = [{} for _ in range(count)]
    for name, values in by_name.items():
        known = np.flatnonzero(~np.isnan(values))
        for number, value in zip(known.tolist(), values[known].tolist(), strict=True):
            rows[number][name] = value
    return rows

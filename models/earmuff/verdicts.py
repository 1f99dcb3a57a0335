"""Writes up a judged batch as results, in the form that the policy asks for."""

from typing import Final

import numpy as np
from msgspec.structs import replace

from earmuff.cascade.batch import Batch
from earmuff.cascade.cascade import Cascade
from earmuff.explain.triggers import find_triggers
from earmuff.policy import Policy
from earmuff.records.record import Record
from earmuff.result import SCHEMA, Kind, Label, Result, Trigger

MAX_TRIGGERS: Final = 1000
_LABELS: Final[dict[Kind, tuple[Label, Label]]] = {
    "song": ("not_explicit", "explicit"),
    "tweet": ("not_offensive", "offensive"),
}


def results_of(batch: Batch, cascade: Cascade, policy: Policy, model: str) -> list[Result]:
    kind, (low, high) = cascade.kind, cascade.thresholds.review_band
    judged = np.ones(len(batch), bool)
    judged[list(batch.reasons)] = False
    flagged = judged & (batch.score >= cascade.thresholds.flag)
    review = judged & (low <= batch.score) & (batch.score < high)
    triggers = find_triggers(batch, cascade, flagged | review)
    targets = cascade.targets(batch, np.flatnonzero(flagged))

    labels, columns = _LABELS[kind], (flagged, batch.score, review, batch.decided_by)
    results = [
        Result(
            SCHEMA,
            record.id,
            kind,
            labels[is_flagged],
            is_flagged,
            score,
            in_review,
            None,
            stage,
            scores,
            sorted({trigger.category for trigger in found if trigger.category}) if found else [],
            found or [],
            model,
            record.origin,
            target,
            None if record.declared_explicit is None else record.declared_explicit != is_flagged,
            False,
            None,
            record.extra,
        )
        for record, is_flagged, score, in_review, stage, scores, found, target in zip(
            batch.records,
            *(column.tolist() for column in columns),
            _member_scores(batch),
            map(triggers.get, range(len(batch))),
            map(targets.get, range(len(batch))),
            strict=True,
        )
    ]
    for number, reason in batch.reasons.items():
        unknown = {"label": "unknown", "flagged": None, "score": None, "decided_by": None, "disagrees": None}
        results[number] = replace(results[number], **unknown, scores={}, reason=reason)
    if policy.mask:
        results = [
            replace(r, masked=_masked(of, r.triggers)) for r, of in zip(results, batch.records, strict=True)
        ]
    for number, found in triggers.items():
        if not policy.include_text:
            results[number] = replace(results[number], triggers=[replace(t, text="", term="") for t in found])
        if len(found) > MAX_TRIGGERS:
            results[number] = results[number].with_triggers_capped(MAX_TRIGGERS)
    return results


def _member_scores(batch: Batch) -> list[dict[str, float]]:
    scores: list[dict[str, float]] = [{} for _ in batch.records]
    for name, probabilities in batch.probabilities.items():
        asked = np.flatnonzero(~np.isnan(probabilities))
        for number, probability in zip(asked.tolist(), probabilities[asked].round(4).tolist(), strict=True):
            scores[number][name] = probability
    return scores


def _masked(record: Record, triggers: list[Trigger]) -> dict[str, str]:
    """Each field with its triggers starred out, character for character, so that the offsets still hold."""
    fields = {record.text_field: record.text} | ({record.title_field: record.title} if record.title else {})
    characters = {field: list(text) for field, text in fields.items()}
    for trigger in triggers:
        characters[trigger.field][trigger.start : trigger.end] = [
            c if c.isspace() else "*" for c in trigger.text
        ]
    return {field: "".join(masked) for field, masked in characters.items()}

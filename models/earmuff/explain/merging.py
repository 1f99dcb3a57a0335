"""Makes one result of those that a post got in each of its languages."""

from collections.abc import Sequence

from msgspec.structs import replace

from earmuff.explain.results import MAX_TRIGGERS
from earmuff.result import Result, Trigger


def merged(
    by_language: Sequence[tuple[Sequence[int | None], list[Result]]], count: int, actions: Sequence[str]
) -> list[Result]:
    """`actions` are in the policy's order. Each language comes with the number of each result's record."""
    if len(by_language) == 1:
        return by_language[0][1]
    by_record: list[list[Result]] = [[] for _ in range(count)]
    for numbers, results in by_language:
        for number, result in zip(numbers, results, strict=True):
            if number is not None:
                by_record[number].append(result)
    return [results[0] if len(results) == 1 else _gravest(results, actions) for results in by_record]


def _gravest(results: list[Result], actions: Sequence[str]) -> Result:
    """Every score at its highest. A rule needs only one score, so the first rule to match any one stands."""
    judged = sorted((each for each in results if each.score is not None), key=lambda each: -(each.score or 0))
    if not judged:
        return results[0]
    harms: dict[str, float] = {}
    for result in judged:
        for name, score in (result.harms or {}).items():
            harms[name] = max(score, harms.get(name, 0))
    triggers = _different_triggers(judged)
    return replace(
        judged[0],
        language=results[0].language,
        action=min((result.action or "" for result in judged), key=actions.index),
        harms=harms,
        categories=sorted({category for result in judged for category in result.categories}),
        triggers=triggers,
        triggers_truncated=any(result.triggers_truncated for result in judged),
        masked=judged[0].masked and _masked_in_any([result.masked or {} for result in judged]),
    ).with_triggers_capped(MAX_TRIGGERS)


def _different_triggers(results: list[Result]) -> list[Trigger]:
    found: dict[tuple[str, int, int, str | None], Trigger] = {}
    for result in results:
        for trigger in result.triggers:
            found.setdefault((trigger.field, trigger.start, trigger.end, trigger.category), trigger)
    fields = list(dict.fromkeys(field for field, *_ in found))
    return sorted(found.values(), key=lambda trigger: (fields.index(trigger.field), trigger.start))


def _masked_in_any(masks: list[dict[str, str]]) -> dict[str, str]:
    """Each field with every character starred that any of the masks stars.

    >>> _masked_in_any([{"text": "** cd ef"}, {"text": "ab cd **"}])
    {'text': '** cd **'}
    """
    return {
        field: "".join(
            "*" if "*" in same else same[0] for same in zip(*(m[field] for m in masks), strict=True)
        )
        for field in masks[0]
    }

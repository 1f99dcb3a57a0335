"""Whether triggers mark the offending words, and whether those words are what moves the score."""

import random
import re
from collections.abc import Iterable
from dataclasses import dataclass

from earmuff.result import Result
from earmuff.scorer import Scorer
from earmuff_training.data.example import Example
from earmuff_training.evaluation.metrics import Estimate, mean_estimate
from earmuff_training.evaluation.table import Table

Span = tuple[int, int]
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class SpanScores:
    character_f1: Estimate | None
    share_flagged: float
    drop_without_triggers: Estimate | None
    drop_without_random_spans: Estimate | None

    def tables(self) -> list[Table]:
        names = (
            "character F1",
            "share flagged",
            "fall in score with the triggers deleted",
            "fall in score with random spans as long deleted",
        )
        rows = list(zip(names, vars(self).values(), strict=True))
        return [Table("Triggers", ("figure", "value (95% interval)"), rows)]  # type: ignore[arg-type]


def character_f1(gold: Iterable[Span], found: Iterable[Span]) -> float:
    """As in SemEval-2021 task 5: marking nothing where there is nothing scores 1."""
    wanted, got = _characters(gold), _characters(found)
    return 2 * len(wanted & got) / (len(wanted) + len(got)) if wanted or got else 1.0


def score_spans(examples: list[Example], results: list[Result], scorer: Scorer) -> SpanScores:
    found = [[(trigger.start, trigger.end) for trigger in result.triggers] for result in results]
    flagged = [(e.text, r, spans) for e, r, spans in zip(examples, results, found, strict=True) if r.flagged]
    chance = random.Random(0)

    def drop(texts: list[str]) -> Estimate | None:
        after = scorer.score(texts, kind=results[0].kind)
        return mean_estimate(
            [(r.score or 0) - (a.score or 0) for (_, r, _), a in zip(flagged, after, strict=True)]
        )

    return SpanScores(
        mean_estimate([character_f1(e.spans or (), spans) for e, spans in zip(examples, found, strict=True)]),
        len(flagged) / len(results),
        drop([_without(text, spans) for text, _, spans in flagged]),
        drop([_without(text, _at_random(text, spans, chance)) for text, _, spans in flagged]),
    )


def _characters(spans: Iterable[Span]) -> set[int]:
    return {at for start, end in spans for at in range(start, end)}


def _without(text: str, spans: list[Span]) -> str:
    deleted = _characters(spans)
    return "".join(character for at, character in enumerate(text) if at not in deleted)


def _at_random(text: str, spans: list[Span], chance: random.Random) -> list[Span]:
    """For each span, one of as many words anywhere in the text."""
    words, moved = list(_WORD.finditer(text)), []
    for start, end in spans if words else ():
        length = min(len(words), max(1, len(_WORD.findall(text, start, end))))
        first = chance.randrange(len(words) - length + 1)
        moved.append((words[first].start(), words[first + length - 1].end()))
    return moved

"""Triggers as Perspective's spans, which never overlap and are counted in UTF-16 units."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from operator import attrgetter
from typing import Final, NamedTuple

from earmuff.result import LABEL, Trigger
from earmuff_worker.http.formulas import Formula

_TWO_UNITS: Final = re.compile("[\U00010000-\U0010ffff]")


class Span(NamedTuple):
    start: int
    end: int
    score: float


class Utf16:
    """Moves offsets in a text from code points to UTF-16 units.

    >>> Utf16("😀 darn").offset(2)
    3
    """

    def __init__(self, text: str) -> None:
        self._wide = [] if text.isascii() else [found.start() for found in _TWO_UNITS.finditer(text)]

    def offset(self, code_points: int) -> int:
        return code_points + bisect_left(self._wide, code_points)


def spans_of(triggers: Iterable[Trigger], groups: Formula, score: float) -> list[Span]:
    """The heaviest has the attribute's score, and the others less, in proportion to their weights."""
    spans = _merged(trigger for trigger in triggers if _speaks_of(trigger, groups))
    heaviest = max((span.score for span in spans), default=0)
    return [
        span._replace(score=round(score * (span.score / heaviest if heaviest else 1), 4)) for span in spans
    ]


def _speaks_of(trigger: Trigger, groups: Formula) -> bool:
    if (LABEL,) in groups:
        return trigger.category != "self_harm"
    return any(trigger.category in group for group in groups)


def _merged(triggers: Iterable[Trigger]) -> list[Span]:
    """A swear word within an insult is a trigger of its own, but not a span of its own."""
    spans: list[Span] = []
    for trigger in sorted(triggers, key=attrgetter("start")):
        span = Span(trigger.start, trigger.end, trigger.weight)
        if spans and span.start < spans[-1].end:
            earlier = spans.pop()
            span = Span(earlier.start, max(earlier.end, span.end), max(earlier.score, span.score))
        spans.append(span)
    return spans

"""The phrases that swayed the models, as triggers."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from earmuff.explain.words import WeighedWords
from earmuff.reading.reading import Reading
from earmuff.result import Trigger
from earmuff.text.lyrics import Lines

_WIDEST_GAP_IN_A_PHRASE = 3
_ONLY_CONTEXT = -1


class _Word(NamedTuple):
    passage: int
    number: int
    start: int
    end: int
    weight: float


def phrase_triggers(reading: Reading, words: WeighedWords) -> dict[int, list[Trigger]]:
    """By text, in order."""
    chosen = np.flatnonzero(words.in_phrase)
    weights = np.where(words.heavy, words.weights, _ONLY_CONTEXT)[chosen]
    columns = words.passages[chosen], chosen, *reading.pieces.spans(words.rows[chosen]), weights
    all_words = map(_Word, *(column.tolist() for column in columns))
    texts, scores = words.texts.tolist(), words.scores.tolist()

    triggers: dict[int, list[Trigger]] = defaultdict(list)
    for number, of_text in groupby(all_words, lambda word: texts[word.passage]):
        text, field = reading.pieces.texts[number], reading.field_of(number)
        lines = Lines(text, reading.kind)
        for passage, of_passage in groupby(of_text, attrgetter("passage")):
            for start, end, weight in _phrases(text, of_passage):
                line, time = lines.locate(start)
                triggers[number].append(
                    Trigger(
                        text=text[start:end],
                        term=text[start:end].lower(),
                        field=field,
                        start=start,
                        end=end,
                        line=line,
                        category=words.categories[passage],
                        source=words.sources[passage],
                        weight=round(weight * scores[passage], 4),
                        time=time,
                    )
                )
    return triggers


def _phrases(text: str, words: Iterable[_Word]) -> list[tuple[int, int, float]]:
    """Joins the neighbouring words of a line. A phrase of context alone is dropped."""
    phrases: list[tuple[int, int, float]] = []
    previous = -2
    for _, number, start, end, weight in words:
        if phrases and (
            start < phrases[-1][1] or (number == previous + 1 and _joins(text[phrases[-1][1] : start]))
        ):
            start, _, heaviest = phrases.pop()
            weight = max(weight, heaviest)
        phrases.append((start, end, weight))
        previous = number
    return [(start, end, weight) for start, end, weight in phrases if weight != _ONLY_CONTEXT]


def _joins(gap: str) -> bool:
    return len(gap) <= _WIDEST_GAP_IN_A_PHRASE and "\n" not in gap and "\r" not in gap

"""The trigger report: the lexicon's hits, and the phrases that swayed the models where they decided."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter

import numpy as np

from earmuff.arrays import Bools
from earmuff.cascade.batch import Batch
from earmuff.cascade.cascade import Cascade
from earmuff.explain.weighed_words import WeighedWords
from earmuff.result import Trigger
from earmuff.text.lyrics import Lines

# What is explicit only in context needs that context: a song's phrase takes in this many words each side.
_CONTEXT_WORDS = {"song": 2, "tweet": 0}
_WIDEST_GAP_IN_A_PHRASE = 3


def find_triggers(batch: Batch, cascade: Cascade, suspect: Bools) -> dict[int, list[Trigger]]:
    """By record, in the order of the title and then the text. `suspect` is flagged or up for review."""
    reading, evidence, records = batch.reading, cascade.evidence, batch.hit_records
    by_models = suspect & (batch.decided_by != "lexicon")
    phrases: dict[int, list[Trigger]] = {}
    backed = np.zeros(len(reading.rows), bool)
    if by_models.any():
        words = WeighedWords(batch, cascade.explainer, batch.passages(np.flatnonzero(by_models)))
        phrases = _model_triggers(batch, words)
        backed[words.rows] = words.heavy

    # A catalogue wants every mention. In a tweet, "gun" or "hell" is only a word unless it counted.
    wanted = (
        evidence.settles[reading.hit_entries] | (suspect & ~by_models)[records] | backed[reading.hit_rows]
    )
    wanted = evidence.shown[reading.hit_entries] & (wanted | (cascade.kind == "song"))
    wanted &= ~batch.foreign[records] | evidence.unambiguous[reading.hit_entries]
    triggers = _lexicon_triggers(batch, cascade, wanted)
    for number, found in phrases.items():
        if hits := triggers.get(number):
            field = found[0].field
            found = sorted(hits + found, key=lambda trigger: (trigger.field == field, trigger.start))
        triggers[number] = found
    return triggers


def _lexicon_triggers(batch: Batch, cascade: Cascade, wanted: Bools) -> dict[int, list[Trigger]]:
    reading, evidence, records = batch.reading, cascade.evidence, batch.hit_records
    entries = reading.hit_entries
    hits = np.flatnonzero(wanted)
    hits = hits[np.argsort(reading.hit_texts[hits] < len(batch), kind="stable")]
    starts, ends = reading.spans(reading.hit_rows[hits])
    lexicon, weights = cascade.reader.lexicon.entries, evidence.entry_scores.round(4).tolist()

    triggers: dict[int, list[Trigger]] = defaultdict(list)
    current = -1
    columns = reading.hit_texts[hits], records[hits], entries[hits], starts, ends
    for text_number, number, entry, start, end in zip(*(column.tolist() for column in columns), strict=True):
        if text_number != current:
            current, record, text = text_number, batch.records[number], reading.texts[text_number]
            field = record.text_field if text_number == number else record.title_field
            lines, found = Lines(text, cascade.kind), triggers[number]
        term, category = lexicon[entry].term, lexicon[entry].category
        line, time = lines.locate(start)
        found.append(
            Trigger(text[start:end], term, field, start, end, line, category, "lexicon", weights[entry], time)
        )
    return triggers


def _model_triggers(batch: Batch, words: WeighedWords) -> dict[int, list[Trigger]]:
    kind = batch.records[0].kind
    free = (words.weights >= 0) & ~words.is_hit
    core = words.heavy & free
    near, same_record = core.copy(), words.records[1:] == words.records[:-1]
    for _ in range(_CONTEXT_WORDS[kind]):
        before, after = near[1:] & same_record, near[:-1] & same_record
        near[:-1] |= before
        near[1:] |= after
    chosen = np.flatnonzero(near & free)
    pulls = np.where(core, words.weights, -1)[chosen]
    columns = words.records[chosen], chosen, *batch.reading.spans(words.rows[chosen]), pulls

    triggers: dict[int, list[Trigger]] = defaultdict(list)
    scores = batch.score.tolist()
    for number, own in groupby(zip(*(column.tolist() for column in columns), strict=True), itemgetter(0)):
        text, field = batch.records[number].text, batch.records[number].text_field
        lines, source = Lines(text, kind), words.sources[number]
        for start, end, pull in _phrases(text, own):
            phrase, (line, time) = text[start:end], lines.locate(start)
            weight = round(pull * scores[number], 4)
            triggers[number].append(
                Trigger(phrase, phrase.lower(), field, start, end, line, None, source, weight, time)
            )
    return triggers


def _phrases(text: str, words: Iterable[tuple[int, int, int, int, float]]) -> list[tuple[int, int, float]]:
    """Joins neighbouring words of one line. A phrase of context alone (a negative pull) is dropped."""
    phrases: list[tuple[int, int, float]] = []
    previous = -2
    for _, word, start, end, pull in words:
        if phrases and (
            start < phrases[-1][1] or (word == previous + 1 and _joins(text[phrases[-1][1] : start]))
        ):
            start, _, heaviest = phrases.pop()
            pull = max(pull, heaviest)
        phrases.append((start, end, pull))
        previous = word
    return [phrase for phrase in phrases if phrase[2] >= 0]


def _joins(gap: str) -> bool:
    return len(gap) <= _WIDEST_GAP_IN_A_PHRASE and "\n" not in gap and "\r" not in gap

"""The lexicon's hits, as triggers."""

from collections import defaultdict

import numpy as np

from earmuff.arrays import Bools
from earmuff.cascade.scores import Scores
from earmuff.explain.words import WeighedWords
from earmuff.lexicon.evidence import Evidence
from earmuff.policy.decisions import Decisions
from earmuff.reading.reading import Reading
from earmuff.result import Trigger
from earmuff.text.lyrics import Lines


def hits_to_report(
    reading: Reading, evidence: Evidence, scores: Scores, decisions: Decisions, words: WeighedWords
) -> Bools:
    hits, records = reading.pieces.hits, reading.hit_records
    wanted: Bools = evidence.shown[hits.entries] & (
        ~reading.foreign[hits.texts] | evidence.unambiguous[hits.entries]
    )
    # A catalogue wants every mention. In a post, "gun" or "hell" is only a word unless it counted.
    if reading.kind == "song":
        return wanted
    by_lexicon = (decisions.flagged | decisions.review) & (scores.decided_by == "lexicon")
    counted = by_lexicon[records] | np.isin(hits.rows, words.rows[words.heavy])
    if scores.harms:
        # The "kill" of "I want to kill myself" counted, but not as violence.
        harm_found = np.zeros(len(records), bool)
        for name, least in decisions.harms_count_from.items():
            harm_found |= (evidence.categories[hits.entries] == name) & (scores.harms[name][records] >= least)
        counted &= harm_found
    return np.asarray(wanted & (evidence.settles[hits.entries] | counted))


def hit_triggers(reading: Reading, evidence: Evidence, wanted: Bools) -> dict[int, list[Trigger]]:
    """By text, in order."""
    hits, weights = reading.pieces.hits, evidence.entry_scores.round(4).tolist()
    columns = hits.texts[wanted], hits.entries[wanted], *reading.pieces.spans(hits.rows[wanted])
    triggers: dict[int, list[Trigger]] = defaultdict(list)
    for number, entry, start, end in zip(*(column.tolist() for column in columns), strict=True):
        if number not in triggers:
            text, field = reading.pieces.texts[number], reading.field_of(number)
            lines = Lines(text, reading.kind)
        line, time = lines.locate(start)
        triggers[number].append(
            Trigger(
                text=text[start:end],
                term=evidence.entries[entry].term,
                field=field,
                start=start,
                end=end,
                line=line,
                category=evidence.entries[entry].category,
                source="lexicon",
                weight=weights[entry],
                time=time,
            )
        )
    return triggers

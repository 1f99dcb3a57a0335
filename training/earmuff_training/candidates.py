"""Candidates for the lexicon: a corpus's words by Fell et al.'s importance ratio."""

import numpy as np

from earmuff.members.linear.member import word_features
from earmuff.reading.pieces import NEUTRAL, NO_ENTRY, Column
from earmuff_training.evaluation.table import Cell, Table
from earmuff_training.trainers.linear import Counts
from earmuff_training.workshop import Workshop


def lexicon_candidates(workshop: Workshop, most: int) -> Table:
    labelled = workshop.labelled(workshop.train_set())
    counts, passages, reading = (
        Counts.of(labelled, bigrams=False),
        labelled.passages,
        labelled.passages.reading,
    )
    columns, ratios = counts.by_importance()
    keys, places = word_features(passages, bigrams=False)
    distinct, firsts = np.unique(keys, return_index=True)
    rows = passages.rows[places[firsts[np.searchsorted(distinct, counts.keys[columns[:most]])]]]

    table: list[tuple[Cell, ...]] = []
    for row, text, start, end, ratio in zip(
        rows, reading.text_of(rows), *reading.spans(rows), ratios, strict=False
    ):
        entry = reading.rows[row, Column.ENTRY]
        known = workshop.run.reader.lexicon.entries[entry].term if entry != NO_ENTRY else None
        neutral = "(neutral)" if reading.flags[row] & NEUTRAL else None
        table.append((reading.texts[text][start:end].lower(), float(ratio), known or neutral))
    return Table(f"Words of {workshop.kind}s by importance", ("word", "ratio", "in the lexicon as"), table)

"""Candidates for the lexicon: a corpus's words by Fell et al.'s importance ratio."""

import numpy as np

from earmuff.members.linear.member import word_features
from earmuff.reading.pieces import NEUTRAL, NO_ENTRY, Column
from earmuff_training.evaluation.table import Cell, Table
from earmuff_training.recipe import OWN_SET
from earmuff_training.trainers.linear import Counts
from earmuff_training.trainers.store import MemberStore


def lexicon_candidates(store: MemberStore, most: int) -> Table:
    labelled = store.labelled(store.examples(OWN_SET))
    counts, passages, pieces = Counts.of(labelled, bigrams=False), labelled.passages, labelled.passages.source
    columns, ratios = counts.by_importance()
    keys, places = word_features(passages, bigrams=False)
    distinct, firsts = np.unique(keys, return_index=True)
    rows = passages.rows[places[firsts[np.searchsorted(distinct, counts.keys[columns[:most]])]]]

    table: list[tuple[Cell, ...]] = []
    for row, text, start, end, ratio in zip(
        rows, pieces.text_of(rows), *pieces.spans(rows), ratios, strict=False
    ):
        entry = pieces.rows[row, Column.ENTRY]
        known = store.run.tokeniser.lexicon.entries[entry].term if entry != NO_ENTRY else None
        neutral = "(neutral)" if pieces.marked(NEUTRAL, row) else None
        table.append((pieces.texts[text][start:end].lower(), float(ratio), known or neutral))
    return Table(f"Words of {store.kind}s by importance", ("word", "ratio", "in the lexicon as"), table)

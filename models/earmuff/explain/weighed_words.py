"""How much each word of some records spoke for "flagged", by the models that saw it."""

import numpy as np

from earmuff.cascade.batch import Batch
from earmuff.members.member import Explainer
from earmuff.reading.pieces import NEUTRAL, NO_ENTRY, OPENS_WORD, Column, Passages
from earmuff.result import StageName

# Chosen on the dev part of the toxic spans.
_LEAST_WEIGHT = 0.5
# For a model that cannot say which words swayed it.
_EVEN_WEIGHT = 0.5


class WeighedWords:
    """A weight is from 0 to 1, or -1 for a word that may never be a trigger."""

    def __init__(self, batch: Batch, explainer: Explainer | None, passages: Passages) -> None:
        weights = explainer.explain(passages) if explainer else np.full(len(passages.rows), _EVEN_WEIGHT)
        stage = explainer.stage if explainer else "bert"
        self.sources: dict[int, StageName] = dict.fromkeys(passages.texts.tolist(), stage)
        if batch.spans is not None:
            spans = batch.spans[passages.rows]
            seen = ~np.isnan(spans)
            weights = np.where(seen, (weights + spans) / 2 if explainer else spans, weights)
            self.sources.update(dict.fromkeys(passages.texts[passages.owners[seen]].tolist(), "bert"))

        flags = batch.reading.flags[passages.rows]
        firsts = np.flatnonzero(flags & OPENS_WORD != 0)
        owners = passages.owners[firsts]
        self.rows, self.records = passages.rows[firsts], passages.texts[owners]
        self.weights = np.where(flags[firsts] & NEUTRAL, -1, np.maximum.reduceat(weights, firsts))
        heaviest = np.maximum.reduceat(self.weights, np.searchsorted(firsts, passages.bounds[:-1]))
        self.is_hit = batch.reading.rows[self.rows, Column.ENTRY] != NO_ENTRY
        # A record's heaviest word always counts, however light, so that each flagged record has a trigger.
        self.heavy = self.weights >= heaviest[owners].clip(0, _LEAST_WEIGHT)

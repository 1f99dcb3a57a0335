"""A profile's members, at work on one batch of passages. Each is asked about a passage at most once."""

import time
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from earmuff.arrays import Floats, Ints, sigmoid
from earmuff.cascade.profile import Stage
from earmuff.members.member import Explainer, Member
from earmuff.reading.passages import Passages
from earmuff.result import LABEL, Kind, StageName
from earmuff.trace import StageRun

# For a model that cannot say which words swayed it.
_EVEN_WEIGHT = 0.5


class Panel:
    def __init__(
        self, members: Mapping[str, Member], explainer: Explainer | None, passages: Passages, kind: Kind
    ) -> None:
        self._members = members
        self._explainer = explainer
        self._passages = passages
        self._kind = kind
        self.trace: list[StageRun] = []
        # By member and output, for each passage; NaN where the member has not been asked.
        self.logits: dict[str, dict[str, Floats]] = {
            name: defaultdict(lambda: np.full(len(passages), np.nan)) for name in members
        }
        # By row of the reading: what the last token head to see it said.
        self._spans: Floats | None = None

    def scores(self, stage: Stage, chosen: Ints, evidence: Floats) -> dict[str, Floats]:
        for member in stage.members:
            self.ask(member, chosen)
        return {
            score: blend.score(
                {name: sigmoid(self.logits[name][score][chosen]) for name in blend.weights}, evidence
            )
            for score, blend in stage.blends.items()
        }

    def ask(self, name: str, chosen: Ints, traced: bool = True) -> None:
        new = chosen[np.isnan(self.logits[name][LABEL][chosen])]
        if not len(new):
            return
        began, member = time.perf_counter(), self._members[name]
        passages = self._shortened_for(member, self._passages.take(new))
        prediction = member.predict(passages)
        for output, logits in prediction.logits.items():
            self.logits[name][output][new] = logits
        if prediction.spans is not None:
            if self._spans is None:
                self._spans = np.full(len(passages.source.rows), np.nan)
            self._spans[passages.rows] = prediction.spans
        if traced:
            seconds, tokens = time.perf_counter() - began, len(passages.rows)
            self.trace.append(
                StageRun(self._kind, member.stage, len(new), seconds, tokens, prediction.padding)
            )

    def weigh_pieces(self, passages: Passages, token_head_share: float) -> tuple[Floats, list[StageName]]:
        """Each piece's weight, and for each passage the stage that had the last word on those."""
        explainer = self._explainer if len(passages) else None
        weights = explainer.weigh_pieces(passages) if explainer else np.full(len(passages.rows), _EVEN_WEIGHT)
        sources = np.full(len(passages), explainer.stage if explainer else "bert", object)
        if self._spans is not None:
            spans, share = self._spans[passages.rows], token_head_share if explainer else 1
            seen = ~np.isnan(spans)
            weights = np.where(seen, (1 - share) * weights + share * spans, weights)
            sources[passages.owners[seen]] = "bert"
        return weights, sources.tolist()

    def _shortened_for(self, member: Member, passages: Passages) -> Passages:
        if member.max_pieces is None or passages.lengths.max() <= member.max_pieces:
            return passages
        saliency = self._explainer.weigh_pieces(passages) if self._explainer else None
        return passages.most_salient(saliency, member.max_pieces)

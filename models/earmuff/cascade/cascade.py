"""Lexicon, then each stage in turn on what the ones before were unsure of."""

import time
from collections.abc import Sequence

import numpy as np

from earmuff.arrays import Floats, Ints
from earmuff.bundle.manifest import Profile, Stage
from earmuff.cascade.batch import Batch
from earmuff.cascade.ensemble import stage_score
from earmuff.lexicon.evidence import Evidence, holding
from earmuff.members.member import TARGETS, Explainer, Member
from earmuff.policy import Thresholds
from earmuff.reading.pieces import GROUP, Passages
from earmuff.reading.reader import Reader
from earmuff.records.record import Record
from earmuff.result import Kind, Target
from earmuff.trace import StageRun


class Cascade:
    def __init__(
        self,
        kind: Kind,
        profile: Profile,
        members: dict[str, Member],
        reader: Reader,
        evidence: Evidence,
        thresholds: Thresholds,
    ) -> None:
        self.kind = kind
        self.reader = reader
        self.evidence = evidence
        self.thresholds = thresholds
        self.explainer = next((member for member in members.values() if isinstance(member, Explainer)), None)
        self._profile = profile
        self._members = members
        self._target_finder = next((member for member in members.values() if member.finds_targets), None)

    def judge(self, records: Sequence[Record], trace: list[StageRun]) -> Batch:
        began = time.perf_counter()
        batch = Batch(records, self.kind, self.reader)
        evidence, floor = self._consult_lexicon(batch)
        batch.probabilities |= {name: np.full(len(batch), np.nan) for name in self._members}
        settled = (floor >= max(self.thresholds.span[1], 1e-9)) | ((floor > 0) & ~batch.readable)
        pending = np.flatnonzero(batch.readable & ~settled)
        trace.append(
            StageRun(self.kind, "lexicon", len(batch), time.perf_counter() - began, len(batch.reading.rows))
        )

        if self._profile.for_groups:
            names_group = batch.reading.count(GROUP)[pending] > 0
            self._run([self._profile.for_groups], batch, pending[names_group], evidence, trace)
            pending = pending[~names_group]
        self._run(self._profile.stages, batch, pending, evidence, trace)

        # No average may outvote a strong word.
        outvoted = np.flatnonzero(floor > batch.score)
        batch.settle(outvoted, floor[outvoted], "lexicon")
        batch.score = batch.score.round(4)
        return batch

    def targets(self, batch: Batch, numbers: Ints) -> dict[int, Target]:
        numbers = numbers[batch.reading.whole.lengths[numbers] > 0]
        if not (self._target_finder and len(numbers)):
            return {}
        logits = self._target_finder.predict(self._fitted(batch, numbers, self._target_finder)).target_logits
        assert logits is not None
        chosen = (logits + self._profile.target_bias).argmax(axis=1)
        return {number: TARGETS[at] for number, at in zip(numbers.tolist(), chosen.tolist(), strict=True)}

    def _consult_lexicon(self, batch: Batch) -> tuple[Floats, Floats]:
        """Each record's evidence, and its lowest possible score: the lexicon's, if it has a settling word."""
        records, entries = batch.hit_records, batch.reading.hit_entries
        evidence = self.evidence.weigh(records, entries, len(batch))
        # A coarse word may be an innocent one of another language: Swedish "slut" means "end".
        english = ~batch.foreign[records]
        settling = np.where(english, self.evidence.settles[entries], self.evidence.unambiguous[entries])
        if not self._profile.lexicon:
            settling &= self.evidence.blocked[entries]
        has_settling = holding(records, settling, len(batch))
        batch.reasons = {number: why for number, why in batch.reasons.items() if not has_settling[number]}
        batch.probabilities["lexicon"] = score = self.evidence.score(evidence) * (
            batch.readable | has_settling
        )
        return evidence, score * has_settling

    def _run(
        self, stages: list[Stage], batch: Batch, pending: Ints, evidence: Floats, trace: list[StageRun]
    ) -> None:
        low, high = self.thresholds.span
        for stage in stages:
            if not len(pending):
                break
            probabilities = {name: self._ask(name, batch, pending, trace) for name in stage.weights}
            scores = stage_score(stage, probabilities, evidence[pending])
            batch.settle(pending, scores, self._members[next(reversed(stage.weights))].stage)
            pending = pending[(min(low, stage.unsure[0]) <= scores) & (scores <= max(high, stage.unsure[1]))]

    def _ask(self, name: str, batch: Batch, numbers: Ints, trace: list[StageRun]) -> Floats:
        known = batch.probabilities[name]
        if len(new := numbers[np.isnan(known[numbers])]):
            began, member = time.perf_counter(), self._members[name]
            passages = self._fitted(batch, new, member)
            prediction = member.predict(passages)
            known[new] = prediction.probability
            if prediction.spans is not None:
                if batch.spans is None:
                    batch.spans = np.full(len(batch.reading.rows), np.nan)
                batch.spans[passages.rows] = prediction.spans
            seconds, tokens = time.perf_counter() - began, len(passages.rows)
            trace.append(StageRun(self.kind, member.stage, len(new), seconds, tokens, prediction.padding))
        return known[numbers]

    def _fitted(self, batch: Batch, numbers: Ints, member: Member) -> Passages:
        passages = batch.passages(numbers)
        if member.max_pieces is None or passages.lengths.max() <= member.max_pieces:
            return passages
        saliency = self.explainer.explain(passages) if self.explainer else None
        return passages.most_salient(saliency, member.max_pieces)

"""Step 2, score: the lexicon, then each stage in turn on the passages that are still in doubt."""

import time
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmuff.arrays import Bools, Floats, Ints, any_by_owner, count_by_item, highest_by_owner, sigmoid
from earmuff.cascade.findings import Findings, consult_lexicon
from earmuff.cascade.panel import Panel
from earmuff.cascade.profile import Profile
from earmuff.cascade.scores import Scores, Stakes, Suspects
from earmuff.lexicon.evidence import Evidence
from earmuff.members.member import TARGETS, Explainer, Member
from earmuff.reading.passages import Passages
from earmuff.reading.pieces import GROUP
from earmuff.reading.reading import Reading
from earmuff.result import LABEL, Target
from earmuff.trace import StageRun

# Scores are rounded once, here, so that every decision is taken on the figure that the result shows.
_DECIMALS = 4


class Cascade:
    """The models of one profile for one kind of record."""

    def __init__(self, profile: Profile, members: Mapping[str, Member], evidence: Evidence) -> None:
        self.profile = profile
        self.evidence = evidence
        self._members = members
        self._explainer = next((member for member in members.values() if isinstance(member, Explainer)), None)

    def score(self, reading: Reading, stakes: Stakes) -> Scores:
        began, profile, count = time.perf_counter(), self.profile, len(reading)
        findings = consult_lexicon(reading, self.evidence, blocked_only=not profile.lexicon)
        passages = (
            reading.passages.cut(profile.passage_pieces) if profile.passage_pieces else reading.passages
        )
        owners = reading.record_of_text[passages.texts]
        modelled = np.bincount(owners, minlength=count) > 0
        # A strong word settles the label, unless the policy asks for more certainty than it gives.
        label_open = ~findings.has_settling_word | (findings.floor < stakes[LABEL][1])
        seconds = reading.seconds + time.perf_counter() - began
        lexicon_run = StageRun(reading.kind, "lexicon", count, seconds, len(reading.pieces.rows))

        panel = Panel(self._members, self._explainer, passages, reading.kind)
        scores, stages = self._run_stages(
            panel, passages, findings.evidence[owners], label_open[owners], stakes
        )

        # A passage that went to the models only for its harms has no say in a settled label.
        scores[LABEL][~label_open[owners]] = np.nan
        worst = _worst_passages(owners, scores[LABEL], count)
        by_models = _of_passages(scores[LABEL], worst, 0)
        by_lexicon = (findings.floor > by_models) | ~modelled
        label = np.fmax(by_models, findings.floor).round(_DECIMALS)
        by_member = {"lexicon": findings.score * (modelled | findings.has_settling_word)}
        by_member |= {
            name: _of_passages(sigmoid(of[LABEL]), worst, np.nan) for name, of in panel.logits.items()
        }
        harms = {name: highest_by_owner(owners, scores[name], count) for name in profile.harms}

        scores = {name: values.round(_DECIMALS) for name, values in scores.items()}
        suspect = _reach_a_stake(scores, stakes, label_counts=~by_lexicon[owners])
        may_be_flagged = (label >= stakes[LABEL][0]) | any_by_owner(owners, suspect, count)
        return Scores(
            label=label,
            harms=_with_findings(harms, findings, _judged(reading, modelled)),
            decided_by=np.where(by_lexicon, "lexicon", _of_passages(stages, worst, "lexicon")),
            by_member={name: values.round(_DECIMALS) for name, values in by_member.items()},
            targets=self._targets(panel, _most_harmful(owners, scores, count), may_be_flagged & modelled),
            has_settling_word=findings.has_settling_word,
            has_blocked_term=findings.has_blocked_term,
            saw_allowed_word=findings.only_allowed_swearing & bool(profile.harms),
            modelled=modelled,
            suspects=self._suspects(panel, passages, scores, np.flatnonzero(suspect)),
            trace=[lexicon_run, *panel.trace],
        )

    def _run_stages(
        self, panel: Panel, passages: Passages, evidence: Floats, label_open: Bools, stakes: Stakes
    ) -> tuple[dict[str, Floats], NDArray[Any]]:
        """Each passage's scores, and the stage that gave them."""
        profile = self.profile
        scores = {name: np.full(len(passages), np.nan) for name in profile.scores}
        stage_names = np.full(len(passages), "lexicon", object)
        wanted = label_open | bool(profile.harms)
        routes = [(profile.stages, wanted)]
        if profile.for_groups:
            names_group = count_by_item(passages.bounds, passages.source.marked(GROUP, passages.rows)) > 0
            routes = [([profile.for_groups], wanted & names_group), (profile.stages, wanted & ~names_group)]

        for stages, entering in routes:
            pending = np.flatnonzero(entering)
            for stage in stages:
                if not len(pending):
                    break
                in_doubt = np.zeros(len(pending), bool)
                for name, values in panel.scores(stage, pending, evidence[pending]).items():
                    scores[name][pending] = values
                    if name in stakes:
                        unsure = _within_either(values, stage.blends[name].unsure, stakes[name])
                        in_doubt |= unsure & label_open[pending] if name == LABEL else unsure
                stage_names[pending] = self._members[stage.members[-1]].stage
                pending = pending[in_doubt]
        return scores, stage_names

    def _targets(self, panel: Panel, passage_of_record: Ints, wanted: Bools) -> dict[Target, Floats]:
        members, chosen = self.profile.target_members, passage_of_record[wanted]
        if not members:
            return {}
        unseen = np.isnan([panel.logits[member][LABEL][chosen] for member in members]).all(axis=0)
        panel.ask(members[0], chosen[unseen], traced=False)
        targets = {target: np.full(len(wanted), np.nan) for target in TARGETS}
        for target, values in targets.items():
            for member in members:
                logits = panel.logits[member][target][chosen] + self.profile.target_bias.get(target, 0)
                values[wanted] = np.where(np.isnan(logits), values[wanted], logits)
        return targets

    def _suspects(
        self, panel: Panel, passages: Passages, scores: dict[str, Floats], chosen: Ints
    ) -> Suspects:
        passages = passages.take(chosen)
        weights, sources = panel.weigh_pieces(passages, self.profile.token_head_share)
        own_scores = {name: values[chosen] for name, values in scores.items()}
        return Suspects(passages=passages, scores=own_scores, sources=sources, weights=weights)


def _within_either(values: Floats, band: tuple[float, float], other: tuple[float, float]) -> Bools:
    """Whether each value lies in one of the two bands, or between them."""
    return (min(band[0], other[0]) <= values) & (values <= max(band[1], other[1]))


def _worst_passages(owners: Ints, scores: Floats, count: int) -> Ints:
    """For each record, its passage with the highest score; -1 for a record with no scored passage.

    >>> _worst_passages(owners=np.array([0, 0, 2]), scores=np.array([0.2, 0.9, 0.1]), count=3)
    array([ 1, -1,  2])
    """
    worst, chosen = (
        np.full(count, -1),
        np.flatnonzero(scores == highest_by_owner(owners, scores, count)[owners]),
    )
    worst[owners[chosen]] = chosen
    return worst


def _of_passages(values: NDArray[Any], passages: Ints, if_none: float | str) -> NDArray[Any]:
    """The value of each record's passage, or `if_none` where that is -1.

    >>> _of_passages(np.array([0.2, 0.9]), passages=np.array([1, -1]), if_none=0)
    array([0.9, 0. ])
    """
    return np.asarray(np.append(values, if_none)[passages])


def _reach_a_stake(scores: dict[str, Floats], stakes: Stakes, label_counts: Bools) -> Bools:
    """Which passages have a score at which the policy begins to care."""
    reached = {name: scores[name] >= lowest for name, (lowest, _) in stakes.items()}
    reached[LABEL] &= label_counts
    return np.asarray(np.logical_or.reduce(list(reached.values())))


def _most_harmful(owners: Ints, scores: dict[str, Floats], count: int) -> Ints:
    return _worst_passages(owners, np.nan_to_num(np.fmax.reduce(list(scores.values()))), count)


def _judged(reading: Reading, modelled: Bools) -> Bools:
    """Besides what the models read, a text such as "?!" counts: it was understood, and holds nothing."""
    judged = np.ones(len(reading), bool)
    judged[list(reading.reasons)] = False
    return judged | modelled


def _with_findings(harms: dict[str, Floats], findings: Findings, judged: Bools) -> dict[str, Floats]:
    harms = {name: np.where(judged, np.nan_to_num(values), np.nan) for name, values in harms.items()}
    if "profanity" in harms:
        heard = harms["profanity"] * ~findings.only_allowed_swearing
        harms["profanity"] = np.where(findings.has_strong_swearing, np.fmax(heard, findings.score), heard)
    return {name: values.round(_DECIMALS) for name, values in harms.items()}

"""Fits a profile on dev data: each stage's mix and calibration, its unsure band, and the targets' bias."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from msgspec.structs import replace
from scipy.optimize import minimize

from earmuff.arrays import Bools, Floats
from earmuff.bundle.manifest import Profile, Stage
from earmuff.cascade.ensemble import mix, stage_score
from earmuff.lexicon.evidence import Evidence, holding
from earmuff.reading.pieces import GROUP
from earmuff_training.data.example import Example
from earmuff_training.evaluation.targets import level_confusion, level_f1, targets_of
from earmuff_training.fitting.ensembles import servable_stage
from earmuff_training.recipe import ProfileRecipe
from earmuff_training.workshop import Workshop

# Pulls a calibration toward changing nothing, which matters when a user's dev set is a few dozen texts.
_STIFFNESS = 1.0


@dataclass(frozen=True)
class _Dev:
    """Dev texts that the lexicon leaves to the models."""

    flagged: Floats
    evidence: Floats
    names_group: Bools
    probabilities: dict[str, Floats]

    def score(self, stage: Stage) -> Floats:
        return stage_score(stage, self.probabilities, self.evidence)

    def without_groups(self) -> "_Dev":
        kept = ~self.names_group
        probabilities = {name: column[kept] for name, column in self.probabilities.items()}
        return _Dev(self.flagged[kept], self.evidence[kept], self.names_group[kept], probabilities)


def fit_profile(recipe: ProfileRecipe, workshop: Workshop, evidence: Evidence) -> Profile:
    def stage_of(names: tuple[str, ...], dev: _Dev) -> Stage:
        stage = servable_stage(recipe.ensemble, names, dev.probabilities, dev.flagged)
        return _calibrated(stage, dev, recipe.lexicon) if recipe.calibrate else stage

    examples = [example for examples in workshop.dev_sets() for example in examples]
    dev, for_groups = _left_to_models(examples, recipe, workshop, evidence), None
    if recipe.for_groups:
        for_groups, dev = stage_of(recipe.for_groups, dev), dev.without_groups()
    *early, last = (stage_of(names, dev) for names in recipe.stages)
    banded = [replace(stage, unsure=_unsure_band(stage, last, dev, recipe.tolerance)) for stage in early]
    return Profile([*banded, last], recipe.lexicon, for_groups, _target_bias(recipe, workshop))


def _left_to_models(
    examples: list[Example], recipe: ProfileRecipe, workshop: Workshop, evidence: Evidence
) -> _Dev:
    labelled = workshop.labelled(examples)
    reading, readable = labelled.passages.reading, labelled.passages.texts
    settling = evidence.settles[reading.hit_entries] & recipe.lexicon
    left = np.flatnonzero(~holding(reading.hit_texts, settling, len(examples))[readable])
    texts = [labelled.examples[number].text for number in left]
    return _Dev(
        labelled.flagged[left],
        evidence.weigh(reading.hit_texts, reading.hit_entries, len(examples))[readable][left],
        reading.count(GROUP)[readable][left] > 0,
        {name: workshop.predict(name, texts)[:, 0] for name in recipe.members},
    )


def _calibrated(stage: Stage, dev: _Dev, with_evidence: bool) -> Stage:
    features = np.column_stack([mix(stage, dev.probabilities), dev.evidence, np.ones(len(dev.flagged))])
    start = np.array([1.0, 0.0, stage.intercept])

    def loss(fitted: Floats) -> float:
        logits = features @ fitted
        return float(
            (np.logaddexp(0, logits) - dev.flagged * logits).sum()
            + _STIFFNESS * ((fitted - start) ** 2).sum()
        )

    # Neither a member's vote nor a bad word may ever lower a score.
    bounds = [(0.05, None), (0, None if with_evidence else 0), (None, None)]
    slope, evidence, intercept = minimize(loss, start, method="L-BFGS-B", bounds=bounds).x.round(4).tolist()
    return replace(stage, slope=slope, evidence=evidence, intercept=intercept)


def _unsure_band(stage: Stage, last: Stage, dev: _Dev, tolerance: float) -> tuple[float, float]:
    """The narrowest band outside which the stage all but agrees with the last one."""
    early, flagged = dev.score(stage), dev.score(last) >= 0.5
    allowed = int(tolerance * len(early))
    low = min([0.5, *np.sort(early[flagged])[allowed:][:1]])
    high = max([0.5, *np.sort(early[~flagged])[::-1][allowed:][:1]])
    return float(np.floor(low * 1000) / 1000), float(np.ceil(high * 1000) / 1000)


def _target_bias(recipe: ProfileRecipe, workshop: Workshop) -> tuple[float, ...]:
    """A boost for "untargeted", and one for the three others that grows with their rarity."""
    finders = [name for name in recipe.members if getattr(workshop.trained(name)[0], "finds_targets", False)]
    known = [example for example in workshop.dev_sets()[0] if example.target]
    if not (finders and known):
        return workshop.base_target_bias()
    logits = np.log(workshop.predict(finders[0], [example.text for example in known])[:, 1:])
    gold = targets_of(known)
    counts = np.bincount(gold, minlength=logits.shape[1])[1:] + 1
    rarity = np.log(counts.max() / counts)
    grid = product(np.arange(0, 2.1, 0.25).tolist(), (0, 0.25, 0.5, 0.75, 1))
    biases = [(untargeted, *(share * rarity).round(3).tolist()) for untargeted, share in grid]

    def both_levels(bias: tuple[float, ...]) -> float:
        chosen = (logits + bias).argmax(axis=1)
        return sum(float(level_f1(level, level_confusion(level, gold, chosen))) for level in "BC")

    return max(biases, key=both_levels)

"""Fits a profile on dev data: each score's mix, calibration and unsure band at each stage."""

import numpy as np
from msgspec.structs import replace
from scipy.optimize import minimize

from earmuff.arrays import Floats
from earmuff.cascade.profile import Blend, Profile, Stage
from earmuff.lexicon.evidence import Evidence
from earmuff.members.member import TARGETS
from earmuff.result import LABEL
from earmuff_training.fitting.dev import DevSet, joined_sets
from earmuff_training.fitting.ensembles import servable_blend
from earmuff_training.fitting.gate import unsure_band
from earmuff_training.fitting.targets import fit_target_bias
from earmuff_training.recipe import ProfileRecipe
from earmuff_training.trainers.store import MemberStore

# Pulls a calibration toward changing nothing, which matters when a user's dev set is a few dozen texts.
_STIFFNESS = 1.0


def fit_profile(recipe: ProfileRecipe, store: MemberStore, evidence: Evidence) -> Profile:
    outputs = {name: store.trained(name)[0].outputs for name in recipe.members}
    # A stage gives the harms that any of its members does; the profile, those that all its stages give.
    stages_give = [
        {out for name in names for out in outputs[name]}
        for names in (*recipe.stages, recipe.for_groups)
        if names
    ]
    harms = set.intersection(*stages_give) - {LABEL, *TARGETS}
    # A harm is served only if the recipe says what to calibrate it on.
    scores = [LABEL, *sorted(harms if store.recipe.harm_dev else ())]

    def dev_set(names: tuple[str, ...]) -> list[DevSet]:
        return [DevSet.of(store.examples(name), recipe, store, evidence) for name in names]

    label_sets = [DevSet.of(examples, recipe, store, evidence) for examples in store.dev_sets()]
    harm_sets = dev_set(store.recipe.harm_dev) if len(scores) > 1 else []
    label_dev = joined_sets(label_sets)
    # A user's own labels for the harms count beside the shipped ones.
    harm_dev = joined_sets([label_sets[0], *harm_sets])

    def stage_of(names: tuple[str, ...], groups_apart: bool = False) -> Stage:
        blends = {}
        for score in scores:
            dev = (label_dev if score == LABEL else harm_dev).labelled_for(score)
            members = [name for name in names if score in outputs[name]]
            blends[score] = _fitted_blend(
                score, members, dev.without_groups() if groups_apart else dev, recipe
            )
        return Stage(blends)

    *early, last = (stage_of(names, groups_apart=bool(recipe.for_groups)) for names in recipe.stages)
    gate_sets = [label_dev, *harm_sets, *dev_set(store.recipe.gate_dev if harm_sets and early else ())]
    gate_sets = [dev.without_groups() if recipe.for_groups else dev for dev in gate_sets]
    profile = Profile(
        stages=[*(_gated(stage, last, gate_sets, recipe) for stage in early), last],
        lexicon=recipe.lexicon,
        for_groups=stage_of(recipe.for_groups) if recipe.for_groups else None,
        passage_pieces=recipe.passage_pieces,
        token_head_share=recipe.token_head_share,
    )
    # Not the recipe's members: an ensemble may have given one of those no weight.
    finders = [name for name in profile.members if set(outputs[name]) >= set(TARGETS)]
    return replace(
        profile, target_members=finders, target_bias=fit_target_bias(finders[-1], store) if finders else {}
    )


def _fitted_blend(score: str, members: list[str], dev: DevSet, recipe: ProfileRecipe) -> Blend:
    gold = dev.gold[score]
    blend = servable_blend(recipe.ensemble, members, dev.votes(score), gold)
    if not recipe.calibrate:
        return blend
    features = np.column_stack([blend.mix(dev.votes(score)), dev.evidence, np.ones(len(gold))])
    start = np.array([1.0, 0.0, blend.intercept])

    def loss(fitted: Floats) -> float:
        logits = features @ fitted
        return float(
            (np.logaddexp(0, logits) - gold * logits).sum() + _STIFFNESS * ((fitted - start) ** 2).sum()
        )

    # Neither a member's vote nor a bad word may ever lower a score. The lexicon's evidence is for the label.
    bounds = [(0.05, None), (0, None if recipe.lexicon and score == LABEL else 0), (None, None)]
    slope, evidence, intercept = minimize(loss, start, method="L-BFGS-B", bounds=bounds).x.round(4).tolist()
    return replace(blend, slope=slope, evidence=evidence, intercept=intercept)


def _gated(stage: Stage, last: Stage, sets: list[DevSet], recipe: ProfileRecipe) -> Stage:
    return Stage(
        {
            score: replace(blend, unsure=unsure_band(score, blend, last.blends[score], sets, recipe))
            for score, blend in stage.blends.items()
        }
    )

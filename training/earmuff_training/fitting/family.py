"""Fits a family of languages: the harms on all of them together, and the label on each alone."""

import dataclasses
from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from earmuff.bundle.manifest import FamilySpec, LanguageSpec
from earmuff.lexicon.entries import Lexicon, with_borrowed_words
from earmuff.lexicon.evidence import Evidence, TermScores
from earmuff.members.specs import renamed_files
from earmuff.reading.multilingual_tokeniser import MultilingualTokeniser
from earmuff.result import LABEL
from earmuff.text.vocabulary import UnigramVocabulary
from earmuff_training.fitting.calibration import fit_profile
from earmuff_training.fitting.term_scores import fit_term_scores
from earmuff_training.recipe import FamilyRecipe, LanguageRecipe
from earmuff_training.trainers.store import MemberStore


def fit_family(family: FamilyRecipe, store: MemberStore) -> FamilySpec:
    """Its files are named after it, so that they can lie beside the English ones."""
    run, prefix = store.run, f"{family.name}-"
    # No word is evidence in every language, so only a language's own calibration can use the lexicon.
    no_evidence = Evidence(run.tokeniser.lexicon, TermScores(0, {}), "tweet")
    profiles = {
        name: fit_profile(recipe, store, no_evidence) for name, recipe in store.recipe.profiles.items()
    }
    names = [name for profile in profiles.values() for name in profile.members]
    if family.languages:
        languages = {
            code: _fit_language(code, each, store, run.lexicons) for code, each in family.languages.items()
        }
    else:
        # The base's calibrations were for its own weights.
        languages = {code: replace(spec, label={}) for code, spec in run.base_family.languages.items()}
    training = {name: store.recipe.members[name] for name in names}
    return FamilySpec(
        vocabulary=f"{prefix}vocabulary.txt",
        members={name: renamed_files(store.trained(name)[0], prefix) for name in names},
        profiles=profiles,
        languages=languages,
        training=msgspec.to_builtins(
            training | {"data": "public sets" if run.data.is_dir() else run.data.name}
        ),
    )


def _fit_language(
    code: str, recipe: LanguageRecipe, shared: MemberStore, lexicons: Mapping[str, Lexicon]
) -> LanguageSpec:
    vocabulary, lexicon = shared.run.tokeniser.vocabulary, with_borrowed_words(code, lexicons)
    assert isinstance(vocabulary, UnigramVocabulary)
    # The same members and predictions, seen through this language's lexicon and dev sets.
    store = dataclasses.replace(
        shared,
        run=dataclasses.replace(shared.run, tokeniser=MultilingualTokeniser(vocabulary, lexicon)),
        recipe=replace(shared.recipe, dev=recipe.dev, harm_dev=(), gate_dev=()),
    )
    sets = [store.examples(name) for name in recipe.train]
    # A set that labels only its hateful posts would make every word look like evidence.
    labelled = [e for examples in sets if all(e.label is not None for e in examples) for e in examples]
    fitted = fit_term_scores(store.labelled(labelled), lexicon, "tweet")
    evidence = Evidence(lexicon, fitted, "tweet")
    return LanguageSpec(
        lexicon=f"lexicon-{code}.toml",
        term_scores=TermScores(fitted.base, {e.term: fitted.terms[e.term] for e in lexicons[code].entries}),
        label={
            name: [stage.blends[LABEL] for stage in fit_profile(profile, store, evidence).all_stages]
            for name, profile in store.recipe.profiles.items()
            if recipe.dev
        },
    )

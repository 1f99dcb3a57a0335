"""Makes a bundle from a recipe."""

import shutil
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from earmuff.bundle.bundle import checksum
from earmuff.bundle.manifest import FORMAT, LEXICON, MANIFEST, VOCABULARY, KindSpec, Manifest, files_in
from earmuff.errors import InputError
from earmuff.languages.english import ENGLISH_CODE
from earmuff.lexicon.evidence import Evidence
from earmuff.members.specs import MemberSpec, files_of
from earmuff.result import KINDS, Kind
from earmuff_training.fitting.calibration import fit_profile
from earmuff_training.fitting.family import fit_family
from earmuff_training.fitting.term_scores import fit_term_scores
from earmuff_training.recipe import OWN_SET
from earmuff_training.trainers.run import Run
from earmuff_training.trainers.store import MemberStore


def assemble(run: Run, out: Path) -> dict[Kind, MemberStore]:
    """Trains what is not yet in the work folder. What the recipe leaves out is the base bundle's."""
    stores = {kind: MemberStore(run, kind, recipe) for kind, recipe in run.recipe.kinds().items()}
    _check(run, stores, out)
    files = {LEXICON: run.lexicon_files[ENGLISH_CODE]}
    families = dict(run.base.manifest.families) if run.base else {}
    kinds: dict[Kind, KindSpec] = {}
    out.mkdir(parents=True, exist_ok=True)

    if run.recipe.family:
        assert run.base is not None
        family = families[run.recipe.family.name] = fit_family(run.recipe.family, stores["tweet"])
        kinds = dict(run.base.manifest.kinds)
        files |= _trained_files(family.members, stores["tweet"])
        files |= {language.lexicon: run.lexicon_files[code] for code, language in family.languages.items()}
        vocabulary = family.vocabulary
    else:
        for kind in KINDS:
            if kind in stores:
                kinds[kind] = _trained_kind(stores[kind])
                files |= _trained_files(kinds[kind].members, stores[kind])
            else:
                assert run.base is not None
                kinds[kind] = _inherited_kind(run.base.manifest.kinds[kind], next(iter(stores.values())))
        vocabulary = VOCABULARY

    run.tokeniser.vocabulary.write(out / vocabulary)
    manifest = Manifest(FORMAT, kinds, {}, families, run.splits_runs)
    for name in sorted(files_in(manifest) - {vocabulary}):
        if name in files:
            shutil.copyfile(files[name], out / name)
        else:
            assert run.base is not None
            shutil.copyfile(run.base.folder / name, out / name)
    write_manifest(
        out, replace(manifest, checksums={name: checksum(out / name) for name in sorted(files_in(manifest))})
    )
    return stores


def _trained_files(members: dict[str, MemberSpec], store: MemberStore) -> dict[str, Path]:
    """By its name in the bundle: where each file is now."""
    files: dict[str, Path] = {}
    for name, spec in members.items():
        trained, folder = store.trained(name)
        files |= {new: folder / old for new, old in zip(files_of(spec), files_of(trained), strict=True)}
    return files


def write_manifest(out: Path, manifest: Manifest) -> None:
    (out / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest), indent=1) + b"\n")


def _check(run: Run, stores: dict[Kind, MemberStore], out: Path) -> None:
    """Mistakes that would otherwise show only after the training."""
    if not stores or (len(stores) < len(KINDS) and not run.base):
        raise InputError("the recipe needs a profile for songs and one for tweets, or one of them and a base")
    if len(stores) > 1 and not run.data.is_dir():
        raise InputError(
            "this recipe trains songs and tweets from a folder; for a file, use songs/... or tweets/..."
        )
    if run.recipe.family and "default" not in stores["tweet"].recipe.profiles:
        raise InputError("a family of languages needs a profile named default")
    if run.base and out.resolve() == run.base.folder.resolve():
        raise InputError(f"{out} is the base bundle: choose another folder for the new one")
    for store in stores.values():
        store.dev_sets()


def _trained_kind(store: MemberStore) -> KindSpec:
    run, kind, recipes = store.run, store.kind, store.recipe.profiles
    if run.base and not run.data.is_dir():
        # One user's file is too small to say much about each term.
        term_scores = run.base.manifest.kinds[kind].term_scores
    else:
        term_scores = fit_term_scores(store.labelled(store.examples(OWN_SET)), run.tokeniser.lexicon, kind)
    evidence = Evidence(run.tokeniser.lexicon, term_scores, kind)
    profiles = {name: fit_profile(recipe, store, evidence) for name, recipe in recipes.items()}
    members = {name: store.trained(name)[0] for profile in profiles.values() for name in profile.members}
    training: dict[str, Any] = {name: store.recipe.members[name] for name in members}
    training["data"] = "public sets" if run.data.is_dir() else run.data.name
    return KindSpec(term_scores, members, profiles, msgspec.to_builtins(training))


def _inherited_kind(base: KindSpec, trained: MemberStore) -> KindSpec:
    """The base's profile under each name that the new bundle has, and only the members that those need."""
    profiles = {name: base.profiles.get(name, base.profiles["default"]) for name in trained.recipe.profiles}
    used = {name for profile in profiles.values() for name in profile.members}
    return replace(
        base, profiles=profiles, members={n: spec for n, spec in base.members.items() if n in used}
    )

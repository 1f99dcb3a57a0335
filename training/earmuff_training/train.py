"""Trains a recipe, then measures the finished bundle on dev, beside the one that it started from."""

from pathlib import Path

from msgspec.structs import replace

from earmuff.bundle.bundle import Bundle
from earmuff.result import Kind
from earmuff.scorer import Scorer
from earmuff_training.evaluation.labels import flags_of, gold_of
from earmuff_training.evaluation.metrics import Estimate, confusion, macro_estimates
from earmuff_training.evaluation.suite import score_examples
from earmuff_training.evaluation.table import Cell, Table
from earmuff_training.fitting.assembly import assemble, write_manifest
from earmuff_training.trainers.run import Run


def train(run: Run, out: Path) -> Table:
    stores = assemble(run, out)
    manifest = Bundle.open(out).manifest

    def dev_f1(bundle: Path, kind: Kind, profile: str) -> Estimate:
        dev = stores[kind].dev_sets()[0]
        results = score_examples(Scorer.load(profile, bundle=bundle, device=run.runtime.device), kind, dev)
        return macro_estimates(confusion(gold_of(dev), flags_of(results)))[2]

    rows: list[tuple[Cell, ...]] = []
    for kind, store in stores.items():
        after = {profile: dev_f1(out, kind, profile) for profile in store.recipe.profiles}
        for profile, f1 in after.items():
            before = (
                dev_f1(run.base.folder, kind, profile)
                if run.base and profile in run.base.profiles()
                else None
            )
            rows.append((f"{kind}s", profile, len(store.dev_sets()[0]), before, f1))
        scores = {profile: round(f1.value, 4) for profile, f1 in after.items()}
        if not run.recipe.family:
            manifest.kinds[kind] = replace(manifest.kinds[kind], dev_macro_f1=scores)
    write_manifest(out, manifest)
    return Table(
        f"Macro-F1 on held-out texts; the bundle is in {out}",
        ("kind", "profile", "texts", "before", "after"),
        rows,
    )

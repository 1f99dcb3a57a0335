"""Trains a recipe, then measures the finished bundle on dev, beside the one that it started from."""

from pathlib import Path

from msgspec.structs import replace

from earmuff.bundle.bundle import Bundle
from earmuff.policy.rules import REMOVE
from earmuff.result import Kind
from earmuff.scorer import Scorer
from earmuff_training.data.written import written_posts
from earmuff_training.evaluation.labels import flags_of, gold_of
from earmuff_training.evaluation.metrics import Estimate, confusion, macro_estimates, mean_estimate
from earmuff_training.evaluation.suite import score_examples
from earmuff_training.evaluation.table import Cell, Table
from earmuff_training.fitting.assembly import assemble, write_manifest
from earmuff_training.trainers.run import Run


def train(run: Run, out: Path) -> list[Table]:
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
    f1_table = Table(
        f"Macro-F1 on held-out texts; the bundle is in {out}",
        ("kind", "profile", "texts", "before", "after"),
        rows,
    )
    if "tweet" not in stores:
        return [f1_table]
    return [_ordinary_posts_table(run, out, list(stores["tweet"].recipe.profiles)[-1]), f1_table]


def _ordinary_posts_table(run: Run, out: Path, profile: str) -> Table:
    """Training on hard cases alone can make a model see offence everywhere, which their F1 does not show."""
    posts = written_posts("en", dev=True, files="ordinary")

    def shares(bundle: Path) -> list[Cell]:
        results = score_examples(
            Scorer.load(profile, bundle=bundle, device=run.runtime.device), "tweet", posts
        )
        return [mean_estimate(flags_of(results)), mean_estimate([r.action == REMOVE for r in results])]

    before = shares(run.base.folder) if run.base and profile in run.base.profiles() else [None, None]
    rows = list(zip(("flagged", "removed"), before, shares(out), strict=True))
    return Table(
        f"Share of {len(posts)} ordinary posts, by {profile}", ("posts", "before", "after"), list(rows)
    )

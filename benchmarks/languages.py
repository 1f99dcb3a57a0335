"""The other languages, beside a base-size multilingual model."""

import random
from functools import partial
from pathlib import Path

import psutil

from benchmarks import peers
from benchmarks.timing import timed
from benchmarks.workloads import shares
from earmuff import Scorer
from earmuff_training.data import datasets
from earmuff_training.evaluation.table import Cell, Table

XLM_ROBERTA = "FacebookAI/xlm-roberta-base"
SETS = (
    "offendes",
    "told-br",
    "germeval2018",
    *(f"offenseval2020-{code}" for code in ("ar", "da", "el", "tr")),
)
POSTS_FOR_THE_PEER = 640


def beside_xlm_roberta(data: Path) -> Table:
    """One pass over the shuffled test sets by a scorer that has loaded its models and met no other words."""
    texts = [example.text for name in SETS for example in datasets.load(f"{name}/test", data)]
    random.Random(0).shuffle(texts)
    measured = []
    for profile in ("default", "fast"):
        scorer = Scorer.load(profile, device="cpu")
        before = psutil.Process().memory_info().rss
        scorer.score(["buenos días a todos"])
        seconds, results = timed(partial(scorer.score, texts))
        grown = (psutil.Process().memory_info().rss - before) >> 20
        measured.append((profile, len(texts) / seconds, shares(r.decided_by for r in results), grown, scorer))

    peer, some = peers.in_transformers(XLM_ROBERTA), texts[:POSTS_FOR_THE_PEER]
    peer(some[:2])
    its_rate = len(some) / timed(partial(peer, some))[0]
    rows: list[tuple[Cell, ...]] = [
        (f"earmuff {profile}", len(texts), rate, rate / its_rate, settled, grown)
        for profile, rate, settled, grown, _ in measured
    ]
    rows.append(("xlm-roberta-base, fp32", len(some), its_rate, 1.0, None, None))
    header = ("scorer", "posts", "posts a second", "times the peer", "lexicon / TDS / BERT", "MB added")
    return Table("Other languages, all cores, first pass", header, rows)

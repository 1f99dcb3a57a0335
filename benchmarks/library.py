"""The library beside its peers, with no service around either."""

from functools import partial

import numpy as np
import torch
from safetensors.numpy import load_file

from benchmarks import peers
from benchmarks.timing import median_seconds, one_core, timed
from benchmarks.workloads import Workload, shares
from earmuff import Scorer
from earmuff.bundle.bundle import SHIPPED, Bundle
from earmuff.members.bert.member import Bert
from earmuff.members.device import Runtime, usable_cores
from earmuff.members.specs import BertSpec
from earmuff.reading.passages import Passages
from earmuff.reading.tokeniser import Tokeniser
from earmuff_training.evaluation.table import Cell, Table
from earmuff_training.recipe import load_recipe

# toxic-bert takes about a second for two songs.
SONGS_FOR_SLOW_PEERS = 64


def profiles_and_peers(workloads: dict[str, Workload]) -> Table:
    """One pass over each set by a newly loaded scorer, so that every word is new to it."""
    rows: list[tuple[Cell, ...]] = []
    slow = {"toxic-bert": peers.in_transformers(), "toxic-bert, ONNX int8": peers.toxic_bert_int8()}
    for workload in workloads.values():
        for profile in ("fast", "default", "accurate"):
            seconds, results = timed(
                partial(Scorer.load(profile, device="cpu").score, workload.texts, workload.kind)
            )
            f1, settled = workload.f1([r.flagged for r in results]), shares(r.decided_by for r in results)
            rows.append(
                (workload.name, f"earmuff {profile}", len(results), len(results) / seconds, f1, settled)
            )
        for name, peer in {"alt-profanity-check": peers.profanity_check(), **slow}.items():
            some = (
                workload.sample(SONGS_FOR_SLOW_PEERS)
                if name in slow and workload.kind == "song"
                else workload
            )
            peer(some.texts[:2])
            seconds, flagged = timed(partial(peer, some.texts))
            rows.append((workload.name, name, len(flagged), len(flagged) / seconds, some.f1(flagged), None))
    header = ("set", "scorer", "records", "records a second", "macro-F1", "lexicon / TDS / BERT")
    return Table("Library, all cores, first pass", header, rows)


def fast_on_one_core(workloads: dict[str, Workload], other_tweets: list[str]) -> Table:
    """`running` has read other tweets before, as a worker has; it has seen none of the timed texts."""
    rows: list[tuple[Cell, ...]] = []
    peer = peers.profanity_check()

    def first_pass(workload: Workload, history: list[str]) -> float:
        scorer = Scorer.load("fast", device="cpu", threads=1)
        scorer.score(history)
        return timed(partial(scorer.score, workload.texts, workload.kind))[0]

    with one_core():
        for workload in workloads.values():
            passes = [
                float(np.median([first_pass(workload, past) for _ in range(3)]))
                for past in ([], other_tweets)
            ]
            rates = [
                len(workload.texts) / s for s in (*passes, median_seconds(partial(peer, workload.texts), 5))
            ]
            scorer, one = Scorer.load("fast", device="cpu", threads=1), workload.texts[:1]
            alone = [
                median_seconds(work, 200)
                for work in (partial(scorer.score, one, workload.kind), partial(peer, one))
            ]
            rows.append((workload.name, *rates, rates[1] / rates[2], *(round(s * 1e6) for s in alone)))
    header = (
        "set",
        "just loaded",
        "running",
        "alt-profanity-check",
        "running / peer",
        "one record, µs",
        "peer's, µs",
    )
    return Table("`fast` on one core, records a second", header, rows)


def bert_stage(workload: Workload) -> Table:
    bundle = Bundle.open(SHIPPED)
    spec, tokeniser = (
        bundle.manifest.kinds["tweet"].members["bert"],
        Tokeniser(bundle.vocabulary(), bundle.lexicon()),
    )
    assert isinstance(spec, BertSpec)
    bert = Bert(spec, bundle.folder, tokeniser.vocabulary, Runtime("cpu", usable_cores()))

    def ours() -> int:
        whole = Passages.whole(tokeniser.tokenise(workload.texts, "tweet"))
        passages = whole.take(np.flatnonzero(whole.lengths)).most_salient(None, spec.max_pieces)
        bert.predict(passages)
        return len(passages.rows) + 2 * len(passages)

    encoder = load_recipe("default").encoder
    seconds, tokens = timed(ours)
    their_seconds, _ = timed(partial(peers.in_transformers(encoder), workload.texts))
    multiplied = sum(
        t.size
        for name, t in load_file(bundle.folder / spec.weights).items()
        if name.startswith("layers") and t.ndim == 2
    )
    achieved, count = 2 * multiplied * tokens / seconds / 1e9, len(workload.texts)
    rows: list[tuple[Cell, ...]] = [
        ("earmuff, int8, tweets a second", count / seconds),
        ("the same network in transformers, fp32", count / their_seconds),
        ("ratio", their_seconds / seconds),
        ("billions of int8 operations a second", achieved),
        ("the same for one large bare int8 product", (peak := _best_int8_product())),
        ("share of that", achieved / peak),
    ]
    return Table("The BERT stage alone, every SOLID tweet", ("figure", "value"), rows)


def _best_int8_product(size: int = 2048) -> float:
    left, right = torch.randint(-64, 64, (2, size, size), dtype=torch.int8)
    return 2 * size**3 / min(timed(lambda: torch._int_mm(left, right.T))[0] for _ in range(20)) / 1e9

"""Both papers' tables, made anew with our data."""

from pathlib import Path

import numpy as np
from scipy.stats import ranksums

from earmuff.arrays import Floats
from earmuff.result import LABEL, Kind
from earmuff_training.data import datasets
from earmuff_training.evaluation.labels import gold_of
from earmuff_training.evaluation.metrics import Estimate, confusion, macro_estimates
from earmuff_training.evaluation.table import Cell, Table
from earmuff_training.fitting.ensembles import ENSEMBLES, search
from earmuff_training.recipe import load_recipe
from earmuff_training.trainers.run import Run
from earmuff_training.trainers.store import MemberStore

# By member: the row's name, and the figures that the paper gives for it.
_SONG_ROWS = {
    "majority": ("majority class", 0.474),
    "lookup": ("dictionary lookup", 0.773),
    "dictionary": ("dictionary regression", 0.785),
    "tfidf": ("tf-idf regression", 0.780),
    "tds": ("TDS", 0.796),
    "bert-small": ("BERT (ours: small encoder, one epoch)", 0.777),
}
_TWEET_ROWS = {
    "svm": ("profanity SVM", 0.686, 0.854),
    "toxic-bert": ("Civil Comments BERT (ours: toxic-bert)", 0.750, 0.910),
    "solid-a-small": ("SOLID A BERT (ours: small encoder)", 0.788, 0.908),
    "solid-b-small": ("SOLID B BERT (ours: small encoder)", 0.802, 0.908),
    "solid-whole-small": ("SOLID whole BERT (ours: small encoder)", 0.810, 0.911),
    "bert-base": ("OLID BERT (ours: adapters)", 0.811, 0.904),
}
_ENSEMBLE_FIGURES = {
    "average": (0.812, 0.913),
    "grid": (0.815, 0.905),
    "gradient-boosting": (0.814, 0.912),
    "adaboost": (0.808, 0.913),
    "linear-svm": (0.810, 0.911),
    "rbf-svm": (0.815, 0.911),
    "logistic": (0.808, 0.912),
}
_TWEET_TESTS = ("olid/test", "solid/test")
_FOUR_MEMBERS = ("svm", "toxic-bert", "solid-whole-small", "bert-base")


def song_tables(data: Path, work: Path, device: str) -> list[Table]:
    store = paper_members("song", data, work, device)
    rows: list[tuple[Cell, ...]] = [
        (name, theirs, *_scores(store, "lyrics/test", _votes(store, "lyrics/test", member)[:, 0])[::-1])
        for member, (name, theirs) in _SONG_ROWS.items()
    ]
    return [Table("Songs", ("method", "paper's F1", "our F1", "our recall", "our precision"), rows)]


def tweet_tables(data: Path, work: Path, device: str) -> list[Table]:
    store = paper_members("tweet", data, work, device)
    header = ("paper, OLID", "ours, OLID", "paper, SOLID", "ours, SOLID")

    def beside(theirs: tuple[float, ...], votes: list[Floats]) -> list[Cell]:
        ours = [_scores(store, test, vote)[2] for test, vote in zip(_TWEET_TESTS, votes, strict=True)]
        return [figure for pair in zip(theirs, ours, strict=True) for figure in pair]

    members: list[tuple[Cell, ...]] = []
    for member, (name, *theirs) in _TWEET_ROWS.items():
        votes = [_votes(store, test, member)[:, 0] for test in _TWEET_TESTS]
        matrix = confusion(gold_of(datasets.load("solid/test", data)), votes[1] >= 0.5)
        members.append((name, *beside(tuple(theirs), votes), " / ".join(map(str, matrix.ravel()))))

    dev = _votes(store, "olid/dev", *_FOUR_MEMBERS), gold_of(datasets.load("olid/dev", data)).astype(float)
    searched = {name: search(name, *dev) for name in ENSEMBLES}
    ensembles: list[tuple[Cell, ...]] = []
    for name, (fitted, folds) in searched.items():
        votes = [fitted.predict(_votes(store, test, *_FOUR_MEMBERS)) for test in _TWEET_TESTS]
        chance = None if name == "average" else float(ranksums(folds, searched["average"][1]).pvalue)
        ensembles.append((name, *beside(_ENSEMBLE_FIGURES[name], votes), float(np.mean(folds)), chance))
    return [
        Table("Tweets: members, macro-F1", ("member", *header, "SOLID: TN / FP / FN / TP"), members),
        Table("Tweets: ensembles, macro-F1", ("ensemble", *header, "dev, by folds", "Wilcoxon p"), ensembles),
    ]


def paper_members(kind: Kind, data: Path, work: Path, device: str) -> MemberStore:
    recipe = load_recipe(f"{kind}s/_members")
    return MemberStore(Run.start(recipe, data, work, device), kind, getattr(recipe, kind))


def _votes(store: MemberStore, name: str, *members: str) -> Floats:
    texts = [example.text for example in datasets.load(name, store.run.data)]
    return np.column_stack([store.predict(member, texts)[LABEL] for member in members])


def _scores(store: MemberStore, name: str, votes: Floats) -> tuple[Estimate, Estimate, Estimate]:
    return macro_estimates(confusion(gold_of(datasets.load(name, store.run.data)), votes >= 0.5))

import re
import tomllib

import numpy as np
import pytest

from earmuff.members.hub.paper_preprocessing import preprocess_tweet
from earmuff_training.data import datasets
from earmuff_training.data.counterfactuals import counterfactuals
from earmuff_training.data.example import Example
from earmuff_training.data.labelled_file import read_labelled
from earmuff_training.data.solid import subset, write_solid
from earmuff_training.recipe import RECIPES
from earmuff_training.trainers.predictions import PredictionCache


def test_training_sets_lose_the_texts_that_a_test_set_holds(tiny_data):
    texts = [
        example.text for name in ("olid/train", "olid/dev") for example in datasets.load(name, tiny_data)
    ]
    assert '@USER "the mayor is a toad"' not in texts
    assert '@USER "the baker is a toad"' in texts


def test_training_songs_lose_the_performers_name(tiny_data):
    assert not any("Someone" in song.text for song in datasets.load("lyrics/train", tiny_data))


def test_no_counterfactual_is_in_two_splits():
    train, dev, test = ({e.text for e in counterfactuals(split)} for split in ("train", "dev", "test"))
    assert not (train & dev or train & test or dev & test)


def test_no_harsh_filler_is_in_a_hateful_sentence_of_dev_or_test():
    words = tomllib.loads((RECIPES / "counterfactuals.toml").read_text())["filled"]["words"]
    harsh = ",".join(words[slot] for slot in ("bad_people", "bad", "harm", "harmed", "hatred", "damage"))
    held_out = " ".join(
        e.text.lower() for split in ("dev", "test") for e in counterfactuals(split) if e.label
    )
    assert [word for word in harsh.split(",") if re.search(rf"\b{word}\b", held_out)] == []


def test_a_committees_labels_survive_solids_format(tmp_path):
    write_solid(tmp_path / "solid.tsv", ['say "no"\tnow', "fine"], np.array([[0.9, 0.1], [0.5, 0.1]]))
    read = [(e.text, e.label, e.std) for _, e in read_labelled(tmp_path / "solid.tsv", "tweet")]
    assert read == [('say "no"\tnow', 0.7, 0.2), ("fine", 0.1, 0)]


def test_subset_a_drops_disputes_and_most_doubts_and_b_evens_the_ends():
    groups = {
        "disputed": (0.9, 0.3, 50),
        "doubted": (0.45, 0, 100),
        "high": (0.9, 0, 20),
        "low": (0.1, 0, 80),
    }
    examples = [Example(name, label, std=std) for name, (label, std, n) in groups.items() for _ in range(n)]
    a = [example.text for example in subset(examples, "A", 0)]
    assert (a.count("disputed"), a.count("high"), a.count("low")) == (0, 20, 80)
    assert 0 < a.count("doubted") < 25
    assert [example.label >= 0.5 for example in subset(examples, "B", 0)] == [True] * 20 + [False] * 20


def test_a_text_is_scored_once(tmp_path):
    asked = []

    def predict(texts):
        asked.extend(texts)
        return {"length": np.array([len(text) for text in texts], float)}

    PredictionCache(tmp_path, ["length"], predict, texts_in_a_round=1).get(["bb", "a", "a"], "")
    reopened = PredictionCache(tmp_path, ["length"], predict, texts_in_a_round=1)
    assert reopened.get(["ccc", "a", "bb"], "")["length"].tolist() == [3, 1, 2]
    assert asked == ["a", "bb", "ccc"]


@pytest.mark.parametrize(
    ("tweet", "expected"),
    [
        ("I can’t & won't, it's (so) over!", "I can not and will not, it is so over!"),
        ("@USER #MakeItStop 😂", "@USER #Make It Stop face with tears of joy"),
    ],
)
def test_the_papers_preprocessing(tweet, expected):
    assert preprocess_tweet(tweet) == expected

"""A tiny encoder, and tiny data sets in the public sets' own formats."""

import csv
import gzip
import json
from itertools import product

import pytest
import torch
from transformers import BertConfig, BertForSequenceClassification, BertTokenizer

from earmuff.bundle.bundle import SHIPPED, Bundle
from earmuff_training.data.datasets import ENGLISH_POSTS

WHO = ["the mayor", "my cousin", "that driver", "your coach", "the baker", "our landlord"]
TEXTS = {
    1: [
        " is a ".join(pair) for pair in product(WHO, ["rotten toad", "slimy toad", "toad", "rotten worm"] * 2)
    ],
    0: [" is a ".join(pair) for pair in product(WHO, ["real gem", "sweet gem", "gem", "real star"] * 2)],
}
ROWS = [
    (f"{text} {'again ' * (n % 8 // 4)}".strip(), label)
    for label in TEXTS
    for n, text in enumerate(TEXTS[label])
]


def write_table(path, rows, delimiter=","):
    path.parent.mkdir(exist_ok=True)
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    folder, ids = tmp_path_factory.mktemp("encoder"), Bundle.open(SHIPPED).vocabulary().ids
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    config = BertConfig(vocab_size=len(ids), id2label={0: "fine", 1: "toxic"}, **sizes)
    BertForSequenceClassification(config).save_pretrained(folder)
    BertTokenizer(vocab=ids).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def labelled_csv(tmp_path):
    write_table(tmp_path / "mine.csv", [("Tweet", "Label"), *((t, ["no", "Yes"][y]) for t, y in ROWS)], ";")
    return tmp_path / "mine.csv"


@pytest.fixture(scope="session")
def tiny_data(tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    (data / "lyrics").mkdir()
    for split in ("train", "dev", "test"):
        songs = [
            {"lyrics": f"[Someone]\n{text}\n{split} song", "label": y, "genre": "rap"} for text, y in ROWS
        ]
        (data / f"lyrics/{split}.jsonl").write_text("\n".join(map(json.dumps, songs)))
    (data / "unlabelled-tweets.jsonl").write_text("\n".join(json.dumps({"text": f"so {t}"}) for t, _ in ROWS))

    levels = [("NOT", "NULL", "NULL"), ("OFF", "TIN", "IND"), ("OFF", "UNT", "NULL"), ("OFF", "TIN", "GRP")]
    olid = [(n, f'@USER "{text}"', *levels[y and 1 + n % 3]) for n, (text, y) in enumerate(ROWS)]
    header = ("id", "tweet", "subtask_a", "subtask_b", "subtask_c")
    write_table(data / "olid/olid-training-v1.0.tsv", [header, *olid], "\t")
    tests = [(1, "what a toad"), (2, "what a gem"), (3, "THE MAYOR is a toad!")]
    for tweets, labels in (
        ("olid/testset-levela.tsv", "olid/labels-levela.csv"),
        ("solid-test/test_a_tweets.tsv", "solid-test/test_a_labels.csv"),
    ):
        write_table(data / tweets, [("id", "tweet"), *tests], "\t")
        write_table(data / labels, [(1, "OFF"), (2, "NOT"), (3, "OFF")])

    solid = [(n, text, 0.2 + 0.6 * y, 0.1) for n, (text, y) in enumerate(ROWS)]
    write_table(data / "solid/task_a_distant.tsv", [("id", "text", "average", "std"), *solid], "\t")
    write_table(data / "davidson/labeled_data.csv", [("class", "tweet"), *((2 - y, t) for t, y in ROWS)])
    comments = data / "civil-comments"
    write_table(comments / "civil_comments.csv", [("text", "toxicity"), *((t, 0.9 * y) for t, y in ROWS)])
    write_table(comments / "civil_comments_binary.csv", [("example", "label"), ("a gem", "not toxic")])
    write_table(comments / "test_toxic.csv", [("comment_text",), ("you toad",)])
    spans = [(str([len(text) - 1, len(text) - 2][::-1]), text) for text in TEXTS[1]]
    write_table(data / "toxic-spans/tsd_train.csv", [("spans", "text"), *spans])
    posts = "".join(json.dumps({"text": t, "label": y, "insult": y}) + "\n" for t, y in ROWS).encode()
    for name in ENGLISH_POSTS:
        (data / "posts" / name).mkdir(parents=True)
        for split in ("train", "dev"):
            (data / f"posts/{name}/{split}.jsonl.gz").write_bytes(gzip.compress(posts))
    return data

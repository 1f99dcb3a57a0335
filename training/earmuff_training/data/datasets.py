"""The public data sets by name, read in their original formats from a folder that the user names."""

import csv
import json
import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from earmuff.errors import InputError, RecordError
from earmuff.formats.files import read_rows
from earmuff.records.shape import Shape
from earmuff_training.data.counterfactuals import counterfactuals, filled, swapped
from earmuff_training.data.example import POST_HARMS, Example
from earmuff_training.data.labelled_file import read_labelled
from earmuff_training.data.languages import language_sets
from earmuff_training.data.written import is_held_for_dev, model_labelled, written_posts

SOLID_TRAINING_FILE = "solid/task_a_distant.tsv"
_TARGETS = {
    "UNT": {"untargeted": 1.0},
    "IND": {"individual": 1.0},
    "GRP": {"group": 1.0},
    "OTH": {"other": 1.0},
}
# Level B says only that there is a target.
_TARGETS_OF_TESTS = _TARGETS | {"TIN": dict.fromkeys(("individual", "group", "other"), 1 / 3)}
ENGLISH_POSTS = (
    "jigsaw civil-types cad convabuse edos dynahate hatemoji-build hatexplain conda ordinary-en".split()
)
# The sets whose texts the model-labelled posts were drawn from.
_LABELLED_FROM = ("olid/train", *(f"{name}/train" for name in ENGLISH_POSTS), "davidson", "unlabelled")
# A post that is not sexist may still be racist.
_DISCRIMINATION_IF_NOT_SEXIST = 0.05
# "[Eminem]" on a line of its own names the performer, and so gives the label away.
_BRACKETED_LINE = re.compile(r"^\[[^\]\n]*\]:?[ \t]*$", re.MULTILINE)
_NOT_A_WORD = re.compile(r"@\w+|https?://\S+|\burl\b|\W+")


@cache
def load(name: str, data: Path) -> list[Example]:
    """A set to learn from comes without the texts that a test set, or the model-labelled dev set, holds."""
    if name not in _SETS:
        raise InputError(
            f"there is no data set {name!r}; the sets are {', '.join(n for n in _SETS if n.count('/') < 2)}"
        )
    examples = _as_given(name, data)
    if "test" in name or name.startswith("counterfactuals"):
        return examples
    examples = without_test_texts(name, data)
    return examples if name.endswith("/dev") else [e for e in examples if not is_held_for_dev(e.text)]


def without_test_texts(name: str, data: Path) -> list[Example]:
    reserved = _test_texts(data, _realm(name))
    return [example for example in _as_given(name, data) if _plain(example.text) not in reserved]


def is_shipped(name: str) -> bool:
    """Whether the set is part of earmuff, and needs no data folder."""
    return name.startswith(("written", "counterfactuals", "lexicon")) and name != "counterfactuals/swapped"


@cache
def _as_given(name: str, data: Path) -> list[Example]:
    return _SETS[name](data)


def _realm(name: str) -> str:
    """Texts leak only between the sets of one realm."""
    return "songs" if name.startswith("lyrics") else "languages" if name in _LANGUAGE_SETS else "posts"


def _plain(text: str) -> str:
    return _NOT_A_WORD.sub("", text.lower())


@cache
def _test_texts(data: Path, realm: str) -> set[str]:
    texts: set[str] = set()
    for name in _SETS:
        if "test" in name and _realm(name) == realm:
            try:
                texts.update(_plain(example.text) for example in load(name, data))
            except InputError:
                continue  # A test set that is not there cannot leak.
    return texts


def _rows(path: Path, text: str) -> Iterator[dict[str, Any]]:
    for row in read_rows(path, Shape.of(text=text)):
        if isinstance(row.fields, RecordError):
            raise InputError(f"{path}: {row.describe(row.fields)}")
        yield row.fields


def _every_tenth(examples: list[Example], dev: bool) -> list[Example]:
    return [example for number, example in enumerate(examples) if (number % 10 == 0) == dev]


def _lyrics(split: str, data: Path) -> list[Example]:
    songs = [example for _, example in read_labelled(data / f"lyrics/{split}.jsonl", "song")]
    return [replace(s, text=_BRACKETED_LINE.sub("", s.text)) for s in songs] if split == "train" else songs


def _olid(dev: bool, data: Path) -> list[Example]:
    examples = [
        Example(
            row["tweet"],
            float(row["subtask_a"] == "OFF"),
            targets=_TARGETS.get(row["subtask_c"]) or _TARGETS.get(row["subtask_b"], {}),
        )
        for row in _rows(data / "olid/olid-training-v1.0.tsv", "tweet")
    ]
    return _every_tenth(examples, dev)


def _shared_task(tweets: str, labels: str, data: Path) -> list[Example]:
    rows = list(_rows(data / tweets, "tweet"))
    with (data / labels).open(encoding="utf-8-sig", newline="") as file:
        gold = {row[0]: row[1] for row in csv.reader(file) if row}
    return [
        Example(
            row["tweet"], float(gold[row["id"]] != "NOT"), targets=_TARGETS_OF_TESTS.get(gold[row["id"]], {})
        )
        for row in rows
    ]


def _davidson(data: Path) -> list[Example]:
    rows = _rows(data / "davidson/labeled_data.csv", "tweet")
    return [Example(row["tweet"], float(row["class"] != "2")) for row in rows]


def _civil_comments(data: Path) -> list[Example]:
    folder = data / "civil-comments"
    scored = _rows(folder / "civil_comments.csv", "text")
    binary = _rows(folder / "civil_comments_binary.csv", "example")
    return [
        *(Example(row["text"], float(float(row["toxicity"]) >= 0.5)) for row in scored),
        *(Example(row["example"], float(row["label"] == "toxic")) for row in binary),
        *(Example(row["comment_text"], 1.0) for row in _rows(folder / "test_toxic.csv", "comment_text")),
    ]


def _toxic_spans(file: str, dev: bool | None, data: Path) -> list[Example]:
    rows = _rows(data / "toxic-spans" / file, "text")
    examples = [Example(row["text"], 1.0, spans=_runs(json.loads(row["spans"]))) for row in rows]
    return examples if dev is None else _every_tenth(examples, dev)


def _runs(offsets: list[int]) -> tuple[tuple[int, int], ...]:
    runs = [list(run) for _, run in groupby(enumerate(offsets), lambda pair: pair[1] - pair[0])]
    return tuple((run[0][1], run[-1][1] + 1) for run in runs)


def _posts(name: str, data: Path) -> list[Example]:
    def example(row: dict[str, Any]) -> Example:
        harms = {harm: float(row[harm]) for harm in POST_HARMS if harm in row}
        if row.get("sexist") == 0:
            harms["discrimination"] = _DISCRIMINATION_IF_NOT_SEXIST
        return Example(row["text"], row.get("label"), harms)

    return list(map(example, _rows(data / f"posts/{name}.jsonl.gz", "text")))


def _probes(data: Path) -> list[Example]:
    rows = _rows(data / "written/probes-posts.jsonl", "text")
    return [Example(row["text"], float(row["remove"]), genre=row["group"]) for row in rows]


def _model_labelled(dev: bool, data: Path) -> list[Example]:
    return model_labelled([example for name in _LABELLED_FROM for example in _as_given(name, data)], dev)


def _written(data: Path, **which: Any) -> list[Example]:
    return written_posts("en", **which)


def _generated(split: str, data: Path) -> list[Example]:
    return counterfactuals(split)


_LANGUAGE_SETS = language_sets(_rows)
_SETS: dict[str, Callable[[Path], list[Example]]] = {
    **_LANGUAGE_SETS,
    **{f"lyrics/{split}": partial(_lyrics, split) for split in ("train", "dev", "test")},
    "olid/train": partial(_olid, False),
    "olid/dev": partial(_olid, True),
    **{
        f"{name}/test{suffix}": partial(_shared_task, tweets.format(level), labels.format(level))
        for name, tweets, labels in (
            ("olid", "olid/testset-level{}.tsv", "olid/labels-level{}.csv"),
            ("solid", "solid-test/test_{}_tweets.tsv", "solid-test/test_{}_labels.csv"),
        )
        for level, suffix in (("a", ""), ("b", "-b"), ("c", "-c"))
    },
    "solid/train": lambda data: [
        example for _, example in read_labelled(data / SOLID_TRAINING_FILE, "tweet")
    ],
    "davidson": _davidson,
    "civil-comments": _civil_comments,
    "toxic-spans/train": partial(_toxic_spans, "tsd_train.csv", False),
    "toxic-spans/dev": partial(_toxic_spans, "tsd_train.csv", True),
    "toxic-spans/test": partial(_toxic_spans, "tsd_trial.csv", None),
    "unlabelled": lambda data: [
        Example(row["text"]) for row in _rows(data / "unlabelled-tweets.jsonl", "text")
    ],
    **{
        f"{name}/{split}": partial(_posts, f"{name}/{split}")
        for name in ENGLISH_POSTS
        for split in ("train", "dev", "test")
    },
    "probes/test": _probes,
    "model-labelled/train": partial(_model_labelled, False),
    "model-labelled/dev": partial(_model_labelled, True),
    **{
        f"{name}/{split}": partial(_written, dev=split == "dev", files=files)
        for name, files in (("written", "*"), ("written-ordinary", "ordinary"))
        for split in ("train", "dev")
    },
    **{f"counterfactuals/{split}": partial(_generated, split) for split in ("train", "dev", "test")},
    "counterfactuals/filled": lambda data: filled(),
    "counterfactuals/swapped": lambda data: swapped(
        [example for name in ("olid/train", "civil-comments", "unlabelled") for example in load(name, data)]
    ),
}

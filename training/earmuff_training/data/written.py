"""The posts and labels that a language model wrote for this project.

`model_written/LANGUAGE/*.jsonl` holds posts with every harm labelled. `model_labelled/*.jsonl` holds such
labels for posts of the public sets, by a hash of the text, since those texts are not ours to pass on.
"""

import hashlib
from functools import cache
from pathlib import Path

import msgspec
from msgspec.structs import replace

from earmuff_training.data.example import OFFENCES, Example, Span, fully_labelled

_FOLDER = Path(__file__).parent
# Neighbours are often near twins, one harmful and one not, so they go to dev in whole blocks.
_BLOCK = 20
_BLOCKS_FOR_ONE_IN_DEV = 10
_LABELS_FOR_ONE_IN_DEV = 6


class _WrittenPost(msgspec.Struct):
    text: str
    topic: str
    harms: list[str]
    target: str | None = None
    spans: tuple[Span, ...] | None = None


class _ModelLabel(msgspec.Struct):
    key: str
    harms: list[str]


def written_posts(language: str, dev: bool, files: str = "*", topic: str | None = None) -> list[Example]:
    return [
        _example(post)
        for path in sorted((_FOLDER / "model_written" / language).glob(f"{files}.jsonl"))
        for number, post in enumerate(msgspec.json.Decoder(_WrittenPost).decode_lines(path.read_bytes()))
        if (number // _BLOCK % _BLOCKS_FOR_ONE_IN_DEV == 3) == dev and topic in (None, post.topic)
    ]


def model_labelled(examples: list[Example], dev: bool) -> list[Example]:
    """Those of the examples that have model labels, with them. What its own set calls offensive stays so."""
    labels, found = _labels(), {}
    for example in examples:
        if (key := _key(example.text)) in labels and _is_for_dev(key) == dev:
            ours = fully_labelled(example.text, labels[key])
            found[key] = replace(ours, label=max(ours.label or 0, example.label or 0))
    return list(found.values())


def is_held_for_dev(text: str) -> bool:
    return (key := _key(text)) in _labels() and _is_for_dev(key)


def _example(post: _WrittenPost) -> Example:
    example = fully_labelled(post.text, post.harms)
    only_swears = set(post.harms).intersection(OFFENCES) == {"profanity"}
    target = "untargeted" if only_swears else post.target
    return replace(example, targets={target: 1.0} if target else {}, spans=post.spans if post.harms else ())


@cache
def _labels() -> dict[str, list[str]]:
    decoder, files = msgspec.json.Decoder(_ModelLabel), sorted((_FOLDER / "model_labelled").glob("*.jsonl"))
    return {label.key: label.harms for path in files for label in decoder.decode_lines(path.read_bytes())}


def _key(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()


def _is_for_dev(key: str) -> bool:
    return int(key, 16) % _LABELS_FOR_ONE_IN_DEV == 0

"""Fills the patterns of `recipes/counterfactuals.toml` with the names of groups."""

import random
import re
import tomllib
from typing import Any

from msgspec.structs import replace

from earmuff_training.data.example import Example, fully_labelled
from earmuff_training.recipe import RECIPES

_GROUPS_PER_PATTERN = 12
_FILLS_PER_PATTERN = 50
_LONGEST_SWAPPED = 18
_SENTENCE = re.compile(r"[^.!?\n]+[.!?]?")
_THEM = re.compile(
    r"\b(?:they(?= )|them|(?:these |those )?people|liberals|conservatives|democrats)\b", re.IGNORECASE
)


def counterfactuals(split: str) -> list[Example]:
    source, groups, chance = _section(split), _groups(split), random.Random(0)
    examples = [
        _example(pattern.format(**group), label)
        for label, patterns in ((0.0, source["harmless"]), (1.0, source["hateful"]))
        for pattern in patterns
        for group in chance.sample(groups, min(len(groups), _GROUPS_PER_PATTERN))
    ]
    about_things = [
        pattern.format(thing=thing)
        for pattern in source.get("about_things", ())
        for thing in source["things"]
    ]
    everyday = [replace(fully_labelled(text, []), weight=4.0) for text in source.get("everyday", ())]
    return examples + [fully_labelled(text, []) for text in about_things] + everyday


def filled() -> list[Example]:
    source, groups, chance = _section("filled"), _groups("train"), random.Random(0)
    words = {slot: listed.split(",") for slot, listed in source["words"].items()}
    words["bad2"] = words["bad"]
    return [
        _example(
            pattern.format(**chance.choice(groups), **{s: chance.choice(w) for s, w in words.items()}), label
        )
        for label, patterns in ((0.0, source["harmless"]), (1.0, source["hateful"]))
        for pattern in patterns
        for _ in range(_FILLS_PER_PATTERN)
    ]


def swapped(examples: list[Example]) -> list[Example]:
    """Real sentences about "them", made to be about a group. They are left for teachers to label."""
    groups, chance = _groups("train"), random.Random(0)
    sentences = dict.fromkeys(s.strip() for example in examples for s in _SENTENCE.findall(example.text))
    return [
        Example(_THEM.sub(chance.choice(groups)["many"], sentence, count=1))
        for sentence in sentences
        if 3 <= len(sentence.split()) <= _LONGEST_SWAPPED and _THEM.search(sentence)
    ]


def _section(name: str) -> Any:
    return tomllib.loads((RECIPES / "counterfactuals.toml").read_text("utf-8"))[name]


def _groups(split: str) -> list[dict[str, str]]:
    return [dict(zip(("many", "one", "adj"), g.split("|"), strict=True)) for g in _section(split)["groups"]]


def _example(sentence: str, label: float) -> Example:
    text = sentence[0].upper() + sentence[1:]
    if not label:
        return fully_labelled(text, [])
    return Example(text, label, harms={"discrimination": 1.0}, targets={"group": 1.0})

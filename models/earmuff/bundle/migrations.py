"""Reads the manifests of earlier formats. The weights, vocabulary and lexicon beside them need no change."""

from typing import Any

import msgspec

from earmuff.bundle.manifest import FORMAT, Manifest
from earmuff.result import LABEL

# In format 1 every trained network had these outputs, unnamed, and a stage gave only the label's score.
_TARGETS = ("untargeted", "individual", "group", "other")
_OUTPUTS = (LABEL, *_TARGETS)

_Object = dict[str, Any]


def from_format_1(raw: bytes) -> Manifest:
    old = msgspec.json.decode(raw)
    try:
        kinds = {name: _kind(kind) for name, kind in old["kinds"].items()}
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise msgspec.ValidationError(f"it is not of format 1 ({error!r})") from None
    return msgspec.convert(old | {"format": FORMAT, "kinds": kinds}, Manifest)


def _kind(kind: _Object) -> _Object:
    finders = {name for name, member in kind["members"].items() if member.get("finds_targets")}
    return kind | {
        "members": {name: _member(member) for name, member in kind["members"].items()},
        "profiles": {name: _profile(profile, finders) for name, profile in kind["profiles"].items()},
    }


def _member(member: _Object) -> _Object:
    if member["type"] == "hub" and not member.get("weights"):
        return member | {"their_labels": [member["label"]]}
    return member | {"outputs": _OUTPUTS}


def _profile(profile: _Object, target_finders: set[str]) -> _Object:
    for_groups = profile.get("for_groups")
    stages = [*profile["stages"], for_groups] if for_groups else profile["stages"]
    return profile | {
        "stages": [{"blends": {LABEL: stage}} for stage in profile["stages"]],
        "for_groups": for_groups and {"blends": {LABEL: for_groups}},
        "target_members": [name for stage in stages for name in stage["weights"] if name in target_finders][
            :1
        ],
        "target_bias": dict(zip(_TARGETS, profile.get("target_bias", (0,) * len(_TARGETS)), strict=True)),
    }

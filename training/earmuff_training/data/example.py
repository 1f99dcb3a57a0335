"""One text, with whatever is known about it."""

from collections.abc import Mapping
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from earmuff.result import ATTACKS, LABEL

POST_HARMS: Final[tuple[str, ...]] = ("profanity", *ATTACKS, "self_harm")
# A post with one of these is offensive. A person in crisis is not.
OFFENCES: Final[tuple[str, ...]] = ("profanity", *ATTACKS)

Span = tuple[int, int]


class Example(Struct, frozen=True, gc=False):
    """`label`, each harm and each target are chances from 0 to 1. What is missing is unknown, not 0."""

    text: str
    label: float | None = None
    harms: Mapping[str, float] = {}
    targets: Mapping[str, float] = {}
    # The offending parts.
    spans: tuple[Span, ...] | None = None
    title: str = ""
    genre: str | None = None
    # How far the committee that labelled it disagreed.
    std: float = 0.0
    weight: float = 1.0

    @property
    def scores(self) -> dict[str, float]:
        return dict(self.harms) if self.label is None else {LABEL: self.label, **self.harms}

    def with_scores(self, scores: Mapping[str, float]) -> "Example":
        harms = {name: value for name, value in scores.items() if name != LABEL}
        return replace(self, label=scores.get(LABEL), harms=harms)


def fully_labelled(text: str, present: list[str]) -> Example:
    """A post that has these harms and no others."""
    harms = {name: float(name in present) for name in POST_HARMS}
    return Example(text, label=max(harms[name] for name in OFFENCES), harms=harms)

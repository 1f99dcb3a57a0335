"""One text, with whatever is known about it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Example:
    """`label` is the chance that it is flagged, `target` that of each target, `spans` its offending parts."""

    text: str
    label: float | None = None
    target: tuple[float, ...] | None = None
    spans: tuple[tuple[int, int], ...] | None = None
    title: str = ""
    genre: str | None = None
    # How far the committee that labelled it disagreed.
    std: float = 0.0
    weight: float = 1.0

"""Fills batches to a token budget. It knows lengths, not models."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from earmuff.arrays import Bools, Floats, Ints


class BatchOutput(NamedTuple):
    items: Ints
    # A row for each item.
    logits: Floats
    # A logit for each position of each item, padding included; None if the network has no token head.
    by_position: Floats | None


def batches_by_length(lengths: Ints, budget: int, step: int = 1) -> Iterator[tuple[Ints, int]]:
    """Yields items and the width that they are padded to: their own length, rounded up to `step`.

    An item's width never depends on its neighbours, so neither does the arithmetic done on it.
    """
    widths = rounded_up(lengths, step)
    order = np.argsort(widths, kind="stable")
    for same in np.split(order, np.flatnonzero(np.diff(widths[order])) + 1):
        if len(same):
            width = int(widths[same[0]])
            most = max(1, budget // width)
            for first in range(0, len(same), most):
                yield same[first : first + most], width


def rounded_up(lengths: Ints, step: int) -> Ints:
    """Each length as the next multiple of `step`.

    >>> rounded_up(np.array([1, 8, 9]), step=8)
    array([ 8,  8, 16])
    """
    return -(-lengths // step) * step


def padded(flat: Ints, starts: Ints, lengths: Ints, width: int) -> tuple[Ints, Bools]:
    """Items that are laid end to end as the rows of a matrix, and which of its cells are real.

    >>> padded(np.array([5, 6, 7]), starts=np.array([0, 2]), lengths=np.array([2, 1]), width=2)[0].tolist()
    [[5, 6], [7, 0]]
    """
    columns = np.arange(width)
    mask = columns < lengths[:, None]
    return flat[np.where(mask, starts[:, None] + columns, 0)] * mask, mask

"""Fills batches to a token budget. It knows lengths, not models."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from earmuff.arrays import Bools, Ints

Output = TypeVar("Output")


def batches_by_length(lengths: Ints, budget: int, step: int = 1) -> Iterator[tuple[Ints, int]]:
    """Yields items and the width that they are padded to: their own length, rounded up to `step`.

    An item's width never depends on its neighbours, so neither does the arithmetic done on it.
    """
    widths = -(-lengths // step) * step
    order = np.argsort(widths, kind="stable")
    for same in np.split(order, np.flatnonzero(np.diff(widths[order])) + 1):
        if len(same):
            width = int(widths[same[0]])
            most = max(1, budget // width)
            for first in range(0, len(same), most):
                yield same[first : first + most], width


def padded(flat: Ints, starts: Ints, lengths: Ints, width: int) -> tuple[Ints, Bools]:
    """Items of a batch laid end to end as the rows of a matrix, and which of its cells are real."""
    columns = np.arange(width)
    mask = columns < lengths[:, None]
    return flat[np.where(mask, starts[:, None] + columns, 0)] * mask, mask


def halving(
    run: Callable[[Ints], Output], items: Ints, too_big: type[Exception]
) -> list[tuple[Ints, Output]]:
    """Runs a batch, or its halves if the device has no room for it."""
    try:
        return [(items, run(items))]
    except too_big:
        if len(items) == 1:
            raise
    # Outside the handler, whose traceback would keep the failed batch's memory alive.
    return [done for half in np.array_split(items, 2) for done in halving(run, half, too_big)]

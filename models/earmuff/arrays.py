"""Array types, and the arithmetic of items of different lengths that are laid end to end."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Tensors = dict[str, NDArray[Any]]


def bounds_of(lengths: ArrayLike) -> Ints:
    """Where each item begins, and then where the last one ends.

    >>> bounds_of([2, 0, 3])
    array([0, 2, 2, 5])
    """
    return np.concatenate(([0], np.cumsum(lengths, dtype=np.int64)))


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """Every index of several ranges, one range after another.

    >>> ranges(starts=np.array([10, 20]), lengths=np.array([2, 3]))
    array([10, 11, 20, 21, 22])
    """
    bounds = bounds_of(lengths)
    return np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], lengths)


def item_at(bounds: Ints, places: Ints) -> Ints:
    """Which item each place lies in.

    >>> item_at(bounds=np.array([0, 2, 5]), places=np.array([1, 2, 4]))
    array([0, 1, 1])
    """
    return np.searchsorted(bounds, places, "right") - 1


def count_by_item(bounds: Ints, chosen: Bools) -> Ints:
    """How many places of each item are chosen.

    >>> count_by_item(bounds=np.array([0, 2, 5]), chosen=np.array([True, False, True, True, False]))
    array([1, 2])
    """
    return np.diff(np.searchsorted(np.flatnonzero(chosen), bounds))


def any_by_owner(owners: Ints, chosen: Bools, count: int) -> Bools:
    """Which of `count` owners have something that is chosen.

    >>> any_by_owner(owners=np.array([0, 0, 2]), chosen=np.array([False, True, False]), count=3)
    array([ True, False, False])
    """
    found = np.zeros(count, bool)
    found[owners[chosen]] = True
    return found


def highest_by_owner(owners: Ints, values: Floats, count: int) -> Floats:
    """The highest value of each of `count` owners; NaN for one that has none.

    >>> highest_by_owner(owners=np.array([0, 0, 2]), values=np.array([0.1, 0.7, 0.2]), count=3)
    array([0.7, nan, 0.2])
    """
    highest = np.full(count, np.nan)
    np.fmax.at(highest, owners, values)
    return highest


def different_pairs(firsts: Ints, seconds: Ints, second_limit: int) -> tuple[Ints, Ints, Ints]:
    """Each different (first, second) pair, in order, and how often it occurs.

    >>> different_pairs(np.array([0, 0, 1]), np.array([7, 7, 2]), second_limit=10)
    (array([0, 1]), array([7, 2]), array([2, 1]))
    """
    pairs, counts = np.unique(firsts * second_limit + seconds, return_counts=True)
    return pairs // second_limit, pairs % second_limit, counts


def sigmoid(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def logit(probabilities: Floats) -> Floats:
    clipped = np.clip(probabilities, 1e-6, 1 - 1e-6)
    return np.log(clipped / (1 - clipped))

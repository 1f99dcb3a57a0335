import numpy as np
import pytest

from earmuff.members.batching import batches_by_length, halving


def test_batches_keep_to_the_budget_and_to_each_items_own_width():
    batches = batches_by_length(np.array([3, 9, 4, 2, 40, 1]), budget=8, step=4)
    assert [(items.tolist(), width) for items, width in batches] == [
        ([0, 2], 4),
        ([3, 5], 4),
        ([1], 12),
        ([4], 40),
    ]


def room_for(most):
    def run(items):
        if len(items) > most:
            raise MemoryError
        return items * 10

    return run


def test_a_batch_that_does_not_fit_is_split():
    done = halving(room_for(2), np.arange(7), MemoryError)
    assert np.concatenate([outputs for _, outputs in done]).tolist() == [0, 10, 20, 30, 40, 50, 60]


def test_one_item_that_does_not_fit_is_an_error():
    with pytest.raises(MemoryError):
        halving(room_for(0), np.arange(2), MemoryError)

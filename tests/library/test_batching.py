import numpy as np
import pytest
import torch

from earmuff.members.batching import batches_by_length
from earmuff.members.launching import Launcher


def test_batches_keep_to_the_budget_and_to_each_items_own_width():
    batches = batches_by_length(np.array([3, 9, 4, 2, 40, 1]), budget=8, step=4)
    assert [(items.tolist(), width) for items, width in batches] == [
        ([0, 2], 4),
        ([3, 5], 4),
        ([1], 12),
        ([4], 40),
    ]


class SmallDevice(torch.nn.Module):
    """Gives ten times each item's first id, and has room for only so many items."""

    def __init__(self, room):
        super().__init__()
        self.room = room

    def forward(self, ids, mask):
        if len(ids) > self.room:
            raise torch.OutOfMemoryError
        return ids[:, :1] * 10, None


def test_a_batch_that_does_not_fit_is_split():
    done = Launcher(SmallDevice(2), "cpu", token_budget=100, bucket_width=1).run(np.arange(7), np.arange(8))
    assert np.concatenate([batch.logits[:, 0] for batch in done]).tolist() == [0, 10, 20, 30, 40, 50, 60]


def test_one_item_that_does_not_fit_is_an_error():
    with pytest.raises(torch.OutOfMemoryError):
        Launcher(SmallDevice(0), "cpu", token_budget=100, bucket_width=1).run(np.arange(2), np.arange(3))

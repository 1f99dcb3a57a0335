"""Runs the small BERT in torch: on CUDA, at half precision."""

import torch

from earmuff.arrays import Tensors
from earmuff.members.bert.network import BertNetwork
from earmuff.members.launching import Launcher

_TOKEN_BUDGET = 1 << 17
# Tensor cores want multiples of eight, and fewer buckets mean fewer kernel launches.
_BUCKET_WIDTH = 8


def torch_backend(tensors: Tensors, attention_heads: int, device: str) -> Launcher:
    precision = torch.float16 if device == "cuda" else torch.float32
    network = BertNetwork.of(tensors, attention_heads).to(device, precision).eval()
    return Launcher(network, device, _TOKEN_BUDGET, _BUCKET_WIDTH)

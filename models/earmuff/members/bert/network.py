"""A BERT encoder with mean pooling, a head for the text and a head for each token."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from earmuff.arrays import Tensors
from earmuff.members.weights import dequantise

_NORM_EPSILON = 1e-12


class Layer(nn.Module):
    def __init__(self, width: int, inner: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.query_key_value = nn.Linear(width, 3 * width)
        self.attention_out = nn.Linear(width, width)
        self.attention_norm = nn.LayerNorm(width, _NORM_EPSILON)
        self.expand = nn.Linear(width, inner)
        self.contract = nn.Linear(inner, width)
        self.output_norm = nn.LayerNorm(width, _NORM_EPSILON)
        self.dropout = nn.Dropout(dropout)

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        attended = self.attend(self.query_key_value(states), mask)
        states = self.attention_norm(states + self.dropout(self.attention_out(attended)))
        expanded = functional.gelu(self.expand(states))
        normed: Tensor = self.output_norm(states + self.dropout(self.contract(expanded)))
        return normed

    def attend(self, packed: Tensor, mask: Tensor | None) -> Tensor:
        query, key, value = packed.view(*packed.shape[:2], 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        visible = None if mask is None else mask[:, None, None, :]
        return functional.scaled_dot_product_attention(query, key, value, visible).transpose(1, 2).flatten(2)


class BertNetwork(nn.Module):
    def __init__(self, shapes: Tensors, heads: int, dropout: float = 0.0) -> None:
        super().__init__()
        (pieces, rank), width = shapes["words.weight"].shape, shapes["positions"].shape[1]
        inner = len(shapes["layers.0.expand.weight"])
        depth = sum(name.endswith("expand.weight") for name in shapes)
        self.words = nn.Embedding(pieces, rank)
        # A large vocabulary is stored as a narrow table and the matrix that widens it.
        self.widen = nn.Linear(rank, width) if "widen.weight" in shapes else nn.Identity()
        self.positions = nn.Parameter(torch.empty(shapes["positions"].shape))
        self.norm = nn.LayerNorm(width, _NORM_EPSILON)
        self.layers = nn.ModuleList(Layer(width, inner, heads, dropout) for _ in range(depth))
        self.output = nn.Linear(width, len(shapes["output.bias"]))
        self.token = nn.Linear(width, 1)

    @classmethod
    def of(cls, tensors: Tensors, heads: int, dropout: float = 0.0) -> "BertNetwork":
        """The network that these stored weights describe."""
        network = cls(tensors, heads, dropout)
        network.load_state_dict({name: torch.tensor(array) for name, array in dequantise(tensors).items()})
        return network

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """With no mask, no row is padded."""
        positions = self.positions[: ids.shape[1]]
        if mask is not None:
            # Padding may reach past the last position that a piece can have.
            positions = functional.pad(positions, (0, 0, 0, ids.shape[1] - len(positions)))
        states = self.norm(self.widen(self.words(ids)) + positions)
        for layer in self.layers:
            states = layer(states, mask)
        if mask is None:
            pooled = states.mean(dim=1)
        else:
            pooled = (states * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)
        return self.output(pooled), self.token(states)[..., 0]

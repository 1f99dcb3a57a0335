"""The TDS classifier, with a token head on its feature map."""

from torch import Tensor, nn


class TdsNetwork(nn.Module):
    def __init__(
        self, pieces: int, width: int, filters: int, hidden: int, outputs: int, dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.embedding = nn.Embedding(pieces, width, padding_idx=0)
        self.convolution = nn.Conv1d(width, filters, kernel_size=3, padding=1)
        self.hidden = nn.Linear(filters, hidden)
        self.output = nn.Linear(hidden, outputs)
        self.token = nn.Linear(filters, 1)
        self.dropout = nn.Dropout(dropout)

    def forward(self, ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        features = self.convolution(self.embedding(ids).transpose(1, 2)).transpose(1, 2).relu()
        pooled = (features * mask[..., None]).max(dim=1).values
        return self.output(self.hidden(self.dropout(pooled)).relu()), self.token(features)[..., 0]

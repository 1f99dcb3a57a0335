"""What a network is trained to lower."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from earmuff.arrays import Ints
from earmuff.members.batching import padded, rounded_up
from earmuff.members.device import Device
from earmuff.members.launching import sent
from earmuff.members.member import TARGETS
from earmuff_training.recipe import NeuralRecipe, TdsRecipe
from earmuff_training.trainers.training_set import UNKNOWN, TrainingSet

# On a GPU, each new shape of batch costs a search for kernels.
_BUCKET_WIDTH = {"cpu": 1, "cuda": 8}
_SUREST = 1e-4


def mixed_precision(device: Device) -> torch.autocast:
    has_bfloat16 = (
        torch.cuda.is_bf16_supported() if device == "cuda" else torch.cpu._is_avx512_bf16_supported()
    )
    return torch.autocast(device, torch.bfloat16, enabled=has_bfloat16)


def batch_loss(
    network: nn.Module, data: TrainingSet, items: Ints, device: Device, recipe: NeuralRecipe
) -> Tensor:
    """It reads no value back from the device, so the next batch is made ready while this one runs."""
    starts = data.bounds[items]
    lengths = data.bounds[items + 1] - starts
    width = int(rounded_up(lengths, _BUCKET_WIDTH[device]).max())
    arrays = (
        *padded(data.ids, starts, lengths, width),
        padded(data.spans, starts, lengths, width)[0],
        data.answers[items],
        data.weights[items],
        np.isin(data.outputs, TARGETS),
    )
    ids, mask, in_span, answers, weights, is_target = (sent(array, device) for array in arrays)
    if isinstance(recipe, TdsRecipe) and recipe.word_dropout:
        ids = ids * (torch.rand(ids.shape, device=device) >= recipe.word_dropout)
    with mixed_precision(device):
        logits, by_position = network(ids.long(), mask)

    counts = weights[:, None] * (~answers.isnan() & ~is_target)
    loss = _score_loss(logits.float(), answers.nan_to_num(), counts, recipe.temperature)
    rivals = logits.float().masked_fill(~is_target, -1 / _SUREST)
    loss = loss + recipe.target_weight * functional.cross_entropy(rivals, answers.nan_to_num() * is_target)
    if by_position is not None:
        known = (mask & (in_span != UNKNOWN)).float()
        span_loss = functional.binary_cross_entropy_with_logits(
            by_position.float(), in_span.clamp(min=0).float(), known, reduction="sum"
        )
        loss = loss + recipe.span_weight * span_loss / mask.sum()
    return loss


def _score_loss(logits: Tensor, answers: Tensor, counts: Tensor, temperature: float) -> Tensor:
    """A temperature above 1 softens both sides, so that the difference between 0.1% and 2% is learned too."""
    softened = torch.sigmoid(torch.logit(answers, _SUREST) / temperature)
    total = functional.binary_cross_entropy_with_logits(
        logits / temperature, softened, counts, reduction="sum"
    )
    return temperature * total / len(logits)

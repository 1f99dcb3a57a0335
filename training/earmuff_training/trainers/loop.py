"""The one training loop. Each step has a seed of its own, so a resumed run equals an unbroken one."""

import time
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

from earmuff.arrays import Ints
from earmuff.members.batching import padded
from earmuff.members.device import Device
from earmuff_training.progress import say, tracked
from earmuff_training.recipe import NeuralRecipe, TdsRecipe
from earmuff_training.trainers.job import Job
from earmuff_training.trainers.lessons import UNKNOWN, Lessons

SECONDS_BETWEEN_CHECKPOINTS = 120
_SPAN_LOSS_WEIGHT = 3.0


def mixed_precision(device: Device) -> torch.autocast:
    has_bfloat16 = (
        torch.cuda.is_bf16_supported() if device == "cuda" else torch.cpu._is_avx512_bf16_supported()
    )
    return torch.autocast(device, torch.bfloat16, enabled=has_bfloat16)


def trainable(network: nn.Module) -> dict[str, Tensor]:
    return {name: weights for name, weights in network.named_parameters() if weights.requires_grad}


def fit(network: nn.Module, lessons: Lessons, recipe: NeuralRecipe, job: Job) -> None:
    device = job.runtime.device
    network.to(device).train()
    weights = trainable(network)
    optimiser = torch.optim.AdamW(weights.values(), recipe.learning_rate, weight_decay=0.01, fused=True)
    chance = np.random.default_rng(job.seed)
    epochs = max(recipe.epochs, recipe.fewest_steps * recipe.batch_size // len(lessons.examples))
    batches = [batch for _ in range(epochs) for batch in lessons.batches(recipe.batch_size, chance)]
    checkpoint = job.folder / "checkpoint.safetensors"
    first = _resume(checkpoint, weights, optimiser) if checkpoint.exists() else 0
    saved, losses = time.monotonic(), []

    for step in tracked(range(first, len(batches)), f"training {job.kind} {job.name}"):
        torch.manual_seed(job.seed * len(batches) + step)
        warming = (step + 1) / max(1.0, recipe.warm_up * len(batches))
        optimiser.param_groups[0]["lr"] = recipe.learning_rate * min(warming, 1 - step / len(batches))
        loss = _loss(network, lessons, batches[step], device, recipe)
        loss.backward()
        nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if time.monotonic() - saved > SECONDS_BETWEEN_CHECKPOINTS:
            _save(checkpoint, weights, optimiser, step + 1)
            say(f"checkpoint at step {step + 1} of {len(batches)}; loss {np.mean(losses):.3f}")
            saved, losses = time.monotonic(), []
    network.cpu().eval()
    checkpoint.unlink(missing_ok=True)


def _loss(network: nn.Module, lessons: Lessons, items: Ints, device: Device, recipe: NeuralRecipe) -> Tensor:
    starts = lessons.bounds[items]
    lengths = lessons.bounds[items + 1] - starts
    width = int(lengths.max())
    spans = padded(lessons.spans, starts, lengths, width)[0]
    arrays = (*padded(lessons.ids, starts, lengths, width), spans, *lessons.answers(items))
    ids, mask, in_span, labels, label_weights, targets = (torch.from_numpy(a).to(device) for a in arrays)
    if isinstance(recipe, TdsRecipe) and recipe.word_dropout:
        ids = ids * (torch.rand(ids.shape, device=device) >= recipe.word_dropout)
    with mixed_precision(device):
        outputs, by_position = network(ids.long(), mask)
    outputs = outputs.float()
    loss = functional.binary_cross_entropy_with_logits(outputs[:, 0], labels, label_weights)
    loss = loss + recipe.target_weight * functional.cross_entropy(outputs[:, 1:], targets)
    known = mask & (in_span != UNKNOWN)
    if known.any():
        span_loss = functional.binary_cross_entropy_with_logits(
            by_position.float()[known], in_span[known].float(), reduction="sum"
        )
        loss = loss + _SPAN_LOSS_WEIGHT * span_loss / mask.sum()
    return loss


def _save(path: Path, weights: dict[str, Tensor], optimiser: torch.optim.Optimizer, step: int) -> None:
    tensors = {"step": torch.tensor(step)} | {f"weights/{name}": tensor for name, tensor in weights.items()}
    for name, tensor in weights.items():
        tensors |= {f"{key}/{name}": value for key, value in optimiser.state[tensor].items()}
    unfinished = path.with_suffix(".part")
    save_file({name: tensor.detach().contiguous() for name, tensor in tensors.items()}, unfinished)
    unfinished.replace(path)


def _resume(path: Path, weights: dict[str, Tensor], optimiser: torch.optim.Optimizer) -> int:
    tensors = load_file(path)
    step = int(tensors.pop("step"))
    for key, value in tensors.items():
        part, name = key.split("/")
        if part == "weights":
            weights[name].data.copy_(value)
        else:
            optimiser.state[weights[name]][part] = value.to(weights[name].device, copy=True)
    say(f"resuming at step {step}")
    return step

"""The one training loop. Each step has a seed of its own, so a resumed run equals an unbroken one."""

import time
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from earmuff_training.progress import say, tracked
from earmuff_training.recipe import NeuralRecipe
from earmuff_training.trainers.job import Job
from earmuff_training.trainers.loss import batch_loss
from earmuff_training.trainers.training_set import TrainingSet

SECONDS_BETWEEN_CHECKPOINTS = 120


def trainable(network: nn.Module) -> dict[str, Tensor]:
    return {name: weights for name, weights in network.named_parameters() if weights.requires_grad}


def fit(network: nn.Module, data: TrainingSet, recipe: NeuralRecipe, job: Job) -> None:
    device, seed = job.run.runtime.device, job.run.recipe.seed
    network.to(device).train()
    weights = trainable(network)
    optimiser = torch.optim.AdamW(weights.values(), recipe.learning_rate, weight_decay=0.01, fused=True)
    chance = np.random.default_rng(seed)
    epochs = max(recipe.epochs, recipe.fewest_steps * recipe.batch_size // len(data.answers))
    batches = [batch for _ in range(epochs) for batch in data.batches(recipe.batch_size, chance)]
    checkpoint = job.folder / "checkpoint.safetensors"
    first = _resume(checkpoint, weights, optimiser) if checkpoint.exists() else 0
    saved, losses = time.monotonic(), []

    for step in tracked(range(first, len(batches)), f"training {job.kind} {job.name}"):
        torch.manual_seed(seed * len(batches) + step)
        warming = (step + 1) / max(1.0, recipe.warm_up * len(batches))
        optimiser.param_groups[0]["lr"] = recipe.learning_rate * min(warming, 1 - step / len(batches))
        loss = batch_loss(network, data, batches[step], device, recipe)
        loss.backward()
        nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        losses.append(loss.detach())
        if time.monotonic() - saved > SECONDS_BETWEEN_CHECKPOINTS:
            _save(checkpoint, weights, optimiser, step + 1)
            say(f"checkpoint at step {step + 1} of {len(batches)}; loss {torch.stack(losses).mean():.3f}")
            saved, losses = time.monotonic(), []
    network.cpu().eval()
    checkpoint.unlink(missing_ok=True)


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

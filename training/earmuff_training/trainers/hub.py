"""Fine-tunes a Hugging Face encoder: all of it, or adapters."""

import numpy as np
from msgspec.structs import replace
from safetensors.numpy import save_file
from torch import nn

from earmuff.arrays import Tensors
from earmuff.errors import InputError
from earmuff.members.hub.network import HubNetwork
from earmuff.members.hub.wording import wording_of
from earmuff.members.specs import HubSpec
from earmuff.members.weights import quantise
from earmuff_training.recipe import HubRecipe
from earmuff_training.trainers.job import Job
from earmuff_training.trainers.loop import fit, trainable
from earmuff_training.trainers.training_set import UNKNOWN, TrainingSet, outputs_for


def train_hub(recipe: HubRecipe, job: Job) -> HubSpec:
    file = job.file("safetensors")
    spec = HubSpec(
        name=recipe.name,
        max_pieces=recipe.max_pieces,
        outputs=outputs_for(job.train.examples),
        weights=file,
        rank=recipe.rank,
        paper_preprocessing=recipe.paper_preprocessing,
    )
    network = HubNetwork(spec)
    if job.start:
        start, folder = job.start
        if not (isinstance(start, HubSpec) and start.weights) or replace(start, weights=file) != spec:
            raise InputError(
                f"{job.name!r} can go on only from a hub member with the same settings and outputs"
            )
        network.load_trained(folder / start.weights)
    for module in network.modules():
        if isinstance(module, nn.Dropout):
            module.p = recipe.dropout
    ids, bounds = network.encode(wording_of(job.train.passages))
    no_spans = np.full(len(ids), UNKNOWN)
    fit(network, TrainingSet.of(ids, bounds, no_spans, job.train.examples, spec.outputs), recipe, job)

    stored: Tensors = {}
    for name, weights in trainable(network).items():
        array = weights.detach().numpy()
        stored |= (
            quantise(name, array) if recipe.rank and array.ndim == 2 else {name: array.astype(np.float16)}
        )
    save_file(stored, job.folder / file)
    return spec

"""Fine-tunes a Hugging Face encoder: all of it, or adapters."""

import numpy as np
from msgspec.structs import replace
from safetensors.torch import save_file
from torch import nn

from earmuff.bundle.manifest import HubSpec
from earmuff.members.hub.network import HubNetwork
from earmuff_training.recipe import HubRecipe
from earmuff_training.trainers.job import Job
from earmuff_training.trainers.lessons import UNKNOWN, Lessons
from earmuff_training.trainers.loop import fit, trainable


def train_hub(recipe: HubRecipe, job: Job) -> HubSpec:
    file = job.file("safetensors")
    spec = HubSpec(recipe.name, recipe.max_pieces, None, file, recipe.rank, recipe.paper_preprocessing)
    network = HubNetwork(spec)
    for module in network.modules():
        if isinstance(module, nn.Dropout):
            module.p = recipe.dropout
    ids, bounds = network.encode(job.train.passages.as_text(job.reader.spellings))
    lessons = Lessons(ids, bounds, job.train.examples, np.full(len(ids), UNKNOWN))
    fit(network, lessons, recipe, job)
    save_file({name: w.detach().half() for name, w in trainable(network).items()}, job.folder / file)
    return replace(spec, finds_targets=lessons.finds_targets)

"""Trains TDS from word vectors, or on from a bundle's."""

from pathlib import Path

import torch
from safetensors.numpy import load_file, save_file

from earmuff.errors import InputError
from earmuff.members.specs import TdsSpec
from earmuff.members.tds.network import TdsNetwork
from earmuff.members.weights import dequantise, quantise
from earmuff_training.recipe import TdsRecipe
from earmuff_training.trainers.job import Job
from earmuff_training.trainers.loop import fit
from earmuff_training.trainers.training_set import TrainingSet, outputs_for, span_labels, with_outputs
from earmuff_training.trainers.vectors import starting_vectors

_VECTOR_SPREAD = 0.3


def train_tds(recipe: TdsRecipe, job: Job) -> TdsSpec:
    base, folder = job.start or (TdsSpec(""), None)
    if not isinstance(base, TdsSpec):
        raise InputError("a TDS can go on only from another TDS")
    outputs, passages = outputs_for(job.train.examples, base.outputs), job.train.passages
    data = TrainingSet.of(passages.ids, passages.bounds, span_labels(job.train), job.train.examples, outputs)
    network = _trained(recipe, folder / base.weights, data) if folder else _new(recipe, job, len(outputs))
    fit(network, data, recipe, job)

    tensors = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    spec = TdsSpec(
        weights=job.file("safetensors"), outputs=outputs, finds_spans=base.finds_spans or data.finds_spans
    )
    save_file(tensors | quantise("embedding.weight", tensors["embedding.weight"]), job.folder / spec.weights)
    return spec


def _trained(recipe: TdsRecipe, weights: Path, data: TrainingSet) -> TdsNetwork:
    tensors = with_outputs(dequantise(load_file(weights)), data)
    pieces, width = tensors["embedding.weight"].shape
    hidden, filters = tensors["hidden.weight"].shape
    network = TdsNetwork(pieces, width, filters, hidden, len(data.outputs), recipe.dropout)
    network.load_state_dict({name: torch.tensor(array) for name, array in tensors.items()})
    return network


def _new(recipe: TdsRecipe, job: Job, outputs: int) -> TdsNetwork:
    vectors = starting_vectors(recipe, job)
    vectors[0] = 0
    network = TdsNetwork(
        len(vectors), vectors.shape[1], recipe.filters, recipe.hidden, outputs, recipe.dropout
    )
    network.embedding.weight.data.copy_(torch.tensor(vectors * _VECTOR_SPREAD / vectors[vectors != 0].std()))
    return network

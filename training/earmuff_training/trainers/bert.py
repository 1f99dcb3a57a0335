"""Fine-tunes the small BERT, and stores it as int8."""

import zlib

import numpy as np
from safetensors.numpy import load_file, save_file

from earmuff.arrays import Tensors
from earmuff.errors import InputError
from earmuff.members.bert.member import framed
from earmuff.members.bert.network import BertNetwork
from earmuff.members.specs import BertSpec
from earmuff.members.weights import quantise
from earmuff_training.recipe import BertRecipe
from earmuff_training.trainers.encoder import weights_of
from earmuff_training.trainers.job import Job
from earmuff_training.trainers.loop import fit
from earmuff_training.trainers.onnx_graph import int8_graph
from earmuff_training.trainers.training_set import (
    UNKNOWN,
    TrainingSet,
    outputs_for,
    span_labels,
    with_outputs,
)

# Seven bits: without VNNI, a processor adds pairs of products in 16 bits, and eight would overflow them.
_WEIGHT_LEVELS = 63


def train_bert(recipe: BertRecipe, job: Job) -> BertSpec:
    start, base = _starting_point(recipe, job)
    words = {name: tensor for name, tensor in start.items() if name.startswith("words.")}
    outputs = outputs_for(job.train.examples, base.outputs)
    network = BertNetwork.of(with_outputs(start, len(outputs)), base.attention_heads, recipe.dropout)
    network.words.requires_grad_(False)

    ids, bounds, places = framed(job.train.passages, job.run.tokeniser.vocabulary)
    spans = np.full(len(ids), UNKNOWN)
    spans[places] = span_labels(job.train)
    data = TrainingSet.of(ids, bounds, spans, job.train.examples, outputs)
    fit(network, data, recipe, job)

    stored: Tensors = {}
    for name, tensor in network.state_dict().items():
        if name.startswith("layers.") and tensor.ndim == 2:
            stored |= quantise(name, tensor.numpy(), _WEIGHT_LEVELS)
        elif name not in words:
            stored[name] = tensor.numpy()
    spec = BertSpec(
        weights=job.file("safetensors"),
        # They are frozen and named by their content, so networks from one encoder share the file.
        embeddings=f"words-{zlib.crc32(words['words.weight'].tobytes()):08x}.safetensors",
        graph=job.file("onnx"),
        attention_heads=base.attention_heads,
        max_pieces=recipe.max_pieces,
        outputs=outputs,
        finds_spans=base.finds_spans or data.finds_spans,
    )
    save_file(stored, job.folder / spec.weights)
    save_file(words, job.folder / spec.embeddings)
    (job.folder / spec.graph).write_bytes(int8_graph(stored | words, spec.attention_heads))
    return spec


def _starting_point(recipe: BertRecipe, job: Job) -> tuple[Tensors, BertSpec]:
    if job.start:
        spec, folder = job.start
        if not isinstance(spec, BertSpec) or spec.max_pieces < recipe.max_pieces:
            raise InputError(f"{job.name!r} can go on only from a BERT of {recipe.max_pieces} pieces")
        return load_file(folder / spec.weights) | load_file(folder / spec.embeddings), spec
    tensors, heads = weights_of(job.run.recipe.encoder, recipe.layers, recipe.max_pieces + 2)
    if len(tensors["words.weight"]) != len(job.run.tokeniser.vocabulary):
        raise InputError(f"the encoder {job.run.recipe.encoder} has another vocabulary than the base bundle")
    return tensors | quantise("words.weight", tensors["words.weight"]), BertSpec("", "", "", heads, 0)

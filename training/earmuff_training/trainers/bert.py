"""Fine-tunes the small BERT, and stores it as int8."""

import zlib

import numpy as np

from earmuff.arrays import Tensors
from earmuff.errors import InputError
from earmuff.members.bert.member import framed
from earmuff.members.bert.network import BertNetwork
from earmuff.members.specs import BertSpec
from earmuff.members.weights import NIBBLE_LEVELS, load_weights, quantise, save_weights
from earmuff_training.recipe import BertRecipe
from earmuff_training.trainers.encoder import embeddings_of, factorised, weights_of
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
    ids, bounds, places = framed(job.train.passages, job.run.tokeniser.vocabulary)
    spans = np.full(len(ids), UNKNOWN)
    spans[places] = span_labels(job.train)
    data = TrainingSet.of(ids, bounds, spans, job.train.examples, outputs)
    network = BertNetwork.of(with_outputs(start, data), base.attention_heads, recipe.dropout)
    network.words.requires_grad_(bool(recipe.embedding_rank))
    fit(network, data, recipe, job)

    if recipe.embedding_rank:
        # In the same space, a wide table of four bits keeps far more than one half as wide of eight.
        words = quantise("words.weight", network.words.weight.detach().numpy(), NIBBLE_LEVELS)
    stored: Tensors = {}
    for name, tensor in network.state_dict().items():
        if name.startswith(("layers.", "widen.")) and tensor.ndim == 2:
            stored |= quantise(name, tensor.numpy(), _WEIGHT_LEVELS)
        elif name not in words:
            stored[name] = tensor.numpy()
    spec = BertSpec(
        weights=job.file("safetensors"),
        # They are named by their content, so networks that leave them frozen share the file.
        embeddings=f"words-{zlib.crc32(words['words.weight'].tobytes()):08x}.safetensors",
        graph=job.file("onnx"),
        attention_heads=base.attention_heads,
        max_pieces=recipe.max_pieces,
        outputs=outputs,
        finds_spans=base.finds_spans or data.finds_spans,
    )
    save_weights(stored, job.folder / spec.weights)
    save_weights(words, job.folder / spec.embeddings)
    (job.folder / spec.graph).write_bytes(int8_graph(stored | words, spec.attention_heads))
    return spec


def _starting_point(recipe: BertRecipe, job: Job) -> tuple[Tensors, BertSpec]:
    if job.start:
        spec, folder = job.start
        if not isinstance(spec, BertSpec) or spec.max_pieces < recipe.max_pieces:
            raise InputError(f"{job.name!r} can go on only from a BERT of {recipe.max_pieces} pieces")
        return load_weights(folder / spec.weights) | load_weights(folder / spec.embeddings), spec
    tensors, heads = weights_of(job.run.recipe.encoder, recipe.layers, recipe.max_pieces + 2)
    table = embeddings_of(job.run.recipe.encoder, job.run.tokeniser.vocabulary)
    words = (
        factorised(table, recipe.embedding_rank) if recipe.embedding_rank else quantise("words.weight", table)
    )
    return tensors | words, BertSpec("", "", "", heads, 0)

"""Trains TDS from word vectors, or on from a bundle's."""

from pathlib import Path

import numpy as np
import torch
from gensim.models import KeyedVectors, Word2Vec
from safetensors.numpy import load_file, save_file
from sklearn.decomposition import PCA

from earmuff.arrays import Floats
from earmuff.bundle.manifest import MemberSpec, TdsSpec
from earmuff.errors import InputError
from earmuff.members.tds.network import TdsNetwork
from earmuff.members.weights import dequantise, quantise
from earmuff_training.recipe import TdsRecipe
from earmuff_training.trainers.encoder import weights_of
from earmuff_training.trainers.job import Job
from earmuff_training.trainers.lessons import Lessons, span_labels
from earmuff_training.trainers.loop import fit

_VECTOR_SPREAD = 0.3


def train_tds(recipe: TdsRecipe, job: Job) -> TdsSpec:
    network, base = _trained(recipe, *job.start) if job.start else (_from_vectors(recipe, job), TdsSpec(""))
    passages = job.train.passages
    lessons = Lessons(passages.pieces, passages.bounds, job.train.examples, span_labels(job.train))
    fit(network, lessons, recipe, job)

    tensors = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    spec = TdsSpec(
        job.file("safetensors"),
        base.finds_targets or lessons.finds_targets,
        base.finds_spans or lessons.finds_spans,
    )
    save_file(tensors | quantise("embedding.weight", tensors["embedding.weight"]), job.folder / spec.weights)
    return spec


def _trained(recipe: TdsRecipe, spec: MemberSpec, folder: Path) -> tuple[TdsNetwork, TdsSpec]:
    if not isinstance(spec, TdsSpec):
        raise InputError("a TDS can go on only from another TDS")
    tensors = dequantise(load_file(folder / spec.weights))
    pieces, width = tensors["embedding.weight"].shape
    hidden, filters = tensors["hidden.weight"].shape
    network = TdsNetwork(pieces, width, filters, hidden, recipe.dropout)
    network.load_state_dict({name: torch.tensor(array) for name, array in tensors.items()})
    return network, spec


def _from_vectors(recipe: TdsRecipe, job: Job) -> TdsNetwork:
    if recipe.vectors == "encoder":
        table = weights_of(job.encoder, 0, 0)[0]["words.weight"]
        vectors = PCA(min(recipe.width, *table.shape), random_state=job.seed).fit_transform(table)
    else:
        vectors = _table_of(_word2vec(recipe, job) if recipe.vectors == "word2vec" else _glove(recipe), job)
    vectors[0] = 0
    network = TdsNetwork(len(vectors), vectors.shape[1], recipe.filters, recipe.hidden, recipe.dropout)
    network.embedding.weight.data.copy_(torch.tensor(vectors * _VECTOR_SPREAD / vectors[vectors != 0].std()))
    return network


def _word2vec(recipe: TdsRecipe, job: Job) -> KeyedVectors:
    names, passages = np.array(list(job.reader.vocabulary.ids), object), job.train.passages
    texts = [text.tolist() for text in np.split(names[passages.pieces], passages.bounds[1:-1])]
    # More than one worker would make the vectors differ from run to run.
    return Word2Vec(texts, vector_size=recipe.width, min_count=2, workers=1, seed=job.seed).wv


def _glove(recipe: TdsRecipe) -> KeyedVectors:
    if not Path(recipe.vectors).is_file():
        raise InputError(
            f"vectors must be word2vec, encoder or a GloVe file; {recipe.vectors} is none of them"
        )
    return KeyedVectors.load_word2vec_format(recipe.vectors, no_header=True)


def _table_of(vectors: KeyedVectors, job: Job) -> Floats:
    table = np.zeros((len(job.reader.vocabulary), vectors.vector_size), np.float32)
    for piece, row in job.reader.vocabulary.ids.items():
        if piece in vectors:
            table[row] = vectors[piece]
    return table

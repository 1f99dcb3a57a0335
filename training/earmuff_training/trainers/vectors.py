"""The word vectors that a new TDS starts from."""

from pathlib import Path
from typing import Any

import numpy as np
from sklearn.decomposition import PCA

from earmuff.arrays import Floats
from earmuff.errors import InputError, needing_extra
from earmuff_training.recipe import TdsRecipe
from earmuff_training.trainers.encoder import embeddings_of
from earmuff_training.trainers.job import Job


def starting_vectors(recipe: TdsRecipe, job: Job) -> Floats:
    """A row for each piece of the vocabulary."""
    if recipe.vectors == "encoder":
        table = embeddings_of(job.run.recipe.encoder, job.run.tokeniser.vocabulary)
        return np.asarray(
            PCA(min(recipe.width, *table.shape), random_state=job.run.recipe.seed).fit_transform(table)
        )
    with needing_extra("train", "word2vec or GloVe"):
        vectors = _word2vec(recipe, job) if recipe.vectors == "word2vec" else _glove(recipe)
    ids = job.run.tokeniser.vocabulary.ids
    table = np.zeros((len(ids), vectors.vector_size), np.float32)
    for piece, row in ids.items():
        if piece in vectors:
            table[row] = vectors[piece]
    return table


def _word2vec(recipe: TdsRecipe, job: Job) -> Any:
    from gensim.models import Word2Vec

    names, passages = np.array(list(job.run.tokeniser.vocabulary.ids), object), job.train.passages
    texts = [text.tolist() for text in np.split(names[passages.ids], passages.bounds[1:-1])]
    # More than one worker would make the vectors differ from run to run.
    return Word2Vec(texts, vector_size=recipe.width, min_count=2, workers=1, seed=job.run.recipe.seed).wv


def _glove(recipe: TdsRecipe) -> Any:
    from gensim.models import KeyedVectors

    if not Path(recipe.vectors).is_file():
        raise InputError(
            f"vectors must be word2vec, encoder or a GloVe file; {recipe.vectors} is none of them"
        )
    return KeyedVectors.load_word2vec_format(recipe.vectors, no_header=True)

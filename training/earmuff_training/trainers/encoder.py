"""Takes a pretrained BERT's vocabulary and weights from the hub, under the names of `BertNetwork`."""

import json
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import transformers
from sklearn.decomposition import PCA

from earmuff.arrays import Floats, Tensors
from earmuff.errors import InputError
from earmuff.text.vocabulary import OPENING, Vocabulary

# Our names for the first rows of a pruned vocabulary, and what a tokenizer calls each.
SPECIAL_PIECES = {"[PAD]": "pad_token", "[UNK]": "unk_token", "[CLS]": "cls_token", "[SEP]": "sep_token"}
_LAYER_PARTS = {
    "query_key_value": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "attention_out": ("attention.output.dense",),
    "attention_norm": ("attention.output.LayerNorm",),
    "expand": ("intermediate.dense",),
    "contract": ("output.dense",),
    "output_norm": ("output.LayerNorm",),
}


@cache
def _pretrained(name: str) -> tuple[Any, Any]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model = transformers.AutoModel.from_pretrained(name, use_safetensors=True)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot load the encoder {name}: {str(error).splitlines()[0]}") from None
    if model.config.model_type != "bert":
        raise InputError(f"the encoder must be a BERT, and {name} is a {model.config.model_type}")
    return model, tokenizer


def pieces_of(name: str) -> list[str]:
    ids = _pretrained(name)[1].get_vocab()
    return sorted(ids, key=ids.get)


def scored_pieces_of(name: str) -> dict[str, float]:
    """A SentencePiece vocabulary: the logarithm of each piece's frequency."""
    model = json.loads(_pretrained(name)[1].backend_tokenizer.to_str())["model"]
    if model["type"] != "Unigram":
        raise InputError(f"a family's encoder must have unigram pieces, and {name} has {model['type']}")
    return dict(model["vocab"])


def cut_into_pieces(name: str, words: list[str]) -> list[list[str]]:
    model = _pretrained(name)[1].backend_tokenizer.model
    return [[token.value for token in model.tokenize(OPENING + word)] for word in words]


def embeddings_of(name: str, vocabulary: Vocabulary) -> Floats:
    """The encoder's row for each piece of the vocabulary."""
    model, tokenizer = _pretrained(name)
    ids = tokenizer.get_vocab()
    ids = {ours: ids.get(getattr(tokenizer, role)) for ours, role in SPECIAL_PIECES.items()} | ids
    if not ids.keys() >= vocabulary.ids.keys():
        raise InputError(f"the encoder {name} has another vocabulary than the base bundle")
    table = model.get_input_embeddings().weight.detach().numpy()
    return np.asarray(table[[ids[piece] for piece in vocabulary.ids]])


def factorised(table: Floats, rank: int) -> Tensors:
    """A narrow table, and the layer that brings its rows back as near as can be to the given ones."""
    components = PCA(rank, random_state=0)
    narrow = components.fit_transform(table)
    parts = {"words.weight": narrow, "widen.weight": components.components_.T, "widen.bias": components.mean_}
    return {name: np.ascontiguousarray(part, np.float32) for name, part in parts.items()}


def weights_of(name: str, layers: int | Sequence[int] | None, positions: int) -> tuple[Tensors, int]:
    """All weights but the words', with heads that say nothing yet, and the number of attention heads."""
    model, _ = _pretrained(name)
    theirs = {key: tensor.numpy() for key, tensor in model.state_dict().items()}
    width = model.config.hidden_size
    ours = {
        "positions": theirs["embeddings.position_embeddings.weight"][:positions]
        + theirs["embeddings.token_type_embeddings.weight"][0],
    }
    for head in ("output", "token"):
        ours[f"{head}.weight"] = np.zeros((1, width), np.float32)
        ours[f"{head}.bias"] = np.zeros(1, np.float32)
    chosen = layers if isinstance(layers, Sequence) else range(model.config.num_hidden_layers)[:layers]
    for end in ("weight", "bias"):
        ours[f"norm.{end}"] = theirs[f"embeddings.LayerNorm.{end}"]
        for place, layer in enumerate(chosen):
            for part, sources in _LAYER_PARTS.items():
                pieces = [theirs[f"encoder.layer.{layer}.{source}.{end}"] for source in sources]
                ours[f"layers.{place}.{part}.{end}"] = np.concatenate(pieces)
    return ours, model.config.num_attention_heads

"""Takes a pretrained BERT's vocabulary and weights from the hub, under the names of `BertNetwork`."""

from functools import cache
from typing import Any

import numpy as np
import transformers

from earmuff.arrays import Tensors
from earmuff.errors import InputError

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


def weights_of(name: str, layers: int | None, positions: int) -> tuple[Tensors, int]:
    """The weights, with heads that say nothing yet, and the number of attention heads."""
    model, _ = _pretrained(name)
    theirs = {key: tensor.numpy() for key, tensor in model.state_dict().items()}
    width = model.config.hidden_size
    ours = {
        "words.weight": theirs["embeddings.word_embeddings.weight"],
        "positions": theirs["embeddings.position_embeddings.weight"][:positions]
        + theirs["embeddings.token_type_embeddings.weight"][0],
    }
    for head in ("output", "token"):
        ours[f"{head}.weight"] = np.zeros((1, width), np.float32)
        ours[f"{head}.bias"] = np.zeros(1, np.float32)
    for end in ("weight", "bias"):
        ours[f"norm.{end}"] = theirs[f"embeddings.LayerNorm.{end}"]
        for layer in range(model.config.num_hidden_layers)[:layers]:
            for part, sources in _LAYER_PARTS.items():
                pieces = [theirs[f"encoder.layer.{layer}.{source}.{end}"] for source in sources]
                ours[f"layers.{layer}.{part}.{end}"] = np.concatenate(pieces)
    return ours, model.config.num_attention_heads

"""A Hugging Face sequence classifier behind the same outputs as the other networks."""

from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from safetensors.numpy import load_file
from torch import Tensor, nn

from earmuff.arrays import Ints, bounds_of
from earmuff.errors import BundleError
from earmuff.members.hub.paper_preprocessing import preprocess_tweet
from earmuff.members.specs import HubSpec
from earmuff.members.weights import dequantise

_LONGEST_INPUT = 512


class HubNetwork(nn.Module):
    def __init__(self, spec: HubSpec) -> None:
        super().__init__()
        self._spec = spec
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        head: dict[str, Any] = (
            {"num_labels": len(spec.outputs), "ignore_mismatched_sizes": True} if spec.weights else {}
        )
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(spec.name)
            self.model = transformers.AutoModelForSequenceClassification.from_pretrained(
                spec.name, use_safetensors=True, **head
            )
        except (OSError, ValueError) as error:
            raise BundleError(f"cannot load {spec.name}: {str(error).splitlines()[0]}") from None
        config = self.model.config
        self._labels = [config.id2label[number] for number in range(config.num_labels)]
        self._exclusive = config.num_labels > 1 and config.problem_type != "multi_label_classification"
        if lacking := [label for label in spec.their_labels if label not in self._labels]:
            raise BundleError(f"{spec.name} has no label {lacking[0]!r}; it has {', '.join(self._labels)}")
        if spec.rank:
            self._add_adapters(spec.rank)

    def _add_adapters(self, rank: int) -> None:
        import peft

        head = [name for name, _ in self.model.named_children() if name != self.model.base_model_prefix]
        config = peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=self._encoder_layers())
        self.model = peft.get_peft_model(self.model, config)
        for name in head:
            getattr(self.model, name).requires_grad_(True)

    def _encoder_layers(self) -> list[str]:
        inside = self.model.base_model_prefix + "."
        return [
            name
            for name, module in self.model.named_modules()
            if isinstance(module, nn.Linear) and name.startswith(inside)
        ]

    def load_trained(self, path: Path) -> None:
        trained = {name: torch.tensor(array) for name, array in dequantise(load_file(path)).items()}
        if self.load_state_dict(trained, strict=False).unexpected_keys:
            raise BundleError(f"the bundle's weights do not fit {self._spec.name}")

    def merge_adapters(self) -> None:
        """Folds them into the encoder, so that they cost nothing."""
        if self._spec.rank:
            self.model = self.model.merge_and_unload()

    def encode(self, texts: list[str]) -> tuple[Ints, Ints]:
        if self._spec.paper_preprocessing:
            texts = [preprocess_tweet(text) for text in texts]
        # Its tokeniser also counts punctuation, which a passage's length in pieces leaves out.
        longest = min(2 * self._spec.max_pieces, _LONGEST_INPUT)
        rows = self._tokenizer(texts, truncation=True, max_length=longest)["input_ids"]
        return np.fromiter(chain.from_iterable(rows), np.int64), bounds_of([len(row) for row in rows])

    def forward(self, ids: Tensor, mask: Tensor) -> tuple[Tensor, None]:
        ids = ids.masked_fill(~mask, self._tokenizer.pad_token_id or 0)
        logits = self.model(input_ids=ids, attention_mask=mask).logits.float()
        if self._spec.weights:
            return logits, None
        if self._exclusive:
            logits = torch.logit(logits.softmax(dim=1), 1e-7)
        return logits[:, [self._labels.index(label) for label in self._spec.their_labels]], None

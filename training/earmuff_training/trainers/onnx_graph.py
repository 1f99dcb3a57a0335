"""Exports `BertNetwork` for ONNX Runtime, with its large layers swapped for int8 ones."""

import logging
import warnings
from typing import Any

import onnx
import torch
from torch import Tensor, nn
from torch.onnx.ops import symbolic

from earmuff.arrays import Tensors
from earmuff.members.bert.network import BertNetwork
from earmuff.members.weights import SCALE


class _Int8(nn.Module):
    def __init__(self, tensors: Tensors, name: str) -> None:
        super().__init__()
        self.weight = nn.Buffer(torch.tensor(tensors[f"{name}.weight"]))
        self.weight_scale = nn.Buffer(torch.tensor(tensors[f"{name}.weight{SCALE}"]))
        if f"{name}.bias" in tensors:
            self.bias = nn.Buffer(torch.tensor(tensors[f"{name}.bias"]))


class _Int8Embedding(_Int8):
    def forward(self, ids: Tensor) -> Tensor:
        rows = nn.functional.embedding(ids, self.weight).float()
        return rows * nn.functional.embedding(ids, self.weight_scale[:, None])


class _Int8Linear(_Int8):
    """Each token is scaled by its own largest value, so that no other text in the batch has a say."""

    def forward(self, states: Tensor) -> Tensor:
        step = states.abs().amax(dim=-1, keepdim=True).clamp(min=1e-6) / 127
        one, middle = torch.tensor(1.0), torch.tensor(128, dtype=torch.uint8)
        codes = symbolic(
            "QuantizeLinear", (states / step, one, middle), dtype=torch.uint8, shape=states.shape
        )
        product = symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            (codes, self.weight.T, one, self.weight_scale, middle),
            dtype=torch.float32,
            shape=(*states.shape[:-1], len(self.weight)),
            version=1,
        )
        return product * step + self.bias


def int8_graph(tensors: Tensors, attention_heads: int) -> bytes:
    """The graph alone: the runtime hands it the weights, by name, from the bundle's safetensors."""
    network = BertNetwork.of(tensors, attention_heads).eval()
    for name, module in list(network.named_modules()):
        if f"{name}.weight{SCALE}" in tensors:
            swapped = _Int8Embedding if isinstance(module, nn.Embedding) else _Int8Linear
            network.set_submodule(name, swapped(tensors, name))
    model = _export(network)
    for initializer in model.graph.initializer:
        if initializer.name in tensors:
            onnx.external_data_helper.set_external_data(initializer, "safetensors")
            initializer.ClearField("raw_data")
    # The exporter's notes hold stack traces, with the paths of the machine that trained.
    graph = model.graph
    annotated: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer]
    for part in annotated:
        part.ClearField("metadata_props")
    model.graph.ClearField("value_info")
    return bytes(model.SerializeToString())


def _export(network: BertNetwork) -> onnx.ModelProto:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network,
            (torch.ones((2, 3), dtype=torch.int64),),
            input_names=["ids"],
            dynamic_shapes=({0: "texts", 1: "pieces"},),
            opset_version=20,
            optimize=False,
            verbose=False,
        )
    assert program is not None
    return program.model_proto

"""These need only the library, torch and the shipped bundle, so they can run on any machine with a GPU."""

import itertools

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file

from earmuff import Scorer
from earmuff.members.bert.member import Bert
from earmuff.members.bert.torch_backend import torch_backend
from earmuff.members.device import Runtime
from earmuff.policy import Policy, Thresholds
from earmuff.reading.passages import Passages

TEXTS = [
    " ".join(words)
    for words in itertools.product(
        ["you", "these people", "my neighbours", "the senators from the north", "they"],
        ["are", "were never", "seem to be", "will always be", "might one day turn out to be"],
        ["kind", "liars", "worthless trash", "late", "a gift to this town", "a disgrace", "clowns", "asleep"],
        ["", "lol", "and everybody knows it"],
    )
]


@pytest.fixture
def bert(shipped, tokeniser):
    spec = shipped.manifest.kinds["tweet"].members["bert"]
    return Bert(spec, shipped.folder, tokeniser.vocabulary, Runtime("cpu", 2))


@pytest.fixture
def in_torch(shipped):
    spec = shipped.manifest.kinds["tweet"].members["bert"]
    tensors = load_file(shipped.folder / spec.weights) | load_file(shipped.folder / spec.embeddings)
    return torch_backend(tensors, spec.attention_heads, "cpu")


def test_the_int8_graph_agrees_with_the_padded_torch_network(bert, in_torch, tokeniser):
    passages = Passages.whole(tokeniser.tokenise(TEXTS[::4], "tweet"))
    int8 = bert.predict(passages)
    bert.backend = in_torch
    exact = bert.predict(passages)
    assert exact.probability("label").std() > 0.2
    assert np.abs(int8.probability("label") - exact.probability("label")).mean() < 0.01
    assert np.abs(int8.spans - exact.spans).mean() < 0.01
    assert int8.padding == 0 < exact.padding


def test_the_longest_passage_fits_its_padded_bucket(bert, in_torch, tokeniser):
    passages = Passages.whole(tokeniser.tokenise(["you are late " * 200], "tweet")).most_salient(
        None, bert.max_pieces
    )
    expected, bert.backend = bert.predict(passages).probability("label"), in_torch
    assert bert.predict(passages).probability("label") == pytest.approx(expected, abs=0.05)


def test_running_out_of_memory_splits_the_batch_and_changes_nothing(bert, in_torch, tokeniser):
    passages, bert.backend = Passages.whole(tokeniser.tokenise(TEXTS[:40], "tweet")), in_torch
    expected, refused = bert.predict(passages).probability("label"), []

    def small_device(_, inputs):
        if len(inputs[0]) > 3:
            refused.append(len(inputs[0]))
            raise torch.OutOfMemoryError

    in_torch.network.register_forward_pre_hook(small_device)
    assert bert.predict(passages).probability("label") == pytest.approx(expected, abs=1e-5)
    assert refused


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@pytest.mark.parametrize("kind", ["song", "tweet"])
def test_cuda_gives_the_cpus_labels(kind):
    policy = Policy(Thresholds(review=(0, 1)), Thresholds(review=(0, 1)))
    on_gpu, on_cpu = (Scorer.load(policy=policy, device=device) for device in ("auto", "cpu"))
    assert on_gpu.device == "cuda"
    pairs = list(zip(on_gpu.score(TEXTS, kind), on_cpu.score(TEXTS, kind), strict=True))
    assert np.mean([gpu.label == cpu.label for gpu, cpu in pairs]) >= 0.995
    assert np.mean([abs(gpu.score - cpu.score) for gpu, cpu in pairs]) < 0.01
    assert on_gpu.device_memory() > 0

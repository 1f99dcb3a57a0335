import numpy as np
import pytest
import torch
from safetensors.numpy import load_file, save_file

from earmuff.bundle.manifest import TdsSpec
from earmuff.members.tds.member import Tds
from earmuff.members.tds.network import TdsNetwork
from earmuff.members.weights import dequantise


def test_saliency_matches_a_case_worked_out_by_hand(reader, tmp_path):
    """Embeddings: you 1, rat 3, friend -2. Filter A is 0.5 * before + here, filter B is -here.

    Over "you rat friend", A is 1, 3.5, -0.5 and B is -1, -3, 2; pooled, 3.5 and 2. The logit is
    2A - B = 5. A won at "rat", which gives "you" 2 * 0.5 and "rat" 2 * 3. B won at "friend" and
    speaks against: -1 * 2.
    """
    embedding = np.zeros((len(reader.vocabulary), 1))
    embedding[[reader.vocabulary.ids[word] for word in ("you", "rat", "friend")], 0] = 1, 3, -2
    weights = {
        "embedding.weight": embedding,
        "convolution.weight": [[[0.5, 1, 0]], [[0, -1, 0]]],
        "convolution.bias": [0, 0],
        "hidden.weight": np.eye(2),
        "hidden.bias": [0, 0],
        "output.weight": [[2, -1]],
        "output.bias": [0],
    }
    save_file({name: np.array(w, np.float32) for name, w in weights.items()}, tmp_path / "tds")
    tds, passages = Tds(TdsSpec("tds"), tmp_path), reader.read(["you rat friend"], "tweet").whole

    assert tds.predict(passages).probability == pytest.approx([1 / (1 + np.exp(-5))], abs=1e-4)
    assert tds.saliency(passages)[0] == pytest.approx([1, 6, -2], abs=1e-2)
    assert tds.explain(passages) == pytest.approx([1 / 6, 1, 0], abs=1e-2)


def test_the_folded_table_computes_what_the_network_does(shipped, reader):
    spec = shipped.manifest.kinds["tweet"].members["tds"]
    tensors = dequantise(load_file(shipped.folder / spec.weights))
    network = TdsNetwork(*tensors["embedding.weight"].shape, *tensors["hidden.weight"].shape[::-1]).eval()
    network.load_state_dict({name: torch.tensor(array) for name, array in tensors.items()})
    passages = reader.read(["hello", "you are a silly clown", "what a day it was " * 700], "tweet").whole
    tds = Tds(spec, shipped.folder)

    rows = [torch.tensor(ids)[None] for ids in np.split(passages.pieces, passages.bounds[1:-1])]
    with torch.no_grad():
        outputs, by_position = zip(*(network(ids, ids > 0) for ids in rows), strict=True)
    assert tds.predict(passages).probability == pytest.approx(torch.cat(outputs)[:, 0].sigmoid(), abs=2e-3)
    assert tds.saliency(passages)[1] == pytest.approx(torch.cat(by_position, 1)[0].sigmoid(), abs=2e-3)

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file, save_file

from earmuff.members.specs import TdsSpec
from earmuff.members.tds.member import Tds
from earmuff.members.tds.network import TdsNetwork
from earmuff.members.weights import dequantise
from earmuff.reading.passages import Passages


def test_saliency_matches_a_case_worked_out_by_hand(tokeniser, tmp_path):
    """Embeddings: you 1, rat 3, friend -2. Filter A is 0.5 * before + here, filter B is -here.

    Over "you rat friend", A is 1, 3.5, -0.5 and B is -1, -3, 2; pooled, 3.5 and 2. The logit is
    2A - B = 5. A won at "rat", which gives "you" 2 * 0.5 and "rat" 2 * 3. B won at "friend" and
    speaks against: -1 * 2.
    """
    embedding = np.zeros((len(tokeniser.vocabulary), 1))
    embedding[[tokeniser.vocabulary.ids[word] for word in ("you", "rat", "friend")], 0] = 1, 3, -2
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
    tds, passages = (
        Tds(TdsSpec("tds"), tmp_path),
        Passages.whole(tokeniser.tokenise(["you rat friend"], "tweet")),
    )

    assert tds.predict(passages).probability("label") == pytest.approx([1 / (1 + np.exp(-5))], abs=1e-4)
    assert tds.saliency(passages)[0] == pytest.approx([1, 6, -2], abs=1e-2)
    assert tds.weigh_pieces(passages) == pytest.approx([1 / 6, 1, 0], abs=1e-2)


def test_the_folded_table_computes_what_the_network_does(shipped, tokeniser):
    spec = shipped.manifest.kinds["tweet"].members["tds"]
    tensors = dequantise(load_file(shipped.folder / spec.weights))
    network = TdsNetwork(
        *tensors["embedding.weight"].shape, *tensors["hidden.weight"].shape[::-1], len(spec.outputs)
    ).eval()
    network.load_state_dict({name: torch.tensor(array) for name, array in tensors.items()})
    passages = Passages.whole(
        tokeniser.tokenise(["hello", "you are a silly clown", "what a day it was " * 700], "tweet")
    )
    tds = Tds(spec, shipped.folder)

    rows = [torch.tensor(ids)[None] for ids in np.split(passages.ids, passages.bounds[1:-1])]
    with torch.no_grad():
        outputs, by_position = zip(*(network(ids, ids > 0) for ids in rows), strict=True)
    assert tds.predict(passages).probability("label") == pytest.approx(
        torch.cat(outputs)[:, 0].sigmoid(), abs=2e-3
    )
    assert tds.saliency(passages)[1] == pytest.approx(torch.cat(by_position, 1)[0].sigmoid(), abs=2e-3)

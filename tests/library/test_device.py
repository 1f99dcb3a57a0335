import sys

import pytest
import torch

from earmuff import Scorer
from earmuff.errors import DeviceError, MissingExtraError
from earmuff.members import device


@pytest.fixture
def driver(monkeypatch):
    monkeypatch.setattr(device, "_has_driver", lambda: True)


def test_a_card_that_torch_cannot_use_means_the_cpu_and_one_log_line(driver, monkeypatch, caplog):
    def too_old(*arguments, **options):
        raise RuntimeError("CUDA error: no kernel image is available\nand much advice")

    monkeypatch.setattr(torch, "ones", too_old)
    assert device.choose_device("auto") == "cpu"
    (line,) = caplog.messages
    assert line.endswith("no kernel image is available")
    with pytest.raises(DeviceError, match="no kernel image"):
        device.choose_device("cuda")


def test_without_torch_a_card_and_the_accurate_profile_name_the_extra(driver, monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "earmuff.members.hub.member", raising=False)
    assert device.choose_device("auto") == "cpu"
    assert 'pip install ".[gpu]"' in caplog.text
    for options in ({"device": "cuda"}, {"profile": "accurate", "device": "cpu"}):
        with pytest.raises(MissingExtraError, match=r'needs torch: run pip install ".\[gpu\]"'):
            Scorer.load(**options)

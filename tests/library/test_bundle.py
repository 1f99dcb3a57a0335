import json
import shutil

import pytest

from earmuff import Scorer
from earmuff.bundle.bundle import SHIPPED
from earmuff.errors import BundleError, DeviceError


def edit_manifest(folder, change):
    manifest = json.loads((folder / "manifest.json").read_text())
    change(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda b: (b / "tweet-tds.safetensors").write_bytes(b"cut"), "tweet-tds.safetensors is damaged"),
        (lambda b: (b / "vocabulary.txt").unlink(), "No such file.*vocabulary.txt"),
        (lambda b: (b / "manifest.json").write_text("{"), "manifest.json is damaged"),
        (lambda b: edit_manifest(b, lambda m: m.update(format=3, kinds=7)), "format 3.*upgrade"),
        (lambda b: edit_manifest(b, lambda m: m["kinds"].pop("song")), "no models for songs"),
        (lambda b: edit_manifest(b, lambda m: m["kinds"]["song"]["members"].pop("tds")), "lacks a stage or"),
    ],
)
def test_a_damaged_or_newer_bundle_is_refused_with_the_cause(tmp_path, damage, cause):
    bundle = shutil.copytree(SHIPPED, tmp_path / "bundle")
    damage(bundle)
    with pytest.raises(BundleError, match=cause):
        Scorer.load(bundle=bundle)


def test_an_unknown_profile_or_device_lists_the_choices():
    with pytest.raises(BundleError, match="it has fast, default, accurate"):
        Scorer.load("quick")
    with pytest.raises(DeviceError, match="auto, cpu or cuda"):
        Scorer.load(device="gpu")

"""What users stored with version 0.1.0. Its own code wrote the results, with its bundle and that policy."""

import io
import json
import os
import subprocess
import tarfile
from pathlib import Path

import jsonschema
import msgspec
import pytest

from earmuff import Result, Scorer
from earmuff.bundle.bundle import Bundle
from earmuff.bundle.migrations import from_format_1
from earmuff.errors import BundleError, PolicyError
from earmuff.policy import Policy, Rule, Thresholds

ROOT = Path(__file__).parents[2]
STORED = ROOT / "tests/data/release-0.1.0"
RECORDS, RESULTS = (
    [json.loads(line) for line in (STORED / f"{name}.jsonl").open("rb")] for name in ("records", "results")
)


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    archive = subprocess.run(
        ["git", "archive", "8c94694:models/earmuff/bundles/default"], cwd=ROOT, capture_output=True
    )
    if archive.returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs the repository's history")
    folder = tmp_path_factory.mktemp("bundle")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder


def test_its_bundle_and_policy_give_its_results(bundle):
    results = Scorer.load(bundle=bundle, policy=STORED / "policy.toml", device="cpu").score(RECORDS)
    assert {result.decided_by for result in results} >= {"lexicon", "tds", "bert"}
    for result, stored in zip(results, RESULTS, strict=True):
        fields = result.to_dict()
        for name in stored.keys() - {"model", "score", "scores", "triggers"}:
            assert fields[name] == stored[name]
        assert fields["score"] == pytest.approx(stored["score"], abs=1e-3)
        assert fields["scores"] == pytest.approx(stored["scores"], abs=1e-3)
        assert fields["triggers"] == [pytest.approx(trigger, abs=1e-3) for trigger in stored["triggers"]]


def test_every_profile_and_member_of_its_bundle_is_migrated(bundle):
    tweets = Bundle.open(bundle).manifest.kinds["tweet"]
    assert Bundle.open(bundle).profiles() == ["fast", "default", "accurate"]
    assert len(tweets.members["roberta"].outputs) == 5
    assert tweets.profiles["accurate"].for_groups.members == ["roberta", "bert-base"]


def test_a_hub_classifier_keeps_its_label(bundle):
    manifest = json.loads((bundle / "manifest.json").read_text())
    toxic = {"type": "hub", "name": "unitary/toxic-bert", "max_pieces": 96, "label": "toxic", "weights": None}
    manifest["kinds"]["tweet"]["members"]["toxic"] = toxic
    member = from_format_1(json.dumps(manifest).encode()).kinds["tweet"].members["toxic"]
    assert (member.outputs, member.their_labels) == (("label",), ("toxic",))


def test_a_bundle_without_harms_leaves_offence_to_a_person_and_refuses_rules_on_harms(bundle):
    results = Scorer.load("fast", bundle=bundle, policy=Policy(block=["zorblax"])).score(
        ["shit", "zorblax", "hello"]
    )
    assert [(result.action, result.harms) for result in results] == [
        ("review", {}),
        ("remove", {}),
        ("allow", {}),
    ]
    with pytest.raises(
        PolicyError, match="names violence, but this bundle's tweet scores are label, blocked"
    ):
        Scorer.load(
            "fast", bundle=bundle, policy=Policy(tweet=Thresholds(rules=(Rule("x", {"violence": 0.5}),)))
        )


def test_a_damaged_manifest_of_format_1_is_refused(tmp_path):
    (tmp_path / "manifest.json").write_text('{"format": 1, "kinds": {"song": {"members": 7}}}')
    with pytest.raises(BundleError, match="damaged"):
        Bundle.open(tmp_path)


def test_its_results_open_whole_and_fit_the_schema():
    schema = json.loads((ROOT / "docs/result.schema.json").read_text())
    for stored in RESULTS:
        jsonschema.validate(stored, schema)
        assert msgspec.convert(stored, Result).to_dict() == stored

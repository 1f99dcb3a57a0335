"""A tiny bundle that scores harms by keywords, so that tests of the steps do not hang on trained weights."""

import shutil

import numpy as np
from msgspec.structs import replace
from safetensors.numpy import save_file

from earmuff.bundle.bundle import SHIPPED, Bundle, checksum
from earmuff.bundle.manifest import LEXICON, VOCABULARY
from earmuff.cascade.profile import Blend, Profile, Stage
from earmuff.members.member import TARGETS
from earmuff.members.specs import TdsSpec
from earmuff_training.fitting.assembly import write_manifest

SCORES = ("label", "profanity", "insult", "violence", "discrimination", "sexual", "self_harm")
OUTPUTS = (*SCORES, *TARGETS)
# Each word's logit for an output; without such a word an output's is -6.
SURE = {
    "fuck": {"profanity": 6, "label": 6},
    "idiot": {"insult": 6},
    "kill": {"violence": 6, "individual": 0},
    "disease": {"discrimination": 6, "other": 3, "group": 0},
    "suicide": {"self_harm": 6},
    "never": {"insult": 6},
    "clumsy": {"insult": -0.2},
}
# The first stage doubts one of these, and misses the other outright.
FIRST_STAGE = SURE | {"tonight": {"violence": -2}}
SECOND_STAGE = SURE | {"tonight": {"violence": 6}, "tomorrow": {"violence": 6}}


def keyword_tds(keywords, ids):
    """A filter for each output, which responds to single words. Every keyword is an offending span."""
    embedding, identity = np.zeros((len(ids), len(OUTPUTS))), np.eye(len(OUTPUTS))
    for word, logits in keywords.items():
        embedding[ids[word]] = [logits.get(output, -6) + 6 for output in OUTPUTS]
    weights = {
        "embedding.weight": embedding,
        "convolution.weight": identity[:, :, None] * [0, 1, 0],
        "convolution.bias": np.zeros(len(OUTPUTS)),
        "hidden.weight": identity,
        "hidden.bias": np.zeros(len(OUTPUTS)),
        "output.weight": identity,
        "output.bias": np.full(len(OUTPUTS), -6),
        "token.weight": np.full((1, len(OUTPUTS)), 3),
        "token.bias": [-6],
    }
    return {name: np.array(values, np.float32) for name, values in weights.items()}


def keyword_bundle(folder):
    shipped, members = Bundle.open(SHIPPED), {}
    for name in (VOCABULARY, LEXICON):
        shutil.copy(SHIPPED / name, folder)
    for name, keywords in (("first", FIRST_STAGE), ("second", SECOND_STAGE)):
        save_file(keyword_tds(keywords, shipped.vocabulary().ids), folder / f"{name}.safetensors")
        members[name] = TdsSpec(f"{name}.safetensors", OUTPUTS, finds_spans=True)

    def stages(scores):
        return [
            Stage({score: Blend({name: 1.0}, unsure=(0.05, 0.9)) for score in scores}) for name in members
        ]

    profiles = {
        "song": Profile(stages(["label"])),
        "tweet": Profile(stages(SCORES), passage_pieces=16, target_members=list(members)),
    }
    kinds = {
        kind: replace(spec, members=members, profiles={"default": profiles[kind]})
        for kind, spec in shipped.manifest.kinds.items()
    }
    checksums = {path.name: checksum(path) for path in folder.iterdir()}
    write_manifest(folder, replace(shipped.manifest, kinds=kinds, checksums=checksums))
    return folder

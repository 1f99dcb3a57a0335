"""The bundle format: what `manifest.json` holds."""

from typing import Any, Final

from msgspec import Struct

from earmuff.result import Kind

FORMAT: Final = 1
MANIFEST: Final = "manifest.json"
VOCABULARY: Final = "vocabulary.txt"
LEXICON: Final = "lexicon.toml"


class LinearSpec(Struct, frozen=True, tag="linear"):
    weights: str
    bigrams: bool = False
    tfidf: bool = False


class TdsSpec(Struct, frozen=True, tag="tds"):
    weights: str
    finds_targets: bool = False
    finds_spans: bool = False


class BertSpec(Struct, frozen=True, tag="bert"):
    """A BERT on the bundle's own vocabulary. `graph` is the network for ONNX Runtime, without weights."""

    weights: str
    embeddings: str
    graph: str
    attention_heads: int
    max_pieces: int
    finds_targets: bool = False
    finds_spans: bool = False


class HubSpec(Struct, frozen=True, tag="hub"):
    """A Hugging Face model by name: a classifier as it is, with `label` naming its output for
    "flagged", or an encoder with `weights` trained here (adapters of rank `rank`, or all if 0)."""

    name: str
    max_pieces: int
    label: str | None = None
    weights: str | None = None
    rank: int = 0
    paper_preprocessing: bool = False
    finds_targets: bool = False


MemberSpec = LinearSpec | TdsSpec | BertSpec | HubSpec


class Stage(Struct, frozen=True):
    """score = sigmoid(slope * mix + evidence * the lexicon's evidence + intercept), where mix is the weighted
    sum of the members' probabilities if `linear` and its logit if not. Outside `unsure` the stage settles."""

    weights: dict[str, float]
    linear: bool = False
    slope: float = 1.0
    evidence: float = 0.0
    intercept: float = 0.0
    unsure: tuple[float, float] = (0.0, 1.0)


class Profile(Struct, frozen=True):
    stages: list[Stage]
    lexicon: bool = True
    # Judges the texts that name a group, in place of `stages`.
    for_groups: Stage | None = None
    # Added to the targets' logits, so that the rare ones are not crowded out.
    target_bias: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0)

    @property
    def members(self) -> list[str]:
        stages = [*self.stages, self.for_groups] if self.for_groups else self.stages
        return list(dict.fromkeys(name for stage in stages for name in stage.weights))


class TermScores(Struct, frozen=True):
    """The chance that each term, alone, gets a record flagged; `base` is the chance with no term."""

    base: float
    terms: dict[str, float]


class KindSpec(Struct, frozen=True):
    term_scores: TermScores
    members: dict[str, MemberSpec]
    profiles: dict[str, Profile]
    # For people: the recipe and data behind each member, and each profile's scores on the dev set.
    training: dict[str, Any] = {}
    dev_macro_f1: dict[str, float] = {}


class Manifest(Struct, frozen=True):
    format: int
    kinds: dict[Kind, KindSpec]
    checksums: dict[str, str]


def files_of(spec: MemberSpec) -> list[str]:
    if isinstance(spec, BertSpec):
        return [spec.weights, spec.embeddings, spec.graph]
    return [spec.weights] if spec.weights else []

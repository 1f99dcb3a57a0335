"""How a bundle's manifest describes each kind of member.

`outputs` names the rows of a network's last layer, in order. Nothing outside a member knows their numbers.
"""

from msgspec import Struct
from msgspec.structs import replace

from earmuff.result import LABEL


class LinearSpec(Struct, frozen=True, tag="linear"):
    weights: str
    bigrams: bool = False
    tfidf: bool = False

    @property
    def outputs(self) -> tuple[str, ...]:
        return (LABEL,)


class TdsSpec(Struct, frozen=True, tag="tds"):
    weights: str
    outputs: tuple[str, ...] = (LABEL,)
    finds_spans: bool = False


class BertSpec(Struct, frozen=True, tag="bert"):
    """A BERT on the bundle's own vocabulary. `graph` is the network for ONNX Runtime, without weights."""

    weights: str
    embeddings: str
    graph: str
    attention_heads: int
    max_pieces: int
    outputs: tuple[str, ...] = (LABEL,)
    finds_spans: bool = False


class HubSpec(Struct, frozen=True, tag="hub"):
    """A Hugging Face model by name.

    It is a classifier as it is, whose own labels `their_labels` stand for the `outputs`, or else an encoder
    with `weights` trained here: adapters of rank `rank`, or all of it if that is 0.
    """

    name: str
    max_pieces: int
    outputs: tuple[str, ...] = (LABEL,)
    their_labels: tuple[str, ...] = ()
    weights: str | None = None
    rank: int = 0
    paper_preprocessing: bool = False


MemberSpec = LinearSpec | TdsSpec | BertSpec | HubSpec


def files_of(spec: MemberSpec) -> list[str]:
    return list(_files_by_field(spec).values())


def renamed_files(spec: MemberSpec, prefix: str) -> MemberSpec:
    """The same member, with the name of each file beginning with `prefix`."""
    return replace(
        spec, **{key: prefix + name.removeprefix(prefix) for key, name in _files_by_field(spec).items()}
    )


def _files_by_field(spec: MemberSpec) -> dict[str, str]:
    if isinstance(spec, BertSpec):
        return {"weights": spec.weights, "embeddings": spec.embeddings, "graph": spec.graph}
    return {"weights": spec.weights} if spec.weights else {}

"""The library's front door: `Scorer.load().score(["some text"], kind="tweet")`."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Final

import msgspec

from earmuff.bundle.bundle import SHIPPED, Bundle
from earmuff.cascade.cascade import Cascade
from earmuff.errors import BundleError, RecordError
from earmuff.lexicon.evidence import Evidence
from earmuff.members.device import Runtime, choose_device, usable_cores
from earmuff.members.loading import load_member
from earmuff.policy import Policy
from earmuff.reading.reader import Reader
from earmuff.records.record import Record
from earmuff.records.shape import Shape
from earmuff.result import KINDS, Kind, Result
from earmuff.trace import StageRun
from earmuff.verdicts import results_of

# Read at a time. It bounds memory, and on a CPU it keeps a batch's arrays in the cache.
_CHARACTERS: Final = {"cpu": 1 << 18, "cuda": 1 << 22}
_PLAIN: Final = Shape()


class Scorer:
    """Safe to share between threads."""

    def __init__(self, bundle: Bundle, profile: str, policy: Policy, runtime: Runtime) -> None:
        if profile not in bundle.profiles():
            raise BundleError(f"the bundle has no profile {profile!r}; it has {', '.join(bundle.profiles())}")
        lexicon = bundle.lexicon().with_house_rules(policy.allow, policy.block, policy.ignore_categories)
        reader = Reader(bundle.vocabulary(), lexicon)
        self.policy = policy
        self._cascades: dict[Kind, Cascade] = {}
        for kind, spec in bundle.manifest.kinds.items():
            names = spec.profiles[profile].members
            members = {
                name: load_member(spec.members[name], bundle.folder, reader, runtime) for name in names
            }
            evidence = Evidence(lexicon, spec.term_scores, kind)
            thresholds = policy.thresholds(kind)
            self._cascades[kind] = Cascade(
                kind, spec.profiles[profile], members, reader, evidence, thresholds
            )
        self.device = runtime.device
        self.model = (
            f"{profile}-{hashlib.sha256(msgspec.json.encode((bundle.manifest, policy))).hexdigest()[:6]}"
        )

    @classmethod
    def load(
        cls,
        profile: str = "default",
        *,
        bundle: Path | str | None = None,
        policy: Policy | Path | str | None = None,
        device: str = "auto",
        threads: int | None = None,
    ) -> "Scorer":
        if not isinstance(policy, Policy):
            policy = Policy.load(Path(policy)) if policy else Policy()
        runtime = Runtime(choose_device(device), threads or usable_cores())
        return cls(Bundle.open(Path(bundle or SHIPPED)), profile, policy, runtime)

    def score(
        self,
        records: Iterable[str | Mapping[str, Any] | Record],
        kind: Kind | None = None,
        *,
        trace: list[StageRun] | None = None,
    ) -> list[Result]:
        """One result for each record, in order. A bare string is a tweet unless `kind` says otherwise."""
        if isinstance(records, str | Mapping):
            raise TypeError("score takes a list of records: put a single one in a list")
        if kind not in (*KINDS, None):
            raise ValueError(f"kind must be 'song' or 'tweet', not {kind!r}")
        given = _as_records(records, kind)
        results: dict[Kind, list[Result]] = {}
        for each, cascade in self._cascades.items():
            results[each] = []
            for some in _slices(
                [record for record in given if record.kind == each], _CHARACTERS[self.device]
            ):
                batch = cascade.judge(some, [] if trace is None else trace)
                results[each] += results_of(batch, cascade, self.policy, self.model)
        queues = {each: iter(scored) for each, scored in results.items()}
        return [next(queues[record.kind]) for record in given]

    def device_memory(self) -> int:
        """Bytes held on the GPU."""
        if self.device == "cpu":
            return 0
        import torch

        return torch.cuda.memory_reserved()


def _as_records(given: Iterable[str | Mapping[str, Any] | Record], kind: Kind | None) -> list[Record]:
    records, field = [], "lyrics" if kind == "song" else "text"
    for number, value in enumerate(given, start=1):
        try:
            if isinstance(value, str):
                value = Record(str(number), kind or "tweet", value, field)
            record = value if isinstance(value, Record) else _PLAIN.read(value, kind, str(number))
            if not isinstance(record, Record):
                raise RecordError("no_text", "it holds a placeholder, not a text")
        except RecordError as error:
            raise RecordError(error.cause, f"record {number}: {error}") from None
        records.append(record)
    return records


def _slices(records: list[Record], characters: int) -> Iterator[list[Record]]:
    first = filled = 0
    for number, record in enumerate(records, start=1):
        filled += len(record.text)
        if filled >= characters or number == len(records):
            yield records[first:number]
            first, filled = number, 0

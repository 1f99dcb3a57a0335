"""The library's front door: `Scorer.load().score(["some text"], kind="tweet")`."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final

import msgspec

from earmuff.bundle.bundle import SHIPPED, Bundle
from earmuff.explain.explanation import explain
from earmuff.explain.results import gather_results
from earmuff.members.device import Runtime, choose_device, usable_cores
from earmuff.policy import Policy
from earmuff.policy.decisions import decide
from earmuff.reading.reading import read
from earmuff.reading.tokeniser import Tokeniser
from earmuff.records.given import as_records
from earmuff.records.record import Record
from earmuff.records.shape import Shape
from earmuff.result import KINDS, Kind, Result
from earmuff.trace import StageRun

if TYPE_CHECKING:
    import pyarrow

# Read at a time. It bounds memory, and on a CPU it keeps a batch's arrays in the cache.
_CHARACTERS: Final = {"cpu": 1 << 18, "cuda": 1 << 22}


class Scorer:
    """Safe to share between threads, to pickle, and to use after a fork."""

    def __init__(
        self, profile: str, bundle: Path | None, policy: Policy, device: str, threads: int | None
    ) -> None:
        # A pickle holds what was asked for, not what it came to: it may be opened on another machine.
        self._reload = partial(Scorer, profile, bundle and bundle.resolve(), policy, device, threads)
        runtime = Runtime(choose_device(device), threads or usable_cores())
        opened = Bundle.open(bundle or SHIPPED)
        lexicon = opened.lexicon().with_house_rules(policy.allow, policy.block, policy.ignore_categories)
        self._tokeniser = Tokeniser(opened.vocabulary(), lexicon)
        self._cascades = {kind: opened.cascade(kind, profile, self._tokeniser, runtime) for kind in KINDS}
        self._stakes = {kind: policy.stakes(kind, self._cascades[kind].profile.harms) for kind in KINDS}
        self.policy = policy
        self.device = runtime.device
        self.model = (
            f"{profile}-{hashlib.sha256(msgspec.json.encode((opened.manifest, policy))).hexdigest()[:6]}"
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
        return cls(profile, Path(bundle) if bundle else None, policy, device, threads)

    def score(
        self,
        records: Iterable[str | Mapping[str, Any] | Record],
        kind: Kind | None = None,
        *,
        trace: list[StageRun] | None = None,
    ) -> list[Result]:
        """One result for each record, in order. A bare string is a tweet unless `kind` says otherwise."""
        given = as_records(records, kind)
        results = {each: self._score_kind(each, given, trace) for each in KINDS}
        return [next(results[record.kind]) for record in given]

    def score_table(
        self,
        table: Any,
        kind: Kind | None = None,
        *,
        shape: str = "plain",
        id_field: str | None = None,
        text_field: str | None = None,
        title_field: str | None = None,
        language_field: str | None = None,
        explicit_field: str | None = None,
        copy: Iterable[str] = (),
    ) -> "pyarrow.Table":
        """A result row for each row of a data frame or Arrow table. A bad row has an `error`."""
        from earmuff.tables import score_rows

        fields = Shape.of(
            shape,
            id=id_field,
            text=text_field,
            title=title_field,
            language=language_field,
            explicit=explicit_field,
            copy=copy,
        )
        return score_rows(self.score, table, fields, kind)

    def _score_kind(self, kind: Kind, given: list[Record], trace: list[StageRun] | None) -> Iterator[Result]:
        cascade = self._cascades[kind]
        for records in _slices([record for record in given if record.kind == kind], _CHARACTERS[self.device]):
            # An allowed word can be part of an attack, so models that tell harms apart are shown it.
            reading = read(records, kind, self._tokeniser, with_hidden=bool(cascade.profile.harms))
            scores = cascade.score(reading, self._stakes[kind])
            decisions = decide(reading, scores, self.policy)
            explanation = explain(reading, cascade.evidence, scores, decisions, self.policy)
            if trace is not None:
                trace += scores.trace
            yield from gather_results(reading, scores, decisions, explanation, self.model)

    def device_memory(self) -> int:
        """Bytes held on the GPU."""
        if self.device == "cpu":
            return 0
        import torch

        return torch.cuda.memory_reserved()

    def __reduce__(self) -> tuple[Any, tuple[()]]:
        return self._reload, ()


def _slices(records: list[Record], characters: int) -> Iterator[list[Record]]:
    first = filled = 0
    for number, record in enumerate(records, start=1):
        filled += len(record.text)
        for attachment in record.attachments:
            filled += len(attachment.text)
        if filled >= characters or number == len(records):
            yield records[first:number]
            first, filled = number, 0

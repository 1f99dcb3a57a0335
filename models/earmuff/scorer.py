"""The library's front door: `Scorer.load().score(["some text"], kind="tweet")`."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final

import msgspec

from earmuff.bundle.bundle import SHIPPED, Bundle
from earmuff.bundle.families import Families, Judge
from earmuff.explain.explanation import explain
from earmuff.explain.merging import merged
from earmuff.explain.results import gather_results
from earmuff.languages.english import ENGLISH_CODE
from earmuff.languages.identification import Identifier
from earmuff.lexicon.entries import Lexicon
from earmuff.members.device import Runtime, choose_device, usable_cores
from earmuff.policy import Policy
from earmuff.policy.decisions import decide
from earmuff.reading.known_words import identifier_for
from earmuff.reading.reading import Reading, read
from earmuff.reading.routing import read_by_language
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
        vocabulary, lexicons = opened.vocabulary(), opened.lexicons()
        house_rules = partial(
            Lexicon.with_house_rules, allow=policy.allow, block=policy.block, ignored=policy.ignore_categories
        )
        self._identifier = identifier_for(lexicons, vocabulary)
        tokeniser = Tokeniser(
            vocabulary,
            house_rules(lexicons[ENGLISH_CODE]),
            self._identifier.foreign_words,
            opened.manifest.splits_runs,
        )
        self._english = {
            kind: Judge(tokeniser, opened.cascade(kind, profile, tokeniser, runtime)) for kind in KINDS
        }
        self._families = Families(opened, profile, lexicons, partial(house_rules, keep_letters=True), runtime)
        # Asking now refuses a rule that names a score which some language lacks.
        scored = [(kind, judge.cascade.profile.harms) for kind, judge in self._english.items()]
        scored += [
            ("tweet", each.shared_profile(profile).harms) for each in opened.manifest.families.values()
        ]
        self._stakes = {(kind, *harms): policy.stakes(kind, harms) for kind, harms in scored}
        self._post_actions = policy.actions("tweet", {harm for _, harms in scored for harm in harms})
        self.languages = self._identifier.languages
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
        for records in _slices([record for record in given if record.kind == kind], _CHARACTERS[self.device]):
            if kind == "song":
                yield from self._results(self._read(kind, records, ENGLISH_CODE, self._identifier), trace)
                continue
            routes = read_by_language(records, self._identifier, partial(self._read, kind))
            by_language = [(route.numbers, self._results(route.reading, trace)) for route in routes]
            yield from merged(by_language, len(records), self._post_actions)

    def _read(self, kind: Kind, records: Sequence[Record], language: str, identifier: Identifier) -> Reading:
        judge = self._judge(kind, language)
        # An allowed word can be part of an attack, so models that tell harms apart are shown it.
        return read(records, kind, judge.tokeniser, bool(judge.cascade.profile.harms), identifier, language)

    def _results(self, reading: Reading, trace: list[StageRun] | None) -> list[Result]:
        cascade = self._judge(reading.kind, reading.language).cascade
        scores = cascade.score(reading, self._stakes[reading.kind, *cascade.profile.harms])
        decisions = decide(reading, scores, self.policy)
        explanation = explain(reading, cascade.evidence, scores, decisions, self.policy)
        if trace is not None:
            trace += scores.trace
        return gather_results(reading, scores, decisions, explanation, self.model)

    def _judge(self, kind: Kind, language: str) -> Judge:
        return self._english[kind] if language == ENGLISH_CODE else self._families.judge(language)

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

"""Scores a labelled file or a named set, and measures whatever its labels allow."""

import dataclasses
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from earmuff.errors import InputError
from earmuff.policy import Policy, Thresholds
from earmuff.records.record import Record
from earmuff.records.shape import Shape
from earmuff.result import KINDS, Kind, Result
from earmuff.scorer import Scorer
from earmuff_training.data import datasets
from earmuff_training.data.example import Example
from earmuff_training.data.labelled_file import read_labelled
from earmuff_training.evaluation.harms import HarmScores, score_harms
from earmuff_training.evaluation.labels import LabelScores, score_labels
from earmuff_training.evaluation.proposal import chosen_thresholds, policy_lines, proposed
from earmuff_training.evaluation.removals import RemovalScores, cleared_by_a_kind_sentence, score_removals
from earmuff_training.evaluation.spans import SpanScores, score_spans
from earmuff_training.evaluation.table import Table
from earmuff_training.evaluation.targets import TargetScores, score_targets
from earmuff_training.evaluation.thresholds import Curve, curves
from earmuff_training.progress import tracked

_TEXTS_AT_A_TIME = 2000


@dataclass(frozen=True)
class Evaluation:
    set: str
    kind: Kind
    model: str
    scores: LabelScores | HarmScores | RemovalScores | SpanScores | TargetScores
    thresholds: list[Curve] = field(default_factory=list)
    # TOML, for a wanted precision.
    policy_lines: str | None = None

    def tables(self) -> list[Table]:
        return [*self.scores.tables(), *(curve.table() for curve in self.thresholds)]

    def markdown(self) -> str:
        parts = [f"# {self.title}\n", *(table.markdown() for table in self.tables())]
        if self.policy_lines:
            parts.append(f"For the policy\n\n```toml\n{self.policy_lines}```\n")
        return "\n".join(parts)

    @property
    def title(self) -> str:
        return f"{self.set}: {self.kind}s, {self.model}"


@dataclass
class Evaluator:
    bundle: Path | None = None
    profile: str = "default"
    policy: Policy = field(default_factory=Policy)
    device: str = "auto"
    against: Scorer | None = None
    stage_costs: bool = True
    precision: float | None = None
    prevalence: float | None = None

    def __post_init__(self) -> None:
        self._scorer = self._load(self.policy)

    def of_file(self, path: Path, kind: Kind | None, shape: Shape) -> list[Evaluation]:
        labelled = list(read_labelled(path, kind, shape))
        if not labelled:
            raise InputError(f"{path} holds no records")
        by_kind = {each: [example for of, example in labelled if of == each] for each in KINDS}
        return [self.of_labels(path.name, each, examples) for each, examples in by_kind.items() if examples]

    def of_set(self, name: str, data: Path) -> Evaluation:
        examples = datasets.load(name, data)
        if name.startswith("toxic-spans"):
            spans = score_spans(examples, score_examples(self._scorer, "tweet", examples), self._scorer)
            return Evaluation(name, "tweet", self._scorer.model, spans)
        if name.endswith(("-b", "-c")):
            # These tweets are offensive by their gold label, so each is asked for its target. But where harms
            # are scored, having a target is being an attack, which level B judges at the policy's threshold.
            results = score_examples(self._scorer, "tweet", examples)
            if name.endswith("-c") or not any(result.harms for result in results):
                results = score_examples(
                    self._load(replace(self.policy, tweet=Thresholds(0))), "tweet", examples
                )
            train = datasets.without_test_texts("olid/train", data)
            targets = score_targets(name[-1].upper(), examples, results, train)
            return Evaluation(name, "tweet", self._scorer.model, targets)
        if name.startswith("probes"):
            removals = score_removals(examples, score_examples(self._scorer, "tweet", examples))
            return Evaluation(name, "tweet", self._scorer.model, removals)
        return self.of_labels(name, "song" if name.startswith("lyrics") else "tweet", examples)

    def of_labels(self, name: str, kind: Kind, examples: list[Example]) -> Evaluation:
        results, with_every_stage = score_examples(self._scorer, kind, examples), None
        if self.stage_costs or self.precision is not None:
            # When every score is up for review, no early stage may settle any.
            unsure = replace(self.policy.thresholds(kind), review=(0, 1))
            with_every_stage = self._score_under(unsure, kind, examples)
        # The last stage is asked near whichever threshold is set, so its scores are those to choose by.
        thresholds = curves(examples, with_every_stage or results, self.prevalence)
        return Evaluation(
            set=name,
            kind=kind,
            model=self._scorer.model,
            scores=self._scores(kind, examples, results, with_every_stage),
            thresholds=thresholds,
            policy_lines=self._policy_lines(kind, examples, results, thresholds),
        )

    def _scores(
        self,
        kind: Kind,
        examples: list[Example],
        results: list[Result],
        with_every_stage: list[Result] | None,
    ) -> LabelScores | HarmScores:
        harms = score_harms(examples, results, with_every_stage)
        # Some public sets give the label only for their hateful posts, or not at all.
        if any(example.label is None for example in examples):
            return harms
        against = score_examples(self.against, kind, examples) if self.against else None
        scores = score_labels(examples, results, with_every_stage, against)
        if kind == "song":
            return scores
        cleared = cleared_by_a_kind_sentence(examples, results, self._scorer) if self.stage_costs else None
        return dataclasses.replace(scores, cleared_by_kind_sentence=cleared, harms=harms)

    def _policy_lines(
        self, kind: Kind, examples: list[Example], results: list[Result], thresholds: list[Curve]
    ) -> str | None:
        if self.precision is None:
            return None
        if not thresholds:
            raise InputError(f"--precision needs {kind}s of both classes")
        chosen = chosen_thresholds(thresholds, self.precision)
        harms = {harm: None for result in results for harm in result.harms or ()}
        proposal = proposed(self.policy, kind, harms, chosen)
        # Other thresholds send other records to the last stage, so the figures are measured anew.
        measured = curves(examples, self._score_under(proposal, kind, examples), self.prevalence)
        reported = [
            new if old.score in chosen else old for old, new in zip(thresholds, measured, strict=True)
        ]
        return policy_lines(kind, proposal, chosen, reported)

    def _score_under(self, thresholds: Thresholds, kind: Kind, examples: list[Example]) -> list[Result]:
        return score_examples(self._load(replace(self.policy, **{kind: thresholds})), kind, examples)

    def _load(self, policy: Policy) -> Scorer:
        return Scorer.load(self.profile, bundle=self.bundle, policy=policy, device=self.device)


def score_examples(scorer: Scorer, kind: Kind, examples: list[Example]) -> list[Result]:
    records = [Record("", kind, example.text, title=example.title) for example in examples]
    firsts = tracked(range(0, len(records), _TEXTS_AT_A_TIME), f"scoring with {scorer.model}")
    return [result for first in firsts for result in scorer.score(records[first : first + _TEXTS_AT_A_TIME])]

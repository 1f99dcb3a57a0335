"""The real command line with a scorer that does nothing."""

from collections.abc import Iterable
from typing import Any

from earmuff.policy import Policy
from earmuff.records.record import Record
from earmuff.result import SCHEMA, Result
from earmuff_worker.cli import main
from earmuff_worker.scoring.plan import ScoringPlan


class NullScorer:
    model = "null"
    policy = Policy()

    def score(self, records: Iterable[Record], **_: Any) -> list[Result]:
        return [
            Result(
                SCHEMA,
                r.id,
                r.kind,
                "not_offensive",
                False,
                0.0,
                False,
                None,
                None,
                {},
                [],
                [],
                "null",
                r.origin,
            )
            for r in records
        ]

    def device_memory(self) -> int:
        return 0


def load(_: ScoringPlan, policy: Policy) -> NullScorer:
    return NullScorer()


# Scoring processes import this module too.
ScoringPlan.load = load  # type: ignore[assignment,method-assign]

if __name__ == "__main__":
    main()

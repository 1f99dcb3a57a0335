"""What a request is answered with."""

from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any

import msgspec

from earmuff.errors import RecordError
from earmuff.result import Result
from earmuff_worker.monitoring.tally import Tally


@dataclass(frozen=True)
class Answer:
    status: HTTPStatus
    body: bytes
    tally: Tally = field(default_factory=Tally)


def refusal(status: HTTPStatus, cause: str, message: str) -> Answer:
    return Answer(status, msgspec.json.encode(as_json(RecordError(cause, message))))


def as_json(outcome: Result | RecordError) -> Result | dict[str, Any]:
    if isinstance(outcome, Result):
        return outcome
    return {"error": {"cause": outcome.cause, "message": outcome.message}}

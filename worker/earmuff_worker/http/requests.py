"""The body of an HTTP request, decoded, scored and encoded."""

from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, Final

import msgspec

from earmuff.errors import RecordError
from earmuff.formats.json_value import decode_json
from earmuff.records.decoding import decode_record
from earmuff.records.shape import Shape
from earmuff.result import Kind, Result
from earmuff_worker.monitoring.tally import Tally
from earmuff_worker.scoring.guard import GuardedScorer

MAX_RECORDS: Final = 1000


@dataclass(frozen=True)
class Request:
    kind: Kind | None
    shape: Shape
    body: bytes


@dataclass(frozen=True)
class Answer:
    status: HTTPStatus
    body: bytes
    tally: Tally


def refusal(status: HTTPStatus, cause: str, message: str) -> Answer:
    return Answer(status, msgspec.json.encode(_as_json(RecordError(cause, message))), Tally())


def answer_request(scorer: GuardedScorer, request: Request) -> Answer:
    """A list is answered item for item, with an error in the place of a record that cannot be scored."""
    try:
        value = decode_json(request.body)
    except RecordError as error:
        return refusal(HTTPStatus.BAD_REQUEST, error.cause, error.message)
    items = value if isinstance(value, list) else [value]
    if len(items) > MAX_RECORDS:
        message = f"the list has {len(items):,} records; the limit is {MAX_RECORDS:,}"
        return refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "too_many_records", message)

    tally = Tally()
    contents = [
        decode_record(item, request.shape, request.kind, str(number))
        for number, item in enumerate(items, start=1)
    ]
    answers = [_as_json(outcome) for outcome in scorer.score(contents, tally)]
    if isinstance(value, list):
        return Answer(HTTPStatus.OK, msgspec.json.encode(answers), tally)
    status = HTTPStatus.OK if isinstance(answers[0], Result) else HTTPStatus.UNPROCESSABLE_ENTITY
    return Answer(status, msgspec.json.encode(answers[0]), tally)


def _as_json(outcome: Result | RecordError) -> Result | dict[str, Any]:
    if isinstance(outcome, Result):
        return outcome
    return {"error": {"cause": outcome.cause, "message": outcome.message}}

"""`/v1/score`, earmuff's own API: records in, results out."""

from collections.abc import Sequence
from http import HTTPStatus
from typing import Any, Final

import msgspec

from earmuff.errors import RecordError
from earmuff.formats.json_value import decode_json
from earmuff.records.decoding import decode_record
from earmuff.records.shape import Shape
from earmuff.result import Kind, Result
from earmuff_worker.http.answers import Answer, Refusal
from earmuff_worker.http.backlog import Request
from earmuff_worker.http.lists import (
    MAX_RECORDS,
    Frame,
    Item,
    LongList,
    Outcome,
    Part,
    answer_list,
    cut,
    too_many,
)
from earmuff_worker.monitoring.tally import Tally
from earmuff_worker.scoring.guard import GuardedScorer

_LIST: Final = Frame(b"[", b"]")


def answer(
    scorer: GuardedScorer, request: Request, *, kind: Kind | None, shape: Shape
) -> Answer | Refusal | LongList:
    try:
        value = decode_json(request.body)
    except RecordError as error:
        return Refusal(HTTPStatus.BAD_REQUEST, error.cause, error.message)
    if not isinstance(value, list):
        return _answer_record(scorer, decode_record(value, shape, kind, "1"))
    if len(value) > MAX_RECORDS:
        return too_many(len(value))
    items = [decode_record(row, shape, kind, str(number)) for number, row in enumerate(value, start=1)]
    return answer_list(scorer, [Part(items[part], _write) for part in cut(items, request.batch_size)], _LIST)


def worded(refusal: Refusal) -> Answer:
    return Answer(refusal.status, msgspec.json.encode(_as_json(RecordError(refusal.cause, refusal.message))))


def _answer_record(scorer: GuardedScorer, item: Item) -> Answer:
    tally = Tally()
    (outcome,) = scorer.score([item], tally)
    status = HTTPStatus.OK if isinstance(outcome, Result) else HTTPStatus.UNPROCESSABLE_ENTITY
    return Answer(status, msgspec.json.encode(_as_json(outcome)), tally)


def _write(outcomes: Sequence[Outcome]) -> bytes:
    """Item for item, with an error in the place of a record that cannot be scored."""
    return msgspec.json.encode([_as_json(outcome) for outcome in outcomes])[1:-1]


def _as_json(outcome: Outcome) -> Result | dict[str, Any]:
    if isinstance(outcome, Result):
        return outcome
    return {"error": {"cause": outcome.cause, "message": outcome.message}}

"""What a scoring process does with a request: its body is decoded, scored and encoded."""

from dataclasses import dataclass
from http import HTTPStatus
from typing import Final

import msgspec

from earmuff.errors import RecordError
from earmuff.formats.json_value import decode_json
from earmuff.records.decoding import decode_record
from earmuff.records.record import Record
from earmuff.records.shape import Shape
from earmuff.result import Kind, Result
from earmuff_worker.http.answers import Answer, as_json, refusal
from earmuff_worker.monitoring.tally import Tally
from earmuff_worker.scoring.guard import GuardedScorer

MAX_RECORDS: Final = 1000
# A part is about as much work as a batch of tweets from Kafka.
TWEET_CHARACTERS: Final = 256
# A list of swear words would otherwise get a reply 25 times its size.
FULL_REPLY_BYTES: Final = 8 << 20
TRIGGERS_IN_A_FULL_REPLY: Final = 10

Items = list[Record | RecordError]


@dataclass(frozen=True)
class Request:
    kind: Kind | None
    shape: Shape
    body: bytes
    batch_size: int


@dataclass(frozen=True)
class LongList:
    """Decoded, but too much work to hold a process for. Each part is to be scored in a turn of its own."""

    parts: list[Items]


@dataclass(frozen=True)
class Part:
    items: Items
    reply_bytes_so_far: int = 0


def answer_request(scorer: GuardedScorer, request: Request) -> Answer | LongList:
    try:
        value = decode_json(request.body)
    except RecordError as error:
        return refusal(HTTPStatus.BAD_REQUEST, error.cause, error.message)
    if not isinstance(value, list):
        return _answer_record(scorer, decode_record(value, request.shape, request.kind, "1"))
    if len(value) > MAX_RECORDS:
        message = f"the list has {len(value):,} records; the limit is {MAX_RECORDS:,}"
        return refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "too_many_records", message)
    items = [
        decode_record(row, request.shape, request.kind, str(number))
        for number, row in enumerate(value, start=1)
    ]
    parts = _in_parts(items, request.batch_size)
    return LongList(parts) if len(parts) > 1 else answer_part(scorer, Part(items))


def answer_part(scorer: GuardedScorer, part: Part) -> Answer:
    """A JSON list, item for item, with an error in the place of a record that cannot be scored."""
    tally = Tally()
    outcomes = scorer.score(part.items, tally)
    body = msgspec.json.encode([as_json(outcome) for outcome in outcomes])
    if part.reply_bytes_so_far + len(body) > FULL_REPLY_BYTES:
        body = msgspec.json.encode([as_json(_shortened(outcome)) for outcome in outcomes])
    return Answer(HTTPStatus.OK, body, tally)


def _answer_record(scorer: GuardedScorer, item: Record | RecordError) -> Answer:
    tally = Tally()
    (outcome,) = scorer.score([item], tally)
    status = HTTPStatus.OK if isinstance(outcome, Result) else HTTPStatus.UNPROCESSABLE_ENTITY
    return Answer(status, msgspec.json.encode(as_json(outcome)), tally)


def _in_parts(items: Items, batch_size: int) -> list[Items]:
    parts: list[Items] = [[]]
    characters = 0
    for item in items:
        if len(parts[-1]) >= batch_size or characters >= batch_size * TWEET_CHARACTERS:
            parts.append([])
            characters = 0
        parts[-1].append(item)
        if isinstance(item, Record):
            characters += len(item.text) + len(item.title) + sum(len(each.text) for each in item.attachments)
    return parts


def _shortened(outcome: Result | RecordError) -> Result | RecordError:
    return outcome.with_triggers_capped(TRIGGERS_IN_A_FULL_REPLY) if isinstance(outcome, Result) else outcome

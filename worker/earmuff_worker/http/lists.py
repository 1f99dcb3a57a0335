"""Answering a list, in any API: whole if it is short, or else in parts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from http import HTTPStatus
from typing import Final

from earmuff.errors import RecordError
from earmuff.records.record import Record
from earmuff.result import Result
from earmuff_worker.http.answers import JSON, Answer, Refusal
from earmuff_worker.monitoring.tally import Tally
from earmuff_worker.scoring.guard import GuardedScorer

MAX_RECORDS: Final = 1000
# A part is about as much work as a batch of tweets from Kafka.
TWEET_CHARACTERS: Final = 256
# A list of swear words would otherwise get a reply 25 times its size.
FULL_REPLY_BYTES: Final = 8 << 20
TRIGGERS_IN_A_FULL_REPLY: Final = 10

Item = Record | RecordError
Outcome = Result | RecordError


@dataclass(frozen=True)
class Part:
    """`write` gives this part's stretch of the reply. It is pickled, so it is a function or a partial."""

    items: Sequence[Item]
    write: Callable[[Sequence[Outcome]], bytes | Refusal]
    reply_bytes_so_far: int = 0


@dataclass(frozen=True)
class Frame:
    """What a reply has around and between its parts."""

    opening: bytes
    closing: bytes
    separator: bytes = b","
    content_type: str = JSON

    def around(self, stretches: Sequence[bytes]) -> Answer:
        body = b"".join([self.opening, self.separator.join(stretches), self.closing])
        return Answer(status=HTTPStatus.OK, body=body, content_type=self.content_type)


@dataclass(frozen=True)
class LongList:
    """Decoded, but too much work to hold a process for. Each part is to be scored in a turn of its own."""

    parts: list[Part]
    frame: Frame


def too_many(count: int) -> Refusal:
    message = f"the list has {count:,} records; the limit is {MAX_RECORDS:,}"
    return Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "too_many_records", message)


def cut(items: Sequence[Item], batch_size: int) -> list[slice]:
    starts, characters = [0], 0
    for number, item in enumerate(items):
        if number - starts[-1] >= batch_size or characters >= batch_size * TWEET_CHARACTERS:
            starts.append(number)
            characters = 0
        if isinstance(item, Record):
            characters += item.characters + len(item.title)
    return list(map(slice, starts, [*starts[1:], len(items)]))


def answer_list(scorer: GuardedScorer, parts: list[Part], frame: Frame) -> Answer | Refusal | LongList:
    if len(parts) > 1:
        return LongList(parts, frame)
    answer = answer_part(scorer, parts[0])
    return answer if isinstance(answer, Refusal) else replace(frame.around([answer.body]), tally=answer.tally)


def answer_part(scorer: GuardedScorer, part: Part) -> Answer | Refusal:
    tally = Tally()
    outcomes = scorer.score(part.items, tally)
    body = part.write(outcomes)
    if isinstance(body, bytes) and part.reply_bytes_so_far + len(body) > FULL_REPLY_BYTES:
        body = part.write([_shortened(outcome) for outcome in outcomes])
    return body if isinstance(body, Refusal) else Answer(HTTPStatus.OK, body, tally)


def _shortened(outcome: Outcome) -> Outcome:
    return outcome.with_triggers_capped(TRIGGERS_IN_A_FULL_REPLY) if isinstance(outcome, Result) else outcome

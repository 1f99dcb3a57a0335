"""The job that a scoring process does for the stream: a batch of messages, decoded, scored and encoded."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Final

import msgspec

from earmuff.errors import RecordError
from earmuff.formats.messages import decode_message
from earmuff.formats.schemas import Schemas
from earmuff.records.decoding import Decoded
from earmuff.records.record import Deletion
from earmuff.records.shape import Shape
from earmuff.result import Kind, Origin, Result
from earmuff_worker.broker import messages
from earmuff_worker.broker.messages import Incoming, Outgoing, labelled, size_of
from earmuff_worker.errors import BrokerError
from earmuff_worker.monitoring.tally import Tally
from earmuff_worker.scoring.guard import GuardedScorer

NOT_UNPACKED: Final = RecordError(
    "too_large", f"the value is over {messages.MOST_VALUE_BYTES:,} bytes, or its batch cannot be unpacked"
)
RESULT_TOO_LARGE: Final = RecordError("result_too_large", "the result is over the output topic's size limit")
REPLAY_UNCHECKED: Final = RecordError(
    "replay_unchecked",
    "replay read another id in it than the worker does: give it the worker's shape options",
)


@dataclass(frozen=True)
class MessageBatch:
    kind: Kind
    shape: Shape
    topic: str
    messages: Sequence[Incoming]
    labels_topic: str
    dead_letters_topic: str
    size_limits: Mapping[str, int]
    # What a registry, if there is one, knows of the schemas that the messages name.
    schemas: Schemas | None = None
    # With this, results are written as Avro.
    result_schema_id: int | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _reduced(self, Incoming)


@dataclass(frozen=True)
class LabelledBatch:
    """In input order, and each small enough for its topic. `skipped` counts events that held no post."""

    messages: list[Outgoing]
    tally: Tally
    skipped: int = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return _reduced(self, Outgoing)


def label_batch(scorer: GuardedScorer, batch: MessageBatch) -> LabelledBatch:
    tally, outgoing = Tally(), []
    decoded = [(message, item) for message in batch.messages for item in _decode(message, batch)]
    outcomes = scorer.score([item for _, item in decoded], tally)
    policy, encode = scorer.scorer.policy, _encoder(batch.result_schema_id)
    # A tombstone may go to any rule's topic, so everything must fit them all.
    topics = (batch.labels_topic, *policy.topics)
    limit = min(batch.size_limits[topic] for topic in topics if topic in batch.size_limits)
    for (message, _), outcome in zip(decoded, outcomes, strict=True):
        if isinstance(outcome, RecordError):
            outgoing.append(fitted_dead_letter(message, outcome, batch))
        elif isinstance(outcome, Result):
            fitted = _fit_result(message, outcome, policy.topic_for(outcome), limit, encode)
            outgoing.append(fitted or fitted_dead_letter(message, RESULT_TOO_LARGE, batch))
        elif isinstance(outcome, Deletion):
            tombstone = labelled(message, batch.kind, outcome.id, None)
            fits = size_of(tombstone) <= limit
            outgoing.append(tombstone if fits else fitted_dead_letter(message, RESULT_TOO_LARGE, batch))
    return LabelledBatch(messages=outgoing, tally=tally, skipped=len(outcomes) - len(outgoing))


def fitted_dead_letter(message: Incoming, error: RecordError, batch: MessageBatch) -> Outgoing:
    whole = messages.dead_letter(message, batch.topic, error)
    limit = batch.size_limits[batch.dead_letters_topic]
    letter = whole if message.unpacked and size_of(whole) <= limit else messages.without_content(whole)
    if size_of(letter) > limit:
        raise BrokerError(f"{batch.dead_letters_topic} is limited to less than a dead letter's headers")
    return letter


def _decode(message: Incoming, batch: MessageBatch) -> list[Decoded]:
    if not message.unpacked:
        return [NOT_UNPACKED]
    origin = Origin(batch.topic, message.partition, message.offset)
    decoded = decode_message(
        message.key, message.value, message.headers, batch.shape, batch.kind, origin, batch.schemas
    )
    if message.headers and (checked := dict(message.headers).get(messages.CHECKED_IDS)):
        ids = messages.ids_in(decoded, origin)
        if ids and messages.digest_of_ids(ids) != checked:
            return [REPLAY_UNCHECKED]
    return decoded


def _encoder(schema_id: int | None) -> Callable[[Result], bytes]:
    if schema_id is None:
        return Result.to_json
    from earmuff.formats.avro_results import encode_result

    return partial(encode_result, schema_id=schema_id)


def _fit_result(
    message: Incoming, result: Result, rule_topic: str | None, limit: int, encode: Callable[[Result], bytes]
) -> Outgoing | None:
    """Drops the lighter half of the triggers until it fits."""
    while True:
        outgoing = labelled(message, result.kind, result.id, encode(result), rule_topic)
        if size_of(outgoing) <= limit:
            return outgoing
        if not result.triggers:
            return None
        result = result.with_triggers_capped(len(result.triggers) // 2)


def _reduced(batch: MessageBatch | LabelledBatch, message_type: type) -> tuple[Any, ...]:
    """Messages cross between processes as MessagePack, which takes a fraction of pickle's time."""
    fields = vars(batch) | {"messages": msgspec.msgpack.encode(batch.messages)}
    return _restored, (type(batch), message_type, fields)


def _restored(batch_type: type, message_type: Any, fields: dict[str, Any]) -> object:
    unpacked = msgspec.msgpack.decode(fields["messages"], type=list[message_type])
    return batch_type(**fields | {"messages": unpacked})

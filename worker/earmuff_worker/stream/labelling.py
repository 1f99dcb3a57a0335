"""A batch of Kafka messages, decoded, scored and encoded."""

from collections.abc import Sequence
from dataclasses import dataclass

from earmuff.formats.messages import decode_message
from earmuff.records.decoding import Decoded
from earmuff.records.record import Deletion
from earmuff.records.shape import Shape
from earmuff.result import Kind, Origin, Result
from earmuff_worker.broker.messages import Incoming, Outgoing, dead_letter, labelled
from earmuff_worker.monitoring.tally import Tally
from earmuff_worker.scoring.guard import GuardedScorer


@dataclass(frozen=True)
class MessageBatch:
    kind: Kind
    shape: Shape
    topic: str
    messages: Sequence[Incoming]


@dataclass(frozen=True)
class LabelledBatch:
    """In input order. Only an event that holds no post has no message here."""

    messages: list[Outgoing]
    tally: Tally


def label_batch(scorer: GuardedScorer, batch: MessageBatch) -> LabelledBatch:
    tally, outgoing = Tally(), []
    decoded = [(message, item) for message in batch.messages for item in _decode(message, batch)]
    outcomes = scorer.score([item for _, item in decoded], tally)
    for (message, _), outcome in zip(decoded, outcomes, strict=True):
        if isinstance(outcome, Result):
            outgoing.append(labelled(message, batch.kind, outcome.id, outcome.to_json()))
        elif isinstance(outcome, Deletion):
            outgoing.append(labelled(message, batch.kind, outcome.id, None))
        elif outcome is not None:
            outgoing.append(dead_letter(message, batch.topic, outcome))
    return LabelledBatch(outgoing, tally)


def _decode(message: Incoming, batch: MessageBatch) -> list[Decoded]:
    origin = Origin(batch.topic, message.partition, message.offset)
    return decode_message(message.key, message.value, message.headers, batch.shape, batch.kind, origin)

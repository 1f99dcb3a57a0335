"""A batch of Kafka messages, decoded, scored and encoded."""

from collections.abc import Sequence
from dataclasses import dataclass

from earmuff.errors import RecordError
from earmuff.formats.json_value import decode_json
from earmuff.records.record import Deletion, Record
from earmuff.records.shape import Shape
from earmuff.result import Kind, Origin, Result
from earmuff_worker.broker.messages import Incoming, Outgoing, dead_letter, labelled
from earmuff_worker.scoring.guard import GuardedScorer, describe
from earmuff_worker.scoring.tally import Tally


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
    outcomes = scorer.score([_read(message, batch) for message in batch.messages], tally)
    for message, outcome in zip(batch.messages, outcomes, strict=True):
        if isinstance(outcome, Result):
            outgoing.append(labelled(message, batch.kind, outcome.id, outcome.to_json()))
        elif isinstance(outcome, Deletion):
            outgoing.append(labelled(message, batch.kind, outcome.id, None))
        elif outcome is not None:
            outgoing.append(dead_letter(message, batch.topic, outcome))
    return LabelledBatch(outgoing, tally)


def _read(message: Incoming, batch: MessageBatch) -> Record | Deletion | RecordError | None:
    try:
        if message.value is None:
            return Deletion(batch.shape.id_of_key(message.key), batch.kind) if message.key else None
        origin = Origin(batch.topic, message.partition, message.offset)
        fallback_id = f"{batch.topic}:{message.partition}:{message.offset}"
        return batch.shape.read(decode_json(message.value), batch.kind, fallback_id, origin)
    except RecordError as error:
        return error
    except Exception as error:
        # Otherwise one record that nobody foresaw would stop its partition for good.
        return RecordError("unreadable", f"reading raised {describe(error)}")

"""Dead letters, sent back to the partitions that they came from."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from kafka import OffsetAndMetadata, TopicPartition
from kafka.consumer.fetcher import ConsumerRecord

from earmuff.result import Origin
from earmuff_worker.broker import messages
from earmuff_worker.broker.topic_reader import open_reader, read_to_end
from earmuff_worker.broker.topic_writer import open_writer
from earmuff_worker.settings.topics import Topics


def replay_dead_letters(
    options: dict[str, Any], topics: Topics, group: str, complain: Callable[[str], None]
) -> Counter[str]:
    """Counts those replayed and those gone. `group` remembers how far it got, once all are confirmed."""
    counts: Counter[str] = Counter()
    reached = {}
    with open_reader(options | {"group_id": group}, [topics.dead_letters_topic]) as reader:
        with open_writer(options) as writer:
            for letter in read_to_end(reader):
                origin = messages.origin_of(letter.headers)
                if origin and origin.topic not in topics.inputs.values():
                    origin = None
                original = origin and _original(letter, origin, options)
                if origin and original:
                    # kafka-python cannot write a header without a value.
                    headers = [(name, value or b"") for name, value in messages.own_headers(original.headers)]
                    writer.send(
                        origin.topic,
                        original.key,
                        original.value,
                        headers=headers,
                        partition=origin.partition,
                    )
                else:
                    why = (
                        "was too large to keep, and is gone from its topic"
                        if origin
                        else "is from no input topic"
                    )
                    complain(f"dead letter {letter.partition}:{letter.offset} {why}")
                counts["replayed" if original else "left"] += 1
                reached[TopicPartition(letter.topic, letter.partition)] = OffsetAndMetadata(
                    letter.offset + 1, "", -1
                )
        if reached:
            reader.commit(reached)
    return counts


def _original(letter: ConsumerRecord, origin: Origin, options: dict[str, Any]) -> ConsumerRecord | None:
    digest = dict(letter.headers).get(messages.SHA256)
    if digest is None:
        return letter
    with open_reader(options, [origin.topic]) as reader:
        partition = TopicPartition(origin.topic, origin.partition)
        reader.assign([partition])
        reader.seek(partition, origin.offset)
        found = next(read_to_end(reader), None)
    return (
        found if found and found.offset == origin.offset and messages.digest(found.value) == digest else None
    )

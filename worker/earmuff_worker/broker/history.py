"""What an input topic says of a dead letter's record: whether it is still there, and what came after it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from earmuff.formats.messages import decode_message
from earmuff.records.shape import Shape
from earmuff.result import Kind, Origin
from earmuff_worker.broker import messages
from earmuff_worker.broker.messages import Incoming
from earmuff_worker.broker.registry import SchemaRegistry
from earmuff_worker.broker.topic_reader import Place, TopicReader, offsets_at


@dataclass(frozen=True)
class InputTopic:
    name: str
    kind: Kind
    shape: Shape
    registry: SchemaRegistry | None = None

    def ids_in(self, message: Incoming) -> set[str]:
        origin = Origin(self.name, message.partition, message.offset)
        schemas = self.registry.schemas_of(message, self.shape) if self.registry else None
        decoded = decode_message(
            message.key, message.value, message.headers, self.shape, self.kind, origin, schemas
        )
        return messages.ids_in(decoded, origin)


@dataclass
class Version:
    """A record at the place where it first stood, and what has been found to follow it."""

    record: Incoming
    ids: set[str]
    # Its dead letter, if retention or compaction has removed part of what followed it.
    unsure_letter: Incoming | None = None
    newer: Incoming | None = None
    key_reused: bool = False

    def precedes(self, other: Incoming) -> bool:
        """Across partitions, which an id without a key may wander between, only the time can tell."""
        if other.partition == self.record.partition:
            return other.offset > self.record.offset
        return other.timestamp > self.record.timestamp


def records_at(
    reader: TopicReader, topic: str, wanted: set[tuple[int, int]]
) -> dict[tuple[int, int], Incoming]:
    """Those of the (partition, offset) pairs that the topic still holds."""
    offsets = defaultdict(list)
    for partition, offset in wanted:
        offsets[topic, partition].append(offset)
    starts, ends = reader.starts(offsets), reader.ends(offsets)
    ends = {place: min(ends[place], max(each) + 1) for place, each in offsets.items()}
    reader.read_from(
        {place: min(ends[place], max(starts[place], min(each))) for place, each in offsets.items()}
    )
    found = (message for _, message in reader.read_to(ends))
    return {(each.partition, each.offset): each for each in found if (each.partition, each.offset) in wanted}


def where_newer_can_start(reader: TopicReader, topic: str, versions: Sequence[Version]) -> dict[Place, int]:
    places = reader.places([topic])
    starts, ends = reader.starts(places), reader.ends(places)
    by_time = offsets_at(reader.client, places, max(0, min(each.record.timestamp for each in versions)))
    offsets = {place: ends[place] if offset < 0 else offset for place, offset in by_time.items()}
    for version in versions:
        place = topic, version.record.partition
        offsets[place] = max(starts[place], min(offsets[place], version.record.offset + 1))
    return offsets


def note_newer(
    reader: TopicReader, topic: InputTopic, offsets: Mapping[Place, int], versions: Iterable[Version]
) -> dict[Place, int]:
    """Reads from `offsets` to the present end, which it returns, and tells each version what followed it."""
    by_id, by_key = defaultdict(list), defaultdict(list)
    for version in versions:
        by_key[version.record.key].append(version)
        for record_id in version.ids:
            by_id[record_id].append(version)
    by_key.pop(None, None)

    ends = reader.ends(offsets)
    reader.read_from(offsets)
    for _, message in reader.read_to(ends):
        # A replayed record is no newer than where it first stood.
        if any(name == messages.FIRST_OFFSET for name, _ in message.headers):
            continue
        for version in by_key.get(message.key, ()):
            version.key_reused |= version.precedes(message)
        for record_id in topic.ids_in(message):
            for version in by_id.get(record_id, ()):
                if version.precedes(message):
                    version.newer = message
    return ends

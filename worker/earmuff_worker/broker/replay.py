"""Dead letters, sent back to their partitions, unless a newer version or a delete followed."""

import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from typing import Final

import msgspec
from confluent_kafka import KafkaException, TopicPartition

from earmuff.result import Origin
from earmuff_worker.broker import messages
from earmuff_worker.broker.cluster import MOST_REQUEST_BYTES, Cluster, explained
from earmuff_worker.broker.history import InputTopic, Version, note_newer, records_at, where_newer_can_start
from earmuff_worker.broker.messages import Incoming
from earmuff_worker.broker.producer import ConfirmingProducer
from earmuff_worker.broker.topic_reader import ANSWER_SECONDS, Place, TopicReader, offsets_in

# Dead letters are dealt with this many bytes at a time. Each lot reads the input's history once.
LOT_BYTES: Final = 64 << 20
SEND_SECONDS: Final = 60
# More than the two headers that a replayed record gains.
ADDED_BYTES: Final = 256

REPLAYED: Final = "replayed"
PASSED_OVER: Final = "passed over for a newer version"
LEFT: Final = "left"
HISTORY_GONE: Final = "may have had a newer version that its topic no longer holds: see --force"


@dataclass(frozen=True)
class Replaying:
    dead_letters_topic: str
    inputs: Sequence[InputTopic]
    group: str
    transactional: bool
    force: bool


class Replay(ExitStack):
    def __init__(self, cluster: Cluster, replaying: Replaying, complain: Callable[[str], None]) -> None:
        super().__init__()
        self._cluster, self._replaying, self._complain = cluster, replaying, complain
        self._letters = self.enter_context(closing(TopicReader(cluster, group=replaying.group)))
        self._committed = self.enter_context(closing(TopicReader(cluster)))
        self._uncommitted = self.enter_context(closing(TopicReader(cluster, uncommitted=True)))
        self._counts: Counter[str] = Counter()

    def run(self) -> Counter[str]:
        """Counts the dead letters by outcome. The group remembers each lot once all of it is confirmed."""
        topic = self._replaying.dead_letters_topic
        with explained(f"read {topic}"):
            for lot in _in_lots(self._unreplayed_letters()):
                self._replay_lot(lot)
                reached = {letter.partition: letter.offset + 1 for letter in lot}
                offsets = [TopicPartition(topic, *each) for each in reached.items()]
                offsets_in(self._letters.client.commit(offsets=offsets, asynchronous=False))
        return self._counts

    def _unreplayed_letters(self) -> Iterator[Incoming]:
        reader = self._letters
        places = reader.places([self._replaying.dead_letters_topic])
        done = offsets_in(reader.client.committed([TopicPartition(*each) for each in places], ANSWER_SECONDS))
        reader.read_from({place: max(start, done[place]) for place, start in reader.starts(places).items()})
        return (letter for _, letter in reader.read_to(reader.ends(places)))

    def _replay_lot(self, letters: Sequence[Incoming]) -> None:
        inputs = {topic.name: topic for topic in self._replaying.inputs}
        by_topic: dict[str, list[tuple[Incoming, Origin]]] = {}
        for letter in letters:
            if (origin := _first_origin(letter)) and origin.topic in inputs:
                by_topic.setdefault(origin.topic, []).append((letter, origin))
            else:
                self._leave(letter, "is from no input topic")
        for name, own in by_topic.items():
            with explained(f"replay to {name}"):
                self._replay_to(inputs[name], own)

    def _replay_to(self, topic: InputTopic, letters: Sequence[tuple[Incoming, Origin]]) -> None:
        versions = self._versions_of(letters, topic)
        if not versions:
            return
        offsets = where_newer_can_start(self._committed, topic.name, versions)
        offsets = note_newer(self._committed, topic, offsets, versions)
        for version in versions:
            if version.unsure_letter and not version.newer:
                self._leave(version.unsure_letter, HISTORY_GONE)
        versions = [version for version in versions if version.newer or not version.unsure_letter]

        largest = max((messages.size_of(each.record) + ADDED_BYTES for each in versions), default=0)
        with closing(self._new_producer(max(largest, MOST_REQUEST_BYTES))) as producer:
            send = self._send_or_abort if producer.transactional_id else self._send_and_repair
            try:
                send(producer, topic, offsets, versions)
            except KafkaException as error:
                raise producer.root_cause(error) from None
        self._counts.update(PASSED_OVER if version.newer else REPLAYED for version in versions)

    def _send_or_abort(
        self,
        producer: ConfirmingProducer,
        topic: InputTopic,
        offsets: dict[Place, int],
        versions: list[Version],
    ) -> None:
        """A newer version may arrive between the check and the send. So check again before committing."""
        producer.open_transactions()
        while due := [version for version in versions if not version.newer]:
            producer.client.begin_transaction()
            _send(producer, topic, due)
            # This reader sees past the open transaction, but also what others will abort: so it marks copies.
            copies = [replace(version) for version in due]
            note_newer(self._uncommitted, topic, offsets, copies)
            if copies == due:
                producer.client.commit_transaction(SEND_SECONDS)
                return
            producer.client.abort_transaction(SEND_SECONDS)
            offsets = note_newer(self._committed, topic, offsets, due)

    def _send_and_repair(
        self,
        producer: ConfirmingProducer,
        topic: InputTopic,
        offsets: dict[Place, int],
        versions: list[Version],
    ) -> None:
        """Without transactions, a newer version that arrived just before the send is sent again after it."""
        due = [version for version in versions if not version.newer]
        while due:
            _send(producer, topic, due)
            offsets = note_newer(self._committed, topic, offsets, due)
            newer = {(each.newer.partition, each.newer.offset): each.newer for each in due if each.newer}
            due = [Version(record, topic.ids_in(record)) for record in newer.values()]

    def _versions_of(self, letters: Sequence[tuple[Incoming, Origin]], topic: InputTopic) -> list[Version]:
        reader, versions = self._committed, []
        places = reader.places([topic.name])
        starts, ends = reader.starts(places), reader.ends(places)
        wanted = {(at.partition, at.offset) for _, at in letters if (at.topic, at.partition) in ends}
        originals = records_at(reader, topic.name, wanted)
        for letter, origin in letters:
            place, original = (
                (origin.topic, origin.partition),
                originals.get((origin.partition, origin.offset)),
            )
            digest = dict(letter.headers).get(messages.SHA256)
            if original and messages.digest(original.value) != (digest or messages.digest(letter.value)):
                original = None
            if place not in ends:
                self._leave(letter, f"is from a partition that {topic.name} no longer has")
            elif digest and not original:
                self._leave(letter, "was too large to keep, and is gone from its topic or cannot be unpacked")
            else:
                # Past the end means that the topic was made anew, and all that it holds is newer.
                offset = origin.offset if origin.offset < ends[place] else -1
                record = original or msgspec.structs.replace(
                    letter, partition=origin.partition, offset=offset
                )
                history_whole = original is not None or offset + 1 == starts[place]
                unsure_letter = None if history_whole or self._replaying.force else letter
                versions.append(Version(record, topic.ids_in(record), unsure_letter=unsure_letter))
        return versions

    def _new_producer(self, message_bytes: int) -> ConfirmingProducer:
        replaying = self._replaying
        return ConfirmingProducer(
            self._cluster,
            transactional_id=f"{replaying.group}-{uuid.uuid4().hex}" if replaying.transactional else None,
            seconds=SEND_SECONDS,
            # A batch for each record, which its topic has taken before.
            batch_bytes=1,
            message_bytes=message_bytes,
        )

    def _leave(self, letter: Incoming, why: str) -> None:
        self._complain(f"dead letter {letter.partition}:{letter.offset} {why}")
        self._counts[LEFT] += 1


def _send(producer: ConfirmingProducer, topic: InputTopic, versions: Iterable[Version]) -> None:
    for version in sorted(versions, key=lambda each: each.record.offset):
        record = version.record
        headers = [*messages.own_headers(record.headers), (messages.FIRST_OFFSET, b"%d" % record.offset)]
        # A key that never came again shows that there is no newer version, whatever the id may be.
        if record.key is None or version.key_reused:
            headers.append((messages.CHECKED_IDS, messages.digest_of_ids(version.ids)))
        producer.send(topic.name, record.key, record.value, headers, record.partition)
    producer.confirm()


def _first_origin(letter: Incoming) -> Origin | None:
    origin, first = messages.origin_of(letter.headers), dict(letter.headers).get(messages.FIRST_OFFSET)
    return (
        msgspec.structs.replace(origin, offset=int(first)) if origin and first and first.isdigit() else origin
    )


def _in_lots(letters: Iterable[Incoming]) -> Iterator[list[Incoming]]:
    lot: list[Incoming] = []
    size = 0
    for letter in letters:
        lot.append(letter)
        # One that lost its content stands for a record of about the largest size.
        size += MOST_REQUEST_BYTES if messages.SHA256 in dict(letter.headers) else messages.size_of(letter)
        if size >= LOT_BYTES:
            yield lot
            lot, size = [], 0
    if lot:
        yield lot

"""The topics that the policy's rules name, and which keys may have a result standing on each.

An edit or a delete must take such a result back with a tombstone. A tombstone for every post on every rule's
topic would be right too, but would bury the few results. So that is done only while the keys are not known.
"""

import logging
import threading
import time
import zlib
from collections import deque
from collections.abc import Iterable
from contextlib import closing
from typing import Final

from earmuff_worker.broker.cluster import Cluster, explained
from earmuff_worker.broker.messages import Incoming
from earmuff_worker.broker.topic_reader import TopicReader
from earmuff_worker.errors import BrokerError

log = logging.getLogger(__name__)

# 16 MB. With a million keys in it, fewer than 1 in 100 others are taken for one of them.
KEY_BITS: Final = 1 << 27
RETRY_SECONDS: Final = 30


class KeySet:
    """A set of fixed size. It may claim a key that was never added, which costs a needless tombstone."""

    def __init__(self) -> None:
        self._bits = bytearray(KEY_BITS // 8)
        self._changing = threading.Lock()

    def add(self, key: bytes) -> None:
        byte, bit = divmod(zlib.crc32(key) % KEY_BITS, 8)
        with self._changing:
            self._bits[byte] |= 1 << bit

    def __contains__(self, key: bytes) -> bool:
        byte, bit = divmod(zlib.crc32(key) % KEY_BITS, 8)
        return bool(self._bits[byte] >> bit & 1)


class RuleTopic:
    """A thread follows the topic, to learn the keys that earlier runs and other workers wrote."""

    def __init__(self, cluster: Cluster, name: str) -> None:
        self.name, self.keys = name, KeySet()
        self.in_use = True
        self._cluster = cluster
        self._waiting: deque[threading.Event] = deque()
        threading.Thread(target=self._keep_following, name=name, daemon=True).start()

    def catch_up(self) -> threading.Event:
        """The event is set once `keys` has all that the topic holds now."""
        caught_up = threading.Event()
        self._waiting.append(caught_up)
        return caught_up

    def _keep_following(self) -> None:
        while self.in_use:
            try:
                # Uncommitted, so that nobody's open transaction hides what was committed behind it.
                with (
                    explained(f"read {self.name}"),
                    closing(TopicReader(self._cluster, uncommitted=True)) as reader,
                ):
                    self._follow(reader)
            except BrokerError as error:
                log.warning("%s; meanwhile every other result may put a tombstone there", error)
                time.sleep(RETRY_SECONDS)

    def _follow(self, reader: TopicReader) -> None:
        reader.read_from(reader.starts(reader.places([self.name])))
        while self.in_use:
            self._note(reader.poll())
            if waiting := len(self._waiting):
                places = reader.places([self.name])
                ends = reader.ends(places)
                reader.read_from(reader.starts(places) | reader.positions)
                self._note(reader.read_to(ends))
                # `read_to` leaves out what came after the ends, though the reader may have passed it.
                reader.read_from(ends)
                for _ in range(waiting):
                    self._waiting.popleft().set()
                log.info("knows the keys on %s", self.name)

    def _note(self, found: Iterable[tuple[str, Incoming]]) -> None:
        for _, message in found:
            if message.key and message.value is not None:
                self.keys.add(message.key)


class RuleTopics:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self.current: tuple[RuleTopic, ...] = ()

    def use(self, names: Iterable[str]) -> None:
        known, names = {topic.name: topic for topic in self.current}, sorted(names)
        self.current = tuple(known.get(name) or RuleTopic(self._cluster, name) for name in names)
        for name, topic in known.items():
            topic.in_use = name in names

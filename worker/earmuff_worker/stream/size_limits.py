"""How large a message each output topic takes. One over it would abort its whole transaction."""

from collections.abc import Iterable

from earmuff_worker.broker.cluster import MOST_REQUEST_BYTES, Cluster
from earmuff_worker.broker.topics import stated_size_limits


class SizeLimits:
    """`bytes_by_topic` is replaced and never changed, so any thread may read it."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self.bytes_by_topic: dict[str, int] = {}

    @property
    def smallest(self) -> int:
        return min(self.bytes_by_topic.values())

    def learn(self, topics: Iterable[str]) -> None:
        topics = set(topics)
        stated = stated_size_limits(self._cluster, topics)
        found = {topic: min(stated.get(topic, MOST_REQUEST_BYTES), MOST_REQUEST_BYTES) for topic in topics}
        self.bytes_by_topic = self.bytes_by_topic | found

    def lower(self, topic: str, refused_limit: int | None) -> None:
        """After a refusal of what fitted that limit. Where the broker states none, this closes in on it."""
        limit = self.bytes_by_topic[topic]
        if refused_limit == limit:
            stated = stated_size_limits(self._cluster, [topic]).get(topic, limit)
            self.bytes_by_topic = self.bytes_by_topic | {topic: stated if stated < limit else limit // 2}

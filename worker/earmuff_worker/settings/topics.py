"""The names of the topics."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal

if TYPE_CHECKING:
    from earmuff.result import Kind

Partitioner = Literal["murmur2", "crc32"]


@dataclass(frozen=True)
class Topics:
    songs_topic: Annotated[str, "Where songs come in."] = "earmuff.songs"
    tweets_topic: Annotated[str, "Where tweets come in."] = "earmuff.tweets"
    labels_topic: Annotated[str, "Where results go."] = "earmuff.labels"
    song_labels_topic: Annotated[str | None, "Where songs' results go instead."] = None
    tweet_labels_topic: Annotated[str | None, "Where tweets' results go instead."] = None
    dead_letters_topic: Annotated[str, "Where records go that cannot be scored."] = "earmuff.dead-letters"
    partitions: Annotated[int, "For a topic that has to be created."] = 6

    @property
    def inputs(self) -> "dict[Kind, str]":
        return {"song": self.songs_topic, "tweet": self.tweets_topic}

    @property
    def outputs(self) -> "dict[Kind, str]":
        return {
            "song": self.song_labels_topic or self.labels_topic,
            "tweet": self.tweet_labels_topic or self.labels_topic,
        }

    @property
    def written(self) -> set[str]:
        return {*self.outputs.values(), self.dead_letters_topic}

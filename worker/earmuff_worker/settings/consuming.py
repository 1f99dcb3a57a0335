"""How a worker takes its records."""

from dataclasses import dataclass
from typing import Annotated, Literal

Guarantee = Literal["exactly-once", "at-least-once"]


@dataclass(frozen=True)
class Delivering:
    delivery: Annotated[Guarantee, "at-least-once is for brokers without transactions."] = "exactly-once"


@dataclass(frozen=True)
class Consuming(Delivering):
    group: Annotated[str, "The consumer group. Workers in one group share the partitions."] = "earmuff"
    session_timeout: Annotated[int, "Seconds before the group gives up on a silent worker."] = 30
    batch_size: Annotated[
        int | None, "The most tweets in a batch; songs get a quarter. By default it suits the device."
    ] = None

"""How a worker takes its records."""

from dataclasses import dataclass
from typing import Annotated


@dataclass(frozen=True)
class Consuming:
    group: Annotated[str, "The consumer group. Workers in one group share the partitions."] = "earmuff"
    session_timeout: Annotated[int, "Seconds before the group gives up on a silent worker."] = 30
    batch_size: Annotated[
        int | None, "The most tweets in a batch; songs get a quarter. By default it suits the device."
    ] = None

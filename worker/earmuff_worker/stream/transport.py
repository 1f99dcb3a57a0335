"""A Faust transport on librdkafka, whose events are whole batches.

Faust's own spends more on one event than the models do on one tweet, reads aborted transactions, and cannot
fence a worker that has lost its partitions. This one does what an app without tables asks of a consumer.
"""

import asyncio
import logging
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, Final, cast

import faust
import mode
from faust.transport import base
from faust.types import TP, ConsumerMessage, Message
from faust.types.transports import ConsumerCallback

from earmuff_worker.stream.member import FetchedBatch, GroupMember

# Faust's classes would otherwise write their chatter to this package's logger.
FAUST_LOG: Final = logging.getLogger("faust.batches")

IDLE_POLL_SECONDS: Final = 0.2
BUSY_POLL_SECONDS: Final = 0.02
FULL_POLL_SECONDS: Final = 0.5
FULL_BATCH_WEIGHT: Final = 4
MOST_WAITING_BYTES: Final = 64 << 20


class TopicFlow:
    """Hands one topic's batches to Faust, with about `most_unacked` out at a time."""

    def __init__(self, member: GroupMember, most_unacked: int) -> None:
        self.member = member
        self._most_unacked, self._unacked = most_unacked, 0
        self._acked = asyncio.Event()
        self._finishing = False

    async def run(self, deliver: ConsumerCallback) -> None:
        member = self.member
        await member.run(member.join)
        fetched: deque[FetchedBatch] = deque()
        while not self._finishing:
            if self._unacked >= self._most_unacked:
                acked = await self._wait_for_ack(FULL_POLL_SECONDS)
                if not acked and sum(batch.size for batch in fetched) < MOST_WAITING_BYTES:
                    # Only a fetch serves a rebalance, and the whole group is waiting for this member.
                    fetched += await member.run(member.fetch, 1, 0)
            elif fetched:
                self._unacked += self._weight(fetched[0])
                await deliver(_as_message(member.topic, fetched.popleft()))
            else:
                # A fetch that waited would hold up the checkpoint, which needs the same thread.
                seconds = 0 if self._unacked else IDLE_POLL_SECONDS
                room = (self._most_unacked - self._unacked) * member.intake.batch_records
                fetched += await member.run(member.fetch, room, seconds)
                if self._unacked and not fetched:
                    await self._wait_for_ack(BUSY_POLL_SECONDS)

    def ack(self, batch: FetchedBatch) -> None:
        self._unacked -= self._weight(batch)
        self._acked.set()

    async def finish(self) -> None:
        """Take no more, and see through what is being scored."""
        self._finishing = True
        if self.member.tenure:
            self.member.tenure.closing = True
        while self._unacked:
            await self._wait_for_ack(FULL_POLL_SECONDS)

    async def leave(self) -> None:
        self._finishing = True
        await self.member.run(self.member.leave)

    def _weight(self, batch: FetchedBatch) -> int:
        """Long texts give long results, which stay in memory until they are committed."""
        return 1 + FULL_BATCH_WEIGHT * batch.size // self.member.intake.batch_bytes

    async def _wait_for_ack(self, seconds: float) -> bool:
        self._acked.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._acked.wait()
        return self._acked.is_set()


class BatchConsumer(mode.Service):
    """An ack only makes room for another batch. Offsets are the checkpoint's to move."""

    logger = FAUST_LOG

    def __init__(self, transport: "BatchTransport", callback: ConsumerCallback, **options: Any) -> None:
        super().__init__(loop=options["loop"], beacon=options["beacon"])
        self._app, self._deliver = transport.app, callback
        self._flows = {flow.member.topic: flow for flow in transport.flows}
        # Faust's compiled stream reads the second name.
        self.unacked = self._unacked_messages = set[Message]()

    async def subscribe(self, topics: Iterable[str]) -> None:
        flows = [self._flows[topic] for topic in topics]
        # A batch spans partitions, so Faust is shown one channel for each topic, which never moves.
        await self._app.topics.on_partitions_assigned({TP(flow.member.topic, 0) for flow in flows})
        self._app.flow_control.resume()
        for flow in flows:
            self.add_future(flow.run(self._deliver))

    def ack(self, message: Message) -> bool:
        self.unacked.discard(message)
        self._flows[message.topic].ack(cast(FetchedBatch, message.value))
        return True

    def on_buffer_full(self, tp: TP) -> None:
        """Each flow bounds what it has out, and needs no pausing."""

    def on_buffer_drop(self, tp: TP) -> None:
        """Nothing was paused."""


class BatchTransport(base.Transport):
    Consumer = BatchConsumer  # type: ignore[assignment]
    driver_version = "librdkafka"

    def __init__(self, app: faust.App, flows: Sequence[TopicFlow]) -> None:
        super().__init__([], app)
        self.flows = flows


class BatchSchema(faust.Schema[Any, Any]):
    def loads_value(self, app: Any, message: Message, **_: Any) -> Any:
        return message.value


def _as_message(topic: str, batch: Any) -> Message:
    return ConsumerMessage(
        topic,
        partition=0,
        offset=0,
        timestamp=0,
        timestamp_type=0,
        headers=None,
        key=None,
        value=batch,
        checksum=None,
        serialized_value_size=0,
        generation_id=0,
    )

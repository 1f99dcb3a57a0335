"""Sends results and dead letters, and returns only when the broker has confirmed every one."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Final

import msgspec
from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaError, MessageSizeTooLargeError, RecordListTooLargeError

from earmuff.errors import RecordError
from earmuff.result import Kind, Result
from earmuff_worker.broker.connection import explained
from earmuff_worker.broker.messages import SHA256, Incoming, Outgoing, dead_letter, without_content
from earmuff_worker.errors import BrokerError
from earmuff_worker.monitoring.metrics import Metrics
from earmuff_worker.settings.topics import Topics

log = logging.getLogger(__name__)

RETRY_SECONDS: Final = 0.5


class Publisher:
    """A partition has one request under way at a time, so a retry cannot overtake or be overtaken."""

    def __init__(self, producer: AIOKafkaProducer, topics: Topics, metrics: Metrics) -> None:
        self._producer, self._topics, self._metrics = producer, topics, metrics
        self._turns: dict[tuple[str, int], asyncio.Lock] = defaultdict(asyncio.Lock)

    async def publish(self, kind: Kind, inputs: Iterable[Incoming], messages: Sequence[Outgoing]) -> None:
        topic = self._topics.inputs[kind]
        results = [message for message in messages if message.cause is None]
        letters = [message for message in messages if message.cause is not None]
        if refused := {result.source for result in await self._send(self._topics.outputs[kind], results)}:
            error = RecordError("result_too_large", "the result is over the output topic's size limit")
            letters += [dead_letter(each, topic, error) for each in inputs if each.place in refused]
        if await self._send(self._topics.dead_letters_topic, letters):
            raise BrokerError(
                f"{self._topics.dead_letters_topic} is limited to less than a dead letter's headers"
            )
        for letter in letters:
            self._metrics.dead_letters.labels(kind, letter.cause).inc()
        if letters:
            causes = ", ".join(sorted({str(letter.cause) for letter in letters}))
            log.warning("dead letters from %s: %d (%s)", topic, len(letters), causes)

    async def _send(self, topic: str, messages: list[Outgoing]) -> list[Outgoing]:
        """Returns those that are too large however much is left out."""
        if not messages:
            return []
        with explained(f"write to {topic}"):
            partitions = len(await self._producer.partitions_for(topic))
            shares = defaultdict(list)
            for message in messages:
                shares[message.key_hash % partitions].append(message)
            refused = await asyncio.gather(*(self._send_share(topic, *share) for share in shares.items()))
        return [message for some in refused for message in some]

    async def _send_share(self, topic: str, partition: int, messages: list[Outgoing]) -> list[Outgoing]:
        async with self._turns[topic, partition]:
            return await self._send_in_order(topic, partition, messages)

    async def _send_in_order(self, topic: str, partition: int, messages: list[Outgoing]) -> list[Outgoing]:
        if await self._send_whole(topic, partition, messages):
            return []
        if len(messages) == 1:
            smaller = _smaller(messages[0])
            return await self._send_in_order(topic, partition, [smaller]) if smaller else messages
        middle = len(messages) // 2
        refused = await self._send_in_order(topic, partition, messages[:middle])
        return refused + await self._send_in_order(topic, partition, messages[middle:])

    async def _send_whole(self, topic: str, partition: int, messages: list[Outgoing]) -> bool:
        """False if they are too large together. A passing fault is retried until `Health` gives up."""
        while True:
            request = self._producer.create_batch()
            for message in messages:
                if not request.append(
                    timestamp=None, key=message.key, value=message.value, headers=message.headers
                ):
                    return False
            try:
                confirmation = await self._producer.send_batch(request, topic, partition=partition)
                await confirmation
            except (MessageSizeTooLargeError, RecordListTooLargeError):
                return False
            except KafkaError as error:
                if not error.retriable:
                    raise
                await asyncio.sleep(RETRY_SECONDS)
            else:
                return True


def _smaller(message: Outgoing) -> Outgoing | None:
    if message.cause is not None:
        return None if SHA256 in dict(message.headers) else without_content(message)
    if message.value is None:
        return None
    result = msgspec.json.decode(message.value, type=Result)
    if not result.triggers:
        return None
    capped = result.with_triggers_capped(len(result.triggers) // 2)
    return msgspec.structs.replace(message, value=capped.to_json())

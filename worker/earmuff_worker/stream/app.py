"""The Faust app: agents on the batch transport, without a producer, tables, a web server or a data folder."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Any, NoReturn

import faust
from faust.app import base
from faust.tables import TableManager
from mode import ServiceT

from earmuff_worker.errors import BrokerError
from earmuff_worker.stream.transport import FAUST_LOG, BatchSchema, BatchTransport, TopicFlow


class NoTables(TableManager):
    async def wait_until_tables_registered(self) -> None:
        """Faust would otherwise put off subscribing until it had started to recover them."""


class LabellingApp(faust.App):
    logger = FAUST_LOG

    class BootStrategy(base.BootStrategy):
        def server(self) -> Iterable[ServiceT]:
            return [self.app.consumer, *self.agents(), *self.kafka_conductor()]

    def __init__(self, group: str, flows: Sequence[TopicFlow]) -> None:
        super().__init__(
            group,
            loop=asyncio.get_running_loop(),
            # Faust would otherwise obey variables such as BROKER_URL.
            env={},
            key_serializer="raw",
            value_serializer="raw",
            TableManager=NoTables,
        )
        self.transport = self.producer_transport = BatchTransport(self, flows)

    def add_agent(self, topic: str, work: Callable[[Any], Awaitable[None]]) -> None:
        @self.agent(self.topic(topic, schema=BatchSchema()), name=topic)
        async def agent(stream: Any) -> None:
            try:
                await work(stream)
            except Exception as error:
                # Faust would start the agent again at the next batch, and so leave this one out.
                await self.crash(error)
                await asyncio.Future()

    async def raise_crash(self) -> NoReturn:
        await self.wait_until_stopped()
        raise self.crash_reason or BrokerError("Faust stopped")

    async def on_first_start(self) -> None:
        """There are no tables to make folders for."""

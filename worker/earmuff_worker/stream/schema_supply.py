"""Gets a batch its schemas before it is scored, so that a registry that is away is never a record's fault."""

import asyncio
import logging
import time
from collections.abc import Callable
from typing import Final, TypeVar

from earmuff.formats.messages import schemas_named
from earmuff.formats.schemas import Schemas
from earmuff.records.shape import Shape
from earmuff_worker.broker.registry import SchemaRegistry
from earmuff_worker.errors import RegistryError, RegistryUnreachableError
from earmuff_worker.stream.member import FetchedBatch

log = logging.getLogger(__name__)

Reply = TypeVar("Reply")

RETRY_SECONDS: Final = 1
LOG_SECONDS: Final = 30


class SchemaSupply:
    """For one topic. Its wait has no limit: a restart would lose the schemas in hand, and cure nothing."""

    def __init__(self, registry: SchemaRegistry, shape: Shape) -> None:
        self.waiting = asyncio.Event()
        self._registry, self._shape = registry, shape
        self._asking = asyncio.Lock()

    async def for_batch(self, fetched: FetchedBatch) -> Schemas | None:
        """None if the batch's partitions were lost during the wait."""
        ids = {
            schema_id
            for message in fetched.messages
            for schema_id in schemas_named(message.key, message.value, message.headers, self._shape)
        }
        if len(cached := self._registry.cached(ids)) == len(ids):
            return cached
        async with self._asking:
            complaints = _Complaints()
            try:
                while not fetched.tenure.ended:
                    try:
                        return await asyncio.to_thread(self._registry.schemas, ids)
                    except RegistryError as error:
                        self.waiting.set()
                        await complaints.log_and_pause(error)
            finally:
                self.waiting.clear()
        return None


async def once_reachable(ask: Callable[[], Reply]) -> Reply:
    """For the start, when a refusal is a mistake in the settings and is raised."""
    complaints = _Complaints()
    while True:
        try:
            return await asyncio.to_thread(ask)
        except RegistryUnreachableError as error:
            await complaints.log_and_pause(error)


class _Complaints:
    def __init__(self) -> None:
        self._next_at = time.monotonic()

    async def log_and_pause(self, error: RegistryError) -> None:
        if time.monotonic() >= self._next_at:
            self._next_at = time.monotonic() + LOG_SECONDS
            log.warning("%s; waiting for it", error)
        await asyncio.sleep(RETRY_SECONDS)

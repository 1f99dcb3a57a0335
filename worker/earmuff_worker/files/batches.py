"""Cutting a stream of records into batches: full from a file, at once from a pipe that has gone quiet."""

import queue
import threading
from collections.abc import Callable, Iterator
from typing import Final

from earmuff.errors import InputError
from earmuff.records.record import Record

BATCH_RECORDS: Final = 2_000
BATCH_CHARACTERS: Final = 1_000_000


def in_batches(records: Iterator[Record], more_is_ready: Callable[[], bool]) -> Iterator[list[Record]]:
    batch: list[Record] = []
    characters = 0
    try:
        for record in records:
            batch.append(record)
            characters += record.characters
            if len(batch) >= BATCH_RECORDS or characters >= BATCH_CHARACTERS or not more_is_ready():
                yield batch
                batch, characters = [], 0
    except InputError:
        # What was read before the fault still gets its results.
        if batch:
            yield batch
        raise
    if batch:
        yield batch


class ReadAhead:
    """Reads on a thread of its own, so that one can ask whether the next record would mean waiting."""

    def __init__(self, records: Iterator[Record]) -> None:
        self._ready: queue.Queue[Record | Exception | None] = queue.Queue(BATCH_RECORDS)
        threading.Thread(target=self._fill, args=(records,), daemon=True).start()

    def __iter__(self) -> Iterator[Record]:
        while (item := self._ready.get()) is not None:
            if isinstance(item, Exception):
                raise item
            yield item

    def more_is_ready(self) -> bool:
        return not self._ready.empty()

    def _fill(self, records: Iterator[Record]) -> None:
        try:
            for record in records:
                self._ready.put(record)
            self._ready.put(None)
        except Exception as error:
            self._ready.put(error)

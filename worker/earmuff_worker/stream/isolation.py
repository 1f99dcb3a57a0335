"""Finds the record that kills or hangs a scoring process, so that the rest of its batch is still scored."""

import asyncio
from dataclasses import replace

from earmuff.errors import RecordError
from earmuff_worker.errors import ProcessLostError
from earmuff_worker.monitoring.tally import Tally
from earmuff_worker.scoring.pool import ScoringPool
from earmuff_worker.stream.labelling import LabelledBatch, MessageBatch, fitted_dead_letter, label_batch


async def label_despite_losses(pool: ScoringPool, batch: MessageBatch) -> list[LabelledBatch]:
    """A record is blamed only for a second loss, with the process to itself: the first may be chance."""
    try:
        return [await pool.run(label_batch, batch)]
    except ProcessLostError:
        singles = (replace(batch, messages=[message]) for message in batch.messages)
        return await asyncio.gather(*(_label_alone(pool, single) for single in singles))


async def _label_alone(pool: ScoringPool, single: MessageBatch) -> LabelledBatch:
    try:
        return await pool.run(label_batch, single)
    except ProcessLostError as loss:
        letter = fitted_dead_letter(single.messages[0], RecordError(loss.cause, str(loss)), single)
        return LabelledBatch(messages=[letter], tally=Tally())

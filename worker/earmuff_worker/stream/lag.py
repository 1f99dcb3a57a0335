"""Watches the inputs' partitions and their lag, which also shows that an idle broker is still there."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import Final, NoReturn

from confluent_kafka import KafkaException

from earmuff_worker.broker.cluster import Cluster, explained
from earmuff_worker.broker.topic_reader import Place, TopicReader, count_partitions, is_passing
from earmuff_worker.monitoring.health import Health
from earmuff_worker.monitoring.metrics import Metrics
from earmuff_worker.stream.labeller import Labeller
from earmuff_worker.stream.member import GroupMember

EVERY_SECONDS: Final = 1
PARTITIONS_EVERY_SECONDS: Final = 5


async def watch_lag(
    cluster: Cluster, labellers: Sequence[Labeller], metrics: Metrics, health: Health
) -> NoReturn:
    reader = await asyncio.to_thread(TopicReader, cluster)
    topics = [labeller.member.topic for labeller in labellers]
    while True:
        # A worker that was given no partitions must still notice a broker that is away.
        places = {*_committed(labellers), *((topic, 0) for topic in topics)}
        with health.waiting_for("the broker to answer"), explained(f"read {', '.join(topics)}"):
            ends = await asyncio.to_thread(_ends, reader, places)
        lags = {place: max(0, ends.get(place, at) - at) for place, at in _committed(labellers).items()}
        metrics.set_lag(lags)
        for labeller in labellers:
            tenure, topic = labeller.member.tenure, labeller.member.topic
            if tenure and not tenure.ended and not any(lags.get((topic, each)) for each in tenure.committed):
                # What this worker failed to commit has since been committed by another.
                health.end_wait(labeller.committing)
        await asyncio.sleep(EVERY_SECONDS)


async def watch_partitions(cluster: Cluster, member: GroupMember) -> NoReturn:
    reader = await asyncio.to_thread(TopicReader, cluster)
    while True:
        await asyncio.sleep(PARTITIONS_EVERY_SECONDS)
        # A broker that is away is the lag's to notice.
        with suppress(KafkaException):
            partitions = await asyncio.to_thread(count_partitions, reader.client, member.topic)
            await member.run(member.take_up_new_partitions, partitions)


def _committed(labellers: Sequence[Labeller]) -> dict[Place, int]:
    return {
        (labeller.member.topic, partition): offset
        for labeller in labellers
        if (tenure := labeller.member.tenure)
        for partition, offset in tenure.committed.items()
    }


def _ends(reader: TopicReader, places: set[Place]) -> dict[Place, int]:
    while True:
        # Serves the client's log.
        reader.client.poll(0)
        try:
            return reader.ends(places)
        except KafkaException as error:
            if not is_passing(error):
                raise

"""Creating the topics that are missing, and asking how large a message they take."""

import logging
from collections.abc import Iterable
from contextlib import closing, suppress
from typing import Final

from kafka import KafkaAdminClient
from kafka.admin import ConfigResource
from kafka.errors import KafkaError, TopicAlreadyExistsError

from earmuff_worker.broker.cluster import Cluster, explained

log = logging.getLogger(__name__)

CLUSTERS_DEFAULT: Final = -1
SIZE_LIMIT: Final = "max.message.bytes"


def create_missing_topics(cluster: Cluster, names: Iterable[str], partitions: int) -> None:
    # The embedded broker makes topics as they are used.
    if cluster.embedded:
        return
    with explained("list the topics"), closing(KafkaAdminClient(**cluster.kafka_python_options())) as admin:
        for name in sorted(set(names) - set(admin.list_topics())):
            layout = {"num_partitions": partitions, "replication_factor": CLUSTERS_DEFAULT}
            # Another worker may be first.
            with explained(f"create the missing topic {name}"), suppress(TopicAlreadyExistsError):
                admin.create_topics({name: layout}, wait_for_metadata=True)
                log.info("created topic %s with %d partitions", name, partitions)


def stated_size_limits(cluster: Cluster, names: Iterable[str]) -> dict[str, int]:
    """Leaves out the topics of which the cluster cannot tell, or may not tell this client."""
    limits: dict[str, int] = {}
    if cluster.embedded:
        return limits
    with suppress(KafkaError), closing(KafkaAdminClient(**cluster.kafka_python_options())) as admin:
        for name in names:
            with suppress(KafkaError, KeyError):
                asked = ConfigResource("TOPIC", name, {SIZE_LIMIT: None})
                described = admin.describe_configs([asked], config_filter="all")
                limits[name] = int(described["topic"][name][SIZE_LIMIT]["value"])
    return limits

"""The one place where anything is written: send, confirm, commit."""

import logging
import threading
import time
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Final

from confluent_kafka import KafkaError, KafkaException

from earmuff_worker.broker.cluster import LASTING_REFUSALS, Cluster, kafka_cause
from earmuff_worker.broker.messages import Outgoing
from earmuff_worker.broker.producer import ConfirmingProducer
from earmuff_worker.errors import BrokerError, UnreachableError
from earmuff_worker.monitoring.metrics import Metrics
from earmuff_worker.settings.consuming import Consuming
from earmuff_worker.stream.member import GroupMember, Tenure
from earmuff_worker.stream.rule_topics import RuleTopic, RuleTopics
from earmuff_worker.stream.size_limits import SizeLimits

log = logging.getLogger(__name__)

RETRY_SECONDS: Final = 0.5
CATCH_UP_SECONDS: Final = 5
# An open transaction holds up its readers and the partitions' next owner, so it may not last long.
MOST_SECONDS: Final = 20
SHARE_OF_SESSION: Final = 0.75
TOO_LARGE: Final = {KafkaError.MSG_SIZE_TOO_LARGE, KafkaError.RECORD_LIST_TOO_LARGE}


@dataclass(frozen=True)
class Outputs:
    """Where one kind's messages go."""

    labels: str
    dead_letters: str
    rule_topics: RuleTopics
    limits: SizeLimits


class Checkpoint:
    """Its methods block, and belong on its member's thread."""

    def __init__(
        self, cluster: Cluster, consuming: Consuming, member: GroupMember, outputs: Outputs, metrics: Metrics
    ) -> None:
        self._cluster, self._member, self._outputs, self._metrics = cluster, member, outputs, metrics
        self._transactional = consuming.delivery == "exactly-once"
        self._transactional_id = f"{consuming.group}-{uuid.uuid4().hex}" if self._transactional else None
        self._seconds = max(1, min(MOST_SECONDS, consuming.session_timeout * SHARE_OF_SESSION))
        self._caught_up: dict[tuple[Tenure, RuleTopic], threading.Event] = {}
        self._producer = self._new_producer()

    def open(self) -> None:
        while self._transactional:
            try:
                return self._producer.open_transactions()
            except UnreachableError as error:
                log.warning("%s", error)
                self._replace_producer()
        return None

    def commit(
        self, tenure: Tenure, messages: Sequence[Outgoing], reached: dict[int, int], limits: Mapping[str, int]
    ) -> bool:
        """`limits` are those that the messages were made to fit.

        False if the records must be fetched again, by this worker or by the partitions' next owner.
        """
        if tenure.ended:
            return False
        if self._producer.batch_bytes != self._outputs.limits.smallest:
            self._replace_producer()
            self.open()
        rule_topics = self._rule_topics(tenure)
        try:
            # 1. Have the broker confirm that the partitions are still this worker's, before any result goes.
            self._claim(tenure, reached)
            # 2. Send the results, tombstones and dead letters, in input order.
            self._send(messages, rule_topics)
            # 3. Wait until the broker has them all.
            self._producer.confirm()
            # 4. Move the offsets. In a transaction, this is also what shows the results to their readers.
            self._finish(reached)
        except KafkaException as error:
            self._recover(self._producer.root_cause(error), limits)
            return False
        tenure.committed.update(reached)
        return True

    def _claim(self, tenure: Tenure, reached: dict[int, int]) -> None:
        if self._transactional:
            # From here until the transaction ends, no other worker is told where to start these partitions.
            self._producer.begin_with_offsets(self._member.as_partitions(reached), tenure.credentials)
        else:
            # Moves nothing, but is refused if the group has moved on.
            self._member.commit({partition: tenure.committed[partition] for partition in reached})

    def _send(self, messages: Sequence[Outgoing], rule_topics: dict[RuleTopic, bool]) -> None:
        send, outputs = self._producer.send, self._outputs
        for message in messages:
            key, headers = message.key, message.headers
            send(outputs.dead_letters if message.cause else outputs.labels, key, message.value, headers)
            if message.cause or key is None:
                continue
            for topic, keys_known in rule_topics.items():
                if topic.name == message.rule_topic:
                    topic.keys.add(key)
                    send(topic.name, key, message.value, headers)
                elif not keys_known or key in topic.keys:
                    send(topic.name, key, None, headers)

    def _finish(self, reached: dict[int, int]) -> None:
        if self._transactional:
            self._producer.client.commit_transaction(self._seconds)
        else:
            self._member.commit(reached)

    def _recover(self, error: KafkaException, limits: Mapping[str, int]) -> None:
        """Whatever went wrong, the way back is one: end the transaction, and start from what is committed."""
        code, kind = error.args[0].code(), self._member.intake.kind
        if code in LASTING_REFUSALS:
            topics = sorted(self._producer.topics_that_refused({code}) or limits)
            raise BrokerError(f"cannot write to {', '.join(topics)}: {kafka_cause(error)}")
        log.warning("a commit of %ss was refused, and they will be read again: %s", kind, kafka_cause(error))
        self._metrics.refused_commits.labels(kind).inc()
        for topic in self._producer.topics_that_refused(TOO_LARGE):
            self._outputs.limits.lower(topic, limits.get(topic))
        self._replace_producer()
        time.sleep(RETRY_SECONDS)
        self.open()
        self._member.rejoin()

    def _rule_topics(self, tenure: Tenure) -> dict[RuleTopic, bool]:
        """Each with whether its keys are known, up to the last that the partitions' earlier owner wrote."""
        earlier, self._caught_up = self._caught_up, {}
        for topic in self._outputs.rule_topics.current:
            if (caught_up := earlier.get((tenure, topic))) is None:
                caught_up = topic.catch_up()
                caught_up.wait(CATCH_UP_SECONDS)
            self._caught_up[tenure, topic] = caught_up
        return {topic: caught_up.is_set() for (_, topic), caught_up in self._caught_up.items()}

    def _replace_producer(self) -> None:
        self._producer.close()
        self._producer = self._new_producer()

    def _new_producer(self) -> ConfirmingProducer:
        return ConfirmingProducer(
            self._cluster,
            transactional_id=self._transactional_id,
            seconds=self._seconds,
            batch_bytes=self._outputs.limits.smallest,
        )

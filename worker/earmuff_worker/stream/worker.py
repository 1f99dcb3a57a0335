"""Puts the Faust app together, and starts and stops it."""

import asyncio
import logging
from collections.abc import Callable, Coroutine, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Final, NoReturn

from earmuff.errors import PolicyError
from earmuff.policy import Policy
from earmuff.records.shape import Shape
from earmuff.result import KINDS, Kind
from earmuff_worker.broker.cluster import Cluster, reach
from earmuff_worker.broker.login import Login
from earmuff_worker.broker.producer import WITHOUT_TRANSACTIONS
from earmuff_worker.broker.registry import open_registry
from earmuff_worker.broker.topics import create_missing_topics
from earmuff_worker.errors import BrokerError, SettingError, UnreachableError
from earmuff_worker.monitoring.health import Health
from earmuff_worker.monitoring.metrics import Metrics
from earmuff_worker.scoring.pool import ScoringPool
from earmuff_worker.settings.connection import Connection
from earmuff_worker.settings.consuming import Consuming
from earmuff_worker.settings.registry import ResultEncoding
from earmuff_worker.settings.topics import Topics
from earmuff_worker.stream.app import LabellingApp
from earmuff_worker.stream.checkpoint import Checkpoint, Outputs
from earmuff_worker.stream.labeller import Labeller
from earmuff_worker.stream.lag import watch_lag, watch_partitions
from earmuff_worker.stream.member import GroupMember, Intake
from earmuff_worker.stream.rule_topics import RuleTopics
from earmuff_worker.stream.schema_supply import SchemaSupply, once_reachable
from earmuff_worker.stream.size_limits import SizeLimits
from earmuff_worker.stream.transport import TopicFlow

log = logging.getLogger(__name__)

RECONNECT_SECONDS: Final = 2
LEAVE_SECONDS: Final = 5
JOIN_CHECK_SECONDS: Final = 0.05
# For each scoring process: enough that it has work for as long as a transaction takes.
BATCHES_UNDER_WAY: Final = 16
# A batch's size in bytes is bounded too: this much for each tweet that it could hold.
BYTES_A_TWEET: Final = 2048
TWEETS_A_SONG: Final = 4


@dataclass(frozen=True)
class Streaming:
    connection: Connection
    topics: Topics
    consuming: Consuming
    encoding: ResultEncoding

    def __post_init__(self) -> None:
        inputs = set(self.topics.inputs.values())
        if len(inputs) == 1 or inputs & self.topics.written:
            raise SettingError("songs and tweets each need a topic of their own that is not also an output")
        if self.encoding.results_format == "avro" and not self.encoding.schema_registry:
            raise SettingError("--results-format avro needs --schema-registry")


class StreamWorker:
    _cluster: Cluster
    _limits: SizeLimits
    _rule_topics: RuleTopics

    def __init__(
        self,
        streaming: Streaming,
        shapes: Mapping[Kind, Shape],
        pool: ScoringPool,
        metrics: Metrics,
        health: Health,
    ) -> None:
        self._streaming, self._shapes, self._pool = streaming, shapes, pool
        self._metrics, self._health = metrics, health
        self._login = Login(streaming.connection)
        self._registry = open_registry(streaming.encoding, streaming.connection)
        self._result_schema_id: int | None = None
        self._supplies = {
            kind: SchemaSupply(self._registry, shapes[kind]) for kind in KINDS if self._registry
        }
        self._flows: list[TopicFlow] = []

    async def start(self, supervise: Callable[[Coroutine[Any, Any, NoReturn]], None]) -> None:
        """Returns once the group is joined. `supervise` is given the loops whose failure ends the service."""
        topics = self._streaming.topics
        if self._registry:
            await once_reachable(self._registry.check_login)
            await once_reachable(
                partial(self._register_results, {*topics.outputs.values(), *self._pool.policy.topics})
            )
        with self._health.waiting_for(f"a broker at {self._streaming.connection.broker}"):
            self._cluster = await self._wait_for_broker()
            self._limits, self._rule_topics = SizeLimits(self._cluster), RuleTopics(self._cluster)
            await asyncio.to_thread(self._prepare_topics, set(topics.inputs.values()), topics.written)
            await self.prepare_for(self._pool.policy)
            self.follow_rules()
        with self._health.waiting_for(f"a transaction coordinator (without one, {WITHOUT_TRANSACTIONS})"):
            labellers = await asyncio.gather(*(asyncio.to_thread(self._labeller, kind) for kind in KINDS))

        most_unacked = BATCHES_UNDER_WAY * self._pool.plan.processes
        self._flows = [TopicFlow(labeller.member, most_unacked) for labeller in labellers]
        app = LabellingApp(self._streaming.consuming.group, self._flows)
        for labeller in labellers:
            app.add_agent(labeller.member.topic, labeller.agent)
            supervise(labeller.deliver())
            supervise(watch_partitions(self._cluster, labeller.member))
        supervise(app.raise_crash())
        supervise(watch_lag(self._cluster, labellers, self._metrics, self._health))
        await app.start()
        while not all(flow.member.tenure for flow in self._flows):
            await asyncio.sleep(JOIN_CHECK_SECONDS)

    async def prepare_for(self, policy: Policy) -> None:
        """Checks or creates the topics that its rules name, before it comes into force."""
        topics, named = self._streaming.topics, set(policy.topics)
        if taken := named & {*topics.inputs.values(), *topics.written}:
            raise PolicyError(f"a rule needs a topic of its own, and {min(taken)} is an input or output")
        if named:
            await asyncio.to_thread(self._prepare_topics, set(), named)
            await asyncio.to_thread(self._register_results, named)
        self._rule_topics.use(named | set(self._pool.policy.topics))

    def follow_rules(self) -> None:
        """Lets go of the topics that the policy in force does not name."""
        self._rule_topics.use(self._pool.policy.topics)

    async def finish(self) -> None:
        await asyncio.gather(*map(self._finish, KINDS, self._flows))

    async def leave(self) -> None:
        with suppress(TimeoutError, BrokerError):
            async with asyncio.timeout(LEAVE_SECONDS):
                await asyncio.gather(*(flow.leave() for flow in self._flows))

    def position(self) -> str:
        return ", ".join(flow.member.position() for flow in self._flows)

    async def _finish(self, kind: Kind, flow: TopicFlow) -> None:
        """Batches that wait for the registry are left uncommitted, for the next worker."""
        supply = self._supplies.get(kind)
        ends = [flow.finish(), supply.waiting.wait()] if supply else [flow.finish()]
        done, others = await asyncio.wait(map(asyncio.create_task, ends), return_when=asyncio.FIRST_COMPLETED)
        for task in others:
            task.cancel()
        await done.pop()

    def _register_results(self, topics: set[str]) -> None:
        """One schema has one id, whatever its subject."""
        if self._registry and self._streaming.encoding.results_format == "avro":
            from earmuff.formats.avro_results import RESULT_SCHEMA

            for topic in topics:
                self._result_schema_id = self._registry.register(f"{topic}-value", RESULT_SCHEMA)

    async def _wait_for_broker(self) -> Cluster:
        while True:
            try:
                return await reach(self._streaming.connection, self._login)
            except UnreachableError as error:
                log.warning("%s", error)
                await asyncio.sleep(RECONNECT_SECONDS)

    def _prepare_topics(self, read: set[str], written: set[str]) -> None:
        create_missing_topics(self._cluster, read | written, self._streaming.topics.partitions)
        self._limits.learn(written)

    def _labeller(self, kind: Kind) -> Labeller:
        topics, consuming = self._streaming.topics, self._streaming.consuming
        tweets = consuming.batch_size or self._pool.plan.batch_size
        intake = Intake(
            kind=kind,
            topic=topics.inputs[kind],
            batch_records=tweets if kind == "tweet" else max(1, tweets // TWEETS_A_SONG),
            batch_bytes=tweets * BYTES_A_TWEET,
        )
        outputs = Outputs(
            labels=topics.outputs[kind],
            dead_letters=topics.dead_letters_topic,
            rule_topics=self._rule_topics,
            limits=self._limits,
        )
        member = GroupMember(self._cluster, consuming, intake, self._metrics, self._health)
        checkpoint = Checkpoint(self._cluster, consuming, member, outputs, self._metrics)
        checkpoint.open()
        return Labeller(
            kind=kind,
            shape=self._shapes[kind],
            schema_supply=self._supplies.get(kind),
            result_schema_id=self._result_schema_id,
            member=member,
            outputs=outputs,
            checkpoint=checkpoint,
            pool=self._pool,
            metrics=self._metrics,
            health=self._health,
        )

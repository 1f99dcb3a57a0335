"""One test's own topics and group, written and read by a client that shares no code with the worker."""

import itertools
import json
import threading
import uuid
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import (
    AclBinding,
    AclBindingFilter,
    AclOperation,
    AclPermissionType,
    AdminClient,
    NewTopic,
    ResourcePatternType,
)

from tests.kafka.processes import SCRIPTED, ServiceProcess, earmuff
from tests.kafka.waiting import wait_until

SECONDS = 120
EXACTLY_ONCE, AT_LEAST_ONCE = "exactly-once", "at-least-once"
# For a worker that a test kills or freezes, so that its partitions are soon taken over.
SHORT_SESSION = "--session-timeout=4"


class Pipeline(ExitStack):
    """`with Pipeline(address) as pipeline:` ends the workers that it started. `env` names its topics."""

    def __init__(self, address, env=None):
        super().__init__()
        self.group = name = f"test-{uuid.uuid4().hex[:8]}"
        self.songs, self.tweets = f"{name}.songs", f"{name}.tweets"
        self.labels, self.dead_letters = f"{name}.labels", f"{name}.dead-letters"
        self.env = {
            "EARMUFF_BROKER": address,
            "EARMUFF_GROUP": name,
            "EARMUFF_REPLAY_GROUP": f"{name}-replay",
            "EARMUFF_SONGS_TOPIC": self.songs,
            "EARMUFF_TWEETS_TOPIC": self.tweets,
            "EARMUFF_LABELS_TOPIC": self.labels,
            "EARMUFF_DEAD_LETTERS_TOPIC": self.dead_letters,
            **(env or {}),
        }
        self.client = {"bootstrap.servers": address, "log_level": 0, "reconnect.backoff.max.ms": 500}
        self.admin = AdminClient(self.client)
        self.embedded = self.admin.list_topics(timeout=SECONDS).cluster_id.startswith("mockCluster")
        # The embedded broker forgets the offsets in a transaction.
        self.delivery = AT_LEAST_ONCE if self.embedded else self.env.get("EARMUFF_DELIVERY", EXACTLY_ONCE)
        self.env["EARMUFF_DELIVERY"] = self.delivery
        self.workers = []
        self._readers, self._read, self._positions = {}, defaultdict(list), defaultdict(dict)

    def create(self, *topics, partitions=2, config=None):
        """All four topics unless some are named. The embedded broker makes its own, of 4 partitions."""
        topics = topics or (self.songs, self.tweets, self.labels, self.dead_letters)
        if not self.embedded:
            existing = self.admin.list_topics(timeout=SECONDS).topics
            wanted = [
                NewTopic(topic, partitions, -1, config=config or {})
                for topic in topics
                if topic not in existing
            ]
            for creation in self.admin.create_topics(wanted).values() if wanted else ():
                creation.result()
        for topic in topics:
            wait_until(lambda topic=topic: self.partitions(topic), f"{topic} to exist")
        return self

    def partitions(self, topic):
        return list(self.admin.list_topics(topic, timeout=SECONDS).topics[topic].partitions)

    def forbid(self, *rule):
        self.enter_context(self.forbidden(*rule))

    @contextmanager
    def forbidden(self, resource, name, operation, pattern=ResourcePatternType.LITERAL):
        rules = [(AclOperation.ALL, AclPermissionType.ALLOW), (operation, AclPermissionType.DENY)]
        bindings = [AclBinding(resource, name, pattern, "User:*", "*", *rule) for rule in rules]
        for creation in self.admin.create_acls(bindings).values():
            creation.result()
        denial = AclBindingFilter(resource, name, pattern, "User:*", "*", *rules[1])
        wait_until(lambda: self.admin.describe_acls(denial).result(), "the broker to know the rule")
        try:
            yield
        finally:
            self.admin.delete_acls([denial])[denial].result()
            wait_until(lambda: not self.admin.describe_acls(denial).result(), "the broker to drop the rule")

    def worker(self, *arguments, module=SCRIPTED, env=None):
        worker = ServiceProcess("worker", *arguments, module=module, env=self.env | (env or {}))
        self.workers.append(self.enter_context(worker))
        return worker

    def run(self, *arguments, env=None, stdin=None):
        return earmuff(*arguments, env=self.env | (env or {}), stdin=stdin)

    def send(self, topic, values, *, key=None, config=None, **placing):
        """A dict goes as JSON, and by default under its id; bytes and None go as they are."""
        failures = []
        producer = Producer(
            self.client | {"enable.idempotence": True, "queue.buffering.max.messages": 0} | (config or {})
        )
        for value in values:
            is_record = isinstance(value, dict)
            producer.produce(
                topic,
                json.dumps(value).encode() if is_record else value,
                key or (str(value["id"]) if is_record and "id" in value else None),
                on_delivery=lambda error, _: error and failures.append(error),
                **placing,
            )
        assert producer.flush(SECONDS) == 0
        assert not failures

    def messages(self, topic, uncommitted=False):
        """All that the topic holds now, once its open transactions have ended."""
        view = topic, uncommitted
        if view not in self._readers:
            self._readers[view] = self._consumer(f"{self.group}-reader", uncommitted)
            partitions = [
                TopicPartition(topic, number, OFFSET_BEGINNING) for number in self.partitions(topic)
            ]
            self._readers[view].assign(partitions)
        read, positions, ends = self._read[view], self._positions[view], self.ends(topic)

        def caught_up():
            for each in self._readers[view].consume(100_000, 0.02):
                if not each.error():
                    read.append(each)
                elif each.error().code() == KafkaError._PARTITION_EOF:
                    positions[each.partition()] = each.offset()
            return all(positions.get(partition, 0) >= end for partition, end in ends.items())

        wait_until(caught_up, f"the end of {topic}")
        return list(read)

    def results(self, topic=None):
        return [json.loads(each.value()) for each in self.messages(topic or self.labels) if each.value()]

    def labels_by_key(self, topic=None, uncommitted=False):
        """Each key's labels in order, with None for a tombstone."""
        found = {}
        for each in self.messages(topic or self.labels, uncommitted):
            label = each.value() and json.loads(each.value())["label"]
            found.setdefault(each.key().decode(), []).append(label)
        return found

    def letters(self):
        """Each dead letter as a dict of its headers, key and value."""
        return [
            {**dict(each.headers()), "key": each.key(), "value": each.value()}
            for each in self.messages(self.dead_letters)
        ]

    def ends(self, topic):
        partitions = [TopicPartition(topic, number) for number in self.partitions(topic)]

        def offsets():
            try:
                return {tp.partition: self._offsets.get_watermark_offsets(tp, 10)[1] for tp in partitions}
            except KafkaException:
                # There is no leader yet, or this client has not heard of a partition that was added.
                del self._offsets
                return None

        return wait_until(offsets, f"the end offsets of {topic}")

    def committed(self, topic):
        partitions = [TopicPartition(topic, number) for number in self.partitions(topic)]

        def offsets():
            # A broker that has just started has no coordinator for the group yet.
            with suppress(KafkaException):
                return self._offsets.committed(partitions, SECONDS)

        return {tp.partition: max(0, tp.offset) for tp in wait_until(offsets, "the group's offsets")}

    def wait_committed(self, worker):
        """Until the group has committed all of both input topics."""
        for topic in (self.songs, self.tweets):
            worker.wait_for(
                lambda topic=topic: self.committed(topic) == self.ends(topic), f"commits on {topic}"
            )

    def audit(self):
        """Returns how many input records have neither a result nor a dead letter, and how many repeats."""
        outcomes = defaultdict(list)
        for result in self.results():
            outcomes[tuple(result["origin"].values())].append((result["model"], result["label"]))
        for letter in self.letters():
            topic, partition, offset = (
                letter[f"earmuff.{name}"] for name in ("topic", "partition", "offset")
            )
            outcomes[topic.decode(), int(partition), int(offset)].append((None, "dead letter"))
        for origin, repeats in outcomes.items():
            assert len(set(repeats)) == len(dict(repeats)), f"one model gave {origin} two labels"
        lost = sum(
            (topic, message.partition(), message.offset()) not in outcomes
            for topic in (self.songs, self.tweets)
            for message in self.messages(topic)
            if message.value() is not None
        )
        return lost, sum(len(repeats) - 1 for repeats in outcomes.values())

    def assert_nothing_lost(self, worker):
        """Once everything is committed. Returns the number of duplicates, which transactions forbid."""
        self.wait_committed(worker)
        lost, duplicates = self.audit()
        assert lost == 0, f"{lost} records were lost"
        assert duplicates == 0 or self.delivery == AT_LEAST_ONCE, f"{duplicates} records were repeated"
        return duplicates

    @cached_property
    def _offsets(self):
        # Uncommitted, so that it is told the very end, and is not made to wait for an open transaction.
        return self._consumer(self.group, uncommitted=True)

    def _consumer(self, group, uncommitted=False):
        settings = {"group.id": group, "enable.auto.commit": False, "fetch.wait.max.ms": 20}
        settings |= {"fetch.queue.backoff.ms": 10, "enable.partition.eof": True}
        isolation = "read_uncommitted" if uncommitted else "read_committed"
        consumer = Consumer(self.client | settings | {"isolation.level": isolation})
        self.callback(consumer.close)
        return consumer


def tweets(count, start=0, text="tweet"):
    """Every third is one that the fake scorer flags."""
    return [{"id": n, "text": f"{text} {n}{' darn' * (n % 3 == 0)}"} for n in range(start, start + count)]


@contextmanager
def steady_load(pipeline):
    """Tweets keep arriving while the block runs, and a last lot after it."""
    done = threading.Event()

    def send():
        for start in itertools.count(step=100):
            last = done.wait(0.05)
            pipeline.send(pipeline.tweets, tweets(100, start))
            if last:
                return

    with ThreadPoolExecutor(1) as executor:
        sending = executor.submit(send)
        try:
            yield
        finally:
            done.set()
        sending.result()


def wait_for_more_results(worker):
    before = worker.metric("earmuff_records_total")
    worker.wait_for(lambda: worker.metric("earmuff_records_total") > before, "more results")

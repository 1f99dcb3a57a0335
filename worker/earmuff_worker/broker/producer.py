"""librdkafka's producer, with or without transactions, and with every refusal kept."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Final

from confluent_kafka import KafkaError, KafkaException, Message, Producer, TopicPartition

from earmuff_worker.broker.cluster import LASTING_REFUSALS, MOST_REQUEST_BYTES, Cluster, kafka_cause
from earmuff_worker.broker.messages import Headers
from earmuff_worker.errors import BrokerError, UnreachableError

OPEN_SECONDS: Final = 10
WITHOUT_TRANSACTIONS: Final = "use --delivery at-least-once"
# What librdkafka reports of messages in a transaction that has failed for some other reason.
AFTERMATH: Final = frozenset({KafkaError._PURGE_QUEUE, KafkaError._PURGE_INFLIGHT, KafkaError._STATE})


class ConfirmingProducer:
    """`seconds` is how long the broker has to confirm a message, and how long a transaction may last."""

    def __init__(
        self,
        cluster: Cluster,
        *,
        transactional_id: str | None,
        seconds: float,
        batch_bytes: int = MOST_REQUEST_BYTES,
        message_bytes: int = MOST_REQUEST_BYTES,
    ) -> None:
        self.transactional_id, self.seconds, self.batch_bytes = transactional_id, seconds, batch_bytes
        self._refused: list[Message] = []
        self._helper = ThreadPoolExecutor(1)
        self._call: Future[None] | None = None
        config = {
            "acks": "all",
            # A flush sends at once. Until then, few large requests cost the broker less than many small ones.
            "linger.ms": 100,
            "batch.size": batch_bytes,
            "message.max.bytes": message_bytes,
            "message.timeout.ms": int(seconds * 1000),
            "queue.buffering.max.messages": 0,
            # Where Java's producer would put each key.
            "partitioner": "murmur2_random",
            # A transaction often has to wait a moment for the markers of the one before it.
            "retry.backoff.ms": 2,
            "delivery.report.only.error": True,
            "on_delivery": lambda _, message, refused=self._refused: refused.append(message),
        }
        if transactional_id:
            config |= {"transactional.id": transactional_id, "transaction.timeout.ms": int(seconds * 1000)}
        else:
            # Without idempotence a retry could overtake a later message. The caller sends all again instead.
            config |= {"enable.idempotence": False, "retries": 0}
        self.client = Producer(cluster.librdkafka_config() | config)

    def open_transactions(self) -> None:
        """Also ends whatever an earlier producer with this id left open."""
        try:
            self.client.init_transactions(OPEN_SECONDS)
        except KafkaException as error:
            if error.args[0].code() in LASTING_REFUSALS:
                raise BrokerError(
                    f"the cluster refuses transactions: {kafka_cause(error)}; "
                    "grant Write on the transactional "
                    f"id {self.transactional_id} by its prefix, or {WITHOUT_TRANSACTIONS}"
                ) from None
            raise UnreachableError(
                f"no transaction coordinator answers; if the cluster has none, {WITHOUT_TRANSACTIONS}"
            ) from None

    def begin_with_offsets(self, offsets: list[TopicPartition], group_credentials: object) -> None:
        """If the group's coordinator goes away during this call, librdkafka may never return from it."""
        self.client.begin_transaction()
        self._call = self._helper.submit(
            self.client.send_offsets_to_transaction, offsets, group_credentials, self.seconds
        )
        try:
            self._call.result(self.seconds)
        except TimeoutError:
            raise KafkaException(KafkaError(KafkaError._TIMED_OUT, "the offsets were not taken")) from None

    def send(
        self, topic: str, key: bytes | None, value: bytes | None, headers: Headers, partition: int = -1
    ) -> None:
        self.client.produce(topic, value, key, partition, headers=headers or None)  # type: ignore[arg-type]

    def confirm(self) -> None:
        """Returns only if the broker has taken everything that was sent."""
        with _fatal_errors_unwrapped():
            unanswered = self.client.flush(self.seconds)
        if errors := [error for message in self._refused if (error := message.error())]:
            raise KafkaException(min(errors, key=lambda error: error.code() in AFTERMATH))
        if unanswered:
            raise KafkaException(KafkaError(KafkaError._MSG_TIMED_OUT))

    def topics_that_refused(self, codes: set[int]) -> set[str]:
        return {
            str(each.topic()) for each in self._refused if (error := each.error()) and error.code() in codes
        }

    def root_cause(self, error: KafkaException) -> KafkaException:
        if self.transactional_id and error.args[0].code() in AFTERMATH:
            try:
                # In a failed transaction this changes nothing, and raises what made it fail.
                self.client.begin_transaction()
            except KafkaException as cause:
                return cause
        return error

    def close(self) -> None:
        """Drops what has not been sent. A client that is stuck is left, for its successor to fence."""
        if self._call and not self._call.done():
            self._helper.submit(self._close_client)
        else:
            self._close_client()
        self._helper.shutdown(wait=False)

    def _close_client(self) -> None:
        self.client.purge()
        # A producer that was fenced says so once more.
        with suppress(KafkaException), _fatal_errors_unwrapped():
            self.client.close()


@contextmanager
def _fatal_errors_unwrapped() -> Iterator[None]:
    """confluent-kafka runs callbacks after it has raised a fatal error, which makes a SystemError of it."""
    try:
        yield
    except SystemError as error:
        fatal = error.__cause__
        raise (
            fatal if isinstance(fatal, KafkaException) else KafkaException(KafkaError(KafkaError._FATAL))
        ) from None

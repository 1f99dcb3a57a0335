"""A cluster that has let this client in, and the settings that every Kafka client here starts from.

librdkafka reads, and writes where transactions are needed. kafka-python feeds files and looks after topics.
Both report a wrong password or certificate only as a timeout, so one plain request goes first.
"""

import asyncio
import logging
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Final

import aiokafka.errors
import kafka.errors
from aiokafka.conn import create_conn
from aiokafka.protocol.metadata import MetadataRequest
from confluent_kafka import KafkaError, KafkaException

from earmuff_worker.broker.login import Login
from earmuff_worker.errors import BrokerError, UnreachableError
from earmuff_worker.settings.addresses import split_address
from earmuff_worker.settings.connection import Connection

CLIENT_LOG: Final = logging.getLogger("librdkafka")
# Without a logger, librdkafka prints even the fatal errors that the worker recovers from.
NO_LOGS: Final = {"log_level": 0, "logger": logging.Logger("unheard", logging.CRITICAL + 1)}
CLIENT_ID: Final = "earmuff"
PROBE_MILLISECONDS: Final = 10_000
# For one request, and so for one message. Event Hubs hangs up on more, and Kafka's default is about this.
MOST_REQUEST_BYTES: Final = 1_000_000
# kafka-python cannot negotiate with the embedded broker unless it opens as this version would.
EMBEDDED_VERSION: Final = (2, 3)
# No second try would end otherwise.
LASTING_REFUSALS: Final = frozenset(
    {
        KafkaError.TOPIC_AUTHORIZATION_FAILED,
        KafkaError.GROUP_AUTHORIZATION_FAILED,
        KafkaError.CLUSTER_AUTHORIZATION_FAILED,
        KafkaError.TRANSACTIONAL_ID_AUTHORIZATION_FAILED,
        KafkaError.INVALID_TRANSACTION_TIMEOUT,
        KafkaError.INVALID_RECORD,
        KafkaError.TOPIC_EXCEPTION,
        KafkaError.POLICY_VIOLATION,
        KafkaError.UNSUPPORTED_VERSION,
        KafkaError.UNSUPPORTED_FOR_MESSAGE_FORMAT,
        KafkaError._UNSUPPORTED_FEATURE,
    }
)


@dataclass(frozen=True)
class Cluster:
    servers: list[str]
    login: Login
    embedded: bool

    def librdkafka_config(self) -> dict[str, Any]:
        logs = {"logger": CLIENT_LOG} if CLIENT_LOG.isEnabledFor(logging.INFO) else NO_LOGS
        return {
            "bootstrap.servers": ",".join(self.servers),
            "client.id": CLIENT_ID,
            "socket.nagle.disable": True,
            "reconnect.backoff.max.ms": 1000,
            "topic.metadata.refresh.interval.ms": 5000,
            **logs,
            **self.login.for_librdkafka(),
        }

    def kafka_python_options(self) -> dict[str, Any]:
        return {
            "bootstrap_servers": self.servers,
            "client_id": CLIENT_ID,
            "api_version": EMBEDDED_VERSION if self.embedded else None,
            **self.login.for_kafka_python(),
        }


def connect(connection: Connection) -> Cluster:
    return asyncio.run(reach(connection, Login(connection)))


async def reach(connection: Connection, login: Login) -> Cluster:
    """Returns once one of the brokers has answered."""
    servers, failures = [server.strip() for server in connection.broker.split(",")], []
    if login.tokens:
        await asyncio.to_thread(login.tokens.current)
    for server in servers:
        try:
            cluster_id = await _ask_for_cluster_id(server, login)
            return Cluster(servers=servers, login=login, embedded=cluster_id.startswith("mockCluster"))
        except ssl.SSLCertVerificationError as error:
            raise BrokerError(f"the certificate of {server} is not trusted: {error.verify_message}") from None
        except (aiokafka.errors.SaslAuthenticationFailed, aiokafka.errors.UnsupportedSaslMechanismError):
            raise BrokerError(f"{server} {_refusal(connection)}") from None
        except (aiokafka.errors.KafkaError, ssl.SSLError, ConnectionResetError):
            implied = connection.uses_tls and not (connection.tls or connection.tls_files)
            hint = f"; {connection.sasl_mechanism} uses TLS unless --no-tls is given" if implied else ""
            failures.append(f"{server} hung up: check the --tls and --sasl options{hint}")
        except OSError as error:
            failures.append(f"{server} does not answer ({type(error).__name__})")
    raise UnreachableError("; ".join(failures))


@contextmanager
def explained(doing: str) -> Iterator[None]:
    """Turns either client's error into one line that says what was being done."""
    try:
        yield
    except kafka.errors.KafkaError as error:
        raise BrokerError(f"cannot {doing}: {type(error).__name__}") from error
    except KafkaException as error:
        raise BrokerError(f"cannot {doing}: {kafka_cause(error)}") from error


def kafka_cause(error: KafkaException) -> str:
    return f"{error.args[0].name().lstrip('_')} ({error.args[0].str()})"


def _refusal(connection: Connection) -> str:
    if connection.sasl_mechanism == "OAUTHBEARER":
        return "refused the OAUTHBEARER token: check its scope, audience and extensions"
    who = f"{connection.sasl_username} by {connection.sasl_mechanism}"
    return f"refused to log in {who}: check the name and password"


async def _ask_for_cluster_id(server: str, login: Login) -> str:
    opened = await create_conn(
        *split_address(server),
        client_id=CLIENT_ID,
        request_timeout_ms=PROBE_MILLISECONDS,
        **login.for_aiokafka(),
    )
    try:
        # A listener that wants a login says so only by hanging up on a request.
        answer = await opened.send(MetadataRequest([]))
    finally:
        opened.close()
    if login.tokens and not answer.brokers:
        # aiokafka takes the refusal of a token for success, and the broker then answers with nothing.
        raise aiokafka.errors.SaslAuthenticationFailed
    return str(answer.cluster_id)

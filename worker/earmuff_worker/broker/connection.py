"""How every Kafka client here connects and logs in."""

import asyncio
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Final

import aiokafka.errors
import kafka.errors
from aiokafka.conn import create_conn
from aiokafka.protocol.metadata import MetadataRequest

from earmuff_worker.errors import BrokerError, SettingError, UnreachableError
from earmuff_worker.settings.addresses import split_address
from earmuff_worker.settings.connection import Connection

CLIENT_ID: Final = "earmuff"
PROBE_MILLISECONDS: Final = 10_000
# kafka-python cannot negotiate with the embedded broker unless it opens as this version would.
OPENING_VERSION: Final = (2, 3)


def client_options(connection: Connection) -> dict[str, Any]:
    """aiokafka and kafka-python name these alike."""
    servers = [server.strip() for server in connection.broker.split(",")]
    return {"bootstrap_servers": servers, **_security_options(connection)}


def blocking_client_options(connection: Connection) -> dict[str, Any]:
    """For kafka-python, which reports a wrong password or certificate only as a timeout, hence the probe."""
    asyncio.run(probe(connection))
    return {**client_options(connection), "api_version": OPENING_VERSION}


async def probe(connection: Connection) -> None:
    """Returns once one of the brokers has let this client in."""
    options, failures = _security_options(connection), []
    for server in connection.broker.split(","):
        try:
            return await _ask_for_brokers(server, options)
        except ssl.SSLCertVerificationError as error:
            raise BrokerError(f"the certificate of {server} is not trusted: {error.verify_message}") from None
        except (aiokafka.errors.SaslAuthenticationFailed, aiokafka.errors.UnsupportedSaslMechanismError):
            login = f"{connection.sasl_username} by {connection.sasl_mechanism}"
            raise BrokerError(f"{server} refused to log in {login}: check the name and password") from None
        except (aiokafka.errors.KafkaError, ssl.SSLError, ConnectionResetError):
            failures.append(f"{server} hung up: check the --tls and --sasl options")
        except OSError as error:
            failures.append(f"{server} does not answer ({type(error).__name__})")
    raise UnreachableError("; ".join(failures))


@contextmanager
def explained(doing: str) -> Iterator[None]:
    """Turns either client's error into one line that says what was being done."""
    try:
        yield
    except (aiokafka.errors.KafkaError, kafka.errors.KafkaError) as error:
        raise BrokerError(f"cannot {doing}: {type(error).__name__}") from error


async def _ask_for_brokers(server: str, options: dict[str, Any]) -> None:
    opened = await create_conn(*split_address(server), request_timeout_ms=PROBE_MILLISECONDS, **options)
    try:
        # A listener that wants a login says so only by hanging up on a request.
        await opened.send(MetadataRequest([]))
    finally:
        opened.close()


def _security_options(connection: Connection) -> dict[str, Any]:
    context = _tls_context(connection)
    protocol = "SSL" if context else "PLAINTEXT"
    options = {"client_id": CLIENT_ID, "security_protocol": protocol, "ssl_context": context}
    login = (connection.sasl_mechanism, connection.sasl_username, connection.sasl_password)
    if not any(login):
        return options
    if not all(login):
        raise SettingError(
            "SASL needs --sasl-mechanism, --sasl-username, and EARMUFF_SASL_PASSWORD or --sasl-password-file"
        )
    names = ("sasl_mechanism", "sasl_plain_username", "sasl_plain_password")
    return options | dict(zip(names, login, strict=True)) | {"security_protocol": f"SASL_{protocol}"}


def _tls_context(connection: Connection) -> ssl.SSLContext | None:
    files = [str(file) for file in (connection.tls_ca, connection.tls_cert, connection.tls_key) if file]
    if not (connection.tls or files):
        return None
    if connection.tls_key and not connection.tls_cert:
        raise SettingError("--tls-key needs --tls-cert")
    try:
        context = ssl.create_default_context(cafile=connection.tls_ca)
        if connection.tls_cert:
            # Without a password OpenSSL would wait for one on the terminal.
            context.load_cert_chain(connection.tls_cert, connection.tls_key, password="")
    except OSError as error:
        raise SettingError(f"cannot use {', '.join(files)} for TLS: {error.strerror}") from None
    return context

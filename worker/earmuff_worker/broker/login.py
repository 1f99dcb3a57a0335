"""TLS and SASL, checked once and put into each Kafka client's words."""

import asyncio
import ssl
from typing import Any

import aiokafka.abc
import kafka.net.sasl.oauth

from earmuff_worker.broker.oauth import TokenSource
from earmuff_worker.errors import SettingError
from earmuff_worker.settings.connection import Connection


class Login:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._tls = _tls_context(connection)
        self._password = connection.sasl_password
        self.tokens = TokenSource(connection) if connection.sasl_mechanism == "OAUTHBEARER" else None
        if not self.tokens:
            _check_password_login(connection)
        self._protocol = ("SASL_" if connection.sasl_mechanism else "") + (
            "SSL" if self._tls else "PLAINTEXT"
        )

    def for_librdkafka(self) -> dict[str, Any]:
        connection = self._connection
        config: dict[str, Any] = {
            "security.protocol": self._protocol,
            "sasl.mechanism": connection.sasl_mechanism,
        }
        if self._tls:
            system = ssl.get_default_verify_paths()
            files = {
                "ssl.ca.location": connection.tls_ca or system.cafile or system.capath,
                "ssl.certificate.location": connection.tls_cert,
                "ssl.key.location": connection.tls_key or connection.tls_cert,
            }
            config |= {name: str(file) for name, file in files.items() if file}
        if tokens := self.tokens:
            config["oauth_cb"] = lambda _: (*tokens.current(), "earmuff", tokens.extensions)
        else:
            config |= {"sasl.username": connection.sasl_username, "sasl.password": self._password}
        return {name: value for name, value in config.items() if value}

    def for_kafka_python(self) -> dict[str, Any]:
        return self._for_python_client(self.tokens and _KafkaPythonTokens(self.tokens))

    def for_aiokafka(self) -> dict[str, Any]:
        return self._for_python_client(self.tokens and _AiokafkaTokens(self.tokens))

    def _for_python_client(self, token_provider: object) -> dict[str, Any]:
        options = {
            "security_protocol": self._protocol,
            "ssl_context": self._tls,
            "sasl_mechanism": self._connection.sasl_mechanism,
            "sasl_plain_username": self._connection.sasl_username,
            "sasl_plain_password": self._password,
            "sasl_oauth_token_provider": token_provider,
        }
        return {name: value for name, value in options.items() if value}


class _KafkaPythonTokens(kafka.net.sasl.oauth.AbstractTokenProvider):  # type: ignore[misc]
    def __init__(self, source: TokenSource) -> None:
        self._source = source

    def token(self) -> str:
        return self._source.current()[0]

    def extensions(self) -> dict[str, str]:
        return self._source.extensions


class _AiokafkaTokens(_KafkaPythonTokens, aiokafka.abc.AbstractTokenProvider):  # type: ignore[misc]
    async def token(self) -> str:  # type: ignore[override]
        return await asyncio.to_thread(super().token)


def _check_password_login(connection: Connection) -> None:
    if connection.oauth_token_url or connection.oauth_token_provider:
        raise SettingError("the --oauth-* options need --sasl-mechanism OAUTHBEARER")
    parts = (connection.sasl_mechanism, connection.sasl_username, connection.sasl_password)
    if any(parts) and not all(parts):
        raise SettingError(
            "SASL needs --sasl-mechanism, --sasl-username, and EARMUFF_SASL_PASSWORD or --sasl-password-file"
        )


def _tls_context(connection: Connection) -> ssl.SSLContext | None:
    if not connection.uses_tls:
        return None
    if connection.tls_key and not connection.tls_cert:
        raise SettingError("--tls-key needs --tls-cert")
    try:
        context = ssl.create_default_context(cafile=connection.tls_ca)
        if connection.tls_cert:
            # Without a password OpenSSL would wait for one on the terminal.
            context.load_cert_chain(connection.tls_cert, connection.tls_key, password="")
    except OSError as error:
        files = ", ".join(map(str, connection.tls_files))
        raise SettingError(f"cannot use {files} for TLS: {error.strerror}") from None
    return context

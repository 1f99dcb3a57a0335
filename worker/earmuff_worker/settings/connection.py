"""Where the cluster is, and how to log in."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from earmuff_worker.settings.secrets import read_secret

Mechanism = Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"]


@dataclass(frozen=True)
class Connection:
    broker: Annotated[str, "HOST:PORT of a Kafka broker, or several with commas between."]
    tls: Annotated[bool | None, "Use TLS. A --tls-* file, PLAIN and OAUTHBEARER imply it."] = None
    tls_ca: Annotated[Path | None, "PEM certificates to trust instead of the system's."] = None
    tls_cert: Annotated[Path | None, "This client's PEM certificate, for mutual TLS."] = None
    tls_key: Annotated[Path | None, "Its private key, if not in the same file."] = None
    sasl_mechanism: Annotated[Mechanism | None, "Log in with this mechanism."] = None
    sasl_username: Annotated[str | None, "Who to log in as. For OAUTHBEARER, the client id."] = None
    sasl_password_file: Annotated[
        Path | None, "Holds the password or client secret. Or set EARMUFF_SASL_PASSWORD."
    ] = None
    oauth_token_url: Annotated[str | None, "The OIDC token endpoint, for OAUTHBEARER."] = None
    oauth_scope: Annotated[str | None, "The scope to ask it for."] = None
    oauth_extension: Annotated[
        list[str] | None, "NAME=VALUE to send to the broker with the token. May be repeated."
    ] = None
    oauth_token_provider: Annotated[
        str | None, "MODULE:FUNCTION that makes tokens instead, as Amazon MSK's IAM needs."
    ] = None

    @property
    def sasl_password(self) -> str | None:
        return read_secret(self.sasl_password_file, "EARMUFF_SASL_PASSWORD")

    @property
    def tls_files(self) -> list[Path]:
        return [file for file in (self.tls_ca, self.tls_cert, self.tls_key) if file]

    @property
    def uses_tls(self) -> bool:
        """These two mechanisms send the secret itself, so only --no-tls lets it go in the clear."""
        sends_secret = self.sasl_mechanism in ("PLAIN", "OAUTHBEARER")
        return bool(self.tls_files) or (sends_secret if self.tls is None else self.tls)

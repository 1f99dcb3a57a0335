"""Where the cluster is, and how to log in."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from earmuff_worker.settings.secrets import read_secret


@dataclass(frozen=True)
class Connection:
    broker: Annotated[str, "HOST:PORT of a Kafka broker, or several with commas between."]
    tls: Annotated[bool, "Use TLS. Any --tls-* file implies it."] = False
    tls_ca: Annotated[Path | None, "PEM certificates to trust instead of the system's."] = None
    tls_cert: Annotated[Path | None, "This client's PEM certificate, for mutual TLS."] = None
    tls_key: Annotated[Path | None, "Its private key, if not in the same file."] = None
    sasl_mechanism: Annotated[
        Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] | None, "Log in with this mechanism."
    ] = None
    sasl_username: Annotated[str | None, "Who to log in as."] = None
    sasl_password_file: Annotated[Path | None, "Holds the password. Or set EARMUFF_SASL_PASSWORD."] = None

    @property
    def sasl_password(self) -> str | None:
        return read_secret(self.sasl_password_file, "EARMUFF_SASL_PASSWORD")

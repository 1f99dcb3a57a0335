"""Where the Schema Registry is, how to log in, and whether results go through it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from earmuff_worker.settings.secrets import read_secret


@dataclass(frozen=True)
class Registry:
    schema_registry: Annotated[
        str | None, "URL of a Schema Registry, to read Avro and Protobuf; or several with commas between."
    ] = None
    schema_registry_username: Annotated[str | None, "Who to log in to it as, or an API key."] = None
    schema_registry_password_file: Annotated[
        Path | None, "Holds that password. Or set EARMUFF_SCHEMA_REGISTRY_PASSWORD."
    ] = None
    schema_registry_token_file: Annotated[
        Path | None, "Holds a bearer token to log in with instead. It is read again for each request."
    ] = None

    @property
    def password(self) -> str | None:
        return read_secret(self.schema_registry_password_file, "EARMUFF_SCHEMA_REGISTRY_PASSWORD")

    @property
    def token(self) -> str | None:
        return read_secret(self.schema_registry_token_file, "EARMUFF_SCHEMA_REGISTRY_TOKEN")


@dataclass(frozen=True)
class ResultEncoding(Registry):
    results_format: Annotated[
        Literal["json", "avro"], "How results are written. avro needs --schema-registry."
    ] = "json"

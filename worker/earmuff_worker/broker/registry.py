"""A client for Confluent's Schema Registry API. A schema never changes, so each is fetched once."""

import base64
import ssl
import urllib.error
import urllib.request
from collections.abc import Iterable
from contextlib import suppress
from http import HTTPStatus
from http.client import HTTPException
from typing import Any, Final, TypeVar
from urllib.parse import quote, urlencode, urlsplit

import msgspec

from earmuff.formats.framing import SchemaId
from earmuff.formats.messages import schemas_named
from earmuff.formats.schemas import Schema, Schemas
from earmuff.records.shape import Shape
from earmuff_worker.broker.messages import Incoming
from earmuff_worker.broker.oauth import LOOPBACK
from earmuff_worker.errors import RegistryError, RegistryUnreachableError, SettingError
from earmuff_worker.settings.connection import Connection
from earmuff_worker.settings.registry import Registry

Reply = TypeVar("Reply")

REQUEST_SECONDS: Final = 5
MEDIA_TYPE: Final = "application/vnd.schemaregistry.v1+json"
# The registry's own codes for an unknown subject, version and schema. A bare 404 may come from a proxy.
NOT_FOUND: Final = (40401, 40402, 40403)
BUSY: Final = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
DENIED: Final = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)


class _Reference(msgspec.Struct):
    name: str
    subject: str
    version: int


class _Stored(msgspec.Struct, rename="camel"):
    schema: str
    schema_type: str | None = None
    references: list[_Reference] | None = None


class _Registered(msgspec.Struct):
    id: int


class _Failure(msgspec.Struct):
    error_code: int = 0
    message: str = ""


class _NotFoundError(RegistryError):
    pass


class SchemaRegistry:
    """Raises `RegistryUnreachableError` for what may pass, and `RegistryError` for a refusal."""

    def __init__(self, settings: Registry, connection: Connection) -> None:
        self._settings = settings
        self._urls = [url.strip().rstrip("/") for url in (settings.schema_registry or "").split(",")]
        _check(self._urls, settings, connection)
        self._tls = ssl.create_default_context()
        if connection.tls_ca:
            self._tls.load_verify_locations(connection.tls_ca)
        if connection.tls_cert:
            self._tls.load_cert_chain(connection.tls_cert, connection.tls_key, password="")
        self._known: dict[SchemaId, Schema] = {}

    def check_login(self) -> None:
        self._ask("schemas/types", list[str])

    def cached(self, ids: Iterable[SchemaId]) -> Schemas:
        return {each: self._known[each] for each in ids if each in self._known}

    def schemas(self, ids: Iterable[SchemaId]) -> Schemas:
        """An id that the registry does not know is left out, and is asked for again the next time."""
        ids = set(ids)
        for schema_id in ids - self._known.keys():
            path = f"schemas/ids/{schema_id}" if isinstance(schema_id, int) else f"schemas/guids/{schema_id}"
            try:
                self._known[schema_id] = self._fetch(path)
            except _NotFoundError:
                continue
        return self.cached(ids)

    def schemas_of(self, message: Incoming, shape: Shape) -> Schemas:
        return self.schemas(schemas_named(message.key, message.value, message.headers, shape))

    def register(self, subject: str, avro_schema: Any) -> int:
        """Looked up first, so that a worker needs no right to write once someone has registered it."""
        path, body = (
            f"subjects/{quote(subject, safe='')}",
            {"schema": msgspec.json.encode(avro_schema).decode()},
        )
        try:
            return self._ask(path, _Registered, body).id
        except _NotFoundError:
            return self._ask(f"{path}/versions", _Registered, body).id

    def _fetch(self, path: str) -> Schema:
        stored = self._ask(path, _Stored)
        schema_format, query = stored.schema_type or "AVRO", {}
        if schema_format == "JSON":
            return Schema(format=schema_format, source="")
        if schema_format == "PROTOBUF":
            # A descriptor instead of .proto text. Some registries refuse this for the other formats.
            query = {"format": "serialized"}
            stored = self._ask(f"{path}?{urlencode(query)}", _Stored)
        references: dict[str, str] = {}
        self._gather(stored, urlencode(query | {"deleted": "true"}), references, set())
        return Schema(format=schema_format, source=stored.schema, references=tuple(references.items()))

    def _gather(self, stored: _Stored, query: str, gathered: dict[str, str], begun: set[str]) -> None:
        """Adds each reference after its own references."""
        for reference in stored.references or ():
            if reference.name not in begun:
                begun.add(reference.name)
                path = f"subjects/{quote(reference.subject, safe='')}/versions/{reference.version}"
                referred = self._ask(f"{path}?{query}", _Stored)
                self._gather(referred, query, gathered, begun)
                gathered[reference.name] = referred.schema

    def _ask(self, path: str, reply_type: type[Reply], body: Any = None) -> Reply:
        *others, last = self._urls
        for url in others:
            with suppress(RegistryUnreachableError):
                return self._ask_at(url, path, reply_type, body)
        return self._ask_at(last, path, reply_type, body)

    def _ask_at(self, url: str, path: str, reply_type: type[Reply], body: Any) -> Reply:
        headers = {"Accept": f"{MEDIA_TYPE}, application/json", "Content-Type": MEDIA_TYPE}
        request = urllib.request.Request(f"{url}/{path}", body and msgspec.json.encode(body), headers)
        try:
            if authorization := self._authorization():
                request.add_unredirected_header("Authorization", authorization)
            with urllib.request.urlopen(request, timeout=REQUEST_SECONDS, context=self._tls) as response:
                return msgspec.json.decode(response.read(), type=reply_type)
        except urllib.error.HTTPError as error:
            raise _refusal(url, path, error) from None
        except (OSError, HTTPException) as error:
            raise RegistryUnreachableError(
                f"the schema registry at {url} does not answer ({error})"
            ) from None
        except msgspec.DecodeError:
            raise RegistryError(f"{url} does not answer {path} as a schema registry does") from None

    def _authorization(self) -> str | None:
        if username := self._settings.schema_registry_username:
            return "Basic " + base64.b64encode(f"{username}:{self._settings.password}".encode()).decode()
        return f"Bearer {token}" if (token := self._settings.token) else None


def open_registry(settings: Registry, connection: Connection) -> SchemaRegistry | None:
    return SchemaRegistry(settings, connection) if settings.schema_registry else None


def _refusal(url: str, path: str, error: urllib.error.HTTPError) -> RegistryError:
    try:
        failure = msgspec.json.decode(error.read(), type=_Failure)
    except (msgspec.DecodeError, OSError, HTTPException):
        failure = _Failure()
    problem = f"the schema registry at {url} answers {error.code} to {path}"
    if failure.error_code in NOT_FOUND:
        return _NotFoundError(problem)
    if error.code >= HTTPStatus.INTERNAL_SERVER_ERROR or error.code in BUSY:
        return RegistryUnreachableError(problem)
    if error.code in DENIED:
        return RegistryError(f"{problem}: check --schema-registry-username, its password and its rights")
    return RegistryError(f"{problem}: {' '.join(failure.message.split())[:300] or 'check the URL'}")


def _check(urls: list[str], settings: Registry, connection: Connection) -> None:
    if bool(settings.schema_registry_username) != bool(settings.password):
        raise SettingError(
            "--schema-registry-username goes with EARMUFF_SCHEMA_REGISTRY_PASSWORD or "
            "--schema-registry-password-file"
        )
    sends_secret = bool(settings.password or settings.token)
    for address in map(urlsplit, urls):
        if address.scheme not in ("http", "https") or not address.hostname:
            raise SettingError("--schema-registry must be a URL that begins with http:// or https://")
        if address.username:
            raise SettingError("give the registry's user with --schema-registry-username, not in its URL")
        in_the_clear = address.scheme == "http" and address.hostname not in LOOPBACK
        if sends_secret and in_the_clear and connection.tls is not False:
            raise SettingError(
                "--schema-registry must be https to be sent a secret, unless --no-tls is given"
            )

"""Tokens for SASL/OAUTHBEARER: from an OIDC endpoint by client credentials, or from the user's function."""

import base64
import pkgutil
import ssl
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from http.client import HTTPException
from typing import Final
from urllib.parse import quote_plus, urlencode, urlsplit

import msgspec

from earmuff_worker.errors import BrokerError, SettingError, UnreachableError
from earmuff_worker.settings.connection import Connection

# A token, and when it expires, in seconds since 1970.
Token = tuple[str, float]

REQUEST_SECONDS: Final = 10
LOOPBACK: Final = ("localhost", "127.0.0.1", "::1")


class TokenReply(msgspec.Struct):
    access_token: str
    # Optional in OAuth 2.0. A guess that is too short costs only an early renewal.
    expires_in: float = 60


class TokenSource:
    """One token serves all of a process's clients for the first half of its life."""

    def __init__(self, connection: Connection) -> None:
        self._obtain = _way_to_obtain(connection)
        self.extensions = dict(map(_name_and_value, connection.oauth_extension or ()))
        self._token: Token = ("", 0)
        self._renew_at = 0.0
        self._renewing = threading.Lock()

    def current(self) -> Token:
        with self._renewing:
            if time.time() >= self._renew_at:
                self._token = _, expires_at = self._obtain()
                self._renew_at = (time.time() + expires_at) / 2
            return self._token


def _way_to_obtain(connection: Connection) -> Callable[[], Token]:
    url, provider = connection.oauth_token_url, connection.oauth_token_provider
    client_id, secret = connection.sasl_username, connection.sasl_password
    if provider and not url:
        try:
            return partial(_ask_provider, provider, pkgutil.resolve_name(provider))
        except (ImportError, AttributeError, ValueError) as error:
            raise SettingError(f"cannot load --oauth-token-provider {provider}: {error}") from None
    if provider or not (url and client_id and secret):
        raise SettingError(
            "OAUTHBEARER needs either --oauth-token-provider, or --oauth-token-url with the client id as "
            "--sasl-username and the secret as EARMUFF_SASL_PASSWORD or --sasl-password-file"
        )
    address = urlsplit(url)
    if not (address.scheme == "https" or (address.scheme == "http" and address.hostname in LOOPBACK)):
        raise SettingError("--oauth-token-url must be https, because the client secret is sent to it")

    scope = {"scope": connection.oauth_scope} if connection.oauth_scope else {}
    request = urllib.request.Request(url, urlencode({"grant_type": "client_credentials"} | scope).encode())
    login = base64.b64encode(f"{quote_plus(client_id)}:{quote_plus(secret)}".encode()).decode()
    request.add_unredirected_header("Authorization", f"Basic {login}")
    trust = ssl.create_default_context()
    if connection.tls_ca:
        trust.load_verify_locations(connection.tls_ca)
    return partial(_ask_endpoint, request, trust)


def _ask_endpoint(request: urllib.request.Request, trust: ssl.SSLContext) -> Token:
    endpoint = f"the token endpoint {request.full_url}"
    try:
        with urllib.request.urlopen(request, timeout=REQUEST_SECONDS, context=trust) as response:
            reply = msgspec.json.decode(response.read(), type=TokenReply, strict=False)
    except urllib.error.HTTPError as error:
        if error.code >= HTTPStatus.INTERNAL_SERVER_ERROR or error.code == HTTPStatus.TOO_MANY_REQUESTS:
            raise UnreachableError(f"{endpoint} answers {error.code}") from None
        raise BrokerError(f"{endpoint} answers {error.code}: check the client id, secret and scope") from None
    except (OSError, HTTPException) as error:
        raise UnreachableError(f"{endpoint} does not answer ({error})") from None
    except msgspec.DecodeError:
        raise BrokerError(f"{endpoint} gave no access_token") from None
    return reply.access_token, time.time() + reply.expires_in


def _ask_provider(name: str, provider: Callable[[], Token]) -> Token:
    try:
        token, expires_at = provider()
        return token, float(expires_at)
    except Exception as error:
        raise UnreachableError(f"{name} gave no token and expiry: {type(error).__name__}: {error}") from None


def _name_and_value(extension: str) -> tuple[str, str]:
    name, _, value = extension.partition("=")
    if not (name.isalpha() and value):
        raise SettingError(f"--oauth-extension '{extension}' is not NAME=VALUE")
    return name, value

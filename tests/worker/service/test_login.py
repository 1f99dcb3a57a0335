"""Log-in settings, as far as they can be checked without connecting."""

import pytest

from earmuff_worker.broker.login import Login
from earmuff_worker.errors import SettingError
from earmuff_worker.settings.connection import Connection

OIDC = {
    "sasl_mechanism": "OAUTHBEARER",
    "sasl_username": "me",
    "oauth_token_url": "https://127.0.0.1:1/token",
}


@pytest.fixture(autouse=True)
def password(monkeypatch):
    monkeypatch.setenv("EARMUFF_SASL_PASSWORD", "secret")


@pytest.mark.parametrize(
    ("settings", "protocol"),
    [
        ({"sasl_mechanism": "PLAIN", "sasl_username": "me"}, "SASL_SSL"),
        ({"sasl_mechanism": "PLAIN", "sasl_username": "me", "tls": False}, "SASL_PLAINTEXT"),
        ({"sasl_mechanism": "SCRAM-SHA-512", "sasl_username": "me"}, "SASL_PLAINTEXT"),
        (OIDC, "SASL_SSL"),
    ],
)
def test_every_client_uses_tls_for_a_secret_that_is_sent_as_it_is(settings, protocol):
    login = Login(Connection("127.0.0.1:1", **settings))

    assert login.for_librdkafka()["security.protocol"] == protocol
    assert (
        login.for_kafka_python()["security_protocol"] == login.for_aiokafka()["security_protocol"] == protocol
    )


@pytest.mark.parametrize(
    ("changed", "complaint"),
    [
        ({"oauth_token_url": "http://login.invalid/token"}, "must be https"),
        ({"oauth_token_url": None}, "needs either --oauth-token-provider"),
        (
            {"oauth_token_url": None, "oauth_token_provider": "json:absent"},
            "cannot load --oauth-token-provider",
        ),
        ({"oauth_extension": ["logicalCluster"]}, "is not NAME=VALUE"),
        ({"sasl_mechanism": "PLAIN"}, "need --sasl-mechanism OAUTHBEARER"),
    ],
)
def test_unusable_oauth_setting_is_named(changed, complaint):
    with pytest.raises(SettingError, match=complaint):
        Login(Connection("127.0.0.1:1", **OIDC | changed))

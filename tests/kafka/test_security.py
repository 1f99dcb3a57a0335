"""TLS, mutual TLS, passwords and OAuth, against listeners that demand them."""

import json
import time

import pytest

from tests.kafka.apache_kafka import PASSWORD, USER
from tests.kafka.pipeline import tweets
from tests.kafka.token_server import TokenServer
from tests.kafka.waiting import wait_until


def secured(kafka, listener, **settings):
    settings = {"broker": kafka.addresses[listener], "tls_ca": kafka.ca, **settings}
    return {f"EARMUFF_{name.upper()}": value for name, value in settings.items() if value}


def login(mechanism, password=PASSWORD):
    return {"sasl_mechanism": mechanism, "sasl_username": USER, "sasl_password": password}


def oidc(kafka, tokens, **changed):
    settings = {
        "oauth_token_url": tokens.url,
        "oauth_scope": "kafka",
        "oauth_extension": "logicalCluster=lkc",
    }
    return secured(kafka, "SASL", **login("OAUTHBEARER") | settings | changed)


@pytest.fixture(scope="module")
def token_server():
    with TokenServer(lifetime=3600) as server:
        yield server


@pytest.mark.parametrize(
    "way", ["TLS", "MTLS", "PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OIDC", "provider"]
)
def test_every_command_works_on_a_secured_cluster(apache_kafka, pipeline, token_server, tmp_path, way):
    (tmp_path / "password").write_text(f"{PASSWORD}\n")
    env = {
        "TLS": secured(apache_kafka, "TLS"),
        "MTLS": secured(apache_kafka, "MTLS", tls_cert=apache_kafka.client_cert),
        "PLAIN": secured(
            apache_kafka, "SASL", **login("PLAIN", None), sasl_password_file=tmp_path / "password"
        ),
        "OIDC": oidc(apache_kafka, token_server),
        "provider": secured(
            apache_kafka,
            "SASL",
            sasl_mechanism="OAUTHBEARER",
            oauth_token_provider="tests.kafka.token_server:provide_token",
        ),
    }.get(way) or secured(apache_kafka, "SASL", **login(way))
    worker = pipeline.worker("--verbose", env=env).wait_ready()

    assert pipeline.run("feed", env=env, stdin='{"id": 1, "text": "poison"}').returncode == 0
    pipeline.wait_committed(worker)
    (tmp_path / "cured").touch()
    assert pipeline.run("replay", env=env).stderr == "earmuff: 1 replayed\n"
    assert json.loads(pipeline.run("tail", "--count=1", env=env).stdout)["id"] == "1"
    assert worker.stop() == 0
    assert PASSWORD not in worker.log


@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-512"])
def test_wrong_password_gives_a_one_line_error(apache_kafka, pipeline, mechanism):
    env = secured(apache_kafka, "SASL", **login(mechanism, "not-the-password"))
    worker = pipeline.worker(env=env)
    complaint = (
        f"{env['EARMUFF_BROKER']} refused to log in {USER} by {mechanism}: check the name and password\n"
    )

    for command in ("feed", "tail", "replay"):
        done = pipeline.run(command, env=env, stdin="")
        assert (done.returncode, done.stderr) == (2, f"earmuff: {complaint}")
    assert worker.wait_exit() == 1
    assert worker.log.endswith(complaint)
    assert "Traceback" not in worker.log
    assert "not-the-password" not in worker.log


@pytest.mark.parametrize(
    ("listener", "settings", "cause"),
    [
        ("TLS", {"tls_ca": None, "tls": "true"}, "is not trusted"),
        ("TLS", {"tls_ca": None}, "check the --tls and --sasl options"),
        ("MTLS", {}, "check the --tls and --sasl options"),
        ("SASL", {}, "check the --tls and --sasl options"),
    ],
    ids=["unknown authority", "no TLS", "no client certificate", "no login"],
)
def test_unmet_demand_is_named_in_one_line(apache_kafka, pipeline, listener, settings, cause):
    done = pipeline.run("tail", env=secured(apache_kafka, listener, **settings))

    assert done.returncode == 2
    (line,) = done.stderr.splitlines()
    assert cause in line


def test_certificate_for_another_host_is_refused(apache_kafka, pipeline):
    by_name = apache_kafka.addresses["TLS"].replace("127.0.0.1", "localhost")
    done = pipeline.run("tail", env=secured(apache_kafka, "TLS", broker=by_name))

    assert "is not trusted: Hostname mismatch" in done.stderr


def test_plain_password_goes_without_tls_only_when_that_is_asked_for(apache_kafka, pipeline):
    env = secured(apache_kafka, "BARE", tls_ca=None, **login("PLAIN"))
    refused = pipeline.create().run("tail", "--no-follow", env=env)

    assert refused.returncode == 2
    assert "PLAIN uses TLS unless --no-tls is given" in refused.stderr
    assert pipeline.run("tail", "--no-follow", "--no-tls", env=env).returncode == 0


def test_worker_outlives_its_oauth_tokens(apache_kafka, pipeline):
    with TokenServer(lifetime=8) as tokens:
        worker = pipeline.create().worker("--verbose", env=oidc(apache_kafka, tokens)).wait_ready()
        first_expiry = time.time() + tokens.lifetime
        wait_until(lambda: time.time() > first_expiry + 1, "the first tokens to expire while it is idle")
        pipeline.send(pipeline.tweets, tweets(10))

        assert pipeline.assert_nothing_lost(worker) == 0
        assert not any(token in worker.log for token in tokens.issued)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"sasl_password": "wrong"}, "answers 401: check the client id, secret and scope"),
        ({"oauth_scope": "other"}, "refused the OAUTHBEARER token"),
    ],
    ids=["secret", "scope"],
)
def test_refused_oauth_login_gives_a_one_line_error(apache_kafka, pipeline, token_server, settings, cause):
    done = pipeline.run("tail", env=oidc(apache_kafka, token_server, **settings))

    assert done.returncode == 2
    (line,) = done.stderr.splitlines()
    assert cause in line

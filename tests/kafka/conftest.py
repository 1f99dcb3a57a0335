"""Tests run in the mode that EARMUFF_TEST_DELIVERY names. Without it, `each_delivery` ones run in both."""

import os

import pytest

from earmuff_worker.broker.embedded import embedded_broker
from tests.kafka.apache_kafka import ApacheKafka, ThreeBrokers, missing_tools
from tests.kafka.pipeline import AT_LEAST_ONCE, EXACTLY_ONCE, Pipeline

CHOSEN = os.environ.get("EARMUFF_TEST_DELIVERY")


def pytest_generate_tests(metafunc):
    if "each_delivery" in metafunc.fixturenames:
        metafunc.parametrize("delivery", [CHOSEN] if CHOSEN else [EXACTLY_ONCE, AT_LEAST_ONCE])


@pytest.fixture
def delivery():
    return CHOSEN or EXACTLY_ONCE


@pytest.fixture
def each_delivery(delivery):
    """For a test of what the two modes do in different ways."""
    return delivery


@pytest.fixture(scope="session")
def java():
    if missing := missing_tools():
        give_up = pytest.fail if os.environ.get("EARMUFF_REQUIRE_KAFKA") else pytest.skip
        give_up(f"needs Apache Kafka, and so {' and '.join(missing)}")


@pytest.fixture(scope="session")
def apache_kafka(java):
    """For tests that the embedded broker cannot serve."""
    with ApacheKafka() as kafka:
        yield kafka


@pytest.fixture(scope="module")
def three_brokers(java):
    with ThreeBrokers() as cluster:
        yield cluster


@pytest.fixture
def broker_address(request):
    if missing_tools() and not os.environ.get("EARMUFF_REQUIRE_KAFKA"):
        with embedded_broker() as address:
            yield address
    else:
        yield request.getfixturevalue("apache_kafka").address


@pytest.fixture
def pipeline(broker_address, delivery, tmp_path):
    """Its workers are small, and look for switches in `tmp_path`."""
    env = {"SWITCHES": tmp_path, "EARMUFF_PROCESSES": 1, "EARMUFF_DELIVERY": delivery}
    with Pipeline(broker_address, env) as pipeline:
        yield pipeline
        for worker in pipeline.workers:
            print(worker.log)

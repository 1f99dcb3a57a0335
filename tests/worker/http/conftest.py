import pytest

from tests.kafka.processes import ServiceProcess
from tests.worker.http.clients import HARMS, TOKEN


@pytest.fixture(scope="session")
def harm_server():
    env = {"EARMUFF_HTTP_TOKEN": TOKEN}
    with ServiceProcess("serve", "--processes=1", "--verbose", module=HARMS, env=env) as server:
        yield server.wait_ready()

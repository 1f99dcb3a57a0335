import os
from pathlib import Path

import pytest
from hypothesis import settings

from earmuff import Scorer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")

MARKER_OF_FIXTURE = {"apache_kafka": "broker", "broker_address": "broker", "public_data": "download"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Before `-m` chooses among them."""
    for item in items:
        for fixture in MARKER_OF_FIXTURE.keys() & item.fixturenames:
            item.add_marker(MARKER_OF_FIXTURE[fixture])


@pytest.fixture(scope="session")
def scorer():
    return Scorer.load(device="cpu")


@pytest.fixture(scope="session")
def public_data():
    folder = Path(os.environ.get("EARMUFF_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        give_up = pytest.fail if os.environ.get("EARMUFF_REQUIRE_DATA") == "1" else pytest.skip
        give_up("needs the public data sets: set EARMUFF_DATA to their folder")
    return folder

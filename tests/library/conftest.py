import pytest

from earmuff.bundle.bundle import SHIPPED, Bundle
from earmuff.reading.reader import Reader


@pytest.fixture(scope="session")
def shipped():
    return Bundle.open(SHIPPED)


@pytest.fixture(scope="session")
def reader(shipped):
    return Reader(shipped.vocabulary(), shipped.lexicon())

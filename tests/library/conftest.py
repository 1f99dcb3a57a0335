import pytest

from earmuff.bundle.bundle import SHIPPED, Bundle
from earmuff.reading.tokeniser import Tokeniser


@pytest.fixture(scope="session")
def shipped():
    return Bundle.open(SHIPPED)


@pytest.fixture(scope="session")
def tokeniser(shipped):
    return Tokeniser(shipped.vocabulary(), shipped.lexicon())

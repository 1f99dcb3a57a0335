import pytest

from earmuff.bundle.bundle import SHIPPED, Bundle
from earmuff.reading.tokeniser import Tokeniser
from tests.library.keyword_bundle import keyword_bundle


@pytest.fixture(scope="session")
def shipped():
    return Bundle.open(SHIPPED)


@pytest.fixture(scope="session")
def tokeniser(shipped):
    return Tokeniser(shipped.vocabulary(), shipped.lexicon(), splits_runs=True)


@pytest.fixture(scope="session")
def harm_bundle(tmp_path_factory):
    return keyword_bundle(tmp_path_factory.mktemp("harms"))

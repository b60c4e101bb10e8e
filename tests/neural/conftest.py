import pytest

from frustrating import Tagger, read_corpus
from frustrating.files import SAMPLE_DATA


@pytest.fixture(scope="session")
def dev():
    return read_corpus(SAMPLE_DATA, "dev")


@pytest.fixture(scope="session")
def quick(train, dev):
    """Fits a small network for a few epochs."""

    def fit(mode="kd-l", corpus=train, **options):
        tagger = Tagger(mode, **{"hidden_size": 16, "epochs": 2, "n_jobs": 1} | options)
        return tagger.fit(corpus.tokens, corpus.tags, corpus.domains, dev=dev)

    return fit


@pytest.fixture(scope="session")
def kd_l(quick):
    """Tests must not refit it."""
    return quick(epochs=12, learning_rate=0.01)

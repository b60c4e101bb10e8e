import os
from pathlib import Path

import pytest
from hypothesis import settings

from frustrating import Tagger, read_corpus
from frustrating.features.properties import REGISTERED
from frustrating.files import SAMPLE_DATA

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def forget_registered_properties():
    yield
    REGISTERED.clear()


@pytest.fixture(scope="session")
def public_data():
    """The folder of public corpora (see docs/benchmarks.md). Its tests skip without it."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("FRUSTRATING_DATA", default))
    if not folder.is_dir():
        pytest.skip("the public corpora are absent")
    return folder


@pytest.fixture(scope="session")
def train():
    return read_corpus(SAMPLE_DATA, "train")


@pytest.fixture(scope="session")
def test():
    return read_corpus(SAMPLE_DATA, "test")


@pytest.fixture(scope="session")
def daume(train):
    """A tagger trained on the sample. Tests must not refit it."""
    return Tagger().fit(train.tokens, train.tags, train.domains)


@pytest.fixture(scope="session")
def daume_file(daume, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "daume.model"
    daume.save(path)
    return path

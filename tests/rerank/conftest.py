import pytest

from frustrating import read_nbest
from frustrating.files import SAMPLES


@pytest.fixture(scope="session")
def sample():
    return {part: read_nbest(SAMPLES / "nbest", part) for part in ("train", "dev", "test")}


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    return write

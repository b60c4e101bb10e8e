import pytest


@pytest.fixture
def write(tmp_path):
    """Writes text or bytes to a path under the test's folder, and returns the path."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write

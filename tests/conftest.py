import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public corpora (see docs/benchmarks.md). Its tests skip without it."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("FRUSTRATING_DATA", default))
    if not folder.is_dir():
        pytest.skip("the public corpora are absent")
    return folder

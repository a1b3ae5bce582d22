import importlib.util
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from sightcull.bake.collection import bake_levels


@pytest.fixture(autouse=True)
def _needs_the_extra():
    if not importlib.util.find_spec("meshoptimizer") and not os.environ.get("CI"):
        pytest.skip("baking needs the extra `meshopt`")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def bake(out, monkeypatch):
    """On a thread, since a process takes a second to start, and with few samples."""
    monkeypatch.setattr("sightcull.bake.distance._SAMPLES", 256)
    with ThreadPoolExecutor(1) as pool:
        yield lambda *models, folder=out, **options: bake_levels(models, folder, executor=pool, **options)

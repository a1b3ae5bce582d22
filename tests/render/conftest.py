import os

import pytest

from sightcull.errors import GpuError
from sightcull.render.renderer import Renderer


@pytest.fixture(params=["vulkan", "gl"])
def backend(request, monkeypatch):
    monkeypatch.setenv("SIGHTCULL_BACKEND", request.param)
    try:
        Renderer().close()
    except GpuError as error:
        if os.environ.get("CI") or "no graphics adapter" not in str(error):
            raise
        pytest.skip(f"no {request.param} adapter")
    return request.param


@pytest.fixture
def renderer(backend):
    with Renderer() as opened:
        yield opened

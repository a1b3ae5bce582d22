import pytest

from sightcull.render.renderer import Renderer


@pytest.fixture
def renderer(backend):
    with Renderer() as opened:
        yield opened

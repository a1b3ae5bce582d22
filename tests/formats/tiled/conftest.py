import os
import warnings

import numpy as np
import pytest
from formats.tiled.workshop import Workshop

import sightcull as sc


@pytest.fixture
def shop(tmp_path):
    return Workshop(tmp_path)


@pytest.fixture
def scene():
    with sc.Scene(background=(0, 0, 0, 0)) as opened:
        yield opened


@pytest.fixture
def load(shop, scene):
    """The root of a map that loads without a warning."""

    def loaded(content, name=None):
        with warnings.catch_warnings(action="error", category=sc.SightcullWarning):
            return scene.load(shop.save(content, name))

    return loaded


@pytest.fixture(scope="session")
def shared_renderer():
    try:
        renderer = sc.Renderer()
    except sc.GpuError as error:
        if os.environ.get("CI") or "no graphics adapter" not in str(error):
            raise
        pytest.skip("no graphics adapter")
    with renderer:
        yield renderer


@pytest.fixture
def draw(scene, shared_renderer):
    """A picture of the scene that starts at `corner`."""

    def drawn(size, corner=(0, 0), zoom=1):
        camera = sc.Camera2D(position=np.add(corner, np.divide(size, 2 * zoom)), zoom=zoom)
        return shared_renderer.render(scene.cull(camera, size=size))

    return drawn

import pytest

import sightcull as sc


@pytest.fixture
def scene():
    with sc.Scene() as opened:
        yield opened


@pytest.fixture
def camera(scene):
    """It looks at the origin from 10 m along +Z."""
    return scene.add(sc.Camera3D(position=(0, 0, 10), far=100))


@pytest.fixture(params=["in a scene", "free"])
def top(request, scene):
    """Nodes must behave alike before and after a scene has them."""
    return scene.add(sc.Node3D()) if request.param == "in a scene" else sc.Node3D()

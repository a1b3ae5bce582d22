import pytest
from scene.flat.agreement import cull_both_ways

import sightcull as sc


@pytest.fixture
def eye():
    """In a picture of 100 x 100 it shows 0..100 on both axes. It is in no scene."""
    return sc.Camera2D(position=(50, 50))


@pytest.fixture
def see(scene, eye):
    """Culls the scene through `eye`, and checks that item mode agrees."""
    return lambda: cull_both_ways(scene, eye, (100, 100))


@pytest.fixture(params=["in a scene", "free"])
def holder(request, scene):
    """Nodes must behave alike before and after a scene has them."""
    return scene.add(sc.Node2D()) if request.param == "in a scene" else sc.Node2D()

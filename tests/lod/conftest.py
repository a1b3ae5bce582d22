import pytest

import sightcull as sc


@pytest.fixture
def scene():
    """Occlusion is off, so that models can stand in a row."""
    with sc.Scene(memory_budget="100MB", culling=sc.Culling(occlusion="off")) as opened:
        yield opened


@pytest.fixture
def camera(scene):
    """It is at the origin, and looks along -Z."""
    return scene.add(sc.Camera3D(far=1000))

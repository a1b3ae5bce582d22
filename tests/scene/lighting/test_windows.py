"""A cascade takes only the casters that can shade what occluders leave open."""

import numpy as np
import pytest
from render.conftest import renderer  # noqa: F401  # a fixture, found by name
from scene.lighting.yard import BOX, add_box, add_floor, cascades

import sightcull as sc

SIZE = (128, 72)


def behind_a_gap(scene, gap, **lens):
    """Returns a camera that sees a sunlit field of boxes through a gap in a wall, left of the middle."""
    add_floor(scene)
    places = np.random.default_rng(0).uniform((-30, 0, -50), (30, 8, -8), (200, 3))
    scene.add_many(sc.Model(BOX), positions=places)
    turn = sc.Quat.from_euler(x=-1, y=0.5)
    scene.add(sc.SunLight(rotation=turn, shadows=True, shadow_size=128, shadow_distance=60, cascades=3))
    for side in (-1, 1):
        add_box(scene, (side * (15 + gap / 2) - 1, 5, -3), scale=(30, 30, 0.1))
    return scene.add(sc.Camera3D(position=(0, 3, 0), far=100, **lens))


def farthest_map(scene, camera, occlusion):
    frame = scene.cull(camera, size=SIZE, culling=sc.Culling(occlusion=occlusion), passive=True)
    return cascades(frame)[-1].map


def test_a_wall_leaves_a_far_cascade_without_a_map(scene):
    camera = behind_a_gap(scene, -1)
    assert farthest_map(scene, camera, "cpu") is None
    assert farthest_map(scene, camera, "off") is not None


@pytest.mark.parametrize("lens", [{}, {"ortho_height": 16}], ids=["perspective", "orthographic"])
def test_a_gap_leaves_fewer_casters_and_the_same_pixels(scene, renderer, lens):  # noqa: F811
    camera = behind_a_gap(scene, 1, **lens)
    cut, whole = (len(farthest_map(scene, camera, each).casters.keys) for each in ("cpu", "off"))
    assert 0 < cut < 0.75 * whole
    expected = renderer.render(scene.cull(camera, size=SIZE, culling=sc.Culling.OFF, passive=True))
    assert np.array_equal(renderer.render(scene.cull(camera, size=SIZE)), expected)

import math

import numpy as np
import pytest
from formats.svx.museum import CORNERS, PERSPECTIVE, world_of
from numpy.testing import assert_allclose

ORTHOGRAPHIC = {"type": "orthographic", "orthographic": {"ymag": 300, "znear": 10, "zfar": 9000}}
ORBIT = {"orbit": [0, 90, 0], "offset": [0, 100, 500]}


def lens_of(document):
    (lens,) = document.cameras.values()
    return lens


def assert_frames(document):
    """The model is inside a square picture, and fills much of it."""
    corners = np.column_stack([CORNERS, np.ones(4)]).T
    view = np.linalg.inv(world_of(document, "camera")) @ world_of(document, "a")
    clip = lens_of(document).projection((1, 1)) @ view @ corners
    x, y, depth = clip[:3] / clip[3]
    assert 0.8 < np.abs([x, y]).max() < 1
    assert ((depth > 0) & (depth < 1)).all()


@pytest.fixture(autouse=True)
def _one_model_in_centimetres(svx):
    svx.scene["units"] = "cm"
    svx.exhibit("Thumb")


def test_a_placed_camera_stays_and_has_degrees_and_the_scenes_unit(svx):
    svx.camera(translation=[0, 0, 400])
    document = svx.read()
    assert_allclose(world_of(document, "camera")[:3, 3], (0, 0, 4))
    assert lens_of(document) == pytest.approx((math.radians(52), None, 0.001, 1000))
    svx.json["cameras"] = [ORTHOGRAPHIC | {"autoNearFar": False}]
    assert lens_of(svx.read())[1:] == pytest.approx((3, 0.1, 90))


def test_automatic_near_and_far_planes_clip_no_model(svx):
    svx.camera(
        {"type": "perspective", "perspective": {"yfov": 52, "znear": 50, "zfar": 60}}, translation=[0, 0, 400]
    )
    lens = lens_of(svx.read())
    assert (lens.near < 0.02, lens.far > 10) == (True, True)
    svx.json["cameras"][0]["autoNearFar"] = False
    assert_frames(svx.read("shows no model"))


def test_the_orbit_places_the_first_camera_only(svx):
    svx.camera(parent=svx.node(translation=[7, 8, 9], scale=[2, 2, 2]), translation=[0, 0, 400])
    svx.camera(name="second", translation=[0, 0, -400])
    svx.navigation(orbit=ORBIT | {"pivot": [0, 0, 50]})
    document = svx.read()
    assert_allclose(world_of(document, "camera")[:3, 2:].T, [(1, 0, 0), (5, 1, 0.5)], atol=1e-12)
    assert_allclose(world_of(document, "second")[:3, 3], (0, 0, -4))
    svx.navigation(orbit=ORBIT, enabled=False, autoZoom=True)
    assert_allclose(world_of(svx.read(), "camera")[:3, 3], (0.07, 0.08, 8.09))


def test_an_orthographic_orbit_zooms_by_its_offset(svx):
    svx.camera(ORTHOGRAPHIC)
    svx.navigation(orbit=ORBIT)
    assert lens_of(svx.read()).ortho_height == 5


@pytest.mark.parametrize("lens", [PERSPECTIVE, ORTHOGRAPHIC])
def test_auto_zoom_frames_the_visible_models_from_the_orbits_side(svx, lens):
    svx.json["nodes"][0]["translation"] = [9000, 0, 0]
    svx.exhibit("Thumb", stem="hidden", visible=False)
    svx.camera(lens)
    svx.navigation(orbit={"orbit": [-30, 0, 0], "offset": [0, 0, 1]}, autoZoom=True)
    document = svx.read()
    assert_frames(document)
    assert_allclose(world_of(document, "camera")[:3, 2], (0, 0.5, math.sqrt(0.75)), atol=1e-12)


def test_a_camera_that_is_not_placed_or_looks_away_is_aimed(svx):
    camera = svx.camera()
    assert_frames(svx.read())
    svx.json["nodes"][camera]["translation"] = [0, 0, -400]
    assert_frames(svx.read("nodes[1]: its camera shows no model"))


def test_a_camera_without_a_lens_is_left_out(svx):
    svx.camera({"type": "perspective"})
    assert not svx.read("cameras[0]: it is left out, because it has no `perspective` object").cameras


def test_a_lens_that_sees_nothing_is_left_out(svx):
    svx.camera({"type": "perspective", "perspective": {"yfov": 200}})
    assert not svx.read("cameras[0]: it is left out, because yfov must be between 0 and 180 degrees").cameras

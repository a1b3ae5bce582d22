import math

import numpy as np
import pytest
from formats.svx.museum import world_of
from numpy.testing import assert_allclose

from sightcull.assets.summary import world_matrices
from sightcull.geometry.color import to_linear


def light_of(document, name="light"):
    return document.lights[document.names.index(name)]


def lux_on(document, normal):
    """In linear RGB, from the suns."""
    worlds = world_matrices(document)
    return sum(
        settings.intensity * to_linear(color[:3]) * max(worlds[row][:3, 2] @ normal, 0)
        for row, (settings, color) in document.lights.items()
    )


@pytest.fixture(autouse=True)
def _one_model_in_centimetres(svx):
    svx.scene["units"] = "cm"
    svx.exhibit("Thumb")


def test_a_directional_light_shines_down_with_shadows_that_suit_the_scene(svx):
    svx.light("directional", intensity=0.5, color=[1, 0.5, 0], shadowEnabled=True, shadowResolution="High")
    document = svx.read()
    assert_allclose(lux_on(document, (0, 1, 0)), np.array([0.5, 0.25, 0]) * math.pi)
    settings = light_of(document).settings
    assert (settings.kind, settings.shadows, settings.shadow_size) == ("sun", True, 2048)
    assert 4 < settings.shadow_distance < 10
    svx.json["models"][0]["units"] = "mm"
    assert 0.004 < light_of(svx.read()).settings.shadow_distance < 0.01


@pytest.mark.parametrize("decay", [0, 1, 2])
def test_a_lamp_is_as_bright_at_the_models_as_in_voyager(svx, decay):
    svx.light(
        "point", node={"translation": [0, 0, 300]}, intensity=50, point={"distance": 900, "decay": decay}
    )
    settings = light_of(svx.read()).settings
    assert (settings.kind, settings.range) == ("point", 9)
    assert settings.intensity / 3**2 == pytest.approx(50 / 300**decay)


def test_spot_and_rect_lights_get_cones(svx):
    svx.light("spot", spot={"angle": 30, "penumbra": 0.25})
    svx.light("rect", "panel", node={"scale": [2, 3, 1]}, intensity=10)
    document = svx.read()
    spot, panel = light_of(document).settings, light_of(document, "panel").settings
    assert (spot.half_angle, spot.inner_angle, spot.range) == pytest.approx(
        (math.pi / 6, math.pi / 8, math.inf)
    )
    assert (panel.kind, panel.half_angle, panel.intensity) == ("spot", math.pi / 2, pytest.approx(0.6))
    assert_allclose(world_of(document, "light")[:3, 2], (0, 1, 0), atol=1e-12)


def test_ambient_light_reaches_every_side(svx):
    svx.light("ambient", intensity=0.5)
    document = svx.read()
    for normal in (*np.eye(3), *-np.eye(3)):
        assert_allclose(lux_on(document, normal), 0.5 * math.pi, rtol=0.2)


def test_a_hemisphere_has_a_sky_and_a_ground(svx):
    svx.light("hemisphere", color=[0, 0, 1], hemisphere={"ground": [1, 0, 0]})
    document = svx.read()
    assert (lux_on(document, (0, 1, 0)).argmax(), lux_on(document, (0, -1, 0)).argmax()) == (2, 0)


def test_an_environment_alone_leaves_the_studio_lights_on(svx):
    svx.light("environment", "sky")
    svx.light("directional", enabled=False)
    assert not svx.read().lights
    svx.light("directional", "key", intensity=0)
    document = svx.read()
    assert document.hidden == [document.names.index("light")]
    assert lux_on(document, (0, -1, 0)).min() > 0.5


def test_lights_that_follow_the_camera_start_at_its_heading(svx):
    svx.light("point", node={"parent": svx.node("Lights"), "translation": [0, 0, 300]})
    svx.navigation(lightsFollowCamera=True, orbit={"orbit": [-40, 90, 0]})
    assert_allclose(world_of(svx.read(), "light")[:3, 3], (3, 0, 0), atol=1e-12)


def test_what_no_node_can_stand_for_warns(svx):
    svx.light("laser", "laser")
    svx.light("spot", "closed", spot={"angle": 0})
    svx.light("sun")
    document = svx.read(
        'lights[0]: it is left out, because its type "laser"', "its angle is 0", "date and place"
    )
    assert [light.settings.kind for light in document.lights.values()] == ["sun"]

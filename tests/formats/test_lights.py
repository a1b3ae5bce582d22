import math

import numpy as np
import pytest
from formats.soundness import read
from numpy.testing import assert_allclose

from sightcull.assets.summary import summarize, world_matrices

LENS = {"type": "perspective", "perspective": {"yfov": 1, "znear": 1}}
PLACE = "extensions.KHR_lights_punctual.lights[0]"


def read_light(gltf, *warnings, **light):
    gltf.add("nodes", extensions=gltf.light(**light))
    return read(gltf, *warnings).lights[1]


def test_a_file_may_require_lights_and_gets_their_defaults(gltf):
    gltf.require("KHR_lights_punctual")
    for type in ("directional", "point", "spot"):
        gltf.add("nodes", extensions=gltf.light(type, spot={}))
    sun, point, spot = read(gltf).lights.values()
    for (settings, color), kind in ((sun, "sun"), (point, "point"), (spot, "spot")):
        assert (settings.kind, settings.intensity, settings.shadows, color) == (kind, 1, False, (1, 1, 1, 1))
    assert point.settings.range == spot.settings.range == math.inf
    assert (spot.settings.inner_angle, spot.settings.half_angle) == (0, math.pi / 4)


def test_values_are_kept_whatever_the_scale_and_colour_becomes_srgb(gltf):
    cone = {"innerConeAngle": 0.2, "outerConeAngle": 0.6}
    use = gltf.light("spot", color=[1, 0.214041, 0], intensity=40, range=9, spot=cone)
    gltf.add("nodes", extensions=use, scale=[3, 3, 3])
    light, color = read(gltf).lights[1]
    assert (light.intensity, light.range, light.inner_angle, light.half_angle) == (40, 9, 0.2, 0.6)
    assert_allclose(color, (1, 0.5, 0, 1), atol=1e-6)


def test_a_light_is_its_node_unless_that_is_a_model_or_a_camera(gltf):
    use, camera, mesh = gltf.light(), gltf.add("cameras", **LENS), gltf.mesh()
    gltf.add("nodes", name="alone", extensions=use, children=[1])
    gltf.add("nodes", name="model", extensions=use, mesh=mesh)
    gltf.add("nodes", name="camera", extensions=use, camera=camera)
    gltf.add("nodes", name="all", extensions=use, camera=camera, mesh=mesh)
    document = read(gltf)
    assert document.names[1:] == ["alone", "model", "camera", "all", "", "", "", ""]
    assert document.parents.tolist() == [-1, 0, 1, 0, 0, 4, 2, 3, 4]
    assert (list(document.cameras), list(document.lights)) == ([3, 5], [1, 6, 7, 8])
    assert summarize(document).lights == 4


def test_a_light_takes_the_place_of_a_camera_that_is_left_out(gltf):
    blind = gltf.add("cameras", type="perspective", perspective={"yfov": 0, "znear": 1})
    gltf.add("nodes", extensions=gltf.light(), camera=blind)
    assert list(read(gltf, "cameras[0]").lights) == [1]


def test_a_light_has_the_whole_of_a_sheared_matrix(gltf):
    shear = [1, 0, 0, 0, 0, 1, 0, 0, 1, 1, 1, 0, 4, 5, 6, 1]
    gltf.add("nodes", extensions=gltf.light("directional"), matrix=shear)
    document = read(gltf)
    (row,) = document.lights
    assert_allclose(world_matrices(document)[row].T.ravel(), shear, atol=1e-12)


def test_instances_and_primitives_do_not_multiply_a_light(gltf):
    """So each light takes bytes of the file, and needs no share of the allowance."""
    mesh = gltf.mesh(gltf.primitive(), gltf.primitive())
    node = gltf.instances(mesh, {"_ID": gltf.declare(1000, "SCALAR", "u1")})
    gltf.json["nodes"][node]["extensions"] |= gltf.light()
    document = read(gltf)
    assert document.parents[list(document.lights)].tolist() == [1]


def test_lights_outside_the_scene_are_not_read_even_on_a_joint_that_is_added(gltf):
    gltf.add("nodes", extensions=gltf.light("laser"))
    joint = gltf.add("nodes", extensions=gltf.light())
    gltf.add("scenes", nodes=[gltf.skinned_model(skin=gltf.add("skins", joints=[joint, joint]))])
    assert read(gltf, "without its mesh, camera or light").lights == {}


@pytest.mark.parametrize(
    ("given", "expected", "warnings"),
    [
        ({"range": 3.40282347e38, "spot": None}, {"range": math.inf}, []),
        ({"range": np.finfo(float).max}, {"range": math.inf}, []),
        ({"range": 0}, {"range": math.inf}, ["taken as endless"]),
        ({"range": -1}, {"range": math.inf}, ["taken as endless"]),
        ({"type": "directional", "range": 0}, {"kind": "sun"}, []),
        ({"intensity": 0}, {"intensity": 0}, []),
        ({"intensity": -5}, {"intensity": 0}, ["negative"]),
        ({"type": "spot"}, {"half_angle": math.pi / 4}, ["no `spot`"]),
        ({"type": "spot", "spot": {"outerConeAngle": 2}}, {"half_angle": 2}, []),
        ({"type": "spot", "spot": {"outerConeAngle": 45}}, {"half_angle": math.pi}, ["radians"]),
        ({"type": "spot", "spot": {"innerConeAngle": 1}}, {"inner_angle": math.pi / 4}, []),
        ({"type": "spot", "spot": {"innerConeAngle": -1}}, {"inner_angle": 0}, ["radians"]),
    ],
)
def test_sloppy_values_become_usable_ones(gltf, given, expected, warnings):
    settings = read_light(gltf, *warnings, **given).settings
    assert {name: getattr(settings, name) for name in expected} == expected


def test_a_colour_above_1_keeps_its_hue_and_its_power(gltf):
    settings, color = read_light(gltf, "negative", color=[4, 4 * 0.214041, -1], intensity=10)
    assert settings.intensity == 40
    assert_allclose(color, (1, 0.5, 0, 1), atol=1e-6)


@pytest.mark.parametrize("light", [{"type": "ambient"}, {"type": "spot", "spot": {"outerConeAngle": 0}}])
def test_a_light_that_no_node_stands_for_leaves_its_nodes_plain(gltf, light):
    gltf.json["nodes"] = [{"name": "lamp", "extensions": gltf.light(**light)}] * 2
    document = read(gltf, f"{PLACE}: it is left out")
    assert (document.names[1:], document.lights) == (["lamp", "lamp"], {})


@pytest.mark.parametrize(
    ("light", "words"),
    [
        ({"type": None}, ".type: expected `str`"),
        ({"color": [1, 1]}, ".color: expected `array` of length 3"),
        ({"color": [1, math.nan, 1]}, ".color[1]: expected a finite number"),
        ({"intensity": math.inf}, ".intensity: expected a finite number"),
        ({"range": math.nan}, ".range: expected a finite number"),
        ({"spot": {"outerConeAngle": "wide"}}, ".spot.outerConeAngle: expected `float`"),
    ],
)
def test_bad_lights_are_refused(gltf, refused, light, words):
    gltf.add("nodes", extensions=gltf.light(**light))
    refused(PLACE + words)

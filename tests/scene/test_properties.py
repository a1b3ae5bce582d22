import math

import numpy as np
import pytest
from oracles import matrix_of

import sightcull as sc

TEXTURE, MATERIAL = sc.Texture(np.ones((1, 1))), sc.Material()
SPATIAL = {
    "name": "n",
    "position": (1, 2, 3),
    "rotation": (0, 0.6, 0, 0.8),
    "scale": (2, -1, 0.1),
    "layers": 2**31,
}
COLORED = SPATIAL | {"visible": False, "color": (0.1, 0.2, 0.3, 0.4)}
LIGHT = COLORED | {"intensity": 7, "shadows": True, "shadow_size": 128, "shadow_bias": 2, "caster_layers": 5}
PROPERTIES = {
    sc.Model: COLORED
    | {
        "mesh": sc.sphere(),
        "material": MATERIAL,
        "bounds_margin": 0.1,
        "casts_shadow": False,
        "occluder": True,
    },
    sc.Billboard: COLORED | {"texture": TEXTURE, "size": (0.1, 3), "upright": True, "alpha_mode": "mask"},
    sc.Camera3D: SPATIAL | {"fov_y": 0.5, "near": 2, "far": 30, "ortho_height": 4},
    sc.SunLight: LIGHT | {"shadow_distance": 9, "cascades": 2},
    sc.PointLight: LIGHT | {"range": math.inf},
    sc.SpotLight: LIGHT | {"range": 3, "half_angle": 2, "inner_angle": 0.5},
}


def make(kind):
    return kind(sc.box()) if kind is sc.Model else kind()


@pytest.mark.parametrize("kind", PROPERTIES)
def test_a_property_reads_back_whether_it_was_a_keyword_or_set_or_copied(scene, top, kind):
    values, edited = PROPERTIES[kind], top.add(make(kind))
    for name, value in values.items():
        setattr(edited, name, value)
    for node in (edited, top.add(kind(**values)), scene.add_many(edited, count=2)[1]):
        assert {name: getattr(node, name) for name in values} == values


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        *((sc.Model, "position", value) for value in [(1, math.nan, 3), (math.inf, -math.inf, 0), (1, 2), 5]),
        *(
            (sc.Model, "position", value)
            for value in ["abc", (1, "2", 3), (1, 2j, 3), (1, 10**400, -(10**400))]
        ),
        *((sc.Model, "position", value) for value in [np.ones((3, 1)), None, {1, 2, 3}, b"abc"]),
        *((sc.Model, "rotation", value) for value in [(0, 0, 0, 0), (0, 1, 0), (0, math.nan, 0, 1)]),
        *((sc.Model, "scale", value) for value in [math.inf, (1, 2), "1"]),
        *((sc.Model, "layers", value) for value in [-1, 2**32, 1.5]),
        *((sc.Model, "color", value) for value in [(255, 0, 0), "red", (1, 1)]),
        *((sc.Model, "custom_bounds", value) for value in [[(1, 1, 1), (0, 0, 0)], np.ones(6)]),
        (sc.Model, "visible", "no"),
        (sc.Model, "name", 5),
        (sc.Model, "mesh", None),
        (sc.Model, "material", "steel"),
        (sc.Model, "bounds_margin", -1),
        (sc.Model, "world_position", (math.nan, 0, 0)),
        (sc.Model, "world_matrix", np.triu(np.ones((4, 4)))),
        (sc.Model, "world_matrix", np.ones((4, 4))),
        (sc.Billboard, "size", (1, 1e39)),
        (sc.Billboard, "texture", "tree.png"),
        (sc.Billboard, "alpha_mode", "add"),
        (sc.Camera3D, "fov_y", 60),
        (sc.Camera3D, "near", 31),
        (sc.Camera3D, "far", math.inf),
        (sc.Model, "casts_shadow", "no"),
        (sc.Model, "occluder", "auto"),
        (sc.SunLight, "intensity", -1),
        (sc.SunLight, "shadow_distance", math.inf),
        (sc.SunLight, "cascades", 5),
        *((sc.PointLight, "range", value) for value in [0, -math.inf, math.nan, None]),
        *((sc.PointLight, "shadow_size", value) for value in [64, 300, 8192, 256.0]),
        (sc.PointLight, "shadow_bias", 5),
        (sc.PointLight, "caster_layers", -1),
        *((sc.SpotLight, "half_angle", value) for value in [0, 45]),
        (sc.SpotLight, "inner_angle", -0.1),
    ],
)
def test_a_bad_value_is_refused_by_name_and_changes_nothing(top, kind, name, value):
    node = top.add(kind(**PROPERTIES[kind]))
    with pytest.raises(sc.SightcullError, match=name):
        setattr(node, name, value)
    assert {each: getattr(node, each) for each in PROPERTIES[kind]} == PROPERTIES[kind]


@pytest.mark.parametrize(
    "value", [[1, 2, 3], np.float32([1, 2, 3]), np.arange(1, 4), range(1, 4), (True, 2, 3)]
)
def test_a_position_is_any_three_numbers(top, value):
    top.position = value
    assert top.position == (1, 2, 3)


def test_the_largest_positions_are_finite_though_their_sum_is_not(top):
    top.position = (1e308, 1e308, 1e308)
    assert top.position == (1e308,) * 3


def test_getters_cannot_be_written_through(top):
    top.position += (1, 0, 0)
    top.scale *= 2
    top.rotation *= sc.Quat.from_euler(y=math.pi)
    assert (top.position, top.scale, top.rotation) == ((1, 0, 0), (2, 2, 2), pytest.approx((0, 1, 0, 0)))
    for value in (top.position, top.rotation, top.world_matrix):
        with pytest.raises((TypeError, ValueError)):
            value[0] = 1


def test_world_values_can_be_set_below_any_parent(top):
    top.position, top.rotation, top.scale = (5, 6, 7), (1, 2, 3, 4), 2
    wanted = matrix_of((1, 1, 1), (4, 3, 2, 1), (-1, 2, 3))
    node = top.add(sc.Node()).add(sc.Node3D())
    node.world_matrix = wanted
    assert np.allclose([node.world_matrix, sc.Node3D(world_matrix=wanted, parent=top).world_matrix], wanted)
    node.world_position = (9, 8, 7)
    assert node.world_position == pytest.approx((9, 8, 7))
    top.scale = 0
    with pytest.raises(ValueError, match="scale is zero"):
        node.world_position = (0, 0, 0)


@pytest.mark.parametrize("target", [(3, 4, 5), (0, 9, 0), (0, -9, 0)])
@pytest.mark.parametrize("parent_pose", [{}, {"rotation": (1, 2, 3, 4), "scale": (1, -2, 3)}])
def test_look_at_points_minus_z_at_a_world_point_or_a_node(top, target, parent_pose):
    node = top.add(sc.Node3D(**parent_pose)).add(sc.Camera3D())
    for aim in (target, top.add(sc.Node3D(position=target))):
        node.look_at(aim)
        assert sc.Vec3(*-node.world_matrix[:3, 2]).normalized() == pytest.approx(
            sc.Vec3(*target).normalized()
        )


@pytest.mark.parametrize("scale", [-1, (1, 1, -2), (3, -1, 1), (-1, 1, 1)])
def test_a_mirrored_camera_still_looks_at_its_target_upright(scene, scale):
    plain, mirrored = sc.Camera3D(), sc.Camera3D(scale=scale)
    for camera in (plain, mirrored):
        camera.look_at((3, 4, 5))
    assert np.allclose(scene.cull(plain).view.matrix, scene.cull(mirrored).view.matrix)


@pytest.mark.parametrize("world", [{"world_position": (1, 1, 1)}, {"world_matrix": np.eye(4)}])
def test_two_keywords_for_one_position_are_refused(world):
    with pytest.raises(ValueError, match=next(iter(world))):
        sc.Node3D(position=(0, 0, 0), **world)


def test_look_at_keeps_the_horizon_level(top):
    top.look_at((3, 4, 5))
    assert top.world_matrix[1, 0] == pytest.approx(0)
    assert top.world_matrix[1, 1] > 0

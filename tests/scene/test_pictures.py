"""Scenes through the renderer, and above all the promise that culling never changes the picture."""

import math

import numpy as np
import pytest
from render.conftest import renderer  # noqa: F401  # a fixture, found by name
from scene.mirror import Mirror

import sightcull as sc

RED, GREEN, BLUE = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255)
UNLIT = sc.Material(unlit=True)


@pytest.fixture
def draw(renderer):  # noqa: F811
    def draw(scene, camera, size=(33, 33)):
        """The picture, which must equal the one with culling off."""
        picture = renderer.render(scene.cull(camera, size=size))
        assert np.array_equal(picture, renderer.render(scene.cull(camera, size=size, culling=sc.Culling.OFF)))
        return picture

    return draw


def centre(picture):
    return tuple(picture[16, 16].tolist())


@pytest.mark.parametrize("origin", [0, 1e7])
def test_culling_never_changes_the_picture_under_random_edits(draw, origin):
    mirror, busy = Mirror(5, 700, origin), 0
    for _ in range(30):
        for _ in range(6):
            mirror.edit()
        picture = draw(mirror.scene, mirror.random_camera(), (161, 89))
        busy += len(np.unique(picture.view(np.uint32))) > 20
    assert busy > 15


@pytest.mark.parametrize("mode", ["points", "lines", "triangles"])
@pytest.mark.parametrize("ortho_height", [None, 8])
def test_what_grazes_a_plane_of_the_view_is_not_lost(scene, draw, mode, ortho_height):
    random = np.random.default_rng(6)
    camera = scene.add(sc.Camera3D(position=(31, -900, 7), near=2, far=20, ortho_height=ortho_height))
    camera.rotation = random.normal(size=4)
    inverse = np.linalg.inv(scene.cull(camera, size=(65, 33)).view.matrix)
    clip = random.uniform((-1, -1, 0), 1, (6000, 3))
    side = random.integers(3, size=6000)
    edge = np.where(random.random(6000) < 0.5, 1, np.where(side == 2, 0, -1))
    clip[np.arange(6000), side] = edge + random.normal(size=6000) * 10.0 ** random.uniform(-9, -1.5, 6000)
    points = np.append(clip, np.ones((6000, 1)), axis=1) @ inverse.T
    shape = [(0, 0, 0), (0.3, 0, 0), (0, 0.3, 0)][: ("points", "lines", "triangles").index(mode) + 1]
    model = sc.Model(sc.Mesh(shape, mode=mode), sc.Material(unlit=True, double_sided=True))
    scene.add_many(model, positions=points[:, :3] / points[:, 3:], colors=random.random((6000, 3)))
    assert len(np.unique(draw(scene, camera, (65, 33)).view(np.uint32))) > 30
    assert scene.cull(camera, size=(65, 33)).stats.culled_frustum > 0


def test_a_scene_far_from_the_origin_looks_the_same(draw):
    pictures = []
    for origin in (0, 1e7):
        scene = sc.Scene()
        place = scene.add(sc.Node3D(position=(origin, -origin, origin)))
        place.add(sc.Model(sc.sphere(0.01), position=(0.003, 0, 0)))
        pictures.append(draw(scene, place.add(sc.Camera3D(position=(0, 0, 0.03), near=0.001))).astype(int))
    assert pictures[0].std() > 20
    assert abs(pictures[0] - pictures[1]).max() <= 1


def test_draw_calls_follow_looks_not_nodes(scene, camera, renderer):  # noqa: F811
    texture = sc.Texture(np.ones((2, 2)))
    for place in np.random.default_rng(0).uniform(-2, 2, (60, 3)):
        scene.add(sc.Model(sc.box(), position=place, color=abs(place) / 2))
        scene.add(sc.Model(sc.box(), UNLIT, position=place))
        scene.add(sc.Billboard(texture, position=place, size=abs(place[:2])))
    renderer.render(scene.cull(camera, size=(32, 32)))
    assert renderer.stats.draw_calls == 3


def test_blended_models_are_drawn_from_back_to_front_after_opaque_ones(scene, camera, draw):
    near = scene.add(sc.Model(sc.box(), UNLIT, color=(1, 0, 0, 0.5), position=(0, 0, 4)))
    far = scene.add(sc.Model(sc.box(), UNLIT, color=(0, 1, 0, 0.5), position=(0, 0, 2)))
    wall = scene.add(sc.Model(sc.box(), UNLIT, color=(0, 0, 1)))
    assert scene.cull(camera).visible == [wall, far, near]
    assert centre(draw(scene, camera)) == pytest.approx((188, 137, 137, 255), abs=1)


def test_of_blended_models_at_one_depth_the_newer_is_on_top_whatever_was_removed(scene, camera):
    scene.add_many(sc.Node(), count=5).remove()
    materials = [sc.Material(alpha_mode="blend") for _ in range(2)]
    decals = [scene.add(sc.Model(sc.box(), materials[k % 2])) for k in range(5)]
    assert scene.cull(camera).visible == decals


def test_a_subtree_is_drawn_in_the_same_order_however_often_it_is_reloaded(scene, camera):
    random = np.random.default_rng(0)
    for _ in range(10):
        clutter = [scene.add(sc.Model(sc.box(), sc.Material(), position=(500, 0, 0))) for _ in range(90)]
        for place in random.permutation(90)[:70]:
            clutter[place].remove()
        materials = [sc.Material() for _ in range(3)]
        level = scene.add(sc.Node(children=[sc.Model(sc.box(), materials[k // 20]) for k in range(60)]))
        assert scene.cull(camera).visible == level.children
        level.remove()


def test_custom_bounds_turn_with_a_billboard(scene, draw):
    scene.add(
        sc.Billboard(size=4, custom_bounds=[(-2, -2, 0), (2, 2, 0)], position=(0, 0, 3), color=(1, 0, 0))
    )
    camera = sc.Camera3D(position=(5, 0, 0), ortho_height=4)
    camera.look_at((0, 0, 0))
    assert tuple(draw(scene, camera)[16, 0]) == RED


@pytest.mark.parametrize("origin", [1.5e11, 1e12])
def test_the_promise_holds_where_positions_outrun_the_gpus_precision(scene, draw, origin):
    random = np.random.default_rng(0)
    places = origin + random.uniform(-1, 1, (3000, 3)) * origin * 3e-7
    scene.add_many(sc.Model(sc.box(origin * 1e-8), UNLIT), positions=places, colors=random.random((3000, 3)))
    for place in places[:15]:
        assert draw(scene, sc.Camera3D(position=place, rotation=random.normal(size=4), far=1e9)).any()


def test_a_frame_keeps_its_moment(scene, camera, renderer):  # noqa: F811
    texture = sc.Texture([[RED]])
    material = sc.Material(unlit=True, texture=texture)
    model = scene.add(sc.Model(sc.box(), material))
    first = scene.cull(camera, size=(33, 33))
    texture.update([[GREEN]])
    second = scene.cull(camera, size=(33, 33))
    material.color, model.position = (0, 0, 0), (50, 0, 0)
    scene.cull(camera)
    scene.close()
    assert [centre(renderer.render(frame)) for frame in (second, first)] == [GREEN, RED]


@pytest.mark.parametrize("eye", [(0, 0, 4), (4, 0, 0), (-2, 2, -(8**0.5))])
def test_a_billboard_faces_the_camera_whatever_its_rotation(scene, draw, eye):
    camera = scene.add(sc.Camera3D(position=eye, ortho_height=4))
    camera.look_at((0, 0, 0))
    texture = sc.Texture([[RED, GREEN], [BLUE, BLUE]], filter="nearest")
    scene.add(sc.Billboard(texture, size=(1, 1), scale=(2, 1, 1), rotation=(1, 2, 3, 4)))
    scene.background, expected = (0, 0, 0, 0), np.zeros((8, 8, 4))
    expected[3, 2:4], expected[3, 4:6], expected[4, 2:6] = RED, GREEN, BLUE
    assert np.array_equal(draw(scene, camera, (8, 8)), expected)


def test_a_scene_without_lights_is_lit_from_any_side(scene, draw):
    scene.add(sc.Model(sc.sphere()))
    for eye in ((0, 0, 3), (0, 0, -3), (0, -3, 0)):
        camera = sc.Camera3D(position=eye)
        camera.look_at((0, 0, 0))
        assert min(centre(draw(scene, camera))) > 180


def test_a_sun_shines_along_its_axis_while_it_is_shown_and_on_the_cameras_layers(scene, camera, draw):
    scene.ambient = (0, 0, 0)
    scene.add(sc.Model(sc.box(), sc.Material(roughness=1)))
    sun = scene.add(sc.SunLight(color=(0, 1, 0), intensity=math.pi))
    assert centre(draw(scene, camera)) == pytest.approx(GREEN, abs=5)
    sun.rotation = sc.Quat.from_euler(y=math.pi / 3)
    assert centre(draw(scene, camera)) == pytest.approx((0, 188, 0, 255), abs=5)
    for name, off, on in (("visible", False, True), ("layers", 0, 1), ("parent", None, scene.root)):
        setattr(sun, name, off)
        assert centre(draw(scene, camera)) == (0, 0, 0, 255)
        setattr(sun, name, on)
    sun.remove()
    scene.ambient = (1, 0, 0)
    assert centre(draw(scene, camera)) == pytest.approx(RED, abs=2)

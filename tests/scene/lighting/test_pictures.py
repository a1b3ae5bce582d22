"""Shadows through the renderer: culling and caching never change a pixel."""

import math

import numpy as np
import pytest
from render.conftest import renderer  # noqa: F401  # a fixture, found by name
from scene.lighting.tours import Tour
from scene.lighting.yard import LIGHTS, add_box, add_floor, cascades, looking

import sightcull as sc

KINDS = pytest.mark.parametrize("kind", LIGHTS)
BASELINE = sc.Culling(casters=False)


@pytest.fixture
def plain(backend):
    with sc.Renderer(shadow_cache=False) as opened:
        yield opened


@pytest.fixture
def cached(renderer):  # noqa: F811
    return renderer


@pytest.fixture
def shaded(scene, cached, plain):
    """Whether the middle of a camera's picture is dark. The picture must equal the baseline's."""
    scene.ambient = (0, 0, 0)

    def shaded(camera):
        picture = cached.render(scene.cull(camera, size=(9, 9)))
        assert np.array_equal(
            picture, plain.render(scene.cull(camera, size=(9, 9), culling=BASELINE, passive=True))
        )
        assert picture[4, 4, 0] == 0 or picture[4, 4, 0] > 40
        return picture[4, 4, 0] == 0

    return shaded


@pytest.mark.parametrize(("seed", "cameras", "origin"), [(0, 1, 0), (1, 2, 0), (2, 2, 1e7)])
def test_a_tour_has_the_pixels_of_the_baseline_in_every_frame(cached, plain, seed, cameras, origin):
    tour, size, ours, theirs, late = Tour(seed, cameras, origin), (96, 54), 0, 0, None
    with sc.Renderer() as other:
        for step in range(24 // cameras):
            tour.advance()
            for camera in tour.cameras:
                frame, chance = tour.scene.cull(camera, size=size), tour.random.random()
                if chance < 0.1:  # it is never rendered
                    continue
                culling = BASELINE if step % 2 else sc.Culling.OFF
                expected = plain.render(tour.scene.cull(camera, size=size, culling=culling, passive=True))
                assert np.array_equal(cached.render(frame), expected), step
                ours, theirs = ours + cached.stats.shadow_casters, theirs + plain.stats.shadow_casters
                if chance < 0.3:
                    assert np.array_equal(other.render(frame), expected), step
                    late = frame, expected
                elif chance > 0.85 and late:  # an old frame, a second time
                    assert np.array_equal(cached.render(late[0]), late[1]), step
    assert 0 < ours < theirs / 1.5


@KINDS
def test_an_off_screen_caster_darkens_the_ground_until_it_is_hidden_or_removed(scene, shaded, kind):
    add_floor(scene)
    light, box = scene.add(LIGHTS[kind]()), add_box(scene, (0, 5, 0))
    camera = looking(scene, (0, 2, 1), (0, 0, 0), fov_y=0.3)
    assert scene.cull(camera).why(box) == "outside"
    assert shaded(camera)
    for node, name in [(box, "visible"), (box, "casts_shadow"), (light, "shadows"), (light, "caster_layers")]:
        setattr(node, name, 0)
        assert not shaded(camera)
        setattr(node, name, 1)
        assert shaded(camera)
    box.remove()
    assert not shaded(camera)


@KINDS
def test_two_cameras_with_different_layers_each_see_their_own_shadows(scene, shaded, kind):
    add_floor(scene)
    scene.add(LIGHTS[kind]())
    add_box(scene, (0, 5, 0), layers=2)
    cameras = [looking(scene, (0, 2, 1), (0, 0, 0), layers=layers) for layers in (1, 3)]
    assert [shaded(camera) for camera in cameras * 2] == [False, True] * 2


def test_a_wide_spot_casts_shadows_behind_its_apex(scene, shaded):
    add_floor(scene)
    scene.add(sc.SpotLight(position=(0, 2, 0), half_angle=math.radians(120), inner_angle=3, shadows=True))
    camera = looking(scene, (6, 1, 3), (6, 0, 2), fov_y=0.2)
    assert not shaded(camera)
    add_box(scene, (3, 1, 1))
    assert shaded(camera)


@pytest.mark.parametrize("near", [-400, -1, 0, 30])
def test_an_orthographic_camera_shades_every_receiver_however_short_the_shadow_distance(scene, shaded, near):
    floor, box = add_floor(scene, 20), add_box(scene, (0, 0, 0), scale=8)
    scene.add(LIGHTS["sun"](shadow_distance=20, shadow_size=512))
    camera = looking(scene, (0, 0, 0), (0, -1, -1), ortho_height=4, near=near, far=500)
    for depth in (near + 1, near + 19, 45, 490):
        receiver = sc.Vec3(0, -1, -1).normalized() * depth
        floor.position, box.position = receiver - (0, 0.5, 0), receiver + sc.Vec3(0, 40, 0)
        assert shaded(camera), depth


def test_passes_stop_in_a_still_scene_and_return_to_zero_after_one_move(scene, cached):
    add_floor(scene)
    boxes = [add_box(scene, (x, 3, 0)) for x in (-3, 3)]
    scene.add(LIGHTS["spot"]())
    scene.add(LIGHTS["point"]())
    camera, passes = looking(scene, (0, 6, 9), (0, 0, 0), fov_y=0.3), []
    for step in range(24):
        camera.look_at((6 * math.sin(step), 0, 0))
        boxes[1].position += (0, 0.1 * (step == 12), 0)
        cached.render(scene.cull(camera, size=(8, 8)))
        passes.append(cached.stats.shadow_passes)
    assert [any(passes[start : start + 6]) for start in range(0, 24, 6)] == [True, False, True, False]


@pytest.mark.parametrize("parallel", [False, True])
def test_a_far_cascade_serves_only_what_a_wall_leaves_open(scene, cached, plain, parallel):
    random, size = np.random.default_rng(0), (161, 91)
    add_floor(scene, 400)
    scene.add_many(sc.Model(sc.box()), positions=random.uniform((-50, 0, -95), (50, 6, -8), (200, 3)))
    scene.add(sc.SunLight(rotation=sc.Quat.from_euler(x=-1, y=0.5), shadows=True, shadow_size=128))
    walls = [add_box(scene, (0, 0, -3), scale=(200, 200, 0.2), casts_shadow=False) for _ in range(2)]
    lens = {"ortho_height": 30, "near": -20, "far": 100} if parallel else {}
    camera, counts = looking(scene, (0, 12, 0), (0, 0, -50), **lens), []
    for gap in (-1, *random.uniform(0.02, 0.3, 4) * (20 if parallel else 1), 400):
        middle, axis = random.uniform(-1, 1) * (8 if parallel else 1), np.eye(3)[len(counts) % 2]
        for wall, side in zip(walls, (-1, 1), strict=True):
            wall.position = tuple((0, 12, -3) + axis * (middle + side * (100 + gap / 2)))
        frame = scene.cull(camera, size=size, passive=True)
        expected = plain.render(scene.cull(camera, size=size, culling=sc.Culling.OFF, passive=True))
        assert np.array_equal(cached.render(frame), expected)
        last = cascades(frame)[-1].map
        counts.append(0 if last is None else len(last.casters.keys))
    assert counts[0] == 0 < max(counts[1:-1]) and min(counts[1:-1]) < counts[-1] / 2

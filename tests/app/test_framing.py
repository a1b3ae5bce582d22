import itertools
import math

import numpy as np
import pytest
from app import pictures

import sightcull as sc
from sightcull.app.cameras import default_camera, tour
from sightcull.app.solid.framing import subject_box
from sightcull.app.sources import open_source
from sightcull.scene.extents import extents


def picture(scene, size):
    with sc.Renderer() as renderer:
        return renderer.render(scene.cull(default_camera(scene, size), size=size))


def test_extents_are_the_world_boxes_of_what_is_shown():
    scene = sc.Scene()
    parent = scene.add(sc.Node3D(position=(10, 0, 0), rotation=sc.Quat.from_euler(y=math.pi / 2)))
    parent.add(sc.Model(sc.box(), position=(0, 1, 0), scale=(4, 2, -1)))
    scene.add(sc.Model(sc.box(), visible=False))
    scene.add(sc.Model(sc.box())).detach()
    scene.add(sc.Model(sc.box())).remove()
    boxes, triangles = extents(scene)
    np.testing.assert_allclose(boxes, [[(9.5, 0, -2), (10.5, 2, 2)]], atol=1e-6)
    assert triangles.tolist() == [12]


def test_a_billboards_extent_holds_it_however_it_turns():
    scene = sc.Scene()
    scene.add(sc.Billboard(size=(3, 4), scale=2, position=(1, 0, 0)))
    np.testing.assert_allclose(extents(scene).boxes, [[(-4, -5, -5), (6, 5, 5)]])


@pytest.mark.parametrize("size", [(120, 60), (50, 120)])
@pytest.mark.parametrize("shape", [(1, 1, 1), (30, 1, 1), (1, 30, 1), (1, 1, 30), (0.01, 5, 5), (5, 0.01, 5)])
def test_framing_holds_the_whole_subject_and_little_more(size, shape):
    scene = sc.Scene()
    scene.add(sc.Model(sc.box(), position=(7, -3, 100), scale=shape))
    shown = pictures.covered(picture(scene, size))
    assert not (shown[[0, -1]].any() or shown[:, [0, -1]].any())
    assert max(shown.any(axis=0).mean(), shown.any(axis=1).mean()) > 0.6


def test_framing_leaves_out_a_huge_ground():
    scene = sc.Scene()
    scene.add(sc.Model(sc.plane(5000), position=(0, -0.5, 0)))
    scene.add(sc.Model(sc.sphere(), sc.Material(color=(1, 0, 0), unlit=True)))
    assert (picture(scene, (60, 60)) == (255, 0, 0, 255)).all(axis=2).mean() > 0.1


def test_framing_keeps_a_huge_thing_that_has_much_of_the_detail():
    scene = sc.Scene()
    scene.add(sc.Model(sc.sphere(), scale=100))
    scene.add(sc.Model(sc.sphere()))
    assert np.ptp(subject_box(extents(scene)), axis=0).min() > 99


def test_the_scenes_first_camera_is_preferred_and_framing_adds_no_node():
    scene = sc.Scene()
    assert default_camera(scene, (4, 3)).parent is None
    assert len(scene.root.children) == 0
    first = scene.add(sc.Node3D()).add(sc.Camera3D())
    scene.add(sc.Camera3D())
    assert default_camera(scene, (4, 3)) is first


@pytest.mark.parametrize(("own", "inherited"), [((0, 0, 0), (1, 1, 1)), ((1, 1, 1), (1, 1, 0))])
def test_a_camera_with_no_direction_is_passed_over(own, inherited):
    scene = sc.Scene()
    scene.add(sc.Model(sc.box()))
    scene.add(sc.Node3D(scale=inherited)).add(sc.Camera3D(scale=own))
    assert scene.cull(default_camera(scene, (4, 3)), size=(4, 3)).stats.drawn == 1
    second = scene.add(sc.Camera3D())
    assert default_camera(scene, (4, 3)) is second


def test_the_tour_is_the_same_every_time_and_tries_every_kind_of_lens(grid):
    scene = open_source(str(grid())).scene

    def stops():
        cameras = itertools.islice(tour(scene, (16, 9)), 43)
        return [(each.position, each.rotation, each.fov_y, each.ortho_height, each.far) for each in cameras]

    first = stops()
    assert first == stops()
    positions, rotations, angles, heights, fars = zip(*first, strict=True)
    assert (len(set(positions)), len(set(rotations))) == (15, 43)
    assert min(angles) < 0.2 and max(angles) > 1.5
    assert any(heights) and min(fars) < max(fars) == math.inf


def test_most_of_the_tour_of_the_town_shows_something_and_culls_something(data):
    scene, size = open_source(str(data / "gltf/godot/truck_town/town_model.gltf")).scene, (64, 36)
    frames = [scene.cull(camera, size=size) for camera in itertools.islice(tour(scene, size), 22)]
    with sc.Renderer() as renderer:
        shares = [pictures.covered(renderer.render(frame)).mean() for frame in frames]
    telling = [
        share > 0.1 and frame.stats.culled_frustum > 0 for share, frame in zip(shares, frames, strict=True)
    ]
    assert sum(telling) >= 14

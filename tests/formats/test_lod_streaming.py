"""MSFT_lod from the file to the frame."""

import math

import pytest

import sightcull as sc


@pytest.fixture
def scene():
    with sc.Scene(memory_budget="64MB") as scene:
        yield scene


def statue(gltf, **more):
    """A unit square with 128, 32 and 2 triangles."""
    nodes = [
        gltf.add("nodes", name="statue", mesh=gltf.grid(side, material=gltf.painted(gltf.picture(4 * side))))
        for side in (8, 4, 1)
    ]
    return gltf.levels(*nodes, **more)


def settled_frame(scene, distance):
    camera = scene.add(sc.Camera3D(position=(0.5, 0.5, distance), fov_y=1.0, far=1e5))
    assert scene.wait_for_detail(camera, size=(1280, 720), timeout=30)
    return scene.cull(camera, size=(1280, 720))


def distance_for(coverage):
    radius_on_screen = math.sqrt(coverage * 1280 * 720 / math.pi)
    return math.sqrt(0.5) * 360 / math.tan(0.5) / radius_on_screen


def test_a_file_opens_coarse_and_refines_as_the_camera_nears(gltf, scene):
    statue(gltf)
    (model,) = scene.load(gltf.save()).find_all(sc.Model)
    assert (model.name, len(model.levels), model.level, model.material.texture.size) == (
        "statue",
        3,
        0,
        (4, 4),
    )
    far = settled_frame(scene, 5000).stats
    assert (far.triangles, model.level) == (2, 0)
    near = settled_frame(scene, 1).stats
    assert (near.triangles, model.level, model.material.texture.size) == (128, 2, (32, 32))
    assert near.resident_bytes == far.resident_bytes + model.levels[2].cost


def test_switches_come_at_about_the_authors_coverages(gltf, scene):
    statue(gltf, coverages=[0.2, 0.02, 0.01])
    scene.load(gltf.save())
    coverages = 1e-4, 0.018, 0.022, 0.18, 0.22
    drawn = [settled_frame(scene, distance_for(coverage)).stats.triangles for coverage in coverages]
    assert drawn == [2, 2, 32, 32, 128]


def test_a_model_that_starts_as_nothing_appears(gltf, scene):
    gltf.levels(gltf.add("nodes", mesh=gltf.grid(2)), gltf.add("nodes"))
    scene.load(gltf.save())
    assert [settled_frame(scene, distance).stats.triangles for distance in (5000, 5)] == [0, 8]


def test_an_animated_model_keeps_moving_as_it_refines(gltf, scene):
    gltf.clip(gltf.channel(statue(gltf), values=[(0, 0, 0), (0, 0, -2)]), name="leave")
    root = scene.load(gltf.save())
    root.find_all(sc.Animator)[0].play("leave")
    scene.step(0.25)
    assert settled_frame(scene, 1).stats.triangles == 128
    scene.step(0.25)
    assert root.find("statue").position == pytest.approx((0, 0, -1))

"""Scattering, tours on foot, and what the commands do with occlusion."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from app import rooms
from app.maps import layer, save_map

import sightcull as sc
from sightcull.app.cameras import Tour
from sightcull.app.demos import DEMOS
from sightcull.app.solid.open_space import EYE_HEIGHT, OpenSpace
from sightcull.app.solid.scatter import scatter
from sightcull.app.sources import open_source
from sightcull.assets.partition import Partition
from sightcull.formats.reading import read_document

SMALL = "--size", "64x36"


@pytest.fixture
def filled(monkeypatch):
    monkeypatch.setitem(DEMOS, "rooms", rooms.build)
    return "demo:rooms", "--scatter", 300, *SMALL


def scattered(scene, count, **options):
    return np.array([each.position for each in scatter(scene, count, **options).children])


@pytest.mark.parametrize("camera", [True, False])
def test_scattering_fills_each_room_alike_and_nothing_else(camera):
    places = scattered(rooms.build(camera=camera), 3001)
    assert len(places) == 3001 and rooms.in_the_air(places).all()
    assert np.bincount((places[:, 0] // rooms.WIDTH).astype(int)) == pytest.approx([1000] * 3, rel=0.12)


def test_scattering_is_seeded():
    first, again, other = (scattered(rooms.build(), 9, seed=seed).tolist() for seed in (0, 0, 1))
    assert first == again != other


def test_a_maps_tree_tells_which_rooms_are_open_wherever_the_map_stands(grid):
    scene = rooms.build()
    tree = Partition(np.array([[1.0, 0, 0, -3]]), np.array([[~0, ~1]], np.int32), np.array([False, True]))
    top = scene._plant(replace(read_document(grid()), partition=tree))
    top.position, top.scale, top.visible = (4, 0, 0), 2, False
    assert 9.5 < scattered(scene, 2000)[:, 0].max() < 10


def test_a_tour_of_an_interior_walks_at_eye_height_and_jumps():
    tour = Tour(rooms.build(camera=False), (16, 9))
    eyes = np.array([camera.position for camera in islice(tour, 3 * tour.round)])
    on_foot = rooms.in_the_air(eyes) & np.isclose(eyes[:, 1], EYE_HEIGHT)
    steps = np.linalg.norm(np.diff(eyes, axis=0), axis=1)
    jumps = np.array([tour.ends_a_stop(frame) for frame in range(len(steps))])
    assert on_foot.mean() > 0.8 and ((steps > 0.05) & ~jumps).mean() > 0.6
    assert steps[~jumps].max() < 0.1 and np.median(steps[jumps]) > 4


def test_a_room_far_from_all_cameras_is_left_empty():
    scene = rooms.build()
    for y in (-90, -40):
        scene.add(sc.Model(sc.box((60, 1, 60)), position=(0, y, 0)))
    assert rooms.in_the_air(scattered(scene, 500)).all()


def test_a_tour_starts_some_walks_at_the_scenes_cameras():
    tour = Tour(rooms.build(), (16, 9))
    assert (1, 1.6, 3) in [tuple(camera.position) for camera in islice(tour, 1, tour.round)]


def test_a_ground_with_a_camera_on_it_is_no_interior_but_can_be_filled():
    scene = sc.Scene()
    scene.add(sc.Model(sc.plane(20)))
    scene.add(sc.Camera3D(position=(0, 1.6, 0)))
    assert not OpenSpace(scene).is_interior
    places = scattered(scene, 100)
    assert (places[:, 1] > 0).all() and (abs(places) < 10).all()


def test_a_real_level_with_no_tree_is_toured_from_within(data):
    scene = open_source(str(data / "gltf/godot/zdm2/zdm2.glb")).scene
    scatter(scene, 2000)
    tour = Tour(scene, (160, 90))
    stats = [scene.cull(camera, size=(160, 90)).stats for camera in islice(tour, tour.round)]
    assert np.median([each.culled_occlusion / max(1, each.drawn) for each in stats]) > 1


def test_there_must_be_a_3d_floor_to_scatter_on(sightcull, grid, tmp_path):
    flat = save_map(tmp_path, layer([[1]]), size=(1, 1))
    for source, cause in ((grid(), "no open space"), (flat, "this scene is 2D")):
        outcome = sightcull("verify", source, "--scatter", 5)
        assert outcome.code == 2 and cause in outcome.err


def test_verify_tells_what_occlusion_culled(sightcull, filled):
    result = sightcull("verify", *filled, "--frames", 12, "--json").json
    assert (result["occlusion"], result["differing_pixels"], result["late_pixels"]) == ("cpu", 0, 0)
    assert result["culled_occlusion"] > result["drawn"] / 2
    assert "Occlusion culled" in sightcull("verify", *filled, "--frames", 1).out
    assert "Occlusion" not in sightcull("verify", *filled, "--frames", 1, "--occlusion", "off").out


def test_profile_tells_what_occlusion_saves(sightcull, filled):
    result = sightcull("profile", *filled, "--frames", 1, "--json").json
    assert result["saved"]["occlusion"]["drawn"] == result["culled_occlusion"] > 100
    assert result["occluder_triangles"] > 0 and "occlusion" in result["ms"]
    assert "objects hidden by" in sightcull("profile", *filled, "--frames", 1).out
    without = sightcull("profile", *filled, "--frames", 1, "--occlusion", "off", "--json").json
    assert list(without["saved"]) == ["frustum", "hierarchy"]

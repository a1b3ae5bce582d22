"""Real Quake maps in a scene and on the command line."""

import numpy as np
import pytest

import sightcull as sc


def test_every_map_verifies_with_things_behind_its_walls(sightcull, data):
    maps, occluded = sorted(data.glob("bsp/**/*.bsp")), 0
    for path in maps:
        result = sightcull(
            "verify", path, "--scatter", 200, "--frames", 12, "--size", "160x90", "--json"
        ).json
        assert result["differing_pixels"] == 0, path.name
        occluded += result["culled_occlusion"] > result["drawn"]
    assert occluded >= 4 and len(maps) >= 9


def test_the_gpus_answers_are_right_once_the_camera_rests(sightcull, data):
    options = "--scatter", 500, "--frames", 19, "--size", "160x90", "--occlusion", "gpu", "--json"
    result = sightcull("verify", data / "bsp/openarena-081/aggressor.bsp", *options).json
    assert result["differing_pixels"] == 0
    assert result["culled_occlusion"] > 100


@pytest.mark.filterwarnings("error")
def test_a_map_is_seen_from_its_start_and_its_doors_move(data):
    with sc.Scene() as scene, sc.Renderer() as renderer:
        level = scene.load(data / "bsp/librequake/maps/e1m2.bsp")
        camera = level.find_all(sc.Camera3D)[0]
        assert (level.class_name, camera.class_name) == ("worldspawn", "info_player_start")
        assert scene.pick(camera.position, (0, -1, 0)).distance == pytest.approx(46 / 32, abs=0.6)
        pixels = renderer.render(scene.cull(camera, size=(160, 90)))
        assert len(np.unique(pixels.view(np.uint32))) > 1000

        door = next(each for each in level.children if getattr(each, "class_name", "") == "func_door")
        assert door.properties["model"].startswith("*")
        before = door.children[0].world_position
        door.position += (0, 2, 0)
        assert door.children[0].world_position == before + sc.Vec3(0, 2, 0)


def test_inspect_names_a_maps_format(sightcull, data):
    result = sightcull("inspect", data / "bsp/librequake/maps/lqdm2.bsp", "--json").json
    assert (result["format"], result["triangles"], result["cameras"]) == ("BSP29", 1838, 6)

import importlib.util
import json

import numpy as np
import pytest
from app import pictures
from PIL import Image

import sightcull as sc
from sightcull.app.demos import DEMOS
from sightcull.scene.flat.label import Label

TOWN = "gltf/godot/truck_town/town_model.gltf"


def test_the_town_is_drawn_in_detail_and_verifies(sightcull, data, backend):
    assert sightcull("render", data / TOWN, "-o", "town.png", "--size", "320x180").code == 0
    pixels = pictures.read("town.png").astype(int)
    red, green, blue, _ = pixels.transpose(2, 0, 1)
    assert pictures.color_count(pixels) > 1000
    assert (green > blue + 40).mean() > 0.5, "grass"
    assert ((abs(red - blue) < 12) & (red > 100)).mean() > 0.01, "roads"
    assert (red > green + 10).sum() > 40, "roofs"
    outcome = sightcull("verify", data / TOWN, "--size", "160x90", "--json")
    assert (outcome.code, outcome.json["differing_pixels"]) == (0, 0)
    assert outcome.json["culled"] > outcome.json["drawn"] / 4


def test_every_real_file_shows_something_and_verifies(sightcull, data):
    expected = json.loads((data / "gltf" / "expected.json").read_text())["files"]
    assert len(expected) > 40
    for name, facts in expected.items():
        if "EXT_meshopt_compression" in facts["extensions"] and not importlib.util.find_spec("meshoptimizer"):
            continue
        path = data / "gltf" / name
        assert sightcull("render", path, "-o", "out.png", "--size", "96x54").code == 0, name
        has_geometry = facts["from_json"]["mesh_instances"] > 0
        assert (pictures.covered(pictures.read("out.png")).sum() > 15) == has_geometry, name
        outcome = sightcull("verify", path, "--frames", 4, "--size", "48x27", "--json")
        assert (outcome.code, outcome.json["differing_pixels"]) == (0, 0), name


def test_the_field_has_100_000_objects_of_which_1_000_move():
    scene = DEMOS["field"]()
    (camera,) = scene.root.find_all(sc.Camera3D)
    objects = scene.cull(camera, culling=sc.Culling.OFF).visible
    before = np.array(objects.positions)
    scene.step(1 / 60)
    assert len(objects) == 100_000
    assert (objects.positions != before).any(axis=1).sum() == 1_000
    assert 2_000 < scene.cull(camera).stats.drawn < 8_000


def test_inspect_describes_the_field_with_the_keys_of_a_file(sightcull, grid):
    result = sightcull("inspect", "demo:field", "--json").json
    assert list(result) == list(sightcull("inspect", grid(), "--json").json)
    assert (result["format"], result["models"], result["meshes"], result["cameras"]) == (
        "demo",
        100_000,
        6,
        1,
    )
    np.testing.assert_allclose(np.array(result["bounds"])[:, ::2], [(-700, -700), (700, 700)], atol=15)


@pytest.mark.parametrize(
    "name",
    [
        "tiled-examples/desert.tmx",
        "tiled-examples/hexagonal-mini.tmx",
        "tiled-examples/sticker-knight/ui/title.json",
        "pytiled_parser/test_data/layer_tests/infinite_map/map.tmx",
        "pytiled_parser/test_data/map_tests/no_layers/map.json",
        "pytiled_parser/test_data/world_tests/both/world.world",
    ],
)
def test_a_real_map_is_drawn_as_tiled_draws_it_and_verifies(sightcull, data, name):
    path = data / "tiled" / name
    assert sightcull("render", path, "-o", "out.png").code == 0
    with Image.open(data / "tiled" / "reference" / f"{name}.png") as theirs, Image.open("out.png") as ours:
        one, other = (np.asarray(each.convert("RGBA").convert("RGBa"), int) for each in (ours, theirs))
    assert one.shape == other.shape
    assert abs(one - other).max() <= 2
    outcome = sightcull("verify", path, "--size", "97x54", "--json")
    assert (outcome.code, outcome.json["differing_pixels"]) == (0, 0)


def test_the_island_has_300_000_sprites_of_which_4_000_move():
    scene = DEMOS["sprites"]()
    (camera,) = scene.root.find_all(sc.Camera2D)
    sprites = scene.root.find_all(sc.Sprite)
    places, frames = np.array(sprites.positions), np.array(sprites.frames)
    scene.step(0.2)
    assert len(sprites) == 300_000
    assert (sprites.positions != places).any(axis=1).sum() == 4_000
    assert (sprites.frames != frames).sum() == 4_250
    frame = scene.cull(camera)
    assert 1_000 < frame.stats.drawn < 2_000
    assert {"ground", "fir", "oak", "bush", "house", "mill", "sheep", "duck", "cloud"} <= {
        node.name for node in frame.visible
    }
    standing = [node.position.y for node in frame.visible if node.parent.name == "land" and not node.z_index]
    assert standing == sorted(standing)
    assert isinstance(frame.visible[-1], Label)
    scene.validate()


def test_inspect_describes_the_island_with_the_keys_of_a_map(sightcull, data):
    result = sightcull("inspect", "demo:sprites", "--json").json
    assert list(result) == list(sightcull("inspect", data / "tiled/tiled-examples/desert.tmx", "--json").json)
    assert (result["format"], result["sprites"], result["labels"], result["textures"]) == (
        "demo",
        300_000,
        1,
        2,
    )
    assert result["tile_layers"] == [{"name": "ground", "tiles": 512**2}]
    assert result["triangles"] == 2 * (300_000 + 512**2)
    np.testing.assert_allclose(result["bounds"], [(-8192, -8192), (8192, 8192)], atol=170)

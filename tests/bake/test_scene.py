import itertools
import json
import re

import numpy as np
import pytest
from bake.samples import contents_of, names_in, noise, save, scene_of, sheet
from formats.builder import Builder

import sightcull as sc
from sightcull.assets.content import content_of
from sightcull.formats.level_files import read_level_file


@pytest.fixture
def ball(tmp_path):
    return save(tmp_path / "ball.glb", sc.sphere(segments=32), sc.Material(texture=sc.Texture(noise(256))))


def boxes_in(folder):
    return [
        np.add([model["boundingBox"]["min"], model["boundingBox"]["max"]], model.get("translation", 0))
        for model in scene_of(folder)["models"]
    ]


def test_the_scene_is_valid_for_voyager(bake, tmp_path, out, ball, data):
    import jsonschema
    from referencing import Registry, Resource

    bake(ball, save(tmp_path / "points.glb", sc.Mesh(np.eye(3), mode="points")))
    files = (data / "svx/voyager/schema/json").glob("*.json")
    schemas = {path.name: json.loads(path.read_text()) for path in files}
    registry = Registry().with_resources(
        (each["$id"], Resource.from_contents(each)) for each in schemas.values()
    )
    validator = jsonschema.Draft7Validator(schemas["document.schema.json"], registry=registry)
    document = scene_of(out)
    validator.validate(document)
    document["models"][0]["derivatives"][0]["assets"][0]["numFaces"] = 0
    assert not validator.is_valid(document)


def test_each_asset_tells_the_truth_about_its_file(bake, out, ball):
    bake(ball)
    [model] = scene_of(out)["models"]
    assert "translation" not in model
    assert [each["quality"] for each in model["derivatives"]] == ["Thumb", "Low", "Medium", "High"]
    for [asset] in (each["assets"] for each in model["derivatives"]):
        content = content_of(read_level_file(out / asset["uri"]))
        [(mesh, material)] = content.parts
        assert asset["byteSize"] == (out / asset["uri"]).stat().st_size
        assert (asset["numFaces"], asset["imageSize"]) == (content.triangles, material.texture.size[0])
        assert asset["sightcull"].keys() == {"version", "error", "texelSize", "residentBytes"}
        assert (asset["sightcull"]["version"], asset["sightcull"]["residentBytes"]) == (1, content.cost)
        sag = 0.5 - np.linalg.norm(mesh.positions[mesh.indices].mean(axis=1), axis=1).min()
        assert asset["sightcull"]["error"] == pytest.approx(sag, abs=0.006)


def refined(path):
    """The model's level from afar and from near."""
    with sc.Scene(memory_budget="64MB") as scene:
        [model] = scene.load(path).find_all(sc.Model)
        levels = []
        for distance in (900, 1.5):
            camera = scene.add(sc.Camera3D(position=(0, 0, distance), far=2000))
            assert scene.wait_for_detail(camera, timeout=30)
            levels.append(model.level)
        return model.levels, levels


def test_a_baked_scene_loads_back_and_refines(bake, ball):
    report = bake(ball)
    levels, seen = refined(report.scene)
    assert seen == [0, 3]
    baked = [(each.resident_bytes, each.error, each.texel_size) for each in report.models[0].levels]
    assert [(each.cost, each.error, each.texel_size) for each in levels] == baked


def test_equal_levels_do_not_hold_back_a_finer_one(bake, tmp_path):
    report = bake(save(tmp_path / "a.glb", sc.sphere(segments=24)), triangles=(100, 100, 100, 1000))
    assert len({level.error for level in report.models[0].levels[:3]}) == 1
    levels, seen = refined(report.scene)
    assert seen[-1] == len(levels) - 1 and levels[-1].error == 0


VERSION_1 = """{
 "asset": {"type": "application/si-dpo-3d.document+json", "version": "1.0", "generator": "sightcull"},
 "scene": 0, "scenes": [{"name": "Scene", "units": "m", "nodes": [0]}], "nodes": [{"name": "a", "model": 0}],
 "models": [{"units": "m", "boundingBox": {"min": [-0.5, -0.5, -0.5], "max": [0.5, 0.5, 0.5]},
 "derivatives": [
  {"usage": "Web3D", "quality": "Thumb", "assets": [{"uri": "a-thumb.glb", "type": "Model", "byteSize": 1700,
   "numFaces": 12, "sightcull": {"version": 1, "error": 0.25, "texelSize": 0.5, "residentBytes": 1752}}]},
  {"usage": "Web3D", "quality": "High", "assets": [{"uri": "a-high.glb", "type": "Model", "byteSize": 1700,
   "numFaces": 12, "sightcull": {"version": 1, "error": 0.0, "texelSize": 0.125, "residentBytes": 9000}}]}]}]
}"""


def test_a_document_of_version_1_opens(tmp_path):
    save(tmp_path / "a-thumb.glb"), save(tmp_path / "a-high.glb")
    (tmp_path / "scene.svx.json").write_text(VERSION_1)
    [model] = sc.Scene().load(tmp_path / "scene.svx.json").find_all(sc.Model)
    found = [(level.cost, level.error, level.texel_size) for level in model.levels]
    assert found == [(1752, 0.25, 0.5), (9000, 0, 0.125)]


def test_models_stand_apart_on_one_floor_beside_tiles_that_stay(bake, tmp_path, out):
    bake(*(save(tmp_path / f"tile{x}.glb", sheet(1, x=x)) for x in (0, 1)), keep_coordinates=True)
    bake(*(save(tmp_path / f"{size}.glb", sc.box((size, 2, 9 - size))) for size in range(1, 6)))
    boxes = boxes_in(out)
    assert [box.tolist() for box in boxes[:2]] == [[[0, 0, 0], [1, 1, 0]], [[1, 0, 0], [2, 1, 0]]]
    assert {box[0, 1] for box in boxes} == {0}
    for first, second in itertools.combinations(boxes[1:], 2):
        assert (first[1] < second[0]).any() or (second[1] < first[0]).any()


def test_a_model_far_from_the_origin_keeps_its_shape_and_place(bake, tmp_path, out):
    gltf, place = Builder(tmp_path), [4e7 + 0.125, 0, -3e7]
    gltf.add("nodes", mesh=gltf.mesh(), translation=place)
    bake(gltf.save(name="far.glb"))
    assert boxes_in(out)[0].tolist() == [place, [4e7 + 1.125, 1, -3e7]]


def test_names_neither_collide_nor_need_escapes(bake, tmp_path, out):
    stems = ["a/Vase", "b/Vase", "c/vase", "壺", "ваза", "Café #1 50%?"]
    report = bake(*(save(tmp_path / f"{stem}.glb") for stem in stems))
    files = [level.file for model in report.models for level in model.levels]
    assert len({file.lower() for file in files}) == 24
    assert all(re.fullmatch(r"[\w-]+\.glb", file, re.ASCII) and file in contents_of(out) for file in files)
    assert names_in(out) == [stem.split("/")[-1] for stem in stems]


def test_what_flattening_loses_is_told(bake, data):
    [model] = bake(data / "gltf/khronos/RiggedSimple/glTF-Binary/RiggedSimple.glb").models
    assert model.warnings == ("its levels are rigid meshes, so these are left out: skins, animations",)


def test_a_real_scan_meets_its_limits_in_spite_of_its_seams(bake, data):
    [model] = bake(data / "svx/sea_turtle/sea_turtle-20k-thumb.glb").models
    thumb, *_, high = model.levels
    assert model.warnings == ()
    assert thumb.triangles <= 2000 and high.triangles == 20_000
    assert 0.001 < thumb.error < 0.02  # it is half a metre long
    assert 200 * thumb.resident_bytes < 80e6
    errors = [np.hypot(level.error, level.texel_size) for level in model.levels]
    assert all(coarse > fine for coarse, fine in itertools.pairwise(errors))

import json
from dataclasses import replace

import numpy as np
import pytest
from formats.soundness import assert_sound

from sightcull.assets.summary import summarize
from sightcull.formats.reading import read_document

# Collection cannot see the `data` fixture, so the cases are the folders, and a test keeps this list whole.
KHRONOS = """
    AlphaBlendModeTest AnimatedMorphCube Box BoxAnimated BoxInterleaved BoxVertexColors Cameras CesiumMan Duck
    EmissiveStrengthTest Fox InterpolationTest LightsPunctualLamp MeshPrimitiveModes MorphStressTest
    MetalRoughSpheresNoTextures MultiUVTest MultipleScenes NegativeScaleTest NormalTangentTest OrientationTest
    RiggedSimple SimpleInstancing SimpleMorph SimpleSkin SimpleSparseAccessor TextureSettingsTest
    TextureTransformTest TriangleWithoutIndices UnlitTest
"""
GODOT = "occlusion_room robot_player sketchfab_lamp truck_town vehicles zdm2"
FOLDERS = [
    *(f"khronos/{name}/" for name in [*KHRONOS.split(), "Box With Spaces"]),
    *(f"godot/{name}/" for name in GODOT.split()),
    "cesium-native/",
    "ecorpus/",
    "trimesh/",
]


@pytest.fixture(scope="module")
def expected(data):
    return json.loads((data / "gltf" / "expected.json").read_text())["files"]


def test_every_real_file_is_covered(data, expected):
    found = {path.relative_to(data / "gltf").as_posix() for path in data.glob("gltf/**/*.gl[tb]*")}
    assert found == set(expected)
    assert [name for name in found if not name.startswith(tuple(FOLDERS))] == []


@pytest.mark.parametrize("folder", FOLDERS)
def test_real_files_agree_with_other_readers(data, expected, folder):
    files = {name: facts for name, facts in expected.items() if name.startswith(folder)}
    assert files
    for name, facts in files.items():
        if "EXT_meshopt_compression" in facts["extensions"]:
            pytest.importorskip("meshoptimizer")
        document = read_document(data / "gltf" / name)
        summary = summarize(replace(document, skins={}, morph_weights={}))  # as the other readers see it
        from_json, trimesh = facts["from_json"], facts["trimesh"]
        assert_sound(document)
        assert document.format == name.rpartition(".")[2]
        assert summary.triangles == from_json["triangles"], name
        primitives = primitives_of_each_instance(data / "gltf" / name)
        assert (len(primitives), sum(primitives)) == (from_json["mesh_instances"], summary.models), name
        if trimesh.get("triangles_ok"):
            assert summary.triangles == trimesh["triangles"], name
        if not summary.models:
            assert summary.bounds is None
        elif trimesh.get("bounds_ok"):
            np.testing.assert_allclose(summary.bounds, trimesh["bounds"], rtol=1e-6, atol=2e-6, err_msg=name)
        elif from_json.get("enclosing_box"):  # none of these is turned off its axes, so the box is tight
            np.testing.assert_allclose(summary.bounds, from_json["enclosing_box"], atol=1e-4, err_msg=name)


def primitives_of_each_instance(path):
    """From the JSON alone, since the expected count is of meshes and a model is one primitive."""
    content = path.read_bytes()
    tree = json.loads(
        content[20:][: int.from_bytes(content[12:16], "little")] if path.suffix == ".glb" else content
    )
    counts, waiting = [], tree["scenes"][tree.get("scene", 0)]["nodes"]
    while waiting:
        node = tree["nodes"][waiting.pop()]
        waiting += node.get("children", [])
        if "mesh" in node:
            instancing = node.get("extensions", {}).get("EXT_mesh_gpu_instancing")
            copies = tree["accessors"][instancing["attributes"]["TRANSLATION"]]["count"] if instancing else 1
            counts += [len(tree["meshes"][node["mesh"]]["primitives"])] * copies
    return counts


@pytest.mark.parametrize(
    "name",
    [
        "khronos/Duck/glTF-Draco/Duck.gltf",
        "khronos/Duck/glTF-Quantized/Duck.gltf",
        "cesium-native/DucksMeshopt/Duck-vp-12-vt-12-vn-12.glb",
    ],
)
def test_compressed_ducks_have_the_normals_and_uvs_of_the_plain_one(data, name):
    if "Meshopt" in name:
        pytest.importorskip("meshoptimizer")

    def sorted_corner_values(name):
        ((mesh, material),) = read_document(data / "gltf" / name).models
        uv_matrix = np.reshape(material.texture._uv_matrix, (2, 3))
        uvs = mesh.uvs @ uv_matrix[:, :2].T + uv_matrix[:, 2]
        return np.sort(np.column_stack([mesh.normals, uvs])[mesh.indices.ravel()], axis=0)

    plain = sorted_corner_values("khronos/Duck/glTF-Binary/Duck.glb")
    np.testing.assert_allclose(sorted_corner_values(name), plain, atol=0.02)


@pytest.mark.parametrize(
    ("name", "skins", "targets", "durations"),
    [
        ("Fox/glTF-Binary/Fox.glb", 1, 0, {"Survey": 3.417, "Walk": 0.708, "Run": 1.158}),
        ("CesiumMan/glTF-Draco/CesiumMan.gltf", 1, 0, {"animation_0": 2}),
        ("SimpleMorph/glTF-Embedded/SimpleMorph.gltf", 0, 2, {"animation_0": 4}),
    ],
)
def test_real_files_have_their_skins_targets_and_clips(data, name, skins, targets, durations):
    document = read_document(data / "gltf/khronos" / name)
    summary = summarize(document)
    assert (summary.skins, summary.morph_targets, document.warnings) == (skins, targets, [])
    assert {clip["name"]: round(clip["duration"], 3) for clip in summary.clips} == durations


def test_the_real_lamp_has_its_five_lights(data):
    document = read_document(data / "gltf/khronos/LightsPunctualLamp/glTF/LightsPunctualLamp.gltf")
    lights = [light.settings for light in document.lights.values()]
    assert sorted(light.intensity for light in lights) == [1.5, 15, 80, 80, 180]
    assert {(light.kind, light.range) for light in lights} == {("point", np.inf)}
    assert summarize(document).lights == 5


def test_a_fox_skinned_at_rest_is_the_stored_fox(data):
    document = read_document(data / "gltf/khronos/Fox/glTF-Binary/Fox.glb")
    np.testing.assert_allclose(summarize(document).bounds, document.models[0][0].bounds, atol=1e-3)


def test_the_draco_man_follows_the_joints_of_the_plain_one(data):
    def weighted_centres(name):
        """Of what each joint pulls, which is the same in any order of the vertices."""
        ((mesh, _),) = read_document(data / "gltf/khronos/CesiumMan" / name).models
        corners = mesh.indices.ravel()
        joints, weights = (table[corners] for table in mesh._influences)
        pull = np.array([(weights * (joints == joint)).sum(axis=1) for joint in range(19)])
        return pull @ mesh.positions[corners] / pull.sum(axis=1, keepdims=True)

    plain = weighted_centres("glTF-Binary/CesiumMan.glb")
    np.testing.assert_allclose(weighted_centres("glTF-Draco/CesiumMan.gltf"), plain, atol=0.005)


def test_the_quantized_cube_morphs_like_the_plain_one(data):
    def bounds_of_each_target(name):
        document = read_document(data / "gltf/khronos/AnimatedMorphCube" / name)
        (node,) = document.morph_weights
        return [summarize(replace(document, morph_weights={node: 3 * row})).bounds for row in np.eye(2)]

    plain = bounds_of_each_target("glTF-Binary/AnimatedMorphCube.glb")
    assert not np.allclose(*plain, atol=0.1)
    np.testing.assert_allclose(
        bounds_of_each_target("glTF-Quantized/AnimatedMorphCube.gltf"), plain, atol=0.01
    )

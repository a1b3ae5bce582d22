import json

import numpy as np
import pytest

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
        summary = summarize(document)
        from_json, trimesh = facts["from_json"], facts["trimesh"]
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

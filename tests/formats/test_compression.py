import sys

import numpy as np
import pytest
from formats.builder import SQUARE, TRIANGLE, data_uri
from formats.compressing import SQUARE_FACES, draco_bytes, draco_model, meshopt_view, position_id
from numpy.testing import assert_allclose, assert_array_equal

from sightcull.errors import MissingExtraError


@pytest.fixture
def meshoptimizer():
    return pytest.importorskip("meshoptimizer")


@pytest.fixture
def no_meshoptimizer(monkeypatch):
    monkeypatch.setitem(sys.modules, "meshoptimizer", None)


@pytest.mark.parametrize("options", [{}, {"preserve_order": True}, {"create_metadata": True}])
@pytest.mark.parametrize("mode", [4, 5])
def test_draco_meshes_are_decoded(gltf, options, mode):
    draco_model(gltf, draco_bytes(**options), mode=mode)
    mesh = gltf.read_mesh()
    centres = mesh.positions[mesh.indices].sum(axis=1).round(2).tolist()
    assert sorted(centres) == [[1, 1, 0], [2, 2, 0]]


def test_draco_point_clouds_are_decoded(gltf):
    draco_model(gltf, draco_bytes(faces=None), mode=0)
    assert sorted(map(tuple, gltf.read_mesh().positions.round(2).tolist())) == sorted(SQUARE)


def test_draco_attributes_are_found_by_id_and_scaled_by_their_accessor(gltf):
    uvs = np.array(SQUARE, "u2")[:, :2] * 65535
    content = draco_bytes(generic_attributes={7: uvs, 8: uvs // 5}, preserve_order=True)
    accessor = gltf.declare(4, "VEC2", "u2", normalized=True)
    accessors = {"TEXCOORD_0": accessor, "TEXCOORD_1": accessor, "NORMAL": [(0, 0, 1)] * 4}
    draco_model(
        gltf, content, accessors, {"POSITION": position_id(content), "TEXCOORD_0": 8, "TEXCOORD_1": 7}
    )
    mesh = gltf.read_mesh()
    assert_allclose(mesh.uvs, mesh.positions[:, :2] / 5, atol=1e-3)
    assert_allclose(mesh.uvs2, mesh.positions[:, :2], atol=1e-3)
    assert_array_equal(mesh.normals, [(0, 0, 1)] * 4)


def test_named_draco_attributes_are_passed_over(gltf):
    content = draco_bytes(generic_attributes={"heat": np.ones((4, 1), "f4")})
    draco_model(gltf, content, ids={"POSITION": position_id(content)})
    assert gltf.read_mesh().triangle_count == 2


@pytest.mark.parametrize(
    ("content", "more", "words"),
    [
        (draco_bytes()[:30], {}, "Draco data is damaged"),
        (draco_bytes()[:8], {}, "cut short"),
        (b"something else", {}, "does not hold Draco data"),
        (b"DRACO\1" + draco_bytes()[6:], {}, "Draco version 1.2"),
        (draco_bytes(), {"ids": {"POSITION": 5}}, "no attribute 5"),
        (draco_bytes(), {"mode": 1}, "does not fit mode 1"),
        (draco_bytes(faces=None), {}, "does not fit mode 4"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_draco_data_is_refused(gltf, refused, content, more, words):
    draco_model(gltf, content, **more)
    refused("meshes[0].primitives[0]", words)


def packed_accessor(gltf, meshoptimizer, stored, dtype, filter="NONE", **more):
    stride = stored[0].nbytes
    view = meshopt_view(
        gltf, meshoptimizer.encode_vertex_buffer(stored), len(stored), stride, filter=filter, **more
    )
    return gltf.declare(
        len(stored), f"VEC{stored.shape[1]}", dtype, bufferView=view, normalized=dtype != "f4"
    )


@pytest.mark.parametrize(("extension", "version"), [("EXT", 0), ("KHR", 1)])
@pytest.mark.parametrize(("mode", "dtype"), [("TRIANGLES", "u2"), ("TRIANGLES", "u4"), ("INDICES", "u2")])
def test_meshopt_vertices_and_indices_are_decoded(gltf, meshoptimizer, extension, version, mode, dtype):
    extension += "_meshopt_compression"
    gltf.require(extension)
    meshoptimizer.encode_vertex_version(version)
    positions = packed_accessor(gltf, meshoptimizer, np.array(SQUARE, "f4"), "f4", extension=extension)
    encode = meshoptimizer.encode_index_buffer if mode == "TRIANGLES" else meshoptimizer.encode_index_sequence
    view = meshopt_view(
        gltf, encode(np.array(SQUARE_FACES, "u4").ravel()), 6, int(dtype[1]), extension, mode=mode
    )
    gltf.model(positions, indices=gltf.declare(6, "SCALAR", dtype, bufferView=view))
    mesh = gltf.read_mesh()
    assert_array_equal(mesh.positions, SQUARE)
    assert_array_equal(mesh.indices, SQUARE_FACES)


def test_the_exponential_filter_gives_floats(gltf, meshoptimizer):
    mantissa_and_exponent = np.array([[3 | 0xFF << 24, 5 | 2 << 24, 0xFFFFFF]], "u4")
    gltf.model(packed_accessor(gltf, meshoptimizer, mantissa_and_exponent, "f4", "EXPONENTIAL"), mode=0)
    assert gltf.read_mesh().positions.tolist() == [[1.5, 20, -1]]


def test_the_octahedral_filter_gives_directions(gltf, meshoptimizer):
    stored = np.array([(127, 0, 127, 127), (0, 0, 127, -127), (127, 127, 127, 127)], "i1")
    gltf.model(
        NORMAL=[(0, 1, 0)] * 3, TANGENT=packed_accessor(gltf, meshoptimizer, stored, "i1", "OCTAHEDRAL")
    )
    assert_allclose(gltf.read_mesh().tangents, [(1, 0, 0, 1), (0, 0, 1, -1), (0, 0, -1, 1)], atol=0.01)


def test_the_quaternion_filter_gives_rotations(gltf, meshoptimizer):
    stored = np.array([(0, 0, 0, 32764 | 1), (32767, 0, 0, 32764 | 3)], "i2")
    gltf.instances(
        gltf.mesh(), {"ROTATION": packed_accessor(gltf, meshoptimizer, stored, "i2", "QUATERNION")}
    )
    assert_allclose(gltf.read().rotations[2:], [(0, 1, 0, 0), (0.5**0.5, 0, 0, 0.5**0.5)], atol=1e-4)


@pytest.mark.parametrize("dtype", ["u1", "u2"])
def test_the_colour_filter_gives_rgba(gltf, meshoptimizer, dtype):
    # With 4 bits, white is 15 and alpha's three bits sit below an 8. Red is 14/15, which is 0.970 in sRGB.
    stored = np.array([(15, 0, 0, 8 | 7), (0, 0, 0, 8 | 2), (7, 7, 0, 8), (7, -7, 0, 8)]).astype(dtype)
    gltf.model(SQUARE, mode=0, COLOR_0=packed_accessor(gltf, meshoptimizer, stored, dtype, "COLOR"))
    wanted = [(1, 1, 1, 1), (0, 0, 0, 4 / 15), (0.970, 0.713, 0, 0), (0, 0.713, 0.970, 0)]
    assert_allclose(gltf.read_mesh().colors, wanted, atol=2e-3)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"byteLength": 5}, "cannot be decoded"),
        ({"count": 4}, "not byteLength 36"),
        ({"count": 6, "byteStride": 6}, "cannot have stride 6"),
        ({"filter": "QUATERNION"}, "cannot have stride 12"),
        ({"byteOffset": 1000}, "buffers[0] has"),
    ],
)
def test_bad_meshopt_data_is_refused(gltf, refused, meshoptimizer, change, words):
    gltf.model(packed_accessor(gltf, meshoptimizer, np.array(TRIANGLE, "f4"), "f4"))
    gltf.json["bufferViews"][0]["extensions"]["EXT_meshopt_compression"] |= change
    refused("bufferViews[0]", words)


@pytest.mark.usefixtures("no_meshoptimizer")
@pytest.mark.parametrize("fallback", [None, "left behind.bin"])
def test_without_the_extra_the_error_says_what_to_install(gltf, refused, fallback):
    gltf.model(gltf.declare(3, bufferView=meshopt_view(gltf, b"packed", 3, 12, fallback=fallback)))
    refused("bufferViews[0]", 'pip install "sightcull[meshopt]"', error=MissingExtraError)


@pytest.mark.usefixtures("no_meshoptimizer")
def test_without_the_extra_a_real_fallback_is_used(gltf):
    fallback = data_uri(np.array(TRIANGLE, "f4").tobytes())
    gltf.model(gltf.declare(3, bufferView=meshopt_view(gltf, b"packed", 3, 12, fallback=fallback)))
    assert_array_equal(gltf.read_mesh().positions, TRIANGLE)

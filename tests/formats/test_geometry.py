import numpy as np
import pytest
from formats.builder import SQUARE, TRIANGLE
from numpy.testing import assert_allclose, assert_array_equal

UP = (0, 0, 1)


@pytest.mark.parametrize(
    ("mode", "indices", "kind", "elements"),
    [
        (0, [3, 2, 1, 0], "points", [[3], [2], [1], [0]]),
        (1, [0, 1, 2, 3], "lines", [[0, 1], [2, 3]]),
        (2, [0, 1, 3, 2], "lines", [[0, 1], [1, 3], [3, 2], [2, 0]]),
        (3, [0, 1, 3, 2], "lines", [[0, 1], [1, 3], [3, 2]]),
        (4, [0, 1, 2, 2, 1, 3], "triangles", [[0, 1, 2], [2, 1, 3]]),
        (5, [0, 1, 2, 3, 0], "triangles", [[0, 1, 2], [1, 3, 2], [2, 3, 0]]),
        (5, None, "triangles", [[0, 1, 2], [1, 3, 2]]),
        (6, [1, 3, 2, 0], "triangles", [[1, 3, 2], [1, 2, 0]]),
    ],
)
def test_every_mode_becomes_a_list_with_its_winding_kept(gltf, mode, indices, kind, elements):
    gltf.model(SQUARE, indices=indices, mode=mode)
    mesh = gltf.read_mesh()
    assert (mesh.mode, mesh.indices.tolist()) == (kind, elements)


@pytest.mark.parametrize("dtype", ["u1", "u2", "u4"])
def test_indices_of_every_size_are_read(gltf, dtype):
    gltf.model(indices=gltf.accessor([2, 0, 1], dtype))
    assert gltf.read_mesh().indices.tolist() == [[2, 0, 1]]


def test_interleaved_attributes_are_told_apart(gltf):
    rows = np.column_stack([TRIANGLE, [(0.25, 0.5), (0.75, 1), (2, 3)]]).astype("f4")
    view = gltf.view(rows.tobytes(), byteStride=20)
    uvs = gltf.declare(3, "VEC2", bufferView=view, byteOffset=12)
    gltf.model(gltf.declare(3, bufferView=view), TEXCOORD_0=uvs)
    mesh = gltf.read_mesh()
    assert_array_equal(mesh.positions, TRIANGLE)
    assert_array_equal(mesh.uvs, rows[:, 3:])


@pytest.mark.parametrize(
    ("dtype", "normalized", "stored", "wanted"),
    [
        ("i1", True, (-128, -127, 127), (-1, -1, 1)),
        ("u1", True, (0, 51, 255), (0, 0.2, 1)),
        ("i2", True, (-32768, 0, 32767), (-1, 0, 1)),
        ("u2", True, (0, 13107, 65535), (0, 0.2, 1)),
        ("i2", False, (-300, 0, 7), (-300, 0, 7)),
    ],
)
def test_quantised_positions_get_their_values(gltf, dtype, normalized, stored, wanted):
    gltf.require("KHR_mesh_quantization")
    gltf.model(gltf.accessor([stored], dtype, normalized=normalized), mode=0)
    assert_allclose(gltf.read_mesh().positions, [wanted], rtol=1e-6)


def sparse(gltf, rows, values):
    return {
        "count": len(rows),
        "indices": {"bufferView": gltf.view(bytes(rows)), "componentType": 5121},
        "values": {"bufferView": gltf.view(np.array(values, "f4").tobytes())},
    }


def test_sparse_values_replace_stored_ones_only_in_their_own_accessor(gltf):
    plain = gltf.accessor(TRIANGLE)
    gltf.model(gltf.declare(3, bufferView=0, sparse=sparse(gltf, [1], [(7, 8, 9)])))
    gltf.model(plain)
    (changed, _), (unchanged, _) = gltf.read().models
    assert_array_equal(changed.positions, [(0, 0, 0), (7, 8, 9), (0, 1, 0)])
    assert_array_equal(unchanged.positions, TRIANGLE)


def test_an_accessor_without_a_view_is_zeros(gltf):
    positions = gltf.declare(3, sparse=sparse(gltf, [1, 2], TRIANGLE[1:]))
    gltf.model(positions, TEXCOORD_0=gltf.declare(3, "VEC2"))
    mesh = gltf.read_mesh()
    assert_array_equal(mesh.positions, TRIANGLE)
    assert_array_equal(mesh.uvs, np.zeros((3, 2)))


@pytest.mark.parametrize(
    ("rows", "words"), [([3], "sparse.indices: index 3 is out of range"), ([0, 1, 2, 2], "count is 4")]
)
def test_sparse_values_must_fit_their_accessor(gltf, refused, rows, words):
    gltf.model(gltf.declare(3, sparse=sparse(gltf, rows, [UP] * len(rows))))
    refused("accessors[0].sparse", words)


def test_vertex_colours_become_srgb_and_alpha_stays_linear(gltf):
    gltf.model(COLOR_0=[(0.214041, 0, 1.01, 0.5)] * 3)
    assert_allclose(gltf.read_mesh().colors[0], (0.5, 0, 1, 0.5), atol=1e-5)


@pytest.mark.parametrize("normalized", [True, False])
def test_byte_colours_are_fractions_whatever_the_flag_says(gltf, normalized):
    gltf.model(COLOR_0=gltf.accessor([(255, 0, 55)] * 3, "u1", normalized=normalized))
    assert_allclose(gltf.read_mesh().colors[0], (1, 0, 0.502, 1), atol=1e-3)


def test_normals_and_tangents_get_unit_length(gltf):
    gltf.model(NORMAL=[(0, 3, 4)] * 3, TANGENT=[(2, 0, 0, 1), (2, 0, 0, -0.99), (2, 0, 0, 1)])
    mesh = gltf.read_mesh()
    assert_allclose(mesh.normals, [(0, 0.6, 0.8)] * 3)
    assert_array_equal(mesh.tangents, [(1, 0, 0, 1), (1, 0, 0, -1), (1, 0, 0, 1)])


def test_bad_normals_are_rebuilt_and_good_ones_kept(gltf):
    gltf.model(NORMAL=[(0, 0, 0), (np.nan, 0, 0), (1, 0, 0)])
    document = gltf.read()
    assert_array_equal(document.models[0][0].normals, [UP, UP, (1, 0, 0)])
    assert "NORMAL" in document.warnings[0]


@pytest.mark.parametrize(
    ("attributes", "dropped"),
    [
        ({"NORMAL": [(0, 0, 0)] * 3}, "normals"),
        ({"NORMAL": [UP] * 3, "TANGENT": [(1, 0, 0, 1), (np.inf, 0, 0, 1), (0, 0, 0, 1)]}, "tangents"),
    ],
)
def test_unusable_directions_are_left_out_with_a_warning(gltf, attributes, dropped):
    gltf.model(**attributes)
    document = gltf.read()
    assert getattr(document.models[0][0], dropped) is None
    assert dropped in document.warnings[0]


def test_primitives_that_share_a_large_array_keep_only_their_own_vertices(gltf):
    points = np.arange(300).reshape(100, 3)
    positions, uvs = gltf.accessor(points), gltf.accessor(points[:, :2])
    gltf.model(positions, TEXCOORD_0=uvs, indices=[90, 7, 40])
    mesh = gltf.read_mesh()
    assert len(mesh.positions) == 3
    assert_array_equal(mesh.positions[mesh.indices[0]], points[[90, 7, 40]])
    assert_array_equal(mesh.uvs, mesh.positions[:, :2])


def test_primitives_with_nothing_to_draw_are_left_out_with_one_warning(gltf):
    empty = [
        {"attributes": {}},
        gltf.primitive(TRIANGLE[:2], mode=5),
        gltf.primitive(gltf.declare(0), mode=6),
    ]
    gltf.add("nodes", mesh=gltf.mesh(*empty, gltf.primitive()))
    document = gltf.read()
    assert document.model_of.tolist() == [-1, 0]
    assert document.warnings == ["meshes[0].primitives[0] and 2 more: it has nothing to draw and is left out"]


@pytest.mark.parametrize(
    ("primitive", "words"),
    [
        ({"indices": [0, 1, 3]}, ["accessors[1]", "index 3 is out of range for 3 vertices"]),
        ({"indices": [0, 1, 2, 0]}, ["meshes[0].primitives[0]", "multiple of 3"]),
        ({"mode": 1}, ["meshes[0].primitives[0]", "multiple of 2"]),
        ({"mode": 7}, ["meshes[0].primitives[0].mode"]),
        ({"NORMAL": [UP] * 2}, ["accessors[1]", "2 elements, but POSITION has 3"]),
        ({"NORMAL": [(0, 1)] * 3}, ["NORMAL", "must be VEC3, not VEC2"]),
        ({"POSITION": [UP, UP, (0, np.nan, 0)]}, ["accessors[0]", "POSITION", "nan"]),
        ({"TEXCOORD_0": [(0, np.inf)] * 3}, ["accessors[1]", "inf"]),
        ({"COLOR_0": [(0, np.nan, 0)] * 3}, ["accessors[1]", "nan"]),
    ],
)
def test_inconsistent_primitives_are_refused(gltf, refused, primitive, words):
    gltf.model(**primitive)
    refused(*words)


def test_float_indices_are_refused(gltf, refused):
    gltf.model(indices=gltf.accessor([0, 1, 2], "f4"))
    refused("accessors[0]", "must be integers")


@pytest.mark.parametrize(
    ("kind", "change", "words"),
    [
        ("accessors", {"count": 10**12}, ["accessors[0]", "bufferViews[0] has 36 bytes"]),
        ("accessors", {"byteOffset": 4}, ["accessors[0]", "end at byte 40"]),
        ("accessors", {"count": -1}, ["accessors[0].count"]),
        ("accessors", {"componentType": 5130}, ["accessors[0].componentType"]),
        ("accessors", {"bufferView": 1}, ["accessors[0].bufferView", "bufferViews[1] does not exist"]),
        ("bufferViews", {"byteStride": 8}, ["accessors[0]", "byteStride is 8"]),
        ("bufferViews", {"byteLength": 40}, ["bufferViews[0]", "buffers[0] has 36 bytes"]),
        ("bufferViews", {"buffer": 1}, ["bufferViews[0].buffer", "buffers[1] does not exist"]),
        ("buffers", {"byteLength": 99}, ["buffers[0]", "36 of its 99 bytes"]),
    ],
)
def test_data_must_lie_inside_what_holds_it(gltf, refused, kind, change, words):
    gltf.model()
    gltf.json[kind][0] |= change
    refused(*words)

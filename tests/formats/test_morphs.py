import numpy as np
import pytest
from formats.builder import SQUARE, TRIANGLE
from formats.soundness import read
from numpy.testing import assert_allclose, assert_array_equal

SHADED = {"NORMAL": [(0, 0, 1)] * 3, "TANGENT": [(1, 0, 0, 1)] * 3}
ZEROS = np.zeros((3, 3))


def morphs(gltf, *warnings):
    return read(gltf, *warnings).models[0][0]._morphs


def test_what_a_target_lacks_is_zero(gltf):
    offsets = gltf.accessor(TRIANGLE)
    wide = gltf.accessor(np.ones((3, 4)))
    gltf.model(targets=[{"NORMAL": offsets}, {}, {"POSITION": offsets, "TANGENT": wide}], **SHADED)
    found = morphs(gltf)
    assert_array_equal(found.positions, [ZEROS, ZEROS, TRIANGLE])
    assert_array_equal(found.normals, [TRIANGLE, ZEROS, ZEROS])
    assert_array_equal(found.tangents, [ZEROS, ZEROS, ZEROS + 1])


@pytest.mark.parametrize(("base", "target"), [(SHADED, ["POSITION"]), ({}, ["NORMAL", "TANGENT"])])
def test_normals_and_tangents_morph_only_if_the_mesh_and_a_target_have_them(gltf, base, target):
    gltf.model(targets=[dict.fromkeys(target, gltf.accessor(TRIANGLE))], **base)
    assert morphs(gltf)[1:] == (None, None, ("",))


def test_targets_may_be_sparse_or_quantized(gltf):
    changes = {
        "count": 1,
        "indices": {"bufferView": gltf.view(b"\2"), "componentType": 5121},
        "values": {"bufferView": gltf.view(np.float32([4, 5, 6]).tobytes())},
    }
    small = {"POSITION": gltf.accessor(ZEROS - 300, "i2"), "NORMAL": gltf.accessor(ZEROS - 127, "i1")}
    fraction = gltf.accessor(ZEROS + 32767, "i2", normalized=True)
    gltf.model(
        targets=[{"POSITION": gltf.declare(3, sparse=changes)}, small, {"POSITION": fraction}], **SHADED
    )
    found = morphs(gltf)
    assert_array_equal(found.positions, [[(0, 0, 0), (0, 0, 0), (4, 5, 6)], ZEROS - 300, ZEROS + 1])
    assert_allclose(found.normals[1], -1)


def test_bad_normals_and_other_attributes_do_not_morph(gltf):
    normals = gltf.accessor([(np.nan, 1, 1), (1, 1, 1), (1, np.inf, 1)])
    gltf.model(targets=[{"NORMAL": normals, "COLOR_0": normals}], **SHADED)
    assert morphs(gltf, "UVs or colours", "not finite").normals[0].sum(axis=1).tolist() == [0, 3, 0]


@pytest.mark.parametrize(
    ("offsets", "words"),
    [
        (SQUARE, "it has 4 elements, but POSITION has 3"),
        (ZEROS + np.inf, "finite"),
        ([0, 0, 0], "must be VEC3"),
    ],
)
def test_bad_targets_are_refused(gltf, refused, offsets, words):
    gltf.model(targets=[{}, {"POSITION": gltf.accessor(offsets)}])
    refused("meshes[0].primitives[0].targets[1].POSITION", words)


def test_primitives_must_agree_on_their_number_of_targets(gltf, refused):
    gltf.add("nodes", mesh=gltf.mesh(gltf.primitive(targets=[{}]), gltf.primitive(targets=[{}, {}])))
    refused("meshes[0]: its primitives must have one number of morph targets, but have [1, 2]")


@pytest.mark.parametrize("on_primitive", [False, True])
@pytest.mark.parametrize(
    ("extras", "names"),
    [
        ({"targetNames": ["smile", "blink", "spare"]}, ("smile", "blink")),
        ({"targetNames": ["smile"]}, ("smile", "")),
        ({"targetNames": [7, "blink"]}, ("", "blink")),
        ({"targetNames": "ab"}, ("", "")),
        (["targetNames"], ("", "")),
    ],
)
def test_names_come_from_the_extras(gltf, extras, names, on_primitive):
    gltf.model(targets=[{}, {}])
    (mesh,) = gltf.json["meshes"]
    (mesh["primitives"][0] if on_primitive else mesh)["extras"] = extras
    assert morphs(gltf).names == names


def test_meshes_are_shared_only_if_their_targets_and_names_are_equal(gltf):
    positions = gltf.accessor(TRIANGLE)
    for targets in ([], [{}], [{}], [{"POSITION": positions}], [{}]):
        gltf.model(positions, targets=targets)
    gltf.json["meshes"][-1]["extras"] = {"targetNames": ["smile"]}
    assert read(gltf).model_of.tolist() == [-1, 0, 1, 1, 2, 3]


def test_weights_are_the_nodes_or_else_the_meshs_or_else_zero(gltf):
    gltf.model(targets=[{}, {}])
    mesh = gltf.add("meshes", **gltf.json["meshes"][0], weights=[0.5, -2])
    for weights in (None, [1, 0], [3], [4, 5, 6]):
        gltf.add("nodes", mesh=mesh, weights=weights)
    document = read(gltf, "nodes[3].weights and 1 more: there is not one for each morph target")
    found = [document.morph_weights[row].tolist() for row in range(1, 6)]
    assert found == [[0, 0], [0.5, -2], [1, 0], [3, 0], [4, 5]]


def test_each_primitive_of_each_instance_shares_the_weights_and_their_track(gltf):
    mesh = gltf.mesh(gltf.primitive(targets=[{}, {}]), gltf.primitive(), gltf.primitive(targets=[{}, {}]))
    gltf.instances(mesh, {"SCALE": gltf.accessor(SQUARE)}, weights=[1, 2])
    gltf.add("nodes", mesh=mesh)
    gltf.clip(gltf.channel(0, "weights", [1, 2, 3, 4]))
    document = read(gltf)
    (clip,) = document.animations
    assert (len(clip.nodes), len(document.morph_weights)) == (8, 10)
    assert {document.parents[document.parents[row]] for row in clip.nodes} == {1}
    assert len({id(document.morph_weights[row]) for row in clip.nodes}) == 1
    assert all(track is clip.tracks[0] for track in clip.tracks)
    assert clip.tracks[0].values.tolist() == [[1, 2], [3, 4]]

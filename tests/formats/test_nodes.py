import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sightcull.assets.summary import summarize, world_matrices
from sightcull.geometry.transforms import compose

PERSPECTIVE = {"type": "perspective", "perspective": {"yfov": 0.7, "znear": 0.5}}


def as_json(matrix):
    return np.ravel(matrix, order="F").tolist()


def test_the_root_is_named_after_the_file_and_nodes_follow_depth_first(gltf):
    gltf.add("nodes", name="leaf")
    gltf.add("nodes", name="second", translation=[1, 2, 3], rotation=[0, 1, 0, 0], scale=[4, 5, -6])
    gltf.add("nodes", name="first", children=[0])
    gltf.add("nodes", children=[2, 1])
    document = gltf.read(name="old town.glb")
    assert document.names == ["old town", "", "first", "leaf", "second"]
    assert document.parents.tolist() == [-1, 0, 1, 2, 1]
    assert document.positions[4].tolist() == [1, 2, 3]
    assert document.rotations[4].tolist() == [0, 1, 0, 0]
    assert document.scales[4].tolist() == [4, 5, -6]
    assert (document.parents.dtype, document.model_of.dtype) == (np.int32, np.int32)


@pytest.mark.parametrize(
    ("top", "names"),
    [
        ({"scenes": [{"nodes": [0]}, {"nodes": [2, 1]}], "scene": 1}, ["c", "b"]),
        ({"scenes": [{"nodes": [0]}, {"nodes": [2, 1]}]}, ["a"]),
        ({"scenes": [{}]}, []),
        ({}, ["a", "b", "c"]),
    ],
)
def test_the_default_scene_is_read_or_the_first_or_every_root(gltf, top, names):
    gltf.json |= top | {"nodes": [{"name": name} for name in "abc"]}
    assert gltf.read().names[1:] == names


def test_several_primitives_become_child_models_and_stay_shared(gltf):
    positions = gltf.accessor(np.eye(3))
    red, blue = gltf.add("materials"), gltf.add("materials")
    pair = gltf.mesh(gltf.primitive(positions, material=red), gltf.primitive(positions, material=blue))
    for mesh in (pair, pair, gltf.mesh(gltf.primitive(material=blue))):
        gltf.add("nodes", mesh=mesh)
    document = gltf.read()
    assert document.parents.tolist() == [-1, 0, 0, 0, 1, 1, 2, 2]
    assert document.model_of.tolist() == [-1, -1, -1, 2, 0, 1, 0, 1]
    first, second, third = document.models
    assert first[0] is second[0] is not third[0]
    assert first[1] is not second[1] is third[1]


def test_cameras_become_lenses(gltf):
    finite = {"type": "perspective", "perspective": {"yfov": 1, "znear": 2, "zfar": 3}}
    flat = {"type": "orthographic", "orthographic": {"xmag": 9, "ymag": 4, "znear": 0, "zfar": 7}}
    for camera in (PERSPECTIVE, finite, flat):
        gltf.add("nodes", camera=gltf.add("cameras", **camera))
    cameras = gltf.read().cameras
    assert (cameras[1], cameras[2]) == ((0.7, None, 0.5, math.inf), (1, None, 2, 3))
    assert cameras[3][1:] == (8, 0, 7)


def test_a_node_with_a_mesh_gets_a_child_for_its_camera(gltf):
    gltf.add("nodes", mesh=gltf.mesh(), camera=gltf.add("cameras", **PERSPECTIVE))
    document = gltf.read()
    assert (document.parents.tolist(), document.model_of.tolist()) == ([-1, 0, 1], [-1, 0, -1])
    assert list(document.cameras) == [2]


def test_an_impossible_camera_is_left_out_with_a_warning(gltf):
    gltf.add("nodes", camera=gltf.add("cameras", type="perspective", perspective={"yfov": 45, "znear": 1}))
    document = gltf.read()
    assert document.cameras == {}
    assert "cameras[0]: it is left out, because fov_y is in radians" in document.warnings[0]


def test_matrices_without_shear_stay_one_node_whatever_their_scale(gltf):
    random = np.random.default_rng(1)
    rotations = np.concatenate([random.normal(size=(396, 4)), np.eye(4)])
    rotations /= np.linalg.norm(rotations, axis=1, keepdims=True)
    scales = random.choice([-2, 0, 1e-6, 1, 300], (400, 3))
    matrices = compose(random.normal(size=(400, 3)), rotations, scales).astype(np.float32)
    gltf.json["nodes"] = [{"matrix": as_json(matrix)} for matrix in matrices]
    document = gltf.read()
    assert_allclose(np.abs(document.scales[1:]), np.abs(scales), rtol=1e-6)
    assert_allclose(np.linalg.norm(document.rotations, axis=1), 1)
    sizes = np.column_stack([np.abs(scales), np.ones(400)])[:, None]
    assert (np.abs(world_matrices(document)[1:] - matrices) <= 1e-6 * sizes).all()


def test_a_plain_mirror_needs_no_rotation(gltf):
    gltf.add("nodes", matrix=as_json(np.diag([1, -2, 1, 1])))
    document = gltf.read()
    assert (document.scales[1].tolist(), document.rotations[1].tolist()) == ([1, -2, 1], [0, 0, 0, 1])


@pytest.mark.parametrize("seed", range(8))
def test_a_sheared_matrix_becomes_two_nodes_with_the_content_in_the_inner(gltf, seed):
    matrix = np.eye(4)
    matrix[:3] = np.random.default_rng(seed).normal(size=(3, 4))
    matrix[:3, 0] *= seed % 4  # some are flat too
    gltf.add("nodes", name="slanted", matrix=as_json(matrix), mesh=gltf.mesh(), children=[1])
    gltf.add("nodes", name="child")
    document = gltf.read()
    assert (document.names[1:], document.parents.tolist()) == (["slanted", "", "child"], [-1, 0, 1, 2])
    assert document.model_of.tolist() == [-1, -1, 0, -1]
    assert_allclose(world_matrices(document)[2:], [matrix, matrix], atol=1e-12)


def test_an_identity_matrix_does_not_hide_a_translation(gltf):
    gltf.add("nodes", matrix=as_json(np.eye(4)), translation=[1, 2, 3])
    assert gltf.read().positions[1].tolist() == [1, 2, 3]


def test_rotations_are_normalised_and_a_zero_one_warns(gltf):
    gltf.json["nodes"] = [{"rotation": [0, 3, 0, 4]}, {"rotation": [0, 0, 0, 0]}]
    document = gltf.read()
    assert_allclose(document.rotations[1:], [(0, 0.6, 0, 0.8), (0, 0, 0, 1)])
    assert [warning.partition(":")[0] for warning in document.warnings] == ["nodes[1].rotation"]


def test_each_gpu_instance_is_a_child_and_the_node_itself_draws_nothing(gltf):
    attributes = {
        "TRANSLATION": gltf.accessor([(1, 0, 0), (2, 0, 0)]),
        "ROTATION": gltf.accessor([(0, 0, 0, 127), (0, -127, 0, 0)], "i1", normalized=True),
        "SCALE": gltf.accessor([(1, 1, 1), (3, 4, 5)]),
    }
    gltf.instances(gltf.mesh(), attributes, translation=[0, 10, 0])
    document = gltf.read()
    assert (document.parents.tolist(), document.model_of.tolist()) == ([-1, 0, 1, 1], [-1, -1, 0, 0])
    assert_array_equal(document.rotations[2:], [(0, 0, 0, 1), (0, -1, 0, 0)])
    assert_array_equal(summarize(document).bounds, [(-1, 10, 0), (2, 14, 0)])


def test_instances_of_several_primitives_get_a_model_for_each(gltf):
    gltf.instances(gltf.mesh(gltf.primitive(), gltf.primitive()), {"_ID": gltf.accessor([7, 8])})
    document = gltf.read()
    assert document.parents.tolist() == [-1, 0, 1, 1, 2, 2, 3, 3]
    assert document.model_of.tolist() == [-1, -1, -1, -1, 0, 1, 0, 1]


@pytest.mark.parametrize(
    ("scales", "words"), [([(1, 1, 1)] * 2, "one count, but have [1, 2]"), ([(1, np.nan, 1)], "nan")]
)
def test_bad_instances_are_refused(gltf, refused, scales, words):
    gltf.instances(gltf.mesh(), {"TRANSLATION": gltf.accessor([(0, 0, 0)]), "SCALE": gltf.accessor(scales)})
    refused("nodes[0].extensions.EXT_mesh_gpu_instancing", words)


def test_a_chain_of_100_000_nodes_loads(gltf):
    chain = [{"children": [index + 1], "translation": [1, 0, 0]} for index in range(99_999)]
    gltf.json["nodes"] = [*chain, {"mesh": gltf.mesh()}]
    summary = summarize(gltf.read())
    assert summary.nodes == 100_001
    assert summary.bounds.tolist() == [[99_999, 0, 0], [100_000, 1, 0]]


@pytest.mark.parametrize(
    ("nodes", "top", "words"),
    [
        ([{"children": [0]}], {}, "nodes[0]: it is its own ancestor"),
        ([{}, {"children": [0, 1]}], {"scenes": [{}]}, "nodes[1]: it is its own ancestor"),
        ([{"children": [1]}, {"children": [0]}], {"scenes": [{"nodes": [0]}]}, "cycle"),
        (
            [{"children": [2]}, {"children": [2]}, {}],
            {},
            "nodes[2]: it has two parents, nodes[0] and nodes[1]",
        ),
        ([{"children": [1, 1]}, {}], {}, "nodes[0].children: nodes[1] is listed twice"),
        ([{"children": [1]}, {}], {"scenes": [{"nodes": [0, 1]}]}, "nodes[1] cannot be a root"),
        ([{"children": [4]}], {}, "nodes[0].children: nodes[4] does not exist"),
        ([{"children": [-1]}], {}, "nodes[0].children[0]"),
        ([{}], {"scenes": [{"nodes": [1]}]}, "scenes[0].nodes: nodes[1] does not exist"),
        ([{}], {"scenes": [{}], "scene": 1}, "scene: scenes[1] does not exist"),
        ([{"mesh": 0}], {}, "nodes[0].mesh: meshes[0] does not exist"),
        ([{"camera": 0}], {}, "nodes[0].camera: cameras[0] does not exist"),
        ([{"camera": 0}], {"cameras": [{"type": "orthographic"}]}, "cameras[0]: its type is orthographic"),
        ([{"translation": [0, math.nan, 0]}], {}, "nodes[0].translation[1]: expected a finite number"),
        ([{"translation": [0, "nan", 0]}], {}, "nodes[0].translation[1]: expected a finite number"),
        ([{"scale": [math.inf, 1, 1]}], {}, "nodes[0].scale[0]: expected a finite number"),
        ([{"rotation": [0, 0, 1]}], {}, "nodes[0].rotation: expected `array` of length 4"),
        ([{"matrix": [1] * 12}], {}, "nodes[0].matrix"),
        ([{"matrix": [1] * 16}], {}, "nodes[0].matrix: its last row must be 0, 0, 0, 1"),
        (
            [{"scale": [1e30] * 3, "children": [1]}, {"scale": [1e30] * 3}],
            {},
            "nodes[1]: its world transform",
        ),
    ],
)
def test_bad_nodes_are_refused(gltf, refused, nodes, top, words):
    gltf.json |= top | {"nodes": nodes}
    refused(words)

import DracoPy
import numpy as np
import pytest
from formats.builder import FOLLOWING, SQUARE
from formats.compressing import SQUARE_FACES, draco_model, meshopt_view, position_id
from formats.soundness import read
from numpy.testing import assert_allclose, assert_array_equal

from sightcull.assets.summary import world_matrices

SHEAR = [1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]


def influences(gltf, *warnings):
    return read(gltf, *warnings).models[0][0]._influences


@pytest.mark.parametrize("joint_type", ["u1", "u2", "f4"])
@pytest.mark.parametrize("weight_type", ["u1", "u2", "f4"])
@pytest.mark.parametrize("normalized", [True, False])
def test_weights_of_any_type_add_up_to_one_and_padding_is_cleared(gltf, joint_type, weight_type, normalized):
    gltf.skinned_model(
        JOINTS_0=gltf.accessor([(1, 255, 0, 7)] * 3, joint_type),
        WEIGHTS_0=gltf.accessor([(30, 0, 90, 0)] * 3, weight_type, normalized=normalized),
    )
    joints, weights = influences(gltf)
    assert joints.tolist() == [[1, 0, 0, 0]] * 3
    assert_allclose(weights, [(0.25, 0, 0.75, 0)] * 3, rtol=1e-6)


@pytest.mark.parametrize("seed", range(12))
def test_of_several_sets_a_vertex_keeps_its_heaviest_joints(gltf, seed):
    random, most = np.random.default_rng(seed), seed + 1
    joints = np.array([random.permutation(12) for _ in range(3)])
    weights = np.array([random.permutation(np.arange(1, 13) * (np.arange(12) < n)) for n in (most, 1, most)])
    sets = {f"JOINTS_{n}": gltf.accessor(joints[:, 4 * n :][:, :4], "u1") for n in range(3)}
    sets |= {f"WEIGHTS_{n}": weights[:, 4 * n :][:, :4] / 255 for n in range(2)}
    gltf.skinned_model(skin=gltf.skin(12), WEIGHTS_2=gltf.accessor(weights[:, 8:], "u1"), **sets)
    found = influences(gltf, *["only the 8 joints"] * (most > 8))
    assert found.joints.shape == (3, 4 if most <= 4 else 8)
    for vertex in range(3):
        kept = sorted(zip(weights[vertex], joints[vertex], strict=True))[-8:]
        expected = np.bincount([joint for _, joint in kept], [weight for weight, _ in kept], 12)
        pull = np.bincount(found.joints[vertex], found.weights[vertex], 12)
        assert_allclose(pull, expected / expected.sum(), rtol=1e-6)


def test_a_vertex_without_weight_follows_its_first_joint_unless_that_is_padding(gltf):
    gltf.skinned_model(
        JOINTS_0=[(1, 0, 0, 0), (1, 0, 0, 0), (255, 1, 1, 1)],
        WEIGHTS_0=[(3e38, 3e38, 0, 0), (np.nan, -1, np.inf, 0), (0, 0, 0, 0)],
    )
    joints, weights = influences(gltf, "negative or not finite", "all 0")
    assert (joints[:, 0].tolist(), weights[:, 0].tolist()) == ([1, 1, 0], [0.5, 1, 1])


@pytest.mark.parametrize(
    ("attributes", "words"),
    [
        ({"JOINTS_0": [(2, 0, 0, 0)] * 3}, "meshes[0] follows joint 2, but skins[0] has 2 joints"),
        ({"JOINTS_0": [(65536, 0, 0, 0)] * 3}, "primitives[0]: a vertex follows joint 65536"),
        ({"JOINTS_0": [(-1, 0, 0, 0)] * 3}, "joint -1"),
        ({"JOINTS_0": [(np.nan, 0, 0, 0)] * 3}, "joint nan"),
        ({"JOINTS_0": [(0, 0, 0)] * 3}, "must be VEC4"),
        ({"WEIGHTS_0": [(1, 0, 0, 0)] * 2}, "WEIGHTS_0): it has 2 elements, but POSITION has 3"),
    ],
)
def test_bad_influences_are_refused(gltf, refused, attributes, words):
    gltf.skinned_model(**attributes)
    refused(words)


@pytest.mark.parametrize(
    ("mode", "indices"), [(4, [5, 1, 3]), (5, [5, 1, 3, 2]), (6, None), (0, [4]), (2, [4, 0])]
)
def test_influences_and_targets_stay_with_their_vertices(gltf, mode, indices):
    numbers = np.arange(6)[:, None]
    gltf.skinned_model(
        numbers * (1, 0, 0),
        skin=gltf.skin(6),
        JOINTS_0=numbers * (1, 0, 0, 0),
        WEIGHTS_0=[(1, 0, 0, 0)] * 6,
        targets=[{"POSITION": gltf.accessor(numbers * (0, 1, 0))}],
        indices=indices,
        mode=mode,
    )
    ((mesh, _),) = read(gltf).models
    assert_array_equal(mesh._influences.joints[:, 0], mesh.positions[:, 0])
    assert_array_equal(mesh._morphs.positions[0, :, 1], mesh.positions[:, 0])


def test_draco_holds_influences_beside_uncompressed_targets(gltf):
    joints = np.uint16([(vertex, 0, 0, 0) for vertex in range(4)])
    packed = {10: joints, 11: np.uint8([(204, 51, 0, 0)] * 4)}
    content = DracoPy.encode(
        np.float32(SQUARE), np.array(SQUARE_FACES), generic_attributes=packed, preserve_order=True
    )
    accessors = {
        "JOINTS_0": gltf.declare(4, "VEC4", "u2"),
        "WEIGHTS_0": gltf.declare(4, "VEC4", "u1", normalized=True),
    }
    ids = {"POSITION": position_id(content), "JOINTS_0": 10, "WEIGHTS_0": 11}
    node = draco_model(gltf, content, accessors, ids, targets=[{"POSITION": gltf.accessor(SQUARE)}])
    gltf.json["nodes"][node]["skin"] = gltf.skin(4)
    ((mesh, _),) = read(gltf).models
    assert_array_equal(mesh._influences.joints, joints)
    assert_allclose(mesh._influences.weights, [(0.8, 0.2, 0, 0)] * 4, rtol=1e-6)
    assert_allclose(mesh._morphs.positions[0], mesh.positions, atol=1e-3)


def test_meshopt_holds_influences_and_rotation_keys(gltf):
    encode = pytest.importorskip("meshoptimizer").encode_vertex_buffer
    view = meshopt_view(gltf, encode(np.uint8([(1, 0, 0, 0)] * 3)), 3, 4)
    ones = gltf.declare(3, "VEC4", "u1", bufferView=view)
    node = gltf.skinned_model(JOINTS_0=ones, WEIGHTS_0=ones)
    # The filter leaves out the largest component, and the last number's low bits say which that is.
    turns = encode(np.int16([(0, 0, 0, 32764 + 3), (0, 0, 0, 32764 + 1)]))
    view = meshopt_view(gltf, turns, 2, 8, filter="QUATERNION")
    gltf.clip(gltf.channel(node, "rotation", gltf.declare(2, "VEC4", "i2", bufferView=view, normalized=True)))
    assert influences(gltf).joints.tolist() == [[1, 0, 0, 0]] * 3
    assert gltf.read().animations[0].tracks[0].values.tolist() == [[0, 0, 0, 1], [0, 1, 0, 0]]


def test_inverse_binds_are_read_by_column_and_default_to_the_identity(gltf):
    matrices = np.arange(48.0).reshape(3, 4, 4)
    matrices[:2, 3] = (0, 0, 0, 1)  # the third is spare
    gltf.skinned_model(skin=gltf.skin(inverseBindMatrices=gltf.matrices(matrices)))
    gltf.skinned_model()
    given, missing = read(gltf).skins.values()
    assert_array_equal(given.inverse_binds, matrices[:2, :3])
    assert_array_equal(missing.inverse_binds, [np.eye(3, 4)] * 2)


def test_a_projective_inverse_bind_warns(gltf):
    gltf.skinned_model(skin=gltf.skin(inverseBindMatrices=gltf.matrices(np.ones((2, 4, 4)))))
    read(gltf, "last row")


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda gltf: gltf.matrices([np.eye(4)]), "it has 1 matrices, but the skin has 2 joints"),
        (lambda gltf: gltf.matrices(np.full((2, 4, 4), np.nan)), "must be finite"),
        (lambda gltf: gltf.declare(2, "MAT4", "u1"), "must be floats"),
        (lambda gltf: gltf.declare(2, "MAT3"), "must be MAT4"),
    ],
)
def test_bad_inverse_binds_are_refused(gltf, refused, make, words):
    gltf.skinned_model(skin=gltf.skin(inverseBindMatrices=make(gltf)))
    refused("skins[0].inverseBindMatrices", words)


def test_primitives_share_their_nodes_skin_and_a_node_without_one_shares_the_meshes(gltf):
    mesh = gltf.mesh(gltf.primitive(**FOLLOWING), gltf.primitive(**FOLLOWING))
    skinned, _ = gltf.add("nodes", mesh=mesh, skin=gltf.skin()), gltf.add("nodes", mesh=mesh)
    document = read(gltf)
    assert list(document.skins) == np.flatnonzero(document.parents == skinned + 1).tolist()
    assert (len(document.skins), len(set(document.skins.values())), len(document.models)) == (2, 1, 2)


def test_equal_skins_are_one_and_others_share_their_matrices(gltf):
    first = gltf.skin(inverseBindMatrices=gltf.matrices([np.eye(4)] * 2))
    for skin in (first, gltf.add("skins", **gltf.json["skins"][0]), gltf.skin(inverseBindMatrices=0)):
        gltf.skinned_model(skin=skin)
    one, same, other = read(gltf).skins.values()
    assert one is same
    assert one is not other
    assert one.inverse_binds is other.inverse_binds


def test_what_a_skin_cannot_bend_stays_rigid(gltf):
    skin = gltf.skin()
    gltf.add("nodes", mesh=gltf.mesh(gltf.primitive(JOINTS_0=FOLLOWING["JOINTS_0"])), skin=skin)
    gltf.instances(gltf.mesh(gltf.primitive(**FOLLOWING)), {"SCALE": gltf.accessor(SQUARE)}, skin=skin)
    assert read(gltf, "joints without weights", "instances", "stays rigid").skins == {}


def test_a_joint_is_the_row_with_the_whole_of_a_sheared_matrix_and_not_its_camera(gltf):
    camera = gltf.add("cameras", type="perspective", perspective={"yfov": 1, "znear": 1})
    joints = [gltf.add("nodes", matrix=SHEAR), gltf.add("nodes", name="eye", camera=camera, mesh=gltf.mesh())]
    gltf.skinned_model(skin=gltf.add("skins", joints=joints))
    document = read(gltf)
    ((sheared, eye),) = (skeleton.joints for skeleton in document.skins.values())
    assert_allclose(world_matrices(document)[sheared].T.ravel(), SHEAR, atol=1e-12)
    assert document.names[eye] == "eye"


def test_joints_outside_the_scene_are_added_bare_with_their_ancestors_and_are_animated(gltf):
    gltf.add("nodes", name="rig", children=[1, 2], translation=[0, 5, 0], mesh=gltf.mesh())
    gltf.add("nodes", name="prop")
    joint = gltf.add("nodes", name="bone", mesh=0)
    gltf.add("scenes", nodes=[gltf.skinned_model(skin=gltf.add("skins", joints=[joint, joint]))])
    gltf.clip(gltf.channel(joint))
    document = read(gltf, "nodes[0]: it is not in the scene")
    assert (document.names[2:], document.parents.tolist()) == (["rig", "bone"], [-1, 0, 0, 2])
    assert document.model_of.tolist() == [-1, 0, -1, -1]
    assert (document.skins[1].joints.tolist(), document.animations[0].nodes) == ([3, 3], (3,))

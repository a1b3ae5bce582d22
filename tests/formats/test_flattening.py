import numpy as np
import pytest
from formats.test_summary import document_of
from numpy.testing import assert_allclose

from sightcull.assets.deformation import Influences, Morphs, Skeleton
from sightcull.assets.flattening import flatten
from sightcull.assets.material import Material
from sightcull.assets.mesh import Mesh
from sightcull.assets.shapes import box
from sightcull.errors import FormatError
from sightcull.geometry.transforms import compose


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def random_mesh(random):
    return Mesh(
        random.normal(size=(6, 3)),
        random.permutation(6).reshape(2, 3),
        normals=unit(random.normal(size=(6, 3))),
        tangents=np.column_stack([unit(random.normal(size=(6, 3))), random.choice([-1, 1], 6)]),
        uvs=random.random((6, 2)),
        uvs2=random.random((6, 2)),
        colors=random.random((6, 4)),
    )


def triangles(mesh, matrix):
    """The oracle: all of each corner, moved one at a time."""
    linear = matrix[:3, :3]
    sign = np.sign(np.linalg.det(linear))
    for triangle in mesh.indices:
        yield [
            [
                *(matrix @ (*mesh.positions[vertex], 1))[:3],
                *unit(np.linalg.inv(linear).T @ mesh.normals[vertex]),
                *unit(linear @ mesh.tangents[vertex, :3]),
                sign * mesh.tangents[vertex, 3],
                *mesh.uvs[vertex],
                *mesh.uvs2[vertex],
                *mesh.colors[vertex],
            ]
            for vertex in (triangle if sign > 0 else triangle[::-1])
        ]


@pytest.mark.parametrize("seed", range(5))
def test_mirrored_and_sheared_nodes_agree_with_the_oracle(seed):
    random, count = np.random.default_rng(seed), 12
    meshes, materials = [random_mesh(random) for _ in range(3)], [Material(), Material()]
    document = document_of(
        [(mesh, material) for mesh in meshes for material in materials],
        random.integers(-1, 6, count),
        parents=np.int32([-1, *random.integers(0, np.arange(1, count))]),
        positions=random.normal(size=(count, 3)),
        rotations=unit(random.normal(size=(count, 4))),
        scales=random.uniform(0.5, 2, (count, 3)) * random.choice([-1, 1], (count, 3)),
    )
    worlds, expected = compose(document.positions, document.rotations, document.scales), {}
    for node, (parent, model) in enumerate(zip(document.parents, document.model_of, strict=True)):
        if parent >= 0:
            worlds[node] = worlds[parent] @ worlds[node]
        if model >= 0:
            mesh, material = document.models[model]
            expected.setdefault(material, []).extend(triangles(mesh, worlds[node]))
    parts = flatten(document)
    assert len(parts) == len(expected)
    for mesh, material in parts:
        assert_allclose(sorted(triangles(mesh, np.eye(4))), sorted(expected[material]), atol=1e-5)
        assert_allclose(np.linalg.norm([mesh.normals, mesh.tangents[:, :3]], axis=2), 1, atol=1e-6)


@pytest.mark.parametrize("scale", [(-1, 1, 1), (-1, -2, 3), (-1, -1, -1), (-1e-30, 1e-30, 1e-30), (1, 0, 1)])
def test_a_box_keeps_its_faces_and_normals_outward(scale):
    ((mesh, _),) = flatten(document_of([(box(), Material())], [0], scales=np.array([scale], float)))
    first, second, third = mesh.positions[mesh.indices.T].astype(float)
    facing = np.cross(second - first, third - first)
    has_area = facing.any(axis=1)
    assert has_area.sum() == (4 if 0 in scale else 12)
    assert_allclose(unit(facing[has_area]), mesh.normals[mesh.indices[has_area, 0]], atol=1e-6)
    assert ((facing * first).sum(axis=1) >= 0).all()


def test_only_meshes_with_the_same_material_mode_and_columns_are_merged():
    points, one, other = np.eye(3), Material(), Material()
    models = [
        (Mesh(points), one),
        (Mesh(points + 1), one),
        (Mesh(points), other),
        (Mesh(points, normals=points), one),
        (Mesh(points, [0, 1], mode="lines"), one),
        (Mesh(points, mode="points"), one),
    ]
    parts = flatten(document_of(models, [-1, 0, 1, 2, 3, 4, 4, 5]))
    assert [(mesh.indices.tolist(), material) for mesh, material in parts] == [
        ([[0, 1, 2], [3, 4, 5]], one),
        ([[0, 1, 2]], other),
        ([[0, 1, 2]], one),
        ([[0, 1], [3, 4]], one),
        ([[0], [1], [2]], one),
    ]
    assert parts[1][0] is models[2][0]  # what need not move is not copied
    assert flatten(document_of(models, [-1])) == []


def test_a_skin_keeps_its_bind_pose_and_nothing_can_bend_the_result():
    influences = Influences(np.zeros((3, 4), np.uint16), np.full((3, 4), 0.25, np.float32))
    morphs = Morphs(np.ones((1, 3, 3), np.float32), None, None, ("",))
    models = [(Mesh(np.eye(3))._bent_by(influences, morphs), Material())]
    skeleton = Skeleton(np.int32([2]), np.column_stack([np.eye(3), (0, -1, 0)])[None])
    positions = np.array([(0, 0, 0), (9, 9, 9), (0, 3, 0)], float)
    ((skinned, _),) = flatten(document_of(models, [-1, 0, -1], positions=positions, skins={1: skeleton}))
    ((unmoved, _),) = flatten(document_of(models, [0]))
    assert_allclose(skinned.positions - unmoved.positions, [(0, 2, 0)] * 3)
    assert skinned._influences is skinned._morphs is unmoved._influences is unmoved._morphs is None


def test_vertex_numbers_pass_16_bits():
    positions = np.arange(25_000.0)[:, None] * (1, 0, 0)
    ((mesh, _),) = flatten(document_of([(Mesh(np.eye(3)), Material())], [0] * 25_000, positions=positions))
    assert (mesh.indices.max(), mesh.bounds[1, 0]) == (74_999, 25_000)


def test_more_vertices_than_indices_can_number_are_refused():
    with pytest.raises(FormatError, match="instances come to over 4,294,967,296 vertices"):
        flatten(document_of([(Mesh(np.zeros((300_000, 3))), Material())], [0] * 15_000))


def test_a_vertex_beyond_float32_is_refused():
    with pytest.raises(FormatError, match="32-bit"):
        flatten(document_of([(box(1e30), Material())], [0], scales=np.full((1, 3), 1e30)))

import numpy as np
import pytest
from numpy.testing import assert_allclose

from sightcull.assets.content import NOTHING, content_of
from sightcull.assets.deformation import Influences, Morphs, Skeleton
from sightcull.assets.document import Document
from sightcull.assets.levels import Ladder, Level
from sightcull.assets.material import Material
from sightcull.assets.mesh import Mesh
from sightcull.assets.shapes import box
from sightcull.assets.summary import summarize, world_matrices
from sightcull.assets.texture import Texture
from sightcull.geometry.transforms import compose
from sightcull.geometry.viewpoint import Lens


def document_of(models, model_of, **columns):
    count = len(model_of)
    at_rest = {
        "parents": np.minimum(np.arange(-1, count - 1, dtype=np.int32), 0),
        "positions": np.zeros((count, 3)),
        "rotations": np.tile([0.0, 0, 0, 1], (count, 1)),
        "scales": np.ones((count, 3)),
    }
    return Document("gltf", [""] * count, model_of=np.int32(model_of), models=models, **at_rest | columns)


def test_counts_are_over_instances_and_distinct_assets():
    cube, line, texture = box(), Mesh(np.eye(3)[:2], mode="lines"), Texture(np.ones((1, 1)))
    plain, textured = Material(), Material(texture=texture, normal_texture=texture.mapped(scale=(2, 2)))
    models = [(cube, plain), (cube, textured), (line, plain)]
    summary = summarize(document_of(models, [-1, 0, 0, 1, 2, -1], cameras={5: Lens(1, None, 1, 2)}))
    assert summary._replace(bounds=None) == (6, 4, 36, None, 2, 2, 1, 1, 0, 0, 0, (), 0, 0, 0, 0)


def levels_of(*triangles_and_costs):
    levels = tuple(Level(box, cost=cost) for _, cost in triangles_and_costs)
    for level, (triangles, _) in zip(levels, triangles_and_costs, strict=True):
        level._triangles = triangles
    return levels


def test_a_ladder_is_a_model_with_its_finest_triangles_and_its_base_for_the_rest():
    cube, textured = box(), Material(texture=Texture(np.ones((1, 1))))
    base = content_of([(cube, textured), Mesh([(0, 0, 0), (0, 5, 0), (0, 0, 1)])])
    known = Ladder(levels_of((13, 1), (50, 7000), (900, 80_000)), base, 0, base.bounds)
    unknown = Ladder(levels_of((None, None), (None, None)), base, 0, base.bounds)
    positions = np.array([(0, 0, 0), (0, 0, 0), (10, 0, 0), (0, 0, -20), (0, 0, 0)], float)
    ladders = {2: known, 3: known, 4: unknown}
    summary = summarize(
        document_of([(cube, Material())], [-1, 0, -1, -1, -1], ladders=ladders, positions=positions)
    )
    assert (summary.models, summary.streamed_models, summary.levels) == (4, 3, 5)
    assert summary.triangles == 12 + 2 * 900 + 13
    assert (summary.meshes, summary.materials, summary.textures) == (2, 2, 1)
    assert (summary.coarsest_bytes, summary.finest_bytes) == (2 * base.cost, 80_000 + base.cost)
    assert_allclose(summary.bounds, [(-0.5, -0.5, -20.5), (10.5, 5, 1)])


def test_a_ladder_with_nothing_loaded_has_its_declared_box_unless_that_is_a_point():
    def summary_with(bounds):
        ladder = Ladder(levels_of((7, 100)), NOTHING, -1, np.array(bounds, float))
        return summarize(document_of([], [-1, -1], ladders={1: ladder}, scales=np.full((2, 3), -2.0)))

    summary = summary_with([(0, 1, 2), (3, 4, 5)])
    assert_allclose(summary.bounds, [(0, 4, 8), (12, 16, 20)])
    assert (summary.models, summary.triangles, summary.meshes, summary.finest_bytes) == (1, 7, 0, 100)
    assert summary_with([(1, 1, 1)] * 2).bounds is None


@pytest.mark.parametrize("model_of", [[-1], [-1, 0]])
def test_there_are_no_bounds_when_nothing_is_drawn(model_of):
    assert summarize(document_of([(Mesh(np.zeros((0, 3))), Material())], model_of)).bounds is None


@pytest.mark.parametrize("seed", range(20))
def test_bounds_equal_those_of_every_used_vertex_transformed(seed, monkeypatch):
    monkeypatch.setattr("sightcull.assets.summary._PRODUCTS_AT_ONCE", 10)  # so that small cases are split too
    random, count = np.random.default_rng(seed), 120
    meshes = [Mesh(random.normal(size=(40, 3)), random.integers(0, 40, (8, 3))) for _ in range(3)]
    rotations = random.normal(size=(count, 4)) * (0.01 if seed % 2 else 100) + (0, 0, 0, 1)
    document = document_of(
        [(mesh, Material()) for mesh in meshes],
        random.integers(-1, 3, count),
        parents=np.int32([-1, *random.integers(0, np.arange(1, count))]),
        positions=random.normal(size=(count, 3)) * (seed % 3) / 10,
        rotations=rotations / np.linalg.norm(rotations, axis=1, keepdims=True),
        scales=random.choice([1, -1 if seed % 4 == 0 else 1, 0.99], (count, 3)),
    )
    worlds, points = compose(document.positions, document.rotations, document.scales), []
    for node, (parent, model) in enumerate(zip(document.parents, document.model_of, strict=True)):
        if parent >= 0:
            worlds[node] = worlds[parent] @ worlds[node]
        if model >= 0:
            used = meshes[model].positions[meshes[model].indices.ravel()]
            points.extend(used @ worlds[node, :3, :3].T + worlds[node, :3, 3])
    assert_allclose(summarize(document).bounds, [np.min(points, axis=0), np.max(points, axis=0)], atol=1e-12)


@pytest.mark.parametrize("seed", range(20))
def test_bounds_are_of_the_vertices_as_skins_and_morph_weights_bend_them(seed):
    random, count = np.random.default_rng(seed), 6
    influences = Influences(
        np.uint16(random.integers(0, 3, (9, 4))), np.float32(random.dirichlet([1] * 4, 9))
    )
    morphs = Morphs(np.float32(random.normal(size=(2, 9, 3))), None, None, ("", ""))
    mesh = Mesh(random.normal(size=(9, 3)), random.integers(0, 9, (2, 3)))._bent_by(influences, morphs)
    skeleton = Skeleton(np.int32(random.integers(0, count, 3)), random.normal(size=(3, 3, 4)))
    weights, rotations = [np.zeros(2), *random.normal(size=(2, 2))], random.normal(size=(count, 4))
    document = document_of(
        [(mesh, Material())],
        [0] * count,
        positions=random.normal(size=(count, 3)),
        rotations=rotations / np.linalg.norm(rotations, axis=1, keepdims=True),
        skins={node: skeleton for node in range(count) if random.random() < 0.3},
        morph_weights={node: weights[random.integers(3)] for node in range(count)},
    )
    worlds, points = world_matrices(document), []
    joints = [
        worlds[joint] @ np.vstack([bind, (0, 0, 0, 1)])
        for joint, bind in zip(skeleton.joints, skeleton.inverse_binds, strict=True)
    ]
    for node in range(count):
        for vertex in mesh.indices.ravel():
            point = mesh.positions[vertex] + document.morph_weights[node] @ morphs.positions[:, vertex]
            followed = zip(influences.joints[vertex], influences.weights[vertex], strict=True)
            skinning = sum(weight * joints[joint] for joint, weight in followed)
            points.append((skinning if node in document.skins else worlds[node])[:3] @ (*point, 1))
    assert_allclose(summarize(document).bounds, [np.min(points, axis=0), np.max(points, axis=0)], atol=1e-9)


def test_a_tilted_field_of_100_000_large_meshes_needs_few_of_their_vertices():
    # Transforming every vertex of every instance would take minutes.
    random, count = np.random.default_rng(0), 100_000
    points = random.normal(size=(300_000, 3))
    ball = Mesh(points / np.linalg.norm(points, axis=1, keepdims=True))
    positions = random.uniform(-1000, 1000, (count, 3)) * (1, 0, 1)
    positions[0] = 0
    rotations = np.array([(0, 0, 0, 1), *[(0.6, 0, 0, 0.8)] * (count - 1)])
    summary = summarize(
        document_of([(ball, Material())], [0] * count, positions=positions, rotations=rotations)
    )
    assert summary.triangles == 10**10
    assert_allclose(summary.bounds, [positions.min(axis=0) - 1, positions.max(axis=0) + 1], atol=1e-3)

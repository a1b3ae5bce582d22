import numpy as np
import pytest
from render.lists import camera, group, records, turn
from render.posed_lists import Pose, alone, bent_ball, deformed, oracle_frame, posed_frame, random_pose

from sightcull.assets.deformation import Influences
from sightcull.assets.material import Material
from sightcull.assets.mesh import Mesh
from sightcull.assets.texture import Texture

MATT = Material()
BUMPY = Material(normal_texture=Texture([[(220, 60, 190, 255)]]), double_sided=True)
CORNERS = [(-0.7, 0.7, 0), (0.7, 0.7, 0), (0, -0.7, 0)]


def assert_alike(pixels, expected):
    """Rounding may move an edge across the centre of a pixel or two."""
    assert expected[..., :3].any(axis=-1).sum() > 30, "the test's picture is too empty to prove anything"
    assert (np.abs(pixels.astype(int) - expected).max(axis=-1) > 2).sum() <= 2


def assert_matches_oracle(renderer, *pairs):
    expected = renderer.render(oracle_frame(*pairs))
    assert_alike(renderer.render(posed_frame(*pairs)), expected)


@pytest.mark.parametrize(
    ("material", "shape"),
    [
        (BUMPY, {}),
        (BUMPY, {"influences": 8, "morphed": 2}),
        (BUMPY, {"influences": 0, "morphed": 1}),
        (MATT, {}),
        (MATT, {"targets": 0}),
        (MATT, {"normals": False}),
        (MATT, {"mode": "lines"}),
        (MATT, {"mode": "points", "normals": False}),
    ],
)
def test_one_draw_call_gives_each_instance_its_own_pose(renderer, material, shape):
    random = np.random.default_rng(0)
    mesh = bent_ball(random, **shape)
    sizes = {"joints": 9 if mesh._influences else 0, "targets": 5 if mesh._morphs else 0}
    instances = records(CORNERS, rotation=turn((1, 2, 3), 1), scale=(1.2, 0.8, 1))
    poses = [random_pose(random, **sizes) for _ in CORNERS]
    assert_matches_oracle(renderer, (group(material, instances, mesh=mesh), poses))
    assert renderer.stats.draw_calls == 1


@pytest.mark.parametrize("normals", [True, False])
@pytest.mark.parametrize("instance_scale", [1, (1, -1, 1)])
def test_a_joint_that_mirrors_keeps_the_outside_lit_as_the_outside(renderer, normals, instance_scale):
    random = np.random.default_rng(1)
    mirrored = group(BUMPY, records(scale=instance_scale), mesh=bent_ball(random, normals=normals))
    assert_matches_oracle(renderer, (mirrored, [random_pose(random, scale=(-2.5, 1, 1.5))]))


@pytest.mark.parametrize("size", [1e-12, 1e12])
def test_normals_survive_joints_of_any_size(renderer, size):
    random = np.random.default_rng(2)
    mesh, pose = bent_ball(random), random_pose(random)
    scaled = group(BUMPY, records(scale=1 / size), mesh=mesh), [pose._replace(joints=pose.joints * size)]
    assert_alike(
        renderer.render(posed_frame(scaled)), renderer.render(oracle_frame(alone(mesh, pose, BUMPY)))
    )


def rigged(mesh, joint_of_vertex):
    joints = np.zeros((len(mesh.positions), 4), np.uint16)
    joints[:, 0] = joint_of_vertex
    return mesh._bent_by(Influences(joints, np.tile(np.float32([1, 0, 0, 0]), (len(joints), 1))), None)


def test_a_joint_of_scale_zero_hides_its_part_and_leaves_the_stump_lit(renderer):
    ball = bent_ball(np.random.default_rng(3))
    mesh = rigged(ball, ball.positions[:, 0] > 0.1)
    pair = alone(mesh, Pose(np.array([np.eye(3, 4) * 2, np.zeros((3, 4))])), MATT)
    assert_matches_oracle(renderer, pair)
    lit, outline = (renderer.render(posed_frame(each)) for each in (pair, alone(mesh, *pair[1])))
    assert not outline[:, 38:, :3].any()
    np.testing.assert_array_equal(lit[..., :3].any(axis=-1), outline[..., :3].any(axis=-1))


def test_a_triangle_between_joints_of_scale_zero_is_not_black(renderer):
    mesh = rigged(Mesh(np.eye(3), normals=np.ones((3, 3))), [0, 1, 2])
    joints = np.zeros((3, 3, 4))
    joints[:, :, 3] = CORNERS[::-1]
    assert renderer.render(posed_frame(alone(mesh, Pose(joints), MATT)))[32, 32, :3].all()


def test_a_flattened_joint_is_lit_like_a_very_thin_one(renderer):
    mesh = bent_ball(np.random.default_rng(4), targets=0, joints=1)
    matrices = [
        records(rotation=turn((1, 2, 0), 0.6), scale=(2, 2, depth))["matrix"]
        @ np.vstack([records(rotation=turn((3, 1, 2), 1))["matrix"][0], (0, 0, 0, 1)])
        for depth in (0, 1e-5)
    ]
    flat, thin = (renderer.render(posed_frame(alone(mesh, Pose(each), MATT))) for each in matrices)
    assert_alike(flat, thin)


def test_what_has_no_weight_is_not_read(renderer):
    random = np.random.default_rng(5)
    mesh, pose = bent_ball(random), random_pose(random)
    places, weights = mesh._influences
    pose.weights[:] = 1, 0, 0.5, 0, 0
    expected = renderer.render(oracle_frame(alone(mesh, pose, MATT)))
    offsets = mesh._morphs.positions.copy()
    offsets[pose.weights == 0] = np.nan
    spoiled = bent_ball(random)._bent_by(
        Influences(places + (weights > 0), weights), mesh._morphs._replace(positions=offsets)
    )
    pose = pose._replace(joints=np.concatenate([np.full((1, 3, 4), np.inf), pose.joints]))
    assert_alike(renderer.render(posed_frame(alone(spoiled, pose, MATT))), expected)


def test_the_most_joints_and_many_targets(renderer):
    random, sizes = np.random.default_rng(6), {"joints": 65536, "targets": 1001}
    mesh, pose = bent_ball(random, influences=8, morphed=2, **sizes), random_pose(random, **sizes)
    assert_matches_oracle(renderer, alone(mesh, pose._replace(weights=pose.weights / 10), BUMPY))


def test_one_mesh_is_drawn_posed_in_several_ways_and_unposed_in_one_frame(renderer):
    random = np.random.default_rng(7)
    mesh, other = bent_ball(random), bent_ball(random)
    ways = [(mesh, {}), (mesh, None), (other, {"joints": 12}), (mesh, {"targets": 0}), (mesh, {"joints": 0})]
    ways += [(other, None), (mesh, {"joints": 0, "targets": 0}), (mesh, {})]
    pairs = [
        (
            group(
                (MATT, BUMPY)[place == 7], records(random.uniform(-1.2, 1.2, (2, 3)), scale=0.6), mesh=shape
            ),
            None if sizes is None else [random_pose(random, **sizes) for _ in range(2)],
        )
        for place, (shape, sizes) in enumerate(ways)
    ]
    assert_matches_oracle(renderer, *pairs)
    assert renderer.stats.draw_calls == len(ways)


def test_joints_leave_a_mesh_without_influences_as_it_is(renderer):
    random = np.random.default_rng(8)
    mesh, pose = bent_ball(random, influences=0, morphed=1), random_pose(random)
    expected = renderer.render(oracle_frame(alone(mesh, Pose(weights=pose.weights), BUMPY)))
    assert_alike(renderer.render(posed_frame(alone(mesh, pose, BUMPY))), expected)


def test_thousands_of_blended_runs_keep_their_order_and_their_poses(renderer):
    random, glass = np.random.default_rng(9), Material(unlit=True)
    meshes = [bent_ball(random), bent_ball(random)]
    poses = [random_pose(random) for _ in range(7)]
    baked = [[deformed(mesh, pose) for pose in poses] for mesh in meshes]
    instances = records(
        random.uniform(-1.5, 1.5, (2000, 3)), scale=0.1, color=random.integers(0, 256, (2000, 4))
    )
    pairs, plain = [], []
    for place, (which, pose) in enumerate(random.integers(0, (2, 8), (2000, 2))):
        one = instances[place : place + 1]
        pairs.append((group(glass, one, mesh=meshes[which], blended=True), poses[pose : pose + 1] or None))
        plain.append((group(glass, one, mesh=[*baked[which], meshes[which]][pose], blended=True), None))
    assert_alike(renderer.render(posed_frame(*pairs)), renderer.render(posed_frame(*plain)))


@pytest.mark.parametrize("seed", range(3))
def test_other_instances_and_the_place_of_a_pose_change_no_pixel(renderer, seed):
    random = np.random.default_rng(seed)
    mesh, view = bent_ball(random, influences=8, morphed=2), camera((0, 0, 4), size=(96, 96))
    places, seen = random.uniform(-1.5, 1.5, (60, 3)), random.random(60) < 0.25
    places[~seen, 0] += 50
    world, poses = records(places), [random_pose(random) for _ in places]

    def picture(parts, gap, *before):
        pairs = [(group(BUMPY, world[rows], mesh=mesh), [poses[row] for row in rows]) for rows in parts]
        return renderer.render(posed_frame(*before, *pairs, gap=gap, view=view))

    whole, rows = picture([np.arange(60)], 0), np.flatnonzero(seen)
    assert whole[..., :3].any(axis=-1).mean() > 0.2
    unposed = group(MATT, world[~seen], mesh=mesh), None
    for parts, gap in [(1, 0), (1, 70_001), (3, 5), (len(rows), 1023)]:
        np.testing.assert_array_equal(picture(np.array_split(rows, parts), gap), whole)
        np.testing.assert_array_equal(picture(np.array_split(rows, parts), gap, unposed), whole)

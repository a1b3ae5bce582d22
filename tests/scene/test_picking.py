import numpy as np
import pytest
from oracles import matrix_of

import sightcull as sc

QUAD = sc.Mesh([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], [0, 1, 2, 0, 2, 3])
AHEAD = (0, 0, -1)


def distance_to_triangles(triangles, origin, direction):
    """By solving for each triangle's barycentric coordinates."""
    a, b, c = triangles.transpose(1, 0, 2)
    system = np.stack([b - a, c - a, np.broadcast_to(-direction, a.shape)], axis=2)
    u, v, distance = np.linalg.solve(system, (origin - a)[..., None])[..., 0].T
    return np.where((u >= 0) & (v >= 0) & (u + v <= 1) & (distance >= 0), distance, np.inf)


def test_rays_agree_with_testing_every_triangle(scene):
    random = np.random.default_rng(0)
    mesh = sc.Mesh(random.normal(size=(60, 3)))
    poses = (
        random.uniform(-25, 25, (700, 3)),
        random.normal(size=(700, 4)),
        random.uniform(-1.5, 1.5, (700, 3)),
    )
    model = sc.Model(mesh, sc.Material(double_sided=True))
    nodes = scene.add_many(model, positions=poses[0], rotations=poses[1], scales=poses[2])
    scene.cull(sc.Camera3D())
    worlds = [matrix_of(*pose) for pose in zip(*poses, strict=True)]
    triangles = np.reshape([mesh.positions @ world[:3, :3].T + world[:3, 3] for world in worlds], (-1, 3, 3))
    hits = 0
    for origin, way in random.uniform(-25, 25, (100, 2, 3)):
        distances = distance_to_triangles(triangles, origin, way / np.linalg.norm(way))
        hit = scene.pick(origin, way)
        assert (hit is None) == np.isinf(distances.min())
        if hit:
            assert hit.node is nodes[distances.argmin() // 20]
            assert hit.distance == pytest.approx(distances.min(), abs=1e-3)
            hits += 1
    assert 10 < hits < 90


@pytest.mark.parametrize("ortho_height", [None, 12])
def test_a_pixel_picks_the_node_that_the_renderer_shows_there(scene, camera, ortho_height):
    random = np.random.default_rng(1)
    camera.ortho_height, camera.near, camera.far, scene.background = ortho_height, 6, 13, (0, 0, 0)
    camera.position = (3, 4, 8)
    camera.look_at((0, 0, 0), up=(0.3, 1, 0))
    holes = sc.Texture([[(255, 255, 255, 255), (255, 255, 255, 0)]], filter="nearest", mipmaps=False)
    materials = [sc.Material(unlit=True), sc.Material(unlit=True, texture=holes, alpha_mode="mask")]
    nodes = [
        sc.Model(mesh, material)
        for mesh in (sc.box(), sc.plane(2))
        for material in materials
        for _ in range(8)
    ]
    nodes += [sc.Billboard(holes, size=(2, 1), upright=bool(k % 2), alpha_mode="mask") for k in range(12)]
    for number, node in enumerate(nodes, 1):
        node.position, node.rotation = random.uniform(-4, 4, 3), random.normal(size=4)
        node.scale, node.color = random.choice([-1.5, 1.5], 3), (number / 255, 0, 0)
        scene.add(node)
    frame = scene.cull(camera, size=(40, 30))
    shown = sc.Renderer().render(frame)[..., 0]
    hits = [frame.pick((x, y)) for y, x in np.ndindex(30, 40)]
    picked = np.reshape([nodes.index(hit.node) + 1 if hit else 0 for hit in hits], (30, 40))
    assert len(np.unique(shown)) > 20
    assert (picked != shown).sum() <= 3, "only a pixel whose centre is on an edge may differ"


def assert_picks_match_the_picture(scene, camera):
    scene.background = (0, 0, 0, 0)
    frame = scene.cull(camera, size=(16, 16))
    shown = sc.Renderer().render(frame)[..., 3] > 0
    assert 0 < shown.sum() < shown.size
    assert [frame.pick((x, y)) is not None for y, x in np.ndindex(16, 16)] == shown.ravel().tolist()


def test_an_upright_billboard_is_picked_as_drawn_for_a_camera_on_its_side(scene):
    scene.add(sc.Billboard(size=(3, 1), upright=True))
    camera = sc.Camera3D(position=(5, 0, 0), ortho_height=4)
    camera.look_at((0, 0, 0), up=(0, 0, 1))
    assert_picks_match_the_picture(scene, camera)


def test_holes_are_picked_as_drawn_where_a_mesh_lacks_the_second_uv_set(scene):
    holes = sc.Texture([[(255, 255, 255, 255), (255, 255, 255, 0)]], filter="nearest", mipmaps=False)
    mesh = sc.Mesh(QUAD.positions, QUAD.indices, uvs=QUAD.positions[:, :2] / 2 + 0.5)
    scene.add(sc.Model(mesh, sc.Material(texture=holes.mapped(uv_set=1), alpha_mode="mask")))
    assert_picks_match_the_picture(scene, sc.Camera3D(position=(0, 0, 5), ortho_height=4))


def test_a_hit_has_its_place_normal_and_distance_even_far_out(scene):
    node = scene.add(sc.Model(sc.box(2), position=(1e7, 0, 0), scale=(-1, 1, 1)))
    hit = scene.pick((1e7 + 5, 0.25, 0), (-9, 0, 0))
    assert (hit.node, hit.position, hit.normal, hit.distance) == (node, (1e7 + 1, 0.25, 0), (1, 0, 0), 4)


def test_a_ray_passes_what_is_not_seen(scene):
    target = scene.add(sc.Model(QUAD, position=(0, 0, -9)))
    for options in ({"visible": False}, {"layers": 2}, {"rotation": (0, 1, 0, 0)}, {"color": (1, 1, 1, 0)}):
        scene.add(sc.Model(QUAD, position=(0, 0, -1), **options))
    scene.add(sc.Model(QUAD, position=(0, 0, 1)))
    assert scene.pick((0, 0, 0), AHEAD, layers=1).node is target
    assert scene.pick((0, 0, 0), AHEAD, layers=1, max_distance=8.9) is None


def test_a_mesh_with_many_layers_gives_its_nearest(scene):
    depths = np.linspace(-50, -1, 50)[:, None, None] * (0, 0, 1)
    scene.add(sc.Model(sc.Mesh((QUAD.positions[:3] + depths).reshape(-1, 3))))
    assert scene.pick((0.5, 0, 0), AHEAD).distance == 1


def test_points_and_lines_are_hit_within_a_tolerance(scene, camera):
    point = scene.add(sc.Model(sc.Mesh([(0, 0, 0)], mode="points")))
    line = scene.add(sc.Model(sc.Mesh([(2, -1, 0), (2, 1, 0)], mode="lines")))
    assert scene.pick((0.05, 0, 5), AHEAD) is None
    assert scene.pick((0.05, 0, 5), AHEAD, tolerance=0.1).node is point
    assert scene.pick((2.005, 0.5, 5), AHEAD).node is line
    frame = scene.cull(camera, size=(101, 101))
    assert (frame.pick((52, 50)).node, frame.pick((54, 50))) == (point, None)


def test_a_frame_picks_at_its_own_moment_and_passes_over_removed_nodes(scene, camera):
    front, back = scene.add(sc.Model(QUAD)), scene.add(sc.Model(QUAD, position=(0, 0, -1)))
    frame = scene.cull(camera, size=(101, 101), culling=sc.Culling(occlusion="off"))
    front.position = (50, 0, 0)
    scene.cull(camera)
    assert (frame.pick((50, 50)).node, frame.pick((-1, 50)), frame.pick((101, 50))) == (front, None, None)
    assert frame.ray((50.9, 50)) == ((0, 0, 10), AHEAD)
    front.remove()
    assert frame.pick((50, 50)).node is back


@pytest.mark.parametrize(
    "options", [{"direction": (0, 0, 0)}, {"origin": (0, np.nan, 0)}, {"max_distance": -1}]
)
def test_a_bad_ray_is_refused_by_name(scene, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        scene.pick(**{"origin": (0, 0, 0), "direction": AHEAD, **options})

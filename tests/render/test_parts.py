import numpy as np
import pytest
from render.costs import NEXT_TO_NOTHING, live
from render.lists import RED, frame, group, head_on, records

import sightcull as sc

VIEW = head_on((48, 48), height=2)


@pytest.fixture
def exact_ranges(monkeypatch):
    """As a GPU gets them."""
    monkeypatch.setattr("sightcull.render.parts._SOFTWARE_SEGMENT", 1)


def confetti(count, seed=0):
    """Triangles of many colours that overlap in one plane, so that their order shows."""
    random = np.random.default_rng(seed)
    corners = random.uniform(-0.7, 0.7, (count, 1, 3)) + random.uniform(-0.2, 0.2, (count, 3, 3))
    colors = np.column_stack([random.random((count, 3)), np.ones(count)]).repeat(3, axis=0)
    return sc.Mesh(corners.reshape(-1, 3) * (1, 1, 0), np.arange(3 * count).reshape(-1, 3), colors=colors)


def one_by_one(mesh, triangles, instance, blended=False):
    """Batches of meshes that are too small to be split, with these triangles in this order."""
    pieces = [triangles[first : first + 500] for first in range(0, len(triangles), 500)]
    small = [sc.Mesh(mesh.positions, piece, colors=mesh.colors) for piece in pieces]
    return [group(None, instance, mesh=each, blended=blended) for each in small]


@pytest.mark.parametrize("seed", range(4))
def test_parts_draw_their_triangles_and_instances_keep_their_order(renderer, exact_ranges, seed):
    random = np.random.default_rng(seed)
    meshes = [confetti(701, seed), confetti(900, seed + 9)]
    groups, expected, parts = [], [], {}
    for batch, mesh in enumerate(meshes):
        triangles = mesh._clustered().indices
        instances = records(random.uniform(-0.5, 0.5, (5, 3)) * (1, 1, 0))
        groups.append(group(None, instances, mesh=mesh))
        for place in range(5):
            drawn = triangles
            if random.random() < 0.6:
                ends = random.choice(len(triangles) + 1, 2 * random.integers(4), replace=False)
                ranges = parts[5 * batch + place] = np.sort(ends).reshape(-1, 2)
                drawn = [each for start, stop in ranges for each in triangles[start:stop]]
            expected += one_by_one(mesh, drawn, instances[place : place + 1])
    pixels = renderer.render(frame(*groups, view=VIEW, parts=dict(reversed(parts.items()))))
    assert pixels[..., :3].any(axis=-1).mean() > 0.3
    assert (pixels == renderer.render(frame(*expected, view=VIEW))).all()


def test_each_range_is_a_draw_call_and_whole_neighbours_share_one(renderer, exact_ranges):
    five = group(None, records(np.zeros((5, 3))), mesh=confetti(600))
    renderer.render(frame(five, parts={2: np.array([(0, 9), (20, 30), (500, 600)])}))
    assert renderer.stats.draw_calls == 1 + 3 + 1


def test_slivers_have_the_same_pixels_in_a_part_as_in_the_whole(renderer):
    random = np.random.default_rng(0)
    starts, ways = random.uniform(-3, 3, (20_000, 1, 3)), random.normal(0, 0.2, (20_000, 1, 3))
    corners = starts + ways * random.uniform(-1, 1, (20_000, 3, 1)) + random.normal(0, 1e-6, (20_000, 3, 3))
    with sc.Scene() as scene:
        scene.add(sc.Model(sc.Mesh(corners.reshape(-1, 3)), sc.Material(unlit=True)))
        for x in (-2, 0, 2):
            camera = sc.Camera3D(position=(x, 1, 4))
            part, whole = (scene.cull(camera, size=(640, 360), culling=c) for c in (None, sc.Culling.OFF))
            assert part.stats.triangles < 0.9 * whole.stats.triangles
            np.testing.assert_array_equal(renderer.render(part), renderer.render(whole))


def test_an_instance_with_no_ranges_is_not_drawn(renderer):
    shown = frame(group(mesh=confetti(600)), background=RED, parts={0: np.zeros((0, 2), np.int64)})
    assert (renderer.render(shown) == RED).all()
    assert renderer.stats.draw_calls == 0


def test_a_blended_batch_keeps_the_order_of_its_mesh(renderer):
    mesh, left, right = confetti(700), records((-0.5, 0, 0)), records((0.5, 0, 0))
    both = group(None, left, mesh=mesh), group(None, right, mesh=mesh, blended=True)
    expected = one_by_one(mesh, mesh._clustered().indices, left) + one_by_one(mesh, mesh.indices, right, True)
    assert (renderer.render(frame(*both, view=VIEW)) == renderer.render(frame(*expected, view=VIEW))).all()


def test_each_order_is_sent_when_first_needed_and_freed_with_the_mesh(renderer):
    mesh, index_bytes = confetti(2000), 2000 * 3 * 2
    renderer.render(frame(group(mesh=mesh, blended=True)))
    before, sent = live("Buffer"), []
    for blended in (True, False, False, True):
        renderer.render(frame(group(mesh=mesh, blended=blended)))
        sent.append(renderer.stats.uploaded_bytes)
    np.testing.assert_allclose(sent, [0, index_bytes, 0, 0], atol=NEXT_TO_NOTHING)
    del mesh
    assert live("Buffer") == before - 2


def test_a_mesh_and_its_shadow_share_their_indices(renderer):
    scene = sc.Scene()
    scene.add(sc.SunLight(shadows=True))
    small = confetti(10)  # kept, so that its buffers stay
    model, camera = scene.add(sc.Model(small)), scene.add(sc.Camera3D(position=(0, 0, 3)))
    renderer.render(scene.cull(camera, size=(8, 8)))
    before = live("Buffer")
    model.mesh = confetti(600)
    renderer.render(scene.cull(camera, size=(8, 8)))
    assert renderer.stats.shadow_casters
    assert live("Buffer") == before + 2

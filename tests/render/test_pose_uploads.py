from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
from render.costs import NEXT_TO_NOTHING, live
from render.lists import group, records
from render.posed_lists import Pose, alone, bent_ball, posed_frame, random_pose

from sightcull.app.solid.overlays import with_boxes
from sightcull.assets.deformation import Morphs
from sightcull.assets.mesh import Mesh
from sightcull.errors import BadValueError, GpuError
from sightcull.render import tables
from sightcull.render.renderer import Renderer


@pytest.fixture
def random():
    return np.random.default_rng(0)


def crowd(random, mesh, count):
    instances = records(random.uniform(-1, 1, (count, 3)), scale=0.4)
    return group(instances=instances, mesh=mesh), [random_pose(random) for _ in range(count)]


def changed(shown, **fields):
    return SimpleNamespace(_draw_list=shown._draw_list._replace(**fields))


def test_poses_go_up_in_one_write_and_the_mesh_only_once(renderer, random, monkeypatch):
    meshes = [bent_ball(random), bent_ball(random)]
    shown = posed_frame(*(crowd(random, mesh, 20) for mesh in meshes * 3))
    renderer.render(shown)
    queue = renderer._driver.gpu.device.queue
    for name in ("write_buffer", "write_texture"):
        monkeypatch.setattr(queue, name, Mock(wraps=getattr(queue, name)))
    renderer.render(changed(shown, poses=shown._draw_list.poses * 2))
    assert (queue.write_texture.call_count, queue.write_buffer.call_count) == (1, 2)
    assert renderer.stats.uploaded_bytes < 1.05 * shown._draw_list.poses.nbytes + NEXT_TO_NOTHING


def test_a_picture_without_poses_sends_and_makes_nothing_for_them(renderer, random):
    mesh = bent_ball(random)
    renderer.render(posed_frame((group(), None)))
    textures, unposed = live("Texture"), posed_frame((group(mesh=mesh), None))
    renderer.render(unposed)
    assert live("Texture") == textures
    renderer.render(posed_frame(alone(mesh, random_pose(random))))
    renderer.render(unposed)
    assert renderer.stats.uploaded_bytes < NEXT_TO_NOTHING


def test_a_warm_renderer_draws_what_a_fresh_one_does_as_poses_come_and_go(renderer, random):
    mesh = bent_ball(random)
    for count, gap in [(1, 0), (30, 0), (31, 9), (0, 0), (2, 50_000), (3, 0), (2, 1)]:
        shown = posed_frame((group(), None), *[crowd(random, mesh, count)][:count], gap=gap)
        with Renderer() as fresh:
            np.testing.assert_array_equal(renderer.render(shown), fresh.render(shown))


def test_gpu_memory_is_freed_with_the_mesh_and_by_close(backend, random):
    def counts():
        return live("Buffer"), live("Texture")

    kept, pose, before = bent_ball(random), random_pose(random), counts()
    renderer = Renderer()
    renderer.render(posed_frame(alone(kept, pose)))
    buffers, textures = counts()
    shown = posed_frame(alone(bent_ball(random), pose))
    renderer.render(shown)
    assert live("Texture") == textures + 1
    del shown
    assert counts() == (buffers, textures)
    renderer.close()
    assert counts() == before


def test_a_table_that_needs_several_writes_holds_the_same(renderer, random, monkeypatch):
    shown = posed_frame(crowd(random, bent_ball(random), 10))
    with Renderer() as other:
        expected = other.render(shown)
    monkeypatch.setattr(tables, "_ROWS_A_WRITE", 100)
    np.testing.assert_array_equal(renderer.render(shown), expected)


def test_more_than_the_device_holds_is_a_clear_error(renderer, random, monkeypatch):
    pair = alone(bent_ball(random), random_pose(random))
    expected, room = renderer.render(posed_frame(pair)), 64 * 64 - len(pair[1][0].rows())
    monkeypatch.setattr(renderer._driver.gpu, "max_texture_size", 64)
    with pytest.raises(GpuError, match=r"the poses of a picture take 65,552 bytes, .* at most 65,536"):
        renderer.render(posed_frame(pair, gap=room + 1))
    with pytest.raises(GpuError, match=r"morph targets of <Mesh .* at most 65,536"):
        renderer.render(posed_frame(alone(bent_ball(random, targets=99), random_pose(random, targets=99))))
    np.testing.assert_array_equal(renderer.render(posed_frame(pair, gap=room)), expected)


def test_a_software_driver_takes_all_the_targets_that_it_can_loop_over(renderer, monkeypatch):
    def arriving(targets):
        """A triangle that is out of sight until the last target moves it."""
        offsets = np.zeros((targets, 3, 3), np.float32)
        offsets[-1] = -10
        mesh = Mesh(np.eye(3) + 10)._bent_by(None, Morphs(offsets, None, None, ("",) * targets))
        return posed_frame(alone(mesh, Pose(weights=np.ones(targets))))

    monkeypatch.setattr(renderer._driver.gpu.programs, "software", True)
    np.testing.assert_array_equal(renderer.render(arriving(40_000)), expected := renderer.render(arriving(1)))
    assert expected[..., :3].any()
    with pytest.raises(GpuError, match=r"has 40001 morph targets, .* at most 40000"):
        renderer.render(arriving(40_001))


def test_poses_that_do_not_fit_are_refused(renderer, random):
    mesh = bent_ball(random)
    with pytest.raises(BadValueError, match="needs 9 joints, but its pose has 8"):
        renderer.render(posed_frame(alone(mesh, random_pose(random, joints=8))))
    with pytest.raises(BadValueError, match="has 5 morph targets, but its pose has 4"):
        renderer.render(posed_frame(alone(mesh, random_pose(random, targets=4))))
    shown = posed_frame(crowd(random, mesh, 2))
    for poses in (shown._draw_list.poses[:-1], None):
        with pytest.raises(BadValueError, match="need 58 rows of poses"):
            renderer.render(changed(shown, poses=poses))


def test_the_viewers_lines_leave_the_poses_in_place(renderer, random):
    shown = posed_frame(crowd(random, bent_ball(random), 3))
    outlined = with_boxes(shown._draw_list, np.float32([[(50, 0, 0), (51, 1, 1)]]))
    np.testing.assert_array_equal(
        renderer.render(SimpleNamespace(_draw_list=outlined)), renderer.render(shown)
    )

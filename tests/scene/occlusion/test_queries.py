"""The scene's side of hardware queries, with answers that the tests make up."""

from collections import deque

import numpy as np
import pytest
from scene.occlusion.maze import BOX, Maze, answer

import sightcull as sc

GPU = sc.Culling(occlusion="gpu")


def before_the_wall(boxes):
    return boxes[:, 5] > 0


@pytest.fixture
def crates(scene):
    """More than an index only sweeps, so that they count as still at once. Most are behind Z = 0."""
    scene.culling = GPU
    return scene.add_many(
        sc.Model(BOX, scale=0.1),
        positions=np.random.default_rng(0).uniform((-5, -5, -40), (5, 5, 5), (900, 3)),
    )


def settled(scene, camera, frames=30, visible=before_the_wall):
    for _ in range(frames):
        frame = scene.cull(camera)
        answer(frame, visible)
    return frame


def test_unknown_and_stale_mean_visible(scene, camera, crates):
    assert [scene.cull(camera).stats.culled_occlusion for _ in range(3)] == [0, 0, 0]
    frame = settled(scene, camera)
    assert frame.stats.culled_occlusion > 700
    assert all(frame.why(each) != "occluded" for each in crates[crates.positions[:, 2] > 0])
    assert scene.cull(camera, passive=True).stats.culled_occlusion == 0
    assert [scene.cull(camera).stats.culled_occlusion > 0 for _ in range(6)] == [True] * 4 + [False] * 2


def test_answers_may_come_late_twice_and_out_of_order(scene, camera, crates):
    settled(scene, camera)
    frames = [scene.cull(camera) for _ in range(3)]
    for frame in (frames[2], frames[2]):
        answer(frame, lambda _: True)
    answer(frames[0], before_the_wall)
    assert scene.cull(camera).stats.culled_occlusion == 0


@pytest.mark.parametrize("lateness", [1, 2, 3])
def test_late_answers_come_to_hide_as_much_in_every_frame(scene, camera, crates, lateness):
    waiting, counts = deque(), []
    for _ in range(50):
        waiting.append(scene.cull(camera))
        counts.append(waiting[-1].stats.culled_occlusion)
        if len(waiting) > lateness:
            answer(waiting.popleft(), before_the_wall)
    assert min(counts[12:]) > 700


@pytest.mark.parametrize("frames", range(2, 9))
def test_a_visible_branch_overrules_older_answers_about_its_cells(scene, camera, crates, frames):
    assert settled(scene, camera, frames).stats.culled_occlusion > 700
    assert settled(scene, camera, 2, lambda _: True).stats.culled_occlusion == 0


@pytest.mark.parametrize(
    ("start", "slight", "sharp"),
    [
        ({}, {"rotation": sc.Quat.from_euler(z=0.1)}, {"rotation": sc.Quat.from_euler(z=1.5)}),
        ({"fov_y": 0.2}, {"rotation": sc.Quat.from_euler(y=0.02)}, {"rotation": sc.Quat.from_euler(y=0.15)}),
        ({"near": 1}, {"near": 1.1}, {"near": 3}),
        ({"far": 30}, {"far": 33}, {"far": np.inf}),
        ({"fov_y": 1, "far": 99}, {"fov_y": 1.1}, {"ortho_height": 2 * np.tan(0.55)}),
        ({"ortho_height": 6, "near": 1}, {"position": (0.3, 0, 10)}, {"position": (2, 0, 10)}),
    ],
)
def test_a_sharp_change_of_the_view_is_a_jump_and_a_slight_one_is_not(scene, crates, start, slight, sharp):
    camera = sc.Camera3D(position=(0, 0, 10), **start)
    for changes in (slight, sharp):
        assert settled(scene, camera, 3).stats.culled_occlusion > 0
        for name, value in changes.items():
            setattr(camera, name, value)
        assert (scene.cull(camera).stats.culled_occlusion == 0) == (changes is sharp)


def test_a_jump_forgets_all_answers_even_those_on_their_way(scene, camera, crates):
    settled(scene, camera)
    before = scene.cull(camera)
    camera.position = (0, 0, 30)
    assert scene.cull(camera).stats.culled_occlusion == 0
    answer(before, before_the_wall)
    assert scene.cull(camera).stats.culled_occlusion == 0


def test_a_box_that_the_near_plane_cuts_is_never_asked_about(scene, crates):
    camera = sc.Camera3D(position=(0, 0, -10), near=1)
    crate = scene.add(sc.Model(BOX, position=(0, 0, -11)))
    assert settled(scene, camera, 50, lambda _: False).why(crate) == "drawn"
    boxes = scene.cull(camera)._draw_list.questions.boxes
    assert not ((boxes[:, :3] < (0, 0, -11)) & (boxes[:, 3:] > (0, 0, -11))).all(axis=1).any()


def test_what_is_in_a_gap_between_tight_bounds_or_outside_the_cells_is_drawn(scene, camera, crates):
    crates[np.abs(crates.positions[:, 1]) < 2].remove()

    def in_the_gap(boxes):
        return (boxes[:, 1] < 0.1) & (boxes[:, 4] > -0.1) | before_the_wall(boxes)

    assert settled(scene, camera, visible=in_the_gap).stats.culled_occlusion > 200
    floating = [scene.add(sc.Model(BOX, position=(0, 0, z), scale=0.1)) for z in (-20, -70)]
    for _ in range(50):
        assert [settled(scene, camera, 1, in_the_gap).why(each) for each in floating] == ["drawn"] * 2


def test_a_mover_is_occluded_by_the_whole_regions_of_its_cells(scene, camera, crates):
    mover = scene.add(sc.Model(BOX, position=(0, 0, -20)))
    for step in range(20):
        mover.position += (0.05, 0, 0)
        assert step < 12 or settled(scene, camera, 1).why(mover) == "occluded"
        settled(scene, camera, 1)
    mover.position = (0, 0, 0.2)
    assert scene.cull(camera).why(mover) == "drawn"


def test_hidden_subtrees_need_one_query_and_visible_cells_are_asked_less_often(scene, camera, crates):
    settled(scene, camera, 40)
    stats = [settled(scene, camera, 1).stats for _ in range(20)]
    assert 0 < sum(each.cell_queries for each in stats) < 0.2 * sum(each.cells for each in stats)
    assert settled(scene, camera, 2, lambda _: True).stats.culled_occlusion == 0


def test_cameras_have_their_own_answers():
    maze = Maze(0)
    maze.scene.culling, other = (
        GPU,
        maze.top.add(sc.Camera3D(position=maze.camera.position, rotation=maze.camera.rotation)),
    )
    assert settled(maze.scene, maze.camera, 5, lambda _: False).stats.culled_occlusion > 0
    assert maze.scene.cull(other).stats.culled_occlusion == 0

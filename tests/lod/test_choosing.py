"""Which levels a scene settles on. Most of these are faults that other engines have had."""

import math

import numpy as np
import pytest
from lod.stand_ins import COSTS, SIDES, Scan, add, painted, settle

import sightcull as sc


def levels(models):
    return [model.level for model in models]


def loads(models):
    return sum(len(model.scan.calls) for model in models)


def test_a_scene_opens_with_the_coarsest_levels_and_refines(scene, camera):
    models = [add(scene, (distance / 4, 0, -distance)) for distance in (3, 20, 60, 400)]
    stats = scene.cull(camera).stats
    assert (levels(models), stats.drawn, stats.pending_loads) == ([0] * 4, 4, 3)
    stats = settle(scene, camera).stats
    assert levels(models) == [3, 2, 1, 0]
    assert stats.resident_bytes == 4 * COSTS[0] + sum(COSTS[1:])
    assert (stats.loading_bytes, stats.pending_loads, stats.starved_models) == (0, 0, 0)


def test_a_model_is_ranked_where_its_ancestors_put_it_and_at_their_scale(scene, camera):
    model = scene.add(sc.Node3D(position=(0, 0, -500), scale=100)).add(add(scene, (0, 0, 0)))
    settle(scene, camera)
    assert model.level == 3


def test_the_near_plane_changes_no_level(scene, camera):
    scene.memory_budget = 5 * COSTS[0] + COSTS[3] + 2 * COSTS[2]
    models = [add(scene, (distance / 4, 0, -distance)) for distance in (3, 5, 8, 20, 60)]
    found = []
    for camera.near in (0.001, 0.1, 10):
        settle(scene, camera)
        found.append(levels(models))
    assert found[0] == found[1] == found[2] != [0] * 5


def test_a_fourth_model_displaces_the_least_important_of_three(scene, camera):
    scene.memory_budget = 4 * COSTS[0] + 3 * COSTS[3]
    models = [add(scene, (x, 0, -12), (0, 3)) for x in (-2, 0, 2, 9)]
    settle(scene, camera)
    assert levels(models) == [1, 1, 1, 0]
    camera.position = (8, 0, -5)
    settle(scene, camera)
    assert levels(models) == [0, 1, 1, 1]
    assert loads(models) == 4 + 4


def test_after_a_fast_zoom_it_converges_with_no_more_input(scene, camera):
    model = add(scene, (0, 0, -300))
    for z in np.linspace(0, -297, 12):
        camera.position = (0, 0, z)
        scene.cull(camera)
    assert scene.wait_for_detail(timeout=20)
    assert model.level == 3


def test_a_small_picture_loads_no_large_texture(scene, camera):
    model = add(scene, (0, 0, -1.5))
    settle(scene, camera, (128, 72))
    assert 3 not in model.scan.calls
    settle(scene, camera)
    assert model.level == 3


def test_when_a_long_lens_widens_near_is_never_coarser_than_its_far_twin(scene, camera):
    far = [add(scene, (x, 0, -40)) for x in (-2, 0, 2)]
    near = [add(scene, (x, -1.5, -4)) for x in (-2, 0, 2)]
    scene.memory_budget, camera.fov_y = 6 * COSTS[0] + 3 * COSTS[3] + 3 * COSTS[1], math.radians(7)
    settle(scene, camera)
    assert min(levels(far)) >= 2
    camera.fov_y = 1
    settle(scene, camera)
    assert min(levels(near)) > max(levels(far))


def test_the_stats_tell_of_a_model_that_the_budget_starves(scene, camera):
    scene.memory_budget = COSTS[0] + COSTS[2]
    model = add(scene, (0, 0, -3))
    stats = settle(scene, camera).stats
    assert (model.level, stats.starved_models, stats.bytes_over_budget) == (2, 1, 0)
    scene.memory_budget = "1MB"
    assert (settle(scene, camera).stats.starved_models, model.level) == (0, 3)


def test_coarsest_levels_that_do_not_fit_are_drawn_with_one_warning(scene, camera):
    scene.memory_budget = 2 * COSTS[0]
    models = [add(scene, (x, 0, -5)) for x in (-2, 0, 2)]
    with pytest.warns(sc.SightcullWarning, match="coarsest .* over the memory budget") as told:
        frames = [settle(scene, camera) for camera.position in [(0, 0, 0), (0, 0, 1)]]
    assert len(told) == 1
    assert (frames[1].stats.drawn, frames[1].stats.bytes_over_budget, loads(models)) == (3, COSTS[0], 3)


def test_loads_reach_zero_and_stay_there_while_the_camera_only_trembles(scene, camera):
    scene.memory_budget = 2 * COSTS[3] + 30 * COSTS[0]
    models = [add(scene, (x, y, -6)) for x in (-3, -1, 1, 3) for y in (-2, 0, 2)]
    settle(scene, camera)
    before = levels(models), loads(models)
    for camera.position in np.random.default_rng(0).normal(0, 0.02, (60, 3)):
        assert scene.cull(camera).stats.pending_loads == 0
    assert (levels(models), loads(models)) == before


def test_after_a_half_turn_and_back_nothing_is_loaded_again(scene, camera):
    models = [add(scene, (0, 0, z)) for z in (-4, 4)]
    for turn in (0, math.pi, 0):
        camera.rotation = sc.Quat.from_euler(y=turn)
        settle(scene, camera)
    assert [model.scan.calls for model in models] == [[0, 3], [0, 3]]


def test_inside_a_models_box_it_has_its_finest_level_whichever_way_the_camera_turns(scene, camera):
    room, other = add(scene, (40, 0, 0), scale=100), add(scene, (0, 0, -6.9 - 0.5))
    for turn in np.linspace(0, 2 * math.pi, 9):
        camera.rotation = sc.Quat.from_euler(y=turn)
        settle(scene, camera)
        assert levels([room, other]) == [3, 2]


def test_it_refines_when_only_the_lens_zooms(scene, camera):
    model, found = add(scene, (0, 0, -200)), []
    for camera.fov_y in (1, 0.5, 0.1, 0.01):
        settle(scene, camera)
        found.append(model.level)
    assert found == [0, 1, 2, 3]


def test_a_parallel_view_refines_with_its_height(scene, camera):
    model, found = add(scene, (0, 0, -200)), []
    for camera.ortho_height in (200, 100, 20, 2):
        settle(scene, camera)
        found.append(model.level)
    assert found == [0, 1, 2, 3]


def test_the_tolerance_can_change(scene, camera):
    model, found = add(scene, (0, 0, -20)), []
    for scene.detail_tolerance in (10, 2, 1, 0):
        settle(scene, camera)
        found.append(model.level)
    assert found == [0, 1, 2, 3]


def test_what_is_in_view_comes_before_what_is_behind_or_occluded(scene, camera):
    scene.culling = sc.Culling()
    scene.add(sc.Model(sc.box(), position=(-2, 0, -2), scale=(3, 9, 0.1)))
    seen, behind, occluded = (add(scene, at, (0, 3)) for at in [(2, 0, -9), (0, 0, 5), (-3, 0, -5)])
    scene.memory_budget = 3 * COSTS[0] + COSTS[3]
    assert settle(scene, camera).why(occluded) == sc.Reason.OCCLUDED
    assert levels([seen, behind, occluded]) == [1, 0, 0]
    scene.memory_budget = "1MB"
    settle(scene, camera)
    assert levels([seen, behind, occluded]) == [1, 1, 0]


@pytest.mark.parametrize("tolerance", [0, 1])
def test_an_occluded_model_loads_nothing_and_keeps_what_it_has(scene, camera, tolerance):
    scene.culling, scene.detail_tolerance = sc.Culling(), tolerance
    wall = scene.add(sc.Model(sc.box(), position=(-2, 0, -2), scale=(3, 9, 0.1)))
    statue = add(scene, (-3, 0, -5))
    assert settle(scene, camera).why(statue) == sc.Reason.OCCLUDED
    assert list(statue.scan.calls) == [0]
    wall.visible = False
    settle(scene, camera)
    level, calls, wall.visible = statue.level, list(statue.scan.calls), True
    camera.position = (0, 0, -0.5)
    assert settle(scene, camera).why(statue) == sc.Reason.OCCLUDED
    assert (statue.level, list(statue.scan.calls)) == (level, calls) and level > 0


def test_occlusion_does_not_rest_while_it_hides_a_model_with_levels(scene, camera):
    scene.culling = sc.Culling()
    scene.add(sc.Model(sc.box(), position=(-2, 0, -2), scale=(3, 9, 0.1)))
    scene.add_many(sc.Model(sc.sphere()), positions=[(3, y, -20) for y in range(-9, 9)])
    occluded = add(scene, (-3, 0, -5))
    assert {scene.cull(camera).why(occluded) for _ in range(20)} == {sc.Reason.OCCLUDED}
    assert scene.wait_for_detail(timeout=20)
    assert 3 not in occluded.scan.calls


def test_a_level_that_uncovers_what_the_coarser_hid_starts_no_endless_exchange(scene, camera):
    scene.culling, calls = sc.Culling(), []

    def see_through():
        calls.append(0)
        mesh, material = painted(SIDES[3], (9, 9, 9))
        material.alpha_mode = "mask"
        return mesh, material

    levels = [
        sc.Level(lambda: painted(SIDES[0], (9, 9, 9)), error=0.002),
        sc.Level(see_through, cost=COSTS[3]),
    ]
    scene.add(sc.Model(levels=levels, position=(0, 0, -3), scale=(3, 3, 0.1)))
    behind, scene.memory_budget = add(scene, (0, 0, -4), (2, 3), scale=2), COSTS[2] + COSTS[3] + 9 * COSTS[0]
    for _ in range(6):
        settle(scene, camera)
    assert (len(calls), behind.scan.calls, scene.cull(camera).stats.pending_loads) == (1, [2, 3], 0)


@pytest.mark.parametrize("then", ["wait", "cull in 2D"])
def test_a_removed_camera_asks_for_nothing_more(scene, camera, then):
    gate = add(scene, (0, 0, -3)).scan.hold(3)
    scene.cull(camera)
    camera.remove()
    assert (
        scene.wait_for_detail(timeout=0)
        if then == "wait"
        else not scene.cull(sc.Camera2D()).stats.pending_loads
    )
    gate.set()


def test_copies_that_come_later_get_the_levels_below_the_one_that_is_loaded(scene, camera):
    model = add(scene, (0, 0, -3))
    settle(scene, camera)
    copies = scene.add_many(model, positions=[(5, 0, -20), (15, 0, -60)])
    settle(scene, camera)
    assert (levels([model, *copies]), model.scan.calls) == ([3, 2, 1], [0, 3, 1, 2])
    scene.memory_budget = sum(COSTS[:3])
    assert settle(scene, camera).stats.starved_models == 1


def test_what_is_hidden_detached_or_on_another_layer_asks_for_nothing(scene, camera):
    models = [add(scene, (0, 0, -3), **options) for options in ({"visible": False}, {"layers": 2}, {})]
    models[2].detach()
    camera.layers = 1
    settle(scene, camera)
    assert loads(models) == 3


def test_cameras_share_one_budget_while_they_are_active(scene, camera):
    scene.memory_budget = 3 * COSTS[0] + 2 * COSTS[3]
    models = [add(scene, at, (0, 3)) for at in [(0, 0, -3), (2, 0, -8), (900, 0, -4)]]
    other = scene.add(sc.Camera3D(position=(900, 0, 0)))
    scene.cull(other)
    settle(scene, camera)
    assert levels(models) == [1, 0, 1]
    for _ in range(31):
        scene.step(0)
    settle(scene, camera)
    assert levels(models) == [1, 1, 0]


def test_a_passive_cull_asks_for_nothing_and_sees_the_levels_of_the_last_frame(scene, camera):
    scene.memory_budget = 2 * COSTS[0] + COSTS[3]
    first, second = add(scene, (0, 0, -3), (0, 3)), add(scene, (50, 0, -3), (0, 3))
    assert scene.cull(camera, passive=True).stats.pending_loads == 0
    assert scene.wait_for_detail(timeout=0)
    settle(scene, camera)
    camera.position = (50, 0, 0)
    scene.cull(camera)  # which evicts the first for the second
    scene.cull(camera, culling=sc.Culling.OFF, passive=True)
    assert levels([first, second]) == [1, 0]


def test_copies_share_their_levels_and_each_draws_the_one_that_it_needs(scene, camera):
    scan = Scan()
    places = [(distance / 4, 0, -distance) for distance in (3, 20, 60, 400)]
    copies = [*scene.add_many(sc.Model(levels=scan.levels), positions=places)]
    copies.append(scene.add(sc.Model(levels=scan.levels, position=(-1, 0, -3))))
    stats = settle(scene, camera).stats
    assert (levels(copies), scan.calls, stats.resident_bytes) == ([3, 2, 1, 0, 3], [0, 1, 2, 3], sum(COSTS))

    seen = []
    for distance in (7.2, 7.0, 8.5, 10, 7.2, 7.0):  # level 2 is enough from 7.1 m
        copies[0].position = (0, 0, -distance)
        settle(scene, camera)
        seen.append(copies[0].level)
    assert seen == [3, 3, 3, 2, 2, 3]

    for copy in copies[1:]:
        copy.remove()
    assert settle(scene, camera).stats.resident_bytes == COSTS[0] + COSTS[3]
    assert scan.calls == [0, 1, 2, 3]

"""What the viewer shows of levels of detail, and its keys for the budget."""

import numpy as np
import pytest
from app import streamed
from app.hands import send, shows
from app.streamed import COLORS, COSTS

import sightcull as sc
from sightcull.app.solid.detail_view import LOADING, OVER, RESIDENT, TINTS
from sightcull.app.viewer.state import Picture, Viewer

SIZE = (400, 200)


def press(viewer, *keys):
    for key in keys:
        send(viewer, "key_down", key=key)
        send(viewer, "key_up", key=key)
    viewer.advance(0, SIZE)
    assert viewer.scene.wait_for_detail(timeout=20)
    return viewer.advance(0, SIZE)


def levels(viewer):
    return [model.level for model in viewer.scene.root.find_all(sc.Model) if model.levels]


@pytest.fixture
def viewer():
    with streamed.boxes(distances=[3, 30, 120]) as scene:
        yield Viewer(scene, None, SIZE)


def test_a_key_tints_streamed_models_by_level_and_changes_no_node(viewer):
    plain = viewer.scene.add(sc.Model(sc.box(), position=(0, -2, -6), color="#804020"))
    before = press(viewer)._draw_list
    after = press(viewer, "t", "b")._draw_list
    assert levels(viewer) == [2, 1, 0] and "levels" in viewer.counters()
    colors = after.instances["color"][: len(before.keys)].copy().view(np.uint8).reshape(-1, 4)
    halfway = np.mean(TINTS[1:3], axis=0).round()
    expected = [(*tint, 255) for tint in (TINTS[-1], halfway, TINTS[0], (128, 64, 32))]
    assert np.array_equal(colors[np.argsort(before.keys)], expected)
    assert np.array_equal(viewer.frame._draw_list.instances, before.instances)
    assert shows(Picture(before), (*COLORS[2], 255))
    assert all(batch.material.values.texture is None for batch in after.batches)
    assert all(
        model.color == (1, 1, 1, 1) for model in viewer.scene.root.find_all(sc.Model) if model is not plain
    )
    assert shows(press(viewer), (*TINTS[1], 255)) and not shows(press(viewer, "t"), (*TINTS[1], 255))


def test_keys_halve_and_double_the_budget_and_the_levels_follow(viewer):
    viewer.scene.memory_budget = 200_000
    picture = press(viewer)
    assert levels(viewer)[0] == 2 and shows(picture, (*RESIDENT, 255)) and not shows(picture, (*LOADING, 255))
    assert " of 200 kB | 0 pending" in viewer.counters() and "starved" not in viewer.counters()
    press(viewer, "[")
    assert levels(viewer)[0] == 1 and " of 100 kB | 0 pending | 1 starved" in viewer.counters()
    press(viewer, "]")
    assert (levels(viewer)[0], viewer.scene.memory_budget) == (2, 200_000)


def test_the_gauge_turns_red_when_the_coarsest_levels_do_not_fit(viewer):
    with pytest.warns(sc.SightcullWarning):
        picture = press(viewer, *"[" * 40)
    assert 0 < viewer.scene.memory_budget < COSTS[0]
    assert shows(picture, (*OVER, 255)) and "over budget" in viewer.counters()


def test_a_frozen_camera_goes_on_choosing_the_levels(viewer):
    press(viewer, "f")
    viewer.camera.position = (66, 0, -118)
    for _ in range(35):  # until a camera that is not culled for has lost its say
        viewer.advance(0, SIZE)
    press(viewer)
    assert levels(viewer) == [2, 1, 0]
    press(viewer, "f")
    assert levels(viewer)[2] == 2


def test_there_is_no_gauge_without_streamed_models_or_without_controls(viewer):
    scene = sc.Scene(memory_budget="1MB")
    scene.add(sc.Model(sc.box()))
    plain = Viewer(scene, None, SIZE)
    assert press(plain, "t", "[")._draw_list.overlay is None
    assert scene.memory_budget == 10**6 and "pending" not in plain.counters()
    assert press(Viewer(viewer.scene, None, SIZE, controls=False))._draw_list.overlay is None

"""`demo:dungeon`, and what the viewer shows of occlusion."""

import numpy as np
import pytest
from app.hands import SIZE, press, shows

import sightcull as sc
from sightcull.app.demos import DEMOS
from sightcull.app.viewer.state import Viewer

VISIBLE, HIDDEN, UNCOVERED = (92, 255, 122, 255), (255, 64, 64, 255), (16, 24, 96, 255)


def test_the_camera_goes_round_the_dungeon_through_open_gates_and_sees_little_of_it():
    with DEMOS["dungeon"](1) as scene:
        camera, gates = scene.root.find("camera"), sc.Nodes(scene.root.find("gates").children)
        for halo in scene.root.find_all(sc.Billboard):
            halo.visible = False
        raised, drawn, occluded = np.zeros(len(gates), bool), 0, 0
        for _ in range(140):
            before = camera.position
            scene.step(camera.lane.length / camera.speed / 140)
            assert scene.pick(before, camera.position - before, max_distance=2) is None
            stats = scene.cull(camera, size=SIZE, passive=True).stats
            raised |= gates.positions[:, 1] > 2
            drawn, occluded = drawn + stats.drawn, occluded + stats.culled_occlusion
        assert stats.nodes > 20_000 and occluded > 20 * drawn > 0
        assert 5 < raised.sum() < len(gates) / 2


@pytest.fixture
def viewer():
    """Crates before and behind a wall, which leaves the top of the picture free."""
    scene = sc.Scene()
    scene.add(sc.Model(sc.box((200, 40, 1)), position=(0, -17, 0)))
    places = np.random.default_rng(0).uniform((-9, -5, -30), (9, 0, 4), (600, 3))
    scene.add_many(sc.Model(sc.box(0.2)), positions=places)
    return Viewer(scene, scene.add(sc.Camera3D(position=(0, 0, 12))), SIZE)


def test_a_key_goes_through_the_ways_of_occlusion(viewer):
    titles = []
    for _ in range(3):
        press(viewer, "4")
        titles.append(viewer.counters())
    assert "occlusion gpu" in titles[0] and "occlusion off" in titles[1] and "occluded" not in titles[1]
    assert f"{viewer.frame.stats.culled_occlusion} occluded" in titles[2]


def test_cells_are_green_where_visible_and_red_where_hidden(viewer):
    for _ in range(2):  # one cull finds that cells are worth it, and the next fills them
        assert not shows(press(viewer), VISIBLE)
    assert shows(press(viewer, "c"), VISIBLE)
    press(viewer, "f")
    viewer.camera.position = (0, 40, -10)
    viewer.camera.look_at((0, 0, -11))
    assert shows(press(viewer), HIDDEN)
    assert not shows(press(viewer, "c"), HIDDEN)


def test_the_buffer_is_in_the_corner_and_shows_what_occludes(viewer):
    with sc.Renderer() as renderer:
        plain, shown = (renderer.render(press(viewer, *keys)) for keys in ((), ("o",)))
    assert (plain == shown)[34:].all() and (plain == shown)[:, :133].all()
    assert (shown[0, 133:] == UNCOVERED).all()
    assert not np.ptp(shown[30, 133:, :3], axis=1).any()


def test_a_frozen_camera_takes_no_answers_from_another_view(viewer):
    assert press(viewer, "4")._draw_list.questions is not None
    assert press(viewer, "f")._draw_list.questions is None

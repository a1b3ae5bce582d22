import pytest
from app.hands import LEFT, RIGHT, SIZE, drag, press, send

import sightcull as sc
from sightcull.app.viewer.state import Viewer


@pytest.fixture
def viewer():
    return Viewer(sc.Scene(), sc.Camera2D(), SIZE)


@pytest.mark.parametrize(
    ("key", "name"), [("W", "w"), (" ", "space"), ("ArrowUp", "up"), ("PageUp", "pageup"), ("KP_0", "kp_0")]
)
def test_keys_reach_the_scene_by_their_documented_names(viewer, key, name):
    send(viewer, "key_down", key=key)
    assert viewer.scene.input.keys == {name}


def test_shift_is_held_until_both_of_its_keys_are_up(viewer):
    for kind, key in (("down", "Shift"), ("down", "Shift"), ("down", "A"), ("up", "Shift"), ("up", "a")):
        send(viewer, f"key_{kind}", key=key)
    assert viewer.scene.input.keys == {"shift"}
    send(viewer, "key_up", key="Shift")
    assert not viewer.scene.input.keys


def test_the_mouse_is_in_the_pictures_pixels(viewer):
    viewer.handle({"event_type": "pointer_move", "x": 10, "y": 20, "buttons": ()}, 1.5)
    viewer.handle({"event_type": "wheel", "x": 20, "y": 20, "dy": -200, "buttons": (RIGHT, 8)}, 1.5)
    seen = viewer.scene.input
    assert (seen.mouse, seen.mouse_motion, seen.wheel, seen.buttons) == ((30, 30), (15, 0), 2, {"right"})


def test_the_scene_knows_the_pictures_size_and_a_resize_lets_go_of_no_key(viewer):
    send(viewer, "key_down", key="x")
    viewer.advance(0, (77, 55))
    assert (viewer.scene.input.picture_size, viewer.scene.input.keys) == ((77, 55), {"x"})


@pytest.mark.parametrize("controls", [True, False])
def test_the_scene_gets_all_input_and_the_viewer_obeys_it_only_with_controls(controls):
    viewer = Viewer(sc.Scene(), camera := sc.Camera2D(), SIZE, controls=controls)
    press(viewer, "b", "q", "Escape", seconds=0.1)
    drag(viewer, LEFT, 10, 0)
    send(viewer, "wheel", dy=100)
    seen = viewer.scene.input
    assert (seen.keys_released, seen.buttons_pressed, seen.wheel) == ({"b", "q", "escape"}, {"left"}, -1)
    obeyed = camera.position != (0, 0), camera.rotation != 0, camera.zoom != 1, "bounds" in viewer.counters()
    assert {*obeyed, viewer.wants_to_close} == {controls}

import math

import numpy as np
import pytest
from app import pictures
from app.hands import BOUNDS, LEFT, MIDDLE, OUTLINE, RIGHT, SIZE, drag, press, send, shows

import sightcull as sc
from sightcull.app.viewer.state import Viewer

PIVOT, NEARER, BESIDE = (0, 0, 0), (0, 0, 2), (2, 0, 0)


def row_of_boxes():
    """21 boxes along X. The front of the middle one is at the origin."""
    scene = sc.Scene()
    scene.add_many(sc.Model(sc.box()), positions=[(x, 0, -0.5) for x in range(-40, 41, 4)])
    return scene


@pytest.fixture(params=["perspective", "orthographic", "below a parent"])
def viewer(request):
    scene = row_of_boxes()
    parent = scene.root
    if request.param == "below a parent":
        turn = sc.Quat.from_euler(x=0.4, y=2, z=1)
        parent = scene.add(sc.Node3D(position=(5, 6, 7), rotation=turn, scale=(3, 3, 3)))
    height = 10 if request.param == "orthographic" else None
    camera = parent.add(sc.Camera3D(fov_y=0.9, ortho_height=height, far=100))
    camera.world_position = (0, 0, 10)
    camera.look_at(PIVOT)
    return Viewer(scene, camera, SIZE)


def pixel_of(viewer, point):
    """From the middle of the picture, to the right and down."""
    camera = viewer.camera
    world = camera.world_matrix
    x, y, z = np.subtract(point, world[:3, 3]) @ (world[:3, :3] / np.linalg.norm(world[:3, :3], axis=0))
    seen_height = camera.ortho_height or 2 * -z * math.tan(camera.fov_y / 2)
    return np.array([x, -y]) * SIZE[1] / seen_height


def test_dragging_orbits_what_is_in_the_middle_and_its_near_side_follows_the_pointer(viewer):
    drag(viewer, LEFT, 40, 30)
    np.testing.assert_allclose(pixel_of(viewer, PIVOT), 0, atol=0.1)
    assert (pixel_of(viewer, NEARER) > 2).all()
    assert viewer.camera.world_position.length == pytest.approx(10, abs=0.01)


def test_orbiting_stops_short_of_the_pole_and_keeps_the_horizon_level(viewer):
    drag(viewer, LEFT, 0, 5000)
    assert viewer.camera.world_position.y == pytest.approx(10, abs=0.01)
    assert pixel_of(viewer, BESIDE)[0] > 10
    assert viewer.camera.world_matrix[1, 0] == pytest.approx(0, abs=1e-9)


def test_right_dragging_turns_the_head_toward_the_pointer(viewer):
    drag(viewer, RIGHT, 30, 20)
    assert viewer.camera.world_position == pytest.approx((0, 0, 10))
    assert (pixel_of(viewer, PIVOT) < -5).all()


@pytest.mark.parametrize(("button", "modifiers"), [(MIDDLE, ()), (LEFT, ("Shift",))])
def test_panning_keeps_the_pivot_under_the_pointer(viewer, button, modifiers):
    drag(viewer, button, 30, -20, modifiers)
    np.testing.assert_allclose(pixel_of(viewer, PIVOT), (30, -20), atol=0.1)


def test_moving_with_no_button_does_nothing(viewer):
    send(viewer, "pointer_move", x=90, y=10, buttons=(), modifiers=())
    np.testing.assert_allclose(pixel_of(viewer, PIVOT), 0, atol=1e-9)


def test_the_wheel_magnifies_and_turning_it_back_undoes_that(viewer):
    before = pixel_of(viewer, BESIDE)[0]
    send(viewer, "wheel", dy=-300)
    assert pixel_of(viewer, BESIDE)[0] == pytest.approx(before * 1.15**3, rel=1e-3)
    send(viewer, "wheel", dy=300)
    assert pixel_of(viewer, BESIDE)[0] == pytest.approx(before)


@pytest.mark.parametrize("dy", [-2000, 2000])
def test_endless_zooming_leaves_a_camera_that_works(viewer, dy):
    for _ in range(300):
        send(viewer, "wheel", dy=dy)
    drag(viewer, LEFT, 10, 10)
    press(viewer, "r")
    assert viewer.frame.stats.drawn == 5


@pytest.mark.parametrize(
    ("key", "way"), [("a", (1, 0)), ("d", (-1, 0)), ("q", (0, -1)), ("e", (0, 1)), ("ArrowLeft", (1, 0))]
)
def test_flying_slides_the_scene_the_other_way_until_the_key_is_released(viewer, key, way):
    press(viewer, key, seconds=0.2)
    viewer.advance(1, SIZE)
    np.testing.assert_allclose(pixel_of(viewer, PIVOT), np.multiply(way, 10), atol=1)


@pytest.mark.parametrize(("key", "sign"), [("w", 1), ("s", -1)])
def test_flying_ahead_magnifies_with_any_lens(viewer, key, sign):
    before = pixel_of(viewer, BESIDE)[0]
    press(viewer, key, seconds=0.2)
    assert (pixel_of(viewer, BESIDE)[0] - before) * sign > 1


def test_shift_flies_four_times_as_fast(viewer):
    press(viewer, "Shift", "D", seconds=0.2)
    assert viewer.camera.world_position.x == pytest.approx(4, abs=0.01)


def test_r_goes_back_to_the_start(viewer):
    before = pixel_of(viewer, (1, 2, 3))
    drag(viewer, LEFT, 40, 30)
    send(viewer, "wheel", dy=500)
    press(viewer, "r")
    np.testing.assert_allclose(pixel_of(viewer, (1, 2, 3)), before)


def test_a_script_and_the_user_both_move_the_camera(viewer):
    class Crane(sc.Node):
        def process(self, dt):
            viewer.camera.world_position += (0, dt, 0)

    viewer.scene.add(Crane())
    viewer.advance(2, SIZE)
    press(viewer, "d", seconds=1)
    assert viewer.camera.world_position == pytest.approx((5, 3, 10), abs=0.01)


def test_keys_switch_the_stages_and_leave_the_scenes_setting_alone(viewer):
    def after(key):
        press(viewer, key)
        drawn, culled, _, _, *notes = viewer.counters().split(" | ")
        return drawn, culled, *notes

    assert after("1") == ("21 drawn", "0 culled", "frustum off")
    assert after("1") == ("5 drawn", "16 culled")
    assert after("2") == ("5 drawn", "16 culled", "hierarchy off")
    assert after("0") == ("21 drawn", "0 culled", "frustum off", "hierarchy off")
    assert viewer.scene.culling == sc.Culling()
    assert after("0") == ("5 drawn", "16 culled")


def test_freezing_keeps_the_culled_set_and_outlines_the_view(viewer):
    before = list(viewer.frame.visible)
    press(viewer, "f")
    send(viewer, "wheel", dy=1900)  # a perspective camera ends up beyond its own far plane
    picture = viewer.advance(0, SIZE)
    assert list(viewer.frame.visible) == before and "frozen" in viewer.counters()
    assert shows(picture, OUTLINE)
    assert not shows(press(viewer, "f"), OUTLINE)
    assert len(viewer.frame.visible) != len(before)


def test_a_frozen_view_shows_from_beyond_the_cameras_far_plane():
    viewer = Viewer(row_of_boxes(), sc.Camera3D(position=(0, 0, 10), far=12), SIZE)
    press(viewer, "f")
    send(viewer, "wheel", dy=800)
    with sc.Renderer() as renderer:
        assert pictures.covered(renderer.render(viewer.advance(0, SIZE)))[50, 100]


def test_bounds_are_drawn_without_adding_to_the_scene(viewer):
    nodes = viewer.frame.stats.nodes
    assert shows(press(viewer, "b"), BOUNDS)
    assert viewer.frame.stats.nodes == nodes
    assert not shows(press(viewer, "b"), BOUNDS)


def test_the_viewers_own_camera_can_zoom_close_without_clipping():
    scene = sc.Scene()
    scene.add(sc.Model(sc.plane(10)))
    viewer = Viewer(scene, None, SIZE)
    for _ in range(3):
        send(viewer, "wheel", dy=-1500)
    with sc.Renderer() as renderer:
        assert pictures.covered(renderer.render(viewer.advance(0, SIZE)))[50:].all()


def test_a_3d_scene_keeps_its_overlay_and_orbits_what_is_behind_it():
    scene = row_of_boxes()
    scene.add(sc.Sprite(size=10, color=(0, 1, 0), screen_fixed=True, screen_anchor=(0.5, 0.5)))
    scene.add(sc.Camera3D(position=(0, 0, 10), fov_y=0.9))
    viewer = Viewer(scene, None, SIZE)
    drag(viewer, LEFT, 40, 30)
    np.testing.assert_allclose(pixel_of(viewer, PIVOT), 0, atol=0.1)
    press(viewer, "f", "b")
    with sc.Renderer() as renderer:
        green = (renderer.render(viewer.advance(0, (300, 260))) == (0, 255, 0, 255)).all(axis=2)
    assert green.sum() == green[45:55, 95:105].sum() == 100


def test_an_empty_scene_takes_every_control():
    viewer = Viewer(sc.Scene(), None, SIZE)
    for button in (LEFT, RIGHT, MIDDLE):
        drag(viewer, button, 10, 10)
    press(viewer, "w", "b", "f", "0", seconds=0.1)
    assert viewer.counters().startswith("0 drawn | 0 culled")
    assert shows(viewer.advance(0, (30, 70)), pictures.BACKGROUND)
    assert viewer.frame.size == SIZE


@pytest.mark.parametrize(
    ("arguments", "error", "name"),
    [
        ({"scene": "castle.glb"}, TypeError, "scene"),
        ({"camera": sc.Node3D()}, TypeError, "camera"),
        ({"size": (0, 10)}, ValueError, "size"),
        ({"title": 7}, TypeError, "title"),
    ],
)
def test_show_checks_its_arguments_before_it_opens_a_window(arguments, error, name):
    with pytest.raises(error, match=name):
        sc.show(**{"scene": sc.Scene()} | arguments)

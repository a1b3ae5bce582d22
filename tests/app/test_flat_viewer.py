import math

import numpy as np
import pytest
from app import pictures
from app.hands import BOUNDS, LEFT, MIDDLE, OUTLINE, RIGHT, SIZE, drag, press, send, shows

import sightcull as sc
from sightcull.app.viewer.state import Viewer

WHITE = (255, 255, 255, 255)
POINT = (13, -7)
HALVING = 100 * math.log(2, 1.15)  # of the wheel


def row_of_sprites():
    scene = sc.Scene()
    scene.add_many(sc.Sprite(size=10), positions=[(x, 0) for x in range(-400, 401, 40)])
    return scene


@pytest.fixture(params=["plain", "turned and zoomed", "below a mirrored parent"])
def viewer(request):
    scene = row_of_sprites()
    camera = scene.add(sc.Camera2D())
    if request.param == "turned and zoomed":
        camera.rotation, camera.zoom = 0.1, 1.1
    elif request.param == "below a mirrored parent":
        scene.add(sc.Node2D(position=(5, 6), rotation=2, scale=(-3, 2))).add(camera)
        camera.world_position, camera.rotation = (0, 0), -2
    return Viewer(scene, None, SIZE)


def pixel_of(viewer, point=POINT):
    return np.array(viewer.scene.cull(viewer.camera, size=SIZE, passive=True).to_picture(point))


def drawn(picture):
    with sc.Renderer() as renderer:
        return renderer.render(picture)


def edges_of(pixels, color):
    rows, columns = np.nonzero((pixels == color).all(axis=2))
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


@pytest.mark.parametrize(("button", "modifiers"), [(LEFT, ()), (MIDDLE, ()), (LEFT, ("Shift",))])
def test_the_world_follows_a_drag(viewer, button, modifiers):
    before = pixel_of(viewer)
    drag(viewer, button, 30, -20, modifiers)
    np.testing.assert_allclose(pixel_of(viewer) - before, (30, -20))


def test_the_wheel_zooms_about_the_pointer(viewer):
    (x, y), zoom = pixel_of(viewer), viewer.camera.zoom
    send(viewer, "wheel", dy=-300, x=x, y=y)
    assert viewer.camera.zoom == pytest.approx(zoom * 1.15**3)
    np.testing.assert_allclose(pixel_of(viewer), (x, y))


def test_on_a_dense_display_the_world_stays_under_the_pointer(viewer):
    x, y = pixel_of(viewer) / 2
    for kind, right in (("wheel", 0), ("pointer_down", 0), ("pointer_move", 10)):
        event = {"event_type": kind, "x": x + right, "y": y, "dy": 200, "buttons": (LEFT,), "modifiers": ()}
        viewer.handle(event, 2)
    np.testing.assert_allclose(pixel_of(viewer) / 2, (x + 10, y))


@pytest.mark.parametrize(
    ("keys", "shift"),
    [("a", (10, 0)), ("s", (0, -10)), ("w d", (-10, 10)), ("ArrowUp", (0, 10)), ("Shift D", (-40, 0))],
)
def test_keys_pan_along_the_picture_until_they_are_released(viewer, keys, shift):
    before = pixel_of(viewer)
    press(viewer, *keys.split(), seconds=0.1)
    viewer.advance(1, SIZE)
    np.testing.assert_allclose(pixel_of(viewer) - before, shift, atol=1e-9)


def test_keys_and_right_dragging_turn_and_zoom_about_the_middle(viewer):
    x, y = pixel_of(viewer) - (100, 50)
    press(viewer, "e", seconds=1)
    np.testing.assert_allclose(pixel_of(viewer) - (100, 50), (y, -x))
    press(viewer, "q", "=", seconds=1)
    np.testing.assert_allclose(pixel_of(viewer) - (100, 50), np.multiply((x, y), 1.15**5))
    press(viewer, "-", seconds=1)
    drag(viewer, RIGHT, math.pi / 0.006, 0)
    np.testing.assert_allclose(pixel_of(viewer) - (100, 50), (-x, -y))


@pytest.mark.parametrize("dy", [-2000, 2000])
def test_after_endless_zooming_the_picture_is_drawn_and_r_goes_back(viewer, dy):
    before = pixel_of(viewer)
    press(viewer, "f", "b")
    for _ in range(300):
        send(viewer, "wheel", dy=dy, x=0, y=0)
    assert drawn(press(viewer, "q", "a", seconds=0.1)).shape == (100, 200, 4)
    press(viewer, "r")
    np.testing.assert_allclose(pixel_of(viewer), before)


def test_a_camera_rides_on_a_player_who_walks_and_flips_round():
    class Player(sc.Node2D):
        def process(self, dt):
            self.position += (100 * dt, 0)
            self.scale -= (dt, 0)

    scene = row_of_sprites()
    camera = scene.add(Player()).add(sc.Camera2D())
    viewer = Viewer(scene, None, SIZE)
    viewer.advance(1, SIZE)
    assert (viewer.frame.to_world((100, 50)), camera.position) == ((100, 0), (0, 0))
    press(viewer, "s", seconds=1)  # the player has no width just now, so there is no way to pan
    press(viewer, "s", seconds=0.5)
    assert viewer.frame.to_world((100, 50)) == pytest.approx((250, 50))


def test_keys_switch_the_stages(viewer):
    def after(key):
        press(viewer, key)
        count, culled, _, _, *notes = viewer.counters().split(" | ")
        return count, culled, *notes

    assert after("2") == ("5 drawn", "16 culled", "hierarchy off")
    assert after("1") == ("21 drawn", "0 culled", "frustum off", "hierarchy off")
    assert after("0") == ("21 drawn", "0 culled", "frustum off", "hierarchy off")
    assert after("0") == ("5 drawn", "16 culled")


def test_a_frozen_view_shows_from_outside_what_is_culled(viewer):
    press(viewer, "f", "g")
    send(viewer, "wheel", dy=HALVING)
    frozen = drawn(viewer.advance(0, SIZE))
    assert viewer.frame.stats.drawn == 5
    assert edges_of(frozen, OUTLINE) == (50, 25, 150, 75)
    live = drawn(press(viewer, "f"))
    assert viewer.frame.stats.drawn > 5 and not (live == OUTLINE).all(axis=2).any()
    np.testing.assert_array_equal(frozen[27:73, 52:148], live[27:73, 52:148])
    assert pictures.covered(live)[:, :48].any() and not pictures.covered(frozen)[:, :48].any()


def test_a_frozen_view_keeps_its_clips_in_a_resized_window():
    scene = sc.Scene()
    scene.add(sc.Sprite(size=80, clip=((0, 0), (20, 10))))
    viewer = Viewer(scene, sc.Camera2D(), SIZE)
    press(viewer, "f")
    pixels = drawn(viewer.advance(0, (300, 200)))
    assert (edges_of(pixels, WHITE), edges_of(pixels, OUTLINE)) == ((150, 100, 170, 110), (50, 50, 250, 150))


@pytest.mark.parametrize(
    ("options", "edges"),
    [
        ({}, (70, 45, 90, 55)),
        ({"scale": (-1, 1), "bounds_margin": 3}, (67, 42, 93, 58)),
        ({"custom_bounds": ((0, 0), (30, 20))}, (80, 50, 110, 70)),
        ({"parallax": 0.5}, (80, 45, 100, 55)),
        ({"screen_fixed": True, "position": (20, 10)}, (10, 5, 30, 15)),
    ],
)
def test_bounds_outline_what_a_node_is_culled_by(options, edges):
    scene = sc.Scene()
    scene.add(sc.Sprite(size=(20, 10), **options))
    viewer = Viewer(scene, sc.Camera2D(position=(20, 0)), SIZE)
    pixels = drawn(press(viewer, "b"))
    left, top, right, bottom = edges
    assert edges_of(pixels, BOUNDS) == edges
    assert (pixels == BOUNDS).all(axis=2).sum() == 2 * (right - left + bottom - top) - 4
    assert viewer.frame.stats.nodes == 1
    assert not shows(press(viewer, "b"), BOUNDS)


def test_only_the_viewers_own_camera_keeps_its_framing_in_a_larger_window():
    scene = sc.Scene()
    scene.add(sc.Sprite(size=10))
    own, users = Viewer(scene, None, SIZE), Viewer(scene, sc.Camera2D(), SIZE)
    assert edges_of(drawn(own.advance(0, (400, 200))), WHITE) == (100, 0, 300, 200)
    assert edges_of(drawn(users.advance(0, (400, 200))), WHITE) == (195, 95, 205, 105)


def test_an_empty_scene_takes_every_control():
    viewer = Viewer(sc.Scene(), sc.Camera2D(), SIZE)
    for button in (LEFT, RIGHT, MIDDLE):
        drag(viewer, button, 10, 10)
    assert shows(press(viewer, "w", "b", "f", "0", "-", seconds=0.1), OUTLINE)
    assert viewer.counters().startswith("0 drawn | 0 culled")

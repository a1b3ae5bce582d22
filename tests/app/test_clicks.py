import math

import numpy as np
import pytest
from app import pictures
from app.hands import LEFT, RIGHT, SIZE, click, drag, press, send, shows

import sightcull as sc
from sightcull.app.demos import DEMOS
from sightcull.app.viewer.state import Viewer

CHOSEN = (61, 255, 216, 255)
PLACES = {
    "left": ((-15, 0, 0), "left of the view"),
    "right": ((15, 0, 0), "right of the view"),
    "up": ((0, 9, 0), "above the view"),
    "down": ((0, -9, 0), "below the view"),
    "back": ((0, 0, 15), "behind the camera"),
    "far": ((0, 0, -15), "beyond the far plane"),
}


@pytest.fixture
def walled():
    """A wall in the middle hides a crate, and there is a box beyond each side of the view."""
    scene = sc.Scene()
    scene.add(sc.Model(sc.box(), name="wall", scale=(8, 6, 1)))
    scene.add(sc.Model(sc.box(2), name="crate", position=(0, 0, -5)))
    for name, (place, _) in PLACES.items():
        scene.add(sc.Model(sc.box(2), name=name, position=place))
    return Viewer(scene, sc.Camera3D(position=(0, 0, 10), fov_y=0.9, far=20), SIZE)


@pytest.fixture
def sprites():
    scene = sc.Scene()
    scene.add(sc.Sprite(size=60, name="lower"))
    scene.add(sc.Sprite(size=20, name="upper"))
    scene.add(sc.Sprite(size=20, name="east", position=(150, 0)))
    scene.add(sc.Sprite(size=20, name="cloud", position=(0, -80), parallax=0.5))
    return Viewer(scene, sc.Camera2D(), SIZE)


def drawn(picture):
    with sc.Renderer() as renderer:
        return renderer.render(picture)


def look_at(viewer, place):
    """From the side, where nothing else is in the way."""
    viewer.camera.position = np.add(place, (6, 5, -3))
    viewer.camera.look_at(place)


def test_clicks_at_one_place_go_through_what_is_there_and_start_again(walled):
    wall = 'Model "wall": drawn (its box is in the view, and is not known to be covered)'
    crate = 'Model "crate": occluded (in the view, but behind Model "wall")'
    assert [click(walled, 100, 50) for _ in range(3)] == [wall, crate, wall]
    assert click(walled, 110, 50) == wall and walled.counters().endswith(wall)
    assert shows(press(walled), CHOSEN)
    assert click(walled, 5, 5) == "" and press(walled)._draw_list.overlay is None


@pytest.mark.parametrize("name", PLACES)
def test_what_a_frozen_camera_culls_can_be_clicked_and_names_its_side(walled, name):
    place, side = PLACES[name]
    press(walled, "f")
    look_at(walled, place)
    assert click(walled, 100, 50) == f'Model "{name}": outside ({side})'


def test_ghosts_are_orange_if_occluded_and_blue_if_outside_and_g_takes_them_away(walled):
    def middle(*keys):
        red, _, blue, _ = drawn(press(walled, *keys))[52, 103].astype(int) - pictures.BACKGROUND
        return np.sign(red - blue)

    press(walled, "f")
    look_at(walled, (0, 0, -5))
    assert middle() == 1 and click(walled, 100, 50).startswith('Model "crate": occluded')
    look_at(walled, PLACES["left"][0])
    assert middle("n") == -1
    assert middle("g") == 0 and click(walled, 100, 50) == ""


def test_the_line_follows_the_switches_and_the_node(walled):
    def after(*keys):
        press(walled, *keys)
        return walled.clicked.line.partition(": ")[2]

    click(walled, 100, 50), click(walled, 100, 50)
    crate = walled.clicked.node
    assert after("4", "1") == "drawn (frustum culling is off)"
    assert after("4", "1") == "drawn (its box is in the view, and occlusion culling is off)"
    crate.layers, walled.camera.layers = 2, 1
    assert after().startswith("other layer")
    crate.visible = False
    assert after().startswith("hidden")
    crate.remove()
    assert after() == ""


@pytest.mark.parametrize("kind", ["walled", "sprites"])
def test_only_the_left_button_clicks_and_a_drag_does_not_even_if_it_comes_back(request, kind):
    viewer = request.getfixturevalue(kind)
    for button, path in ((LEFT, (130, 100)), (LEFT, (106,)), (RIGHT, ())):
        send(viewer, "pointer_down", buttons=(button,))
        for x in path:
            send(viewer, "pointer_move", x=x, buttons=(button,))
        send(viewer, "pointer_up", x=(100, *path)[-1])
        press(viewer)
        assert viewer.clicked.line == ""
    send(viewer, "pointer_down", buttons=(LEFT,))
    send(viewer, "pointer_move", x=102, buttons=(LEFT,))
    send(viewer, "pointer_up", x=102)
    press(viewer)
    line = viewer.clicked.line
    drag(viewer, LEFT, 10, 0)
    press(viewer)
    assert "drawn" in line == viewer.clicked.line
    assert click(Viewer(viewer.scene, viewer.camera, SIZE, controls=False), 100, 50) == ""


def test_a_click_on_a_dense_display_is_in_the_pictures_pixels(sprites):
    for kind, buttons in (("pointer_down", (LEFT,)), ("pointer_up", ())):
        sprites.handle({"event_type": kind, "x": 50, "y": 25, "buttons": buttons}, 2)
    press(sprites)
    assert sprites.clicked.node.name == "upper"


def test_in_2d_clicks_go_down_through_the_sprites(sprites):
    assert click(sprites, 100, 50) == 'Sprite "upper": drawn (its bounds are in the view)'
    assert shows(press(sprites), CHOSEN)
    assert [click(sprites, 100, 50).split('"')[1] for _ in range(2)] == ["lower", "upper"]


def test_a_frozen_2d_view_has_faint_ghosts_where_it_would_see_them(sprites):
    press(sprites, "f")
    sprites.camera.zoom, sprites.camera.position = 0.5, (40, 0)
    pixels = drawn(press(sprites))
    assert pictures.BACKGROUND[0] < pixels[50, 155, 0] == pixels[10, 80, 0] < 128 < pixels[50, 80, 0]
    assert click(sprites, 155, 50) == 'Sprite "east": outside (right of the view)'
    assert click(sprites, 80, 10) == 'Sprite "cloud": outside (above the view)'
    assert click(sprites, 80, 50).startswith('Sprite "upper": drawn')
    press(sprites, "g")
    assert click(sprites, 155, 50) == ""


def test_the_overlay_of_a_3d_scene_is_clicked_first(walled):
    walled.scene.add(sc.Sprite(size=10, name="sight", screen_fixed=True, screen_anchor=(0.5, 0.5)))
    assert [click(walled, 100, 50).split(":")[0] for _ in range(2)] == ['Sprite "sight"', 'Model "wall"']


def test_any_name_fits_the_caption_and_the_title(sprites):
    sprites.scene.root.find("upper").name = "街\n\udc80" * 10_000
    line = click(sprites, 100, 50)
    assert line.startswith('Sprite "街\\n\\udc80') and len(line.encode()) < 300
    caption = sprites.advance(0, (400, 600))._draw_list.pieces[-1]["corners"]
    assert caption[:, 0].max() <= 400 and 450 < caption[:, 1].min() < 560


def test_posed_ghosts_have_the_outlines_of_the_people_that_they_stand_for():
    with DEMOS["crowd"](1) as scene:
        scene.step(0.3)
        person = scene.root.find_all(sc.Animator)[0].parent.world_position
        camera = sc.Camera3D(position=person + sc.Vec3(0, 0.9, 3), far=4, fov_y=0.2)
        for model in scene.root.find_all(sc.Model):
            model.layers = 2 if model.mesh._influences else 1
        camera.layers = 2
        viewer = Viewer(scene, camera, SIZE)
        press(viewer, "f")
        assert viewer.frame._draw_list.poses is not None
        camera.far, camera.fov_y = math.inf, 1.0
        ghostly, real = drawn(press(viewer)), drawn(press(viewer, "f"))
    lines = (ghostly[..., 0] > ghostly[..., 1] + 40) & (ghostly[..., 2] > ghostly[..., 1] + 40)
    ghostly, real = ((each != each[0, 0]).any(axis=2)[~lines] for each in (ghostly, real))
    assert real.sum() > 500 and (ghostly != real).sum() < real.sum() / 50

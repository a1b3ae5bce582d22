"""Cameras, and what a 2D frame can be asked."""

import math

import numpy as np
import pytest
from scene.flat.agreement import flat_list

import sightcull as sc

HERE, AWAY = (50, 50), (900, 50)


def centre_of(frame, node):
    return tuple(flat_list(frame).pieces[frame.visible.index(node)]["corners"].mean(axis=0).tolist())


@pytest.mark.parametrize("origin", [0, 1e10])
def test_a_camera_zooms_and_turns_about_its_position(scene, origin):
    camera = scene.add(sc.Camera2D(position=(origin, 7), zoom=2, rotation=math.pi / 2))
    sprite = scene.add(sc.Sprite(position=(origin, 17)))
    frame = scene.cull(camera, size=(100, 60))
    camera.zoom = 9
    assert frame.to_picture(sprite.position) == pytest.approx((70, 30), abs=1e-4)
    assert centre_of(frame, sprite) == pytest.approx((70, 30), abs=1e-4)
    assert frame.to_world((70, 30)) - sprite.position == pytest.approx((0, 0), abs=1e-4)
    assert np.allclose(frame.rect - (origin, 7), [(-15, -25), (15, 25)], atol=1e-4)
    assert (frame.size, camera.layers) == ((100, 60), 2**32 - 1)


def test_a_camera_takes_its_parents_place_and_turn_but_not_their_scale(scene, holder):
    holder.position, holder.rotation, holder.scale = (10, 0), math.pi / 2, (-3, 3)
    frame = scene.cull(holder.add(sc.Camera2D(position=(1, 0), visible=False)), size=(100, 100))
    assert frame.to_world((50, 50)) == pytest.approx((10, -3))
    assert frame.to_world((51, 50)) == pytest.approx((10, -2))


@pytest.mark.parametrize("options", [{"parent": sc.Node2D(scale=1e300)}, {"zoom": 1e300}])
def test_a_camera_that_has_overflowed_is_refused(scene, options):
    with pytest.raises(sc.SightcullError, match="overflowed"):
        scene.cull(sc.Camera2D(position=(1e300, 0), **options))


@pytest.mark.parametrize(
    ("camera", "ask", "instead"),
    [
        (sc.Camera2D, lambda frame: frame.view, "rect"),
        (sc.Camera2D, lambda frame: frame.ray((0, 0)), "to_world"),
        (sc.Camera3D, lambda frame: frame.rect, "view"),
        (sc.Camera3D, lambda frame: frame.to_world((0, 0)), "ray"),
        (sc.Camera3D, lambda frame: frame.to_picture((0, 0)), "view"),
    ],
)
def test_a_question_for_the_other_kind_of_camera_says_what_to_use(scene, camera, ask, instead):
    scene.add(sc.Sprite(screen_fixed=True))
    with pytest.raises(TypeError, match=f"use its {instead}"):
        ask(scene.cull(camera()))


def test_nested_parallax_factors_multiply_and_leave_world_positions_alone(scene, see, eye):
    far = scene.add(sc.Node2D(parallax=(0.5, 0), parallax_origin=HERE))
    sprite = far.add(sc.Sprite(position=HERE, parallax=0.5, parallax_origin=HERE))
    assert centre_of(see(), sprite) == HERE
    eye.position += (80, 5000)
    assert (centre_of(see(), sprite), sprite.world_position) == ((30, 50), HERE)


def test_parallax_below_a_scale_of_zero_shifts_nothing_however_it_is_turned(scene, see):
    turned = scene.add(sc.Node2D(position=(20, 20), rotation=0.3, scale=(0, 1))).add(sc.Node2D(rotation=0.7))
    sprite = turned.add(sc.Sprite(parallax=0.5))
    assert centre_of(see(), sprite) == pytest.approx((20, 20))


@pytest.mark.parametrize("camera", [sc.Camera2D(position=AWAY, zoom=3, rotation=1), sc.Camera3D()])
def test_what_is_fixed_to_the_screen_keeps_to_its_anchor(scene, camera):
    panel = scene.add(sc.Node2D(position=AWAY)).add(sc.Node2D(screen_fixed=True, screen_anchor=(1, 0.5)))
    badge = panel.add(sc.Sprite(size=4, position=(-10, 0), parallax=0.2))
    for size in [(100, 100), (300, 20)]:
        frame, place = scene.cull(camera, size=size), (size[0] - 10, size[1] / 2)
        assert centre_of(frame, badge) == place
        assert (frame.pick(place).node, frame.pick(place).position) == (
            badge,
            (place[0] + 0.5, place[1] + 0.5),
        )


def test_a_3d_view_picks_through_its_overlay_and_each_space_is_another_layer_to_the_other(scene, camera, see):
    model = scene.add(sc.Node2D(position=AWAY)).add(sc.Model(sc.box(5)))
    badge, world = scene.add(sc.Sprite(size=4, position=HERE, screen_fixed=True)), scene.add(sc.Sprite())
    frame = scene.cull(camera, size=(100, 100))
    assert frame.visible == [model, badge]
    assert (frame.pick(HERE).node, frame.pick((55, 55)).node) == (badge, model)
    assert frame.why(world) == see().why(model) == "other layer"
    model.parent.visible = False
    assert scene.cull(camera).why(model) == "hidden"


def test_entered_and_exited_are_kept_for_each_camera_and_ignore_passive_culls(scene, see, eye):
    stays, leaves, comes, dies = scene.add_many(sc.Sprite(), positions=[HERE, HERE, AWAY, HERE])
    assert see().entered == [stays, leaves, dies]
    leaves.visible, comes.position = False, HERE
    dies.remove()
    born = scene.add(sc.Sprite(position=HERE))
    assert scene.cull(sc.Camera2D(position=HERE)).entered == [stays, comes, born]
    frame = see()
    assert (frame.entered, frame.exited) == ([comes, born], [leaves])
    frame = see()
    assert (frame.entered, frame.exited) == ([], [])


def test_a_frame_is_a_snapshot_that_outlives_its_scene(scene, see):
    sprites = scene.add_many(sc.Sprite(size=9, clip=((0, 0), (3, 3))), positions=[HERE, AWAY])
    frame = see()
    before = frame._draw_list.pieces.tobytes(), frame._draw_list.clips.tobytes()
    sprites.positions = (20, 20)
    see()
    assert (frame.visible, frame.why(sprites[0]), frame.pick(HERE).node) == (sprites[:1], "drawn", sprites[0])
    scene.close()
    assert (frame._draw_list.pieces.tobytes(), frame._draw_list.clips.tobytes()) == before
    assert (frame.stats.drawn, frame.stats.triangles, frame.pick(HERE)) == (1, 2, None)


EDITS = {
    "hidden": lambda node: setattr(node, "visible", False),
    "parent hidden": lambda node: setattr(node.parent, "visible", False),
    "hidden in bulk": lambda node: setattr(sc.Nodes([node.parent]), "visible", False),
    "3D ancestor hidden": lambda node: setattr(node.parent.parent, "visible", False),
    "layers": lambda node: setattr(node, "layers", 0),
    "detached": lambda node: node.parent.detach(),
    "clipped": lambda node: setattr(node.parent, "clip", ((0, 0), (1, 1))),
    "fixed": lambda node: setattr(node, "screen_fixed", True),
}


@pytest.mark.parametrize("edit", EDITS)
def test_why_raises_once_an_edit_has_made_the_answer_unknown(scene, see, edit):
    sprite, bystander = (
        scene.add(sc.Node3D()).add(sc.Node2D()).add(sc.Sprite(position=AWAY)) for _ in range(2)
    )
    frame = see()
    EDITS[edit](sprite)
    bystander.position, bystander.visible = HERE, True
    assert see().why(sprite) != "drawn"
    with pytest.raises(sc.StaleFrameError):
        frame.why(sprite)
    assert frame.why(bystander) == "outside"


@pytest.mark.parametrize("move", ["single", "bulk", "texture", "clip"])
def test_why_needs_a_clipped_node_to_be_as_it_was(scene, see, move):
    window = scene.add(sc.Node2D(clip=((0, 0), (9, 9))))
    sprite = window.add(sc.Sprite(sc.Texture(np.ones((2, 2))), position=HERE))
    frame = see()
    see()
    assert frame.why(sprite) == "clipped"
    match move:
        case "single":
            window.position = AWAY
        case "bulk":
            window.children.positions = AWAY
        case "texture":
            sprite.texture.update(np.ones((3, 3)))
            see()
        case "clip":
            window.clip = ((0, 0), (99, 99))
    with pytest.raises(sc.StaleFrameError):
        frame.why(sprite)


def test_why_is_for_drawables_that_the_frame_knew(scene, camera, see):
    before_any_2d, frame = scene.cull(camera), see()
    for old in (before_any_2d, frame):
        with pytest.raises(sc.StaleFrameError):
            old.why(scene.add(sc.Sprite()))
    with pytest.raises(TypeError, match="draws nothing"):
        frame.why(scene.add(sc.Node2D()))
    with pytest.raises(ValueError, match="not in this frame's scene"):
        frame.why(sc.Sprite())


def test_a_pick_passes_through_what_is_clear_clipped_or_removed(scene, see):
    ground = scene.add(sc.Sprite(size=20, position=HERE))
    half_clear = sc.Texture([[(9, 9, 9, 0), (9, 9, 9, 255)]])
    top = scene.add(sc.Sprite(half_clear, size=20, position=HERE, clip=((-10, -10), (10, 0))))
    scene.add(sc.Sprite(size=20, position=HERE, tint=(1, 1, 1, 0)))
    frame = see()
    for pick in (frame.pick, scene.pick):
        assert [pick(point).node for point in [(55, 45), (45, 45), (55, 55)]] == [top, ground, ground]
        assert pick((5, 5)) is pick((-50, 50)) is None
    assert (frame.pick((55, 45)).position, scene.pick((55, 45)).position) == ((55.5, 45.5), (55, 45))
    top.remove()
    assert frame.pick((55, 45)).node is ground


@pytest.mark.parametrize("origin", [0, 1e10])
def test_a_scene_picks_in_the_world_with_no_camera(scene, origin):
    assert scene.pick((0, 0)) is None
    place = sc.Vec2(origin, 0)
    low, high = scene.add_many(sc.Sprite(size=0.01, parallax=0.5), positions=[place] * 2, layers=[1, 2])
    scene.add(sc.Sprite(size=1e12, screen_fixed=True))
    assert (scene.pick(place).node, scene.pick(place, layers=1).node) == (high, low)
    assert scene.pick(place + (0.004, 0)).node is high  # noqa: RUF005
    assert scene.pick(place + (0.006, 0)) is None  # noqa: RUF005
    high.visible = False
    assert scene.pick(place).node is low
    with pytest.raises(ValueError, match="no direction"):
        scene.pick((0, 0, 0))


def test_the_descendants_of_a_hud_stay_on_the_screen_and_can_be_anchored(scene):
    hud = scene.add(sc.Node2D(screen_fixed=True, clip=((0, 0), (100, 20)), tint=(1, 1, 1, 0.5)))
    score = hud.add(sc.Sprite(size=4, position=(-5, 5), screen_anchor=(1, 0)))
    tip = hud.add(sc.Sprite(size=4, position=(30, 60), top_level=True))
    model = scene.add(sc.Model(sc.box(), position=(0, 0, -5)))
    for camera in (sc.Camera2D(position=AWAY), sc.Camera3D()):
        frame = scene.cull(camera, size=(100, 100))
        assert frame.visible.of_type(sc.Sprite) == [score, tip]
        assert (frame.pick((95, 5)).node, frame.pick((30, 60)).node) == (score, tip)
        assert frame.stats.culled_frustum == 0
    assert frame.visible.of_type(sc.Model).positions.tolist() == [list(model.position)]
    assert frame.visible.of_type(sc.Polygon).positions.shape == (0, 2)

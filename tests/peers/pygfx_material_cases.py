"""Materials, draw order and picking."""

import numpy as np
import pygfx as gfx
import pytest
from peers.pygfx_stage import BEHIND_WALL, IN_SIGHT, OUTSIDE, Stage


@pytest.fixture
def stage():
    stage = Stage()
    with stage.culler:
        yield stage


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("opacity", 0.5),
        ("color", (1, 1, 1, 0.5)),
        ("side", "back"),
        ("depth_write", False),
        ("wireframe", True),
        ("alpha_test", 0.5),
        ("alpha_mode", "add"),
        ("clipping_planes", [(1, 0, 0, 0)]),
    ],
)
def test_a_wall_that_is_not_solid_hides_nothing(stage, name, value):
    stage.add(BEHIND_WALL)
    stage.culler.set_occluder(stage.wall, True)
    assert stage.counts() == (1, 0, 1)
    setattr(stage.wall.material, name, value)
    assert stage.counts() == (2, 0, 0)


def test_a_texture_may_get_a_hole(stage):
    stage.add(BEHIND_WALL)
    texture = gfx.Texture(np.full((2, 2, 4), 255, np.uint8), dim=2)
    stage.wall.material.map = texture
    assert stage.counts() == (1, 0, 1)
    texture.data[..., 3] = 9
    texture.update_full()
    assert stage.counts() == (2, 0, 0)


@pytest.mark.parametrize("side", ["front", "back"])
def test_a_wall_hides_from_its_drawn_side_only(stage, side):
    stage.add(BEHIND_WALL)
    stage.wall.material.side = side
    for scale, mirrored_camera in (((1, 1, 1), 1), ((-1, 1, 1), 1), ((1, 1, -1), 1), ((1, 1, 1), -1)):
        stage.wall.local.scale, stage.camera.local.scale_x = scale, mirrored_camera
        assert stage.check().culled_occlusion == ((scale[2] > 0) == (side == "front"))


def test_glass_that_is_drawn_before_the_wall_keeps_what_shows_through_it(stage):
    stage.add((0, 0, -9))
    glass = stage.add((0, 0, -7), geometry=gfx.plane_geometry(2, 2), opacity=0.5)
    glass.geometry.positions.data[:, 2] += 4  # in front of the wall, but sorted behind it
    assert stage.counts() == (3, 0, 0)
    stage.wall.material.alpha_mode = "solid"  # which is drawn first
    assert stage.counts() == (2, 0, 1)


def test_an_object_without_a_depth_test_is_drawn_and_may_uncover_others(stage):
    stage.wall.material.alpha_mode = "solid"
    stage.add(BEHIND_WALL)
    marker = stage.add((0, 0, -12), depth_test=False)
    assert stage.counts() == (3, 0, 0)
    marker.material.render_queue = 4000
    assert stage.counts() == (2, 0, 1)


def test_what_cannot_be_bounded_is_drawn(stage):
    class Restless(gfx.Mesh):
        def _update_object(self):
            self.local.position = IN_SIGHT
            super()._update_object()

    stage.add((1, 0, 0), parent=stage.add(OUTSIDE, kind=Restless))
    stage.add(OUTSIDE).nonlinear_transform = "pos - vec3f(1.0, 0.0, 34.0)"
    many = stage.add(OUTSIDE, kind=lambda *parts: gfx.InstancedMesh(*parts, 1))
    many.set_matrix_at(0, np.array([[1, 0, 0, 0], [0, 1, 0, 1], [0, 0, 1, -34], [0, 0, 0, 1]]))
    line = gfx.Line(gfx.Geometry(positions=[(0, -9, -30), (1, -9, -30)]), gfx.LineMaterial(thickness=30))
    stage.scene.add(line, gfx.Background.from_color("#123"))
    stage.add((-1.5, -1, -8))
    assert stage.counts() == (6, 0, 1)


def test_draw_order_is_kept(stage):
    stage.renderer.sort_objects = False
    groups = [gfx.Group() for _ in range(3)]
    stage.scene.add(*groups)
    for group, color in zip(groups, ("#f00", "#0f0", "#00f"), strict=True):
        stage.add(IN_SIGHT, parent=group, color=color)
    pictures = set()
    for edit in (
        lambda: None,
        lambda: stage.scene.add(groups[2], before=groups[0]),
        lambda: setattr(groups[1], "render_order", -1),
    ):
        edit()
        stage.check()
        pictures.add(stage.seen.tobytes())
    assert len(pictures) == 3


def test_weighted_layers_stay_apart(stage):
    near, far = (
        stage.add((0, 0, z), color=color, alpha_mode="weighted_blend")
        for z, color in ((-2, "#f008"), (-3, "#00f8"))
    )
    stage.add(OUTSIDE, alpha_mode="blend").render_order = 1
    assert stage.counts() == (3, 1, 0)
    near.render_order, far.render_order = 0, 2
    assert stage.counts() == (4, 0, 0)


def test_objects_get_the_ids_that_seed_their_dither_in_pygfxs_order(stage):
    hidden, *meshes = (stage.add(place) for place in (IN_SIGHT, OUTSIDE, BEHIND_WALL, IN_SIGHT))
    hidden.visible = False
    stage.picture()
    hidden.visible = True
    stage.picture()
    assert [each._renderer_id - stage.wall._renderer_id for each in (*meshes, hidden)] == [1, 2, 3, 4]


def test_picking_finds_what_it_found(stage):
    mesh = stage.add(BEHIND_WALL, pick_write=True)
    for wall_is_picked, found in ((False, mesh), (True, stage.wall)):
        stage.wall.material.pick_write = wall_is_picked
        stage.picture()
        assert stage.renderer.get_pick_info((40, 24))["world_object"] is found
        assert stage.culler.stats.culled_occlusion == wall_is_picked

import math

import numpy as np
import pytest
from render.lists import BLACK, BLUE, GREEN, RED, WHITE, camera, frame, group, head_on, records, turn, unit
from render.oracle import assert_covers, project

from sightcull._drawlist.drawlist import Facing
from sightcull.assets.material import Material
from sightcull.assets.mesh import Mesh
from sightcull.assets.shapes import box, unit_quad
from sightcull.assets.texture import Texture
from sightcull.geometry.transforms import compose

CORNERS = unit_quad().positions.astype(float)
HALF_TURN = turn((0, 1, 0), math.pi)


@pytest.mark.parametrize("height", [None, 4.0])
def test_a_shape_covers_the_pixels_that_it_projects_to(renderer, height):
    view = camera((1, 2, 4), size=(61, 43), height=height)
    position, rotation, scale = (0.4, 0.5, -0.3), turn((1, 2, 3), 0.5), (2.5, 1.2, 1)
    pixels = renderer.render(frame(group(None, records(position, rotation=rotation, scale=scale)), view=view))
    assert_covers(pixels, view, CORNERS @ compose(position, rotation, scale)[:3, :3].T + position)


@pytest.mark.parametrize("step", [0.0, 0.013, 0.7])
def test_a_scene_10000_km_out_is_drawn_in_its_place(renderer, step):
    centre = np.array([1e7 + 31.99, -1e7, 1e7 + 31.5]) + step  # the eye is in another cell
    view = camera(np.add(centre, (0.1, 0.2, 2)), centre, size=(64, 64))
    assert_covers(renderer.render(frame(group(None, records(centre)), view=view)), view, CORNERS + centre)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("height", [None, 1.0])
def test_the_nearer_surface_wins_in_any_order(renderer, order, height):
    quads = records([(0, 0, 0), (0, 0, 0.01)], scale=9, color=[RED, GREEN])[::order]
    assert (renderer.render(frame(group(None, quads), view=camera(height=height))) == GREEN).all()


def test_the_later_of_two_coplanar_surfaces_wins(renderer):
    red, blue = records(color=RED), records(color=BLUE)
    assert (renderer.render(frame(group(None, red), group(None, blue))) == BLUE).all()
    assert (renderer.render(frame(group(None, np.concatenate([blue, red])))) == RED).all()


def test_an_infinite_far_plane_hides_nothing(renderer):
    distant = group(None, records((0, 0, -1e9), scale=1e10))
    assert (renderer.render(frame(distant, view=camera(far=math.inf))) == WHITE).all()


@pytest.mark.parametrize(
    ("depth", "expected"), [(0.0999, BLACK), (0.1001, WHITE), (499.9, WHITE), (500.001, BLACK)]
)
def test_nothing_beyond_the_near_or_far_plane_is_drawn(renderer, depth, expected):
    view = camera((0, 0, 0), (0, 0, -1), near=0.1, far=500)
    wall = group(None, records((0, 0, -depth), scale=2 * depth))
    assert (renderer.render(frame(wall, view=view)) == expected).all()


def test_back_faces_show_only_on_two_sided_materials(renderer):
    away = records(rotation=HALF_TURN)
    assert (renderer.render(frame(group(None, away))) == BLACK).all()
    assert (renderer.render(frame(group(Material(unlit=True, double_sided=True), away))) == WHITE).all()


def test_a_mirrored_instance_keeps_its_front(renderer):
    assert (renderer.render(frame(group(None, records(scale=(-1, 1, 1))))) == WHITE).all()
    assert (renderer.render(frame(group(None, records(scale=(1, 1, -1))))) == BLACK).all()


def test_points_light_one_pixel_each_and_are_unlit_without_normals(renderer):
    points = Mesh([(-2.5, 1.5, 0), (3.5, -0.5, 0)], mode="points")
    pixels = renderer.render(frame(group(Material(color=(0, 1, 0)), mesh=points), view=head_on(height=8)))
    assert np.argwhere((pixels != BLACK).any(axis=-1)).tolist() == [[2, 1], [4, 7]]
    assert (pixels[[2, 4], [1, 7]] == GREEN).all()


def test_a_line_is_one_pixel_wide_and_unlit_without_normals(renderer):
    line = Mesh([(-9, 1.5, 0), (9, 1.5, 0)], mode="lines")
    pixels = renderer.render(frame(group(Material(color=(1, 0, 0)), mesh=line), view=head_on(height=8)))
    assert (pixels[2] == RED).all()
    assert (np.delete(pixels, 2, axis=0) == BLACK).all()


@pytest.mark.parametrize("spare_vertices", [65531, 65532, 70000])
def test_the_last_vertices_of_a_large_mesh_are_drawn(renderer, spare_vertices):
    positions = np.concatenate([np.zeros((spare_vertices, 3)), CORNERS])
    mesh = Mesh(positions, unit_quad().indices + spare_vertices)
    assert (renderer.render(frame(group(mesh=mesh))) == WHITE).all()


def test_empty_meshes_and_batches_draw_nothing(renderer):
    empties = group(mesh=Mesh([])), group(mesh=Mesh(CORNERS, [])), group(None, records()[:0])
    assert (renderer.render(frame(*empties)) == BLACK).all()
    assert renderer.stats.draw_calls == 0
    assert (renderer.render(frame(*empties, group(None, records(color=RED)))) == RED).all()
    assert renderer.stats.draw_calls == 1


def test_each_instance_of_each_batch_has_its_own_place_and_colour(renderer):
    view = head_on(size=(64, 48), height=48)
    y, x = np.indices((48, 64)).reshape(2, -1)
    colors = np.random.default_rng(1).integers(0, 256, (len(x), 4)) | (0, 0, 0, 255)
    tiles = records(np.column_stack([x - 31.5, 23.5 - y, 0 * x]), color=colors)
    groups = group(None, tiles[:7]), group(None, tiles[7:2000], mesh=box()), group(None, tiles[2000:])
    assert (renderer.render(frame(*groups, view=view)).reshape(-1, 4) == colors).all()
    assert renderer.stats.draw_calls == 3


@pytest.mark.parametrize("up", [(0, 1, 0), (0.4, 1, 0)])
@pytest.mark.parametrize("facing", [Facing.CAMERA, Facing.UPRIGHT])
def test_a_billboard_takes_its_axes_from_the_viewpoint(renderer, facing, up):
    view = camera((3, 2.5, -3), size=(48, 48), up=up)
    axes = [view.right, view.up]
    if facing == Facing.UPRIGHT:
        axes = [unit(np.multiply(view.right, (1, 0, 1))), (0, 1, 0)]
    board = records((0.3, 0.2, 0), rotation=turn((1, 1, 0), 2.0), scale=(3, 1.5, 1))
    pixels = renderer.render(frame(group(None, board, facing=facing), view=view))
    assert_covers(pixels, view, np.add(CORNERS[:, :2] * (3, 1.5) @ axes, (0.3, 0.2, 0)))


def test_an_upright_billboard_faces_a_camera_that_lies_on_its_side(renderer):
    view = camera((4, 0, 0), up=(0, 0, 1))
    pixels = renderer.render(frame(group(None, records(scale=(3, 1, 1)), facing=Facing.UPRIGHT), view=view))
    assert_covers(pixels, view, CORNERS[:, ::-1] * (1, 1, 3))


@pytest.mark.parametrize(("width", "expected"), [(2, [RED, BLUE]), (-2, [BLUE, RED])])
def test_a_mirrored_billboard_swaps_left_and_right(renderer, width, expected):
    view = camera((-3, 1, -3))
    material = Material(unlit=True, texture=Texture(np.array([[RED, BLUE]]), filter="nearest"))
    board = group(material, records(scale=(width, 2, 1)), facing=Facing.CAMERA)
    x, y = project(view, np.outer((-0.5, 0.5), view.right)).astype(int).T
    assert (renderer.render(frame(board, view=view))[y, x] == expected).all()

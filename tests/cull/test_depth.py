"""The depth buffer against rays in float64. It may know less than they do, and never more."""

import math

import numpy as np
import pytest
from depth_oracle import CORNERS, add_soup, box_triangles, drawn, records, true_depths, wall

import sightcull as sc
from sightcull.cull.depth import DepthBuffer
from sightcull.cull.depth_shapes import Shapes
from sightcull.scene.stepping.pool import Pool

SIZE = (75, 45)
AHEAD = {"eye": (0, 0, 0), "target": (0, 0, -1)}
LENSES = ("perspective", "infinite", "orthographic", "upside down", "off centre", "oblique")


def view_of(lens="perspective", size=SIZE, near=0.5):
    """From the origin along -Z."""
    if lens == "orthographic":
        return sc.View.orthographic(**AHEAD, height=10, size=size, near=near, far=20)
    far = math.inf if lens == "infinite" else 20
    matrix = sc.View.perspective(**AHEAD, size=size, near=near, far=far).matrix.copy()
    if lens == "upside down":
        matrix[1] *= -1
    elif lens == "off centre":
        matrix[0] += 0.7 * matrix[3]
    elif lens == "oblique":  # the near plane is a mirror's
        matrix[2] += (0.1, 0.05, 0, 0)
    return sc.View.from_matrix(matrix, size=size, depth="1..0")


def ordinary(rng):
    return rng.uniform((-6, -4, -12), (6, 4, -3), (20, 1, 3)) + rng.normal(0, 2, (20, 3, 3))


def through_the_planes(rng):
    return rng.uniform((-15, -15, -35), (15, 15, 15), (5, 3, 3))


def round_the_eye(rng):
    return rng.normal(size=(4, 3, 3)) * 10 ** rng.uniform(-1, 1, (4, 3, 1))


def huge(rng):
    spans = rng.normal(size=(3, 3, 3)) * 10 ** rng.uniform(1, 6, (3, 1, 1))
    return spans - spans.mean(axis=1, keepdims=True) + (0, 0, -8)


def slivers(rng):
    corners = ordinary(rng)
    corners[:, 2] = corners[:, :2].mean(axis=1) + rng.normal(size=(20, 3)) * 10 ** rng.uniform(-8, 0, (20, 1))
    return corners


def on_a_grid(rng):
    """Many are level, upright, edge-on, collinear or at the eye, or repeat a corner."""
    return rng.integers((-1, -1, -2), (2, 2, 1), (10, 3, 3)) * 4.0


def closed(rng):
    centres = rng.uniform((-5, -3, -10), (5, 3, 0), (3, 3))
    return np.concatenate(
        [box_triangles(centre + rng.uniform(0.3, 3, 3) * [[-1], [1]]) for centre in centres]
    )


SOUPS = (ordinary, through_the_planes, round_the_eye, huge, slivers, on_a_grid, closed)


def assert_no_nearer(buffer, truth):
    """The buffer's float32 may be a rounding too near, which the test of a box allows for."""
    assert (buffer.depths() <= truth + 2.0**-22).all()


def compare(soup, lens, seed, size=SIZE):
    """Returns how many pixels the buffer and the rays find covered."""
    rng, view, two_sided = np.random.default_rng(seed), view_of(lens, size), seed % 2 == 0
    triangles = soup(rng).astype(np.float32).astype(float)
    buffer, truth = drawn(view, triangles, two_sided=two_sided)[0], true_depths(view, triangles, two_sided)
    assert_no_nearer(buffer, truth)
    return np.count_nonzero(buffer.depths()), np.count_nonzero(truth)


@pytest.mark.parametrize("soup", SOUPS)
def test_no_pixel_is_nearer_than_its_ray_says_and_most_are_covered(soup):
    ours, theirs = np.sum([compare(soup, lens, seed) for lens in LENSES for seed in range(6)], axis=0)
    assert ours > 0.7 * theirs > 0


@pytest.mark.parametrize("size", [(1, 1), (1, 70), (70, 1), (32, 16), (33, 17), (641, 359)])
def test_a_picture_of_any_size_fills_up_to_its_edges(size):
    view = view_of(size=size)
    compare(through_the_planes, "perspective", 2, size)
    buffer, _ = drawn(view, wall(-500, -400, 600, 500, -5))
    assert buffer.depths().shape == size[::-1]
    boxes = np.array([[-900, -900, -9, 900, 900, -6], [0, 0, -4.9, 0, 0, -4.9]])
    assert buffer.hidden(boxes).tolist() == [True, False]


def test_a_triangle_that_passes_the_eye_may_recede_under_an_oblique_near_plane():
    view, triangle = view_of("oblique"), np.array([[[1, 0, -4], [-90, -90, 1], [-90, 90, 1]]], float)
    buffer, _ = drawn(view, triangle, two_sided=True)
    assert buffer.depths().any()
    assert_no_nearer(buffer, true_depths(view, triangle, two_sided=True))


@pytest.mark.parametrize("lens", LENSES)
def test_triangles_without_area_cover_nothing(lens):
    rng = np.random.default_rng(0)
    starts, steps = rng.integers((-4, -4, -9), (5, 5, 2), (400, 1, 3)), rng.integers(-2, 3, (400, 1, 3))
    lines = starts + steps * rng.integers(-3, 4, (400, 3, 1))
    assert not drawn(view_of(lens), lines, two_sided=True)[0].depths().any()


@pytest.mark.parametrize("lens", LENSES)
def test_a_hidden_box_is_behind_the_occluders_at_every_pixel(lens):
    rng, view = np.random.default_rng(1), view_of(lens)
    triangles = np.concatenate([ordinary(rng), closed(rng) - (0, 0, 4)]).astype(np.float32).astype(float)
    centres = rng.uniform((-6, -4, -16), (6, 4, 1), (300, 3))
    halves = 10 ** rng.uniform(-1.5, 0, (300, 3))
    boxes = np.hstack([centres - halves, centres + halves])
    boxes = boxes[sc.cull_boxes(boxes.reshape(-1, 2, 3), view)]
    hidden = boxes[drawn(view, triangles)[0].hidden(boxes)]
    assert len(hidden) > 10
    theirs = true_depths(view, np.concatenate([*map(box_triangles, hidden[:25])]), two_sided=True)
    assert (theirs < true_depths(view, triangles))[theirs > 0].all()


def test_a_box_is_hidden_just_where_the_pixels_round_it_are_nearer():
    rng, view = np.random.default_rng(2), view_of(size=(641, 359))
    buffer, _ = drawn(view, ordinary(rng), two_sided=True)
    depths = buffer.depths()
    boxes = rng.uniform((-8, -5, -16), (8, 5, -3), (500, 1, 3)) + rng.random((500, 1, 3)) * [[0], [1]]
    answers = buffer.hidden(boxes)
    assert 50 < answers.sum() < 450
    xs, ys = np.arange(641) + 0.5, np.arange(359) + 0.5
    for (low, high), is_hidden in zip(boxes, answers, strict=True):
        x, y, z, w = view.matrix[:, :3] @ np.where(CORNERS, high, low).T + view.matrix[:, 3:]
        x, y = (1 + x / w) * 641 / 2, (1 - y / w) * 359 / 2
        near = depths[(ys > y.min() - 1) & (ys < y.max() + 1)][:, (xs > x.min() - 1) & (xs < x.max() + 1)]
        assert is_hidden == (near > (z / w).max()).all()


@pytest.mark.parametrize("seed", range(8))
def test_a_mirrored_sheared_or_flattened_occluder_hides_with_its_outer_faces(seed):
    rng, view, cube = np.random.default_rng(seed), view_of(), box_triangles([(-1, -1, -1), (1, 1, 1)])
    axes = rng.normal(size=(3, 3)) * (1.5, 1, (0.5, 1e-3, 0)[seed % 3])
    placed = cube @ axes.T + (0, 0, -7)
    buffer, _ = drawn(view, cube, matrices=[np.column_stack([axes, (0, 0, -7)])])
    truth = true_depths(view, placed, two_sided=True)
    assert_no_nearer(buffer, truth)
    assert np.count_nonzero(buffer.depths()) > 0.9 * np.count_nonzero(truth)


def test_the_back_of_a_triangle_hides_only_if_it_is_two_sided():
    back = wall(-9, -9, 9, 9, -5)[:, ::-1]
    for lens in LENSES:
        assert not drawn(view_of(lens), back)[0].depths().any()
        assert drawn(view_of(lens), back, two_sided=True)[0].depths().any()


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e300, 1e35, 0])
def test_a_matrix_that_a_gpu_cannot_use_hides_nothing(value):
    matrix = np.diag([value, value, 1, 1])[:3]
    assert not drawn(view_of(), wall(-9, -9, 9, 9, -5), matrices=[matrix], two_sided=True)[0].depths().any()


def pixel_view(size):
    """A metre is a pixel, and pixels' centres are at halves."""
    x, y = size[0] / 2, size[1] / 2
    return sc.View.orthographic(eye=(x, y, 0), target=(x, y, -1), height=size[1], size=size, far=20)


def test_a_shared_edge_through_pixels_is_watertight_and_a_t_junction_is_not():
    view = pixel_view((64, 64))
    left = wall(-8, -9, 20.5, 73, -5)
    assert drawn(view, left, wall(20.5, -9, 74, 73, -5))[0].depths().all()
    cut = drawn(view, left, wall(20.5, -9, 74, 30, -5), wall(20.5, 30, 74, 73, -5))[0].depths()
    assert np.flatnonzero(~cut.any(axis=0)).tolist() == [20]


def test_a_crack_of_one_pixel_keeps_what_is_behind_it_and_no_more():
    buffer, _ = drawn(pixel_view((64, 64)), wall(-9, -9, 20.45, 73, -5), wall(20.55, -9, 73, 73, -5))
    specks = np.array([[x, 30, -9, x, 30, -9] for x in (19.4, 19.6, 20.5, 21.4, 21.6)])
    assert buffer.hidden(specks).tolist() == [True, False, False, False, True]


def test_the_result_is_the_same_far_from_the_origin():
    view, shapes, buffer, pictures = view_of(), Shapes(), DepthBuffer(), []
    number = add_soup(shapes, ordinary(np.random.default_rng(3)))
    for eye in ((0, 0, 0), (1e7, -3e9, 1e5)):
        buffer.draw(view.matrix, eye, SIZE, shapes, records([number], [np.column_stack([np.eye(3), eye])]))
        pictures.append(buffer.depths())
    assert pictures[0].any()
    assert np.array_equal(*pictures)


def test_the_result_is_the_same_on_any_number_of_threads():
    rng, view = np.random.default_rng(4), view_of(size=(641, 359))
    triangles = rng.uniform((-9, -5, -15), (9, 5, -9), (40_000, 1, 3)) + rng.normal(0, 0.1, (40_000, 3, 3))
    alone, count = drawn(view, triangles)
    assert alone.state[0]["bands"] > 2
    for threads in (2, 5):
        pool = Pool(threads)
        together, their_count = drawn(view, triangles, pool=pool)
        pool.close()
        assert their_count == count
        assert np.array_equal(together.depths(), alone.depths())


def test_a_budget_goes_to_the_largest_triangles_and_does_not_bind_forced_ones():
    soups = wall(-3, -1, -2, 0, -5), wall(0, -2, 4, 2, -5)
    view, large = view_of(), drawn(view_of(), soups[1])[0].depths()
    assert np.array_equal(drawn(view, *soups, forced=False, budget=2)[0].depths(), large)
    assert drawn(view, *soups, budget=0)[1] == 4


def test_what_is_already_hidden_is_not_drawn():
    assert drawn(view_of(), wall(-1, -1, 1, 1, -9), wall(-9, -9, 9, 9, -5))[1] == 2


def test_a_buffer_forgets_its_last_picture_and_a_removed_shape():
    view, shapes, buffer = view_of(), Shapes(), DepthBuffer()
    occluders = records([add_soup(shapes, wall(-9, -9, 9, 9, -5))])
    box = np.array([[0, 0, -9, 1, 1, -8]])
    buffer.draw(view.matrix, (0, 0, 0), SIZE, shapes, occluders)
    assert buffer.hidden(box).all()
    shapes.remove(0)
    assert buffer.draw(view.matrix, (0, 0, 0), SIZE, shapes, occluders) == 0
    assert not buffer.hidden(box).any()

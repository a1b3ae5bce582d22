import math

import numpy as np
import pytest
from oracles import random_view

import sightcull as sc


def is_inside(view, points):
    return (np.asarray(points) @ view.planes[:, :3].T + view.planes[:, 3] >= 0).all(axis=-1)


def textbook_projection(depth, near, far):
    """A square 90 degree lens that looks along -Z."""
    at_near, at_far = (float(end) for end in depth.split(".."))
    share = 1 if far == math.inf else far / (far - near)
    slope = at_near + (at_far - at_near) * share
    return np.array([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, -slope, (at_near - slope) * near], [0, 0, -1, 0]])


def test_a_perspective_view_holds_what_its_angles_and_distances_say():
    view = sc.View.perspective(
        eye=(0, 0, 5), target=(0, 0, 0), fov_y=math.pi / 2, size=(200, 100), near=1, far=9
    )
    assert is_inside(view, [(9.9, 4.9, 0), (0, 0, 3.9), (0, 0, -3.9)]).all()
    assert not is_inside(view, [(10.1, 0, 0), (0, -5.1, 0), (0, 0, 4.1), (0, 0, -4.1)]).any()


def test_a_map_view_can_look_straight_down():
    view = sc.View.orthographic(eye=(0, 50, 0), target=(0, 0, 0), height=10, size=(200, 100))
    assert is_inside(view, [(9.9, 0, 4.9), (10.1, 0, 0), (0, 0, 5.1)]).tolist() == [True, False, False]


@pytest.mark.parametrize("far", [50, math.inf])
@pytest.mark.parametrize("depth", ["-1..1", "0..1", "1..0"])
def test_every_depth_convention_gives_the_same_volume(depth, far):
    view = sc.View.from_matrix(textbook_projection(depth, 2, far), depth=depth)
    same = sc.View.perspective(
        eye=(0, 0, 0), target=(0, 0, -1), fov_y=math.pi / 2, size=(9, 9), near=2, far=far
    )
    assert view.planes == pytest.approx(same.planes, abs=1e-9)


def test_planes_agree_with_the_matrix():
    random = np.random.default_rng(1)
    for _ in range(50):
        view, points = random_view(random), random.uniform(-150, 150, (2000, 3))
        x, y, z, w = view.matrix @ np.append(points, np.ones((2000, 1)), axis=1).T
        assert np.array_equal(is_inside(view, points), (abs(x) <= w) & (abs(y) <= w) & (z >= 0) & (z <= w))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"fov_y": 60}, "radians"),
        ({"near": 0}, "near"),
        ({"near": 5, "far": 5}, "far"),
        ({"eye": (0, math.nan, 0)}, "eye"),
        ({"target": (0, 0, 5)}, "same point"),
        ({"size": (0, 5)}, "width"),
        ({"up": (0, 0, 0)}, "up"),
    ],
)
def test_an_impossible_view_is_refused_by_name(change, cause):
    with pytest.raises(sc.SightcullError, match=cause):
        sc.View.perspective(**{"eye": (0, 0, 5), "target": (0, 0, 0), **change})


@pytest.mark.parametrize("matrix", [np.zeros((4, 4)), np.eye(3), np.full((4, 4), np.nan)])
def test_an_impossible_matrix_is_refused(matrix):
    with pytest.raises(ValueError, match="view_projection"):
        sc.View.from_matrix(matrix)

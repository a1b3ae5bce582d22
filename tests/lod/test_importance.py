import math

import numpy as np
import pytest
from lod import oracle
from lod.stand_ins import add

import sightcull as sc
from sightcull.geometry.transforms import enclose

AHEAD = {"eye": (0, 0, 0), "target": (0, 0, -1)}
VIEW = sc.View.perspective(**AHEAD)


def boxes_at(*centres, half=0.5):
    return np.array(centres, float)[:, None] + np.array([[-half], [half]])


def test_sharpness_and_being_in_view_agree_with_the_oracle():
    random = np.random.default_rng(0)
    for _ in range(5):
        eye, fov_y = random.uniform(-3, 3, 3), random.uniform(0.9, 2)
        view = sc.View.perspective(eye=eye, target=random.uniform(-9, 9, 3), fov_y=fov_y, far=30)
        boxes = boxes_at(*random.uniform(5, 25, (300, 3)) * random.choice([-1, 1], (300, 3)), half=1e-5)
        weights, sharpness = sc.importance(boxes, view)
        assert sharpness == pytest.approx([oracle.sharpness(box, eye, fov_y, 720) for box in boxes])
        counts_as_unseen = weights == sc.importance(boxes, view, occluded=np.ones(300, bool))[0]
        assert counts_as_unseen.tolist() == [oracle.is_outside(box, view) for box in boxes]


def test_size_distance_and_angle_all_count():
    (near, far, aside), _ = sc.importance(boxes_at((0, 0, -5), (0, 0, -10), (3, 0, -4)), VIEW)
    (large,), _ = sc.importance(boxes_at((0, 0, -10), half=1), VIEW)
    assert near > large > far
    assert near > 1.2 * aside


def test_resolution_and_zoom_count_alike():
    fov_y = 2 * math.atan(math.tan(0.5) / 2)
    views = VIEW, sc.View.perspective(**AHEAD, size=(2560, 1440)), sc.View.perspective(**AHEAD, fov_y=fov_y)
    plain, large, zoomed = (np.ravel(sc.importance(boxes_at((0, 0, -20)), view)) for view in views)
    assert large == pytest.approx(plain * (4, 2))
    assert zoomed == pytest.approx(large)


def test_a_parallel_view_is_as_sharp_far_away_and_prefers_what_is_near():
    view = sc.View.orthographic(**AHEAD, height=10)
    weights, sharpness = sc.importance(boxes_at((0, 0, -5), (0, 0, -500), (30, 0, -5), (900, 0, -5)), view)
    assert sharpness[:3] == pytest.approx(72)
    assert sharpness[3] < 72 / 10
    assert weights[0] > weights[1] > 20 * weights[2] > 0


def test_what_is_unseen_counts_little_but_not_nothing():
    boxes = boxes_at((0, 0, -5), (0, 0, -5), (0, 0, 5))
    (seen, *unseen), _ = sc.importance(boxes, VIEW, occluded=[False, True, False])
    assert all(0 < weight < seen / 20 for weight in unseen)


@pytest.mark.parametrize("parallel", [False, True])
def test_a_scene_judges_its_nodes_as_the_arrays_are_judged(scene, camera, parallel):
    random = np.random.default_rng(3)
    places, turns = random.uniform(-20, 20, (150, 3)) + 1e6, random.normal(size=(150, 4))
    models = [add(scene, at, (0, 3), rotation=turn, scale=3) for at, turn in zip(places, turns, strict=True)]
    camera.position, camera.rotation, camera.ortho_height = (1e6,) * 3, turns[0], 20 if parallel else None
    scene.detail_tolerance, camera.near = 0, -30 if parallel else 0.1
    view = scene.cull(camera).view
    centres, halves = enclose(np.array([each.world_matrix[:3] for each in models]), sc.box().bounds[None])
    weights, sharpness = sc.importance(np.stack([centres - halves, centres + halves], axis=1), view)
    demand = scene._tree.detail.streamer._demand
    assert demand.weights[:150] == pytest.approx(weights, rel=1e-5)
    assert demand.sharpness[:150] == pytest.approx(3 * sharpness, rel=1e-5)


def test_a_view_from_any_multiple_of_a_matrix_gives_the_same():
    boxes = boxes_at((1, 2, -9), (0, 0, 4), (0, 0, -2000))
    for view in (VIEW, sc.View.orthographic(**AHEAD, height=10)):
        other = sc.View.from_matrix(view.matrix * 7, depth="1..0")
        assert np.array(sc.importance(boxes, other)) == pytest.approx(np.array(sc.importance(boxes, view)))


def test_points_and_boxes_round_the_eye_give_finite_figures():
    figures = np.array(sc.importance([[(0, 0, 0)] * 2, [(0, 0, -1)] * 2, [(-1,) * 3, (1,) * 3]], VIEW))
    assert (np.isfinite(figures) & (figures > 0)).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"boxes": boxes_at((0, 0, 0), (0, math.nan, 0))}, "box 1 must be finite"),
        ({"boxes": boxes_at((0, 0, 0), half=-1)}, "min corner first"),
        ({"view": None}, "view"),
        ({"occluded": [0]}, "booleans"),
        ({"occluded": [True, False]}, "occluded"),
    ],
)
def test_bad_input_is_refused_with_its_cause(change, message):
    with pytest.raises(sc.SightcullError, match=message):
        sc.importance(**{"boxes": boxes_at((0, 0, 0)), "view": VIEW} | change)

import numpy as np
import pytest
from oracles import random_boxes, random_view, rows_in_view

import sightcull as sc

VIEW = sc.View.orthographic(eye=(0, 0, 0), target=(0, 0, -1), height=2, size=(10, 10), near=0, far=8)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("centre", [0, 1e7])
def test_a_sweep_agrees_with_testing_every_corner(dtype, centre):
    random, seen = np.random.default_rng(2), 0
    for count in [*range(131), 5000, 5000, 5000]:
        boxes, view = (
            random_boxes(random, count, centre=centre).astype(dtype),
            random_view(random, centre=centre),
        )
        rows = sc.cull_boxes(boxes, view)
        assert rows.dtype == np.int64
        assert np.array_equal(rows, rows_in_view(boxes, view))
        seen += len(rows)
    assert 500 < seen < 15_000


def test_float32_sums_never_decide_a_close_call():
    random = np.random.default_rng(3)
    for _ in range(30):
        view = random_view(random)
        points, plane = random.uniform(-100, 100, (3000, 3)), view.planes[random.integers(len(view.planes))]
        points -= (points @ plane[:3] + plane[3])[:, None] * plane[:3]
        boxes = np.stack([points, points], axis=1).astype(np.float32)
        assert np.array_equal(sc.cull_boxes(boxes, view), sc.cull_boxes(boxes.astype(np.float64), view))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_touching_box_and_the_largest_box_are_kept(dtype):
    most = np.finfo(dtype).max
    boxes = [
        [(1, 0, -1), (2, 0, -1)],
        [(1.001, 0, -1), (2, 0, -1)],
        [(-most,) * 3, (most,) * 3],
        [(most,) * 3] * 2,
    ]
    assert sc.cull_boxes(np.array(boxes, dtype), VIEW).tolist() == [0, 2]
    slanted = sc.View.perspective(eye=(1, 2, 3), target=(0, 0, 0), far=1e300)
    assert sc.cull_boxes(np.array(boxes[2:], dtype), slanted).tolist() == [0]


def test_any_array_layout_will_do():
    boxes = np.rint(random_boxes(np.random.default_rng(4), 300, spread=4))
    unaligned = np.frombuffer(b"\0" + boxes.tobytes(), offset=1).reshape(boxes.shape)
    layouts = [np.asfortranarray(boxes), boxes.repeat(2, axis=0)[::2], boxes.astype(">f4"), boxes.astype(int)]
    for given in (*layouts, unaligned, boxes.tolist()):
        assert np.array_equal(sc.cull_boxes(given, VIEW), rows_in_view(boxes, VIEW))
    assert sc.cull_boxes([], VIEW).shape == (0,)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_a_value_that_is_not_finite_is_found_wherever_it_is(dtype, value):
    for row, end, axis in np.ndindex(70, 2, 3):
        boxes = np.zeros((70, 2, 3), dtype)
        boxes[row, end, axis] = value
        with pytest.raises(ValueError, match=rf"boxes\[{row}, {end}, {axis}\]"):
            sc.cull_boxes(boxes, VIEW)


@pytest.mark.parametrize(
    ("boxes", "view", "cause"),
    [
        ([[(0, 0, 0), (1, 1, 1)], [(0, 2, 0), (1, 1, 1)]], VIEW, r"boxes\[1\] has its min above its max"),
        (np.zeros((4, 6)), VIEW, r"shape \(N, 2, 3\), not \(4, 6\)"),
        ([[("a",) * 3] * 2], VIEW, "real numbers"),
        (np.zeros((4, 2, 3)), np.eye(4), "view must be a View"),
    ],
)
def test_bad_input_names_its_cause(boxes, view, cause):
    with pytest.raises(sc.SightcullError, match=cause):
        sc.cull_boxes(boxes, view)

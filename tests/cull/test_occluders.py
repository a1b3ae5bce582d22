import copy
import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from depth_oracle import QUAD

import sightcull as sc

CORNERS = np.array([(-4, -4, 0), (4, -4, 0), (4, 4, 0), (-4, 4, 0)], float)
# Behind the wall, before it, beside it, through it, the wall's own, and out of view.
BOXES = np.array(
    [
        [(-1, -1, -3), (1, 1, -2)],
        [(-1, -1, 2), (1, 1, 3)],
        [(3, -1, -3), (6, 1, -2)],
        [(-1, -1, -1), (1, 1, 0.01)],
        [(-4, -4, 0), (4, 4, 0)],
        [(99, 0, 0), (100, 1, 1)],
    ]
)
KEPT = [1, 2, 3, 4]


def view_from(eye=(0, 0, 10), target=(0, 0, 0), **options):
    return sc.View.perspective(eye=eye, target=target, **{"size": (161, 91)} | options)


@pytest.fixture(params=["cull_boxes", "float32", "index"])
def cull(request):
    def run(view, occluders, boxes=BOXES):
        if request.param == "index":
            return sc.Index3D(boxes).query(view, occluders=occluders).tolist()
        dtype = np.float32 if request.param == "float32" else float
        return sc.cull_boxes(boxes.astype(dtype), view, occluders=occluders).tolist()

    return run


def test_only_what_is_wholly_behind_a_wall_is_dropped(cull):
    wall = sc.Occluders(CORNERS, QUAD)
    assert cull(view_from(), wall) == cull(view_from(far=math.inf), wall) == KEPT
    assert cull(sc.View.orthographic(eye=(0, 0, 10), target=(0, 0, 0), height=12), wall) == KEPT
    assert cull(view_from(), wall, BOXES[:0]) == []


def test_a_back_hides_only_if_it_is_double_sided(cull):
    view = view_from((0, 0, -10))
    assert 1 in cull(view, sc.Occluders(CORNERS, QUAD))
    assert 1 not in cull(view, sc.Occluders(CORNERS, QUAD, double_sided=True))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("flip", [1, -1])
@pytest.mark.parametrize(("depth", "z_part", "w_part"), [("-1..1", -2, 1), ("0..1", -1, 1), ("1..0", 1, 0)])
def test_any_convention_of_depth_and_y_gives_the_same(depth, z_part, w_part, flip, dtype):
    x, y, z, w = view_from((1, 1, 10)).matrix
    view = sc.View.from_matrix(np.array([x, flip * y, z_part * z + w_part * w, w], dtype), depth=depth)
    assert sc.cull_boxes(BOXES, view, occluders=sc.Occluders(CORNERS, QUAD)).tolist() == KEPT


def test_a_wall_hides_ten_thousand_kilometres_from_the_origin():
    far = np.array([1e7, -1e7, 1e7]) + 0.3
    view = view_from(np.add(far, (0, 0, 10)), far)
    assert sc.cull_boxes(BOXES + far, view, occluders=sc.Occluders(CORNERS + far, QUAD)).tolist() == KEPT


@pytest.mark.parametrize("scale", [1e-30, 1e-6, 1e6, 1e20, 1e37])
def test_no_scale_drops_a_visible_box(scale):
    view = view_from((0, 0, 10 * scale), near=0.1 * scale, far=math.inf)
    rows = sc.cull_boxes(BOXES[:5] * scale, view, occluders=sc.Occluders(CORNERS * scale, QUAD))
    assert set(rows) >= set(KEPT)


def test_no_triangles_hide_nothing(cull):
    for occluders in (sc.Occluders([], []), sc.Occluders(CORNERS, np.zeros((0, 3), int))):
        assert cull(view_from(), occluders) == [0, *KEPT]


def test_an_index_gives_ids_and_not_rows():
    index = sc.Index3D(BOXES)
    index.remove([0, 2])
    _, before = index.add(BOXES[:2])
    assert index.query(view_from(), occluders=sc.Occluders(CORNERS, QUAD)).tolist() == [1, 3, 4, before]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_later_changes_to_the_arrays_do_not_reach_it(dtype):
    vertices, triangles = CORNERS.astype(dtype), np.array(QUAD, np.uint32)
    wall = sc.Occluders(vertices, triangles)
    vertices[:], triangles[:] = 0, 2**31
    assert sc.cull_boxes(BOXES, view_from(), occluders=copy.deepcopy(wall)).tolist() == KEPT


def test_threads_can_share_one_with_views_of_their_own():
    wall = sc.Occluders(CORNERS, QUAD)
    views = [view_from((x, 0, 10), size=(300 + x, 200)) for x in range(-20, 20)] * 3

    def rows(view):
        return sc.cull_boxes(BOXES, view, occluders=wall).tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(rows, views)) == list(map(rows, views))


@pytest.mark.parametrize(
    ("vertices", "triangles", "error", "message"),
    [
        (CORNERS[:, :2], QUAD, ValueError, "vertices.*shape"),
        (CORNERS + np.array([np.nan, 0, 0]), QUAD, ValueError, "vertices"),
        (CORNERS * 1e300, QUAD, ValueError, "vertices must lie within"),
        ("wall", QUAD, TypeError, "vertices"),
        (CORNERS, [0, 1, 2], ValueError, "triangles.*shape"),
        (CORNERS, [[0.0, 1, 2]], TypeError, "triangles must be integers"),
        (CORNERS, [[0, 1, 2], [0, 2, 4]], ValueError, r"triangles\[1\] is \[0, 2, 4\], but there are 4"),
        (CORNERS, [[0, 1, -1]], ValueError, r"triangles\[0\]"),
        (CORNERS, [[0, 1, 2**32 + 2]], ValueError, r"triangles\[0\]"),
    ],
)
def test_bad_arrays_are_refused_by_name(vertices, triangles, error, message):
    with pytest.raises(error, match=message) as raised:
        sc.Occluders(vertices, triangles)
    assert isinstance(raised.value, sc.SightcullError)


def test_bad_uses_are_refused_by_name(cull):
    wall = sc.Occluders(CORNERS, QUAD)
    with pytest.raises(TypeError, match="double_sided"):
        sc.Occluders(CORNERS, QUAD, double_sided="no")
    with pytest.raises(TypeError, match="occluders"):
        cull(view_from(), (CORNERS, QUAD))
    with pytest.raises(ValueError, match="still casts a shadow"):
        cull(sc.shadow_volume(view_from(), direction=(0, -1, 0)), wall)
    with pytest.raises(ValueError, match="at most 16384 pixels"):
        cull(view_from(size=(20_000, 10)), wall)
    with pytest.raises(TypeError, match="cannot be pickled"):
        pickle.dumps(wall)

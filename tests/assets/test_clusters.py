import numpy as np
import pytest

import sightcull as sc


def soup(random, count, spread):
    return (random.uniform(-spread, spread, (count, 1, 3)) + random.random((count, 3, 3))).reshape(-1, 3)


@pytest.mark.parametrize("count", [1, 511, 512, 5000, 60_000])
@pytest.mark.parametrize("spread", [0, 100, 3e38])
def test_clusters_hold_each_triangle_once_in_their_boxes_and_in_its_order(count, spread):
    mesh = sc.Mesh(soup(np.random.default_rng(0), count, spread))
    indices, starts, boxes = mesh._clustered()
    assert np.array_equal(indices[indices[:, 0].argsort()], mesh.indices)
    assert (starts[0], starts[-1], len(boxes) > 1, len(boxes) < 1000) == (0, count, mesh._is_split, True)
    for start, stop, box in zip(starts[:-1], starts[1:], boxes, strict=True):
        corners = mesh.positions[indices[start:stop].ravel()]
        assert box.tolist() == [*corners.min(axis=0), *corners.max(axis=0)]
        assert (np.diff(indices[start:stop, 0].astype(int)) > 0).all()


def test_clusters_are_compact_whatever_the_order_of_the_triangles():
    boxes = sc.Mesh(soup(np.random.default_rng(1), 20_000, 100))._clustered().boxes
    assert (boxes[:, 3:] - boxes[:, :3]).prod(axis=1).sum() < 1.2 * 200**3


def test_triangles_in_one_place_are_split_too():
    starts = sc.Mesh(np.eye(3), np.tile((0, 1, 2), 1000))._clustered().starts
    assert np.diff(starts).max() <= 64

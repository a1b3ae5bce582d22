import numpy as np
import pytest

from sightcull.cull.cells import MOST_CELLS, cut_into_cells, default_size

BOUNDS = (-40, 0, -100, 60, 12, 100)


def random_tree(random, count):
    """Planes through the bounds, half of them axial, in a lopsided tree as files have."""
    normals = np.where(
        random.random((count, 1)) < 0.5,
        np.eye(3)[random.integers(3, size=count)],
        random.normal(size=(count, 3)),
    )
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    offsets = -(normals * random.uniform(BOUNDS[:3], BOUNDS[3:], (count, 3))).sum(axis=1)
    children, free = np.full((count, 2), -1), [(0, 0), (0, 1)]
    for node in range(1, count):
        children[free.pop(random.integers(len(free)))] = node
        free += (node, 0), (node, 1)
    return np.column_stack([normals, offsets]).tolist(), children.tolist()


def leaves_of(cells):
    return np.flatnonzero(cells["end"] == np.arange(len(cells)) + 1)


@pytest.mark.parametrize("planes", [0, 3, 2000])
def test_every_point_lies_in_exactly_one_cell_and_cells_are_balanced(planes):
    random = np.random.default_rng(planes)
    given = random_tree(random, planes) if planes else ()
    cells, size = cut_into_cells(BOUNDS, 11, *given)
    points = random.normal(size=(2000, 3)) * random.choice([20, 200, 1e12], (2000, 1))
    inside = points @ cells["plane"][:, 0, :3].T + cells["plane"][:, 0, 3] >= 0
    for node in range(1, len(cells)):
        inside[:, node] &= inside[:, cells["parent"][node]]
        assert cells["parent"][node] < node < cells["end"][node] <= cells["end"][cells["parent"][node]]
    leaves = leaves_of(cells)
    assert (inside[:, leaves].sum(axis=1) == 1).all()
    regions = cells["region"][leaves[inside[:, leaves].argmax(axis=1)]]
    assert ((regions[:, :3] <= points) & (points <= regions[:, 3:])).all()
    longest = (cells["room"][leaves, 3:] - cells["room"][leaves, :3]).max(axis=1)
    assert size == 11
    assert size / 3 < longest.min() <= longest.max() <= size


def test_a_files_plane_is_used_if_it_is_balanced():
    planes = [(1, 0, 0, -59), (0, 0, 1, -7.5)]
    cells, _ = cut_into_cells(BOUNDS, 50, planes, [(-1, 1), (-2, -3)])
    assert cells["plane"][1, 0].tolist() == [0, 0, 1, -7.5]


@pytest.mark.parametrize("sides", [(1, 1, 1), (900, 5, 700), (1e6, 0, 0), (3e-4, 2e-4, 1e-4)])
def test_the_default_size_suits_any_scene_and_no_size_gives_too_many(sides):
    bounds = (0, 0, 0, *sides)
    assert 250 < len(leaves_of(cut_into_cells(bounds, default_size(bounds))[0])) < 1000
    assert 1000 < len(leaves_of(cut_into_cells(bounds, 1e-300)[0])) <= MOST_CELLS


def test_a_scene_that_is_one_point_is_one_cell():
    assert len(cut_into_cells((1e15,) * 6, default_size((1e15,) * 6))[0]) == 1

"""Faces, curved patches, inline models and the tree."""

from collections import Counter

import numpy as np
import pytest
from formats.bsp.writer import FLOOR, KINDS, Quake3, entity


def corners_of(document):
    return np.concatenate([mesh.positions[mesh.indices] for mesh, _ in document.models])


@pytest.mark.parametrize("kind", KINDS)
def test_a_floor_is_in_metres_and_faces_up(game, kind):
    level = kind()
    level.face([(x, y, 16) for x, y, _ in FLOOR])
    corners = corners_of(game.read(level))
    assert {*map(tuple, corners.reshape(-1, 3))} == {(x, 0.5, z) for x in (0, 2) for z in (0, -1)}
    assert np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).tolist() == [[0, 2, 0]] * 2


@pytest.mark.parametrize(
    ("kind", "size"), [*zip(KINDS, [(32, 16), (32, 16), (32, 8), (64, 64)], strict=True)]
)
def test_a_texture_repeats_by_its_own_size(game, kind, size):
    level = kind()
    level.face()
    ((mesh, _),) = game.read(level).models
    assert (mesh.uvs * size == mesh.positions[:, ::2] * (32, -32)).all()


@pytest.mark.parametrize("kind", KINDS)
def test_the_tree_is_in_our_axes_and_knows_air_from_rock(game, kind):
    level = kind()
    level.face()
    planes, children, is_open = game.read(level).partition
    assert planes.tolist() == [[0, 1, 0, 0]]
    assert is_open[~children[0]].tolist() == [True, False]


@pytest.mark.parametrize("kind", KINDS)
def test_an_inline_model_is_a_node_of_its_own_and_a_trigger_is_hidden(game, kind):
    level = kind()
    for _ in range(3):
        level.face()
        level.next_model()
    level.entities += entity("func_door", model="*1", targetname="gate", origin="32 64 96", angle="90")
    level.entities += entity("trigger_once", model="*2")
    document = game.read(level)
    assert document.names == ["level", "wall", "gate", "wall", "trigger_once", "wall"]
    assert document.parents.tolist() == [-1, 0, 0, 2, 0, 4]
    assert (document.positions[2].tolist(), document.rotations[2].tolist()) == ([1, 3, -2], [0, 0, 0, 1])
    assert document.hidden == [5]


@pytest.mark.parametrize("kind", KINDS)
def test_a_map_with_no_faces_is_empty(game, kind):
    assert game.read(kind()).models == []


def arch(start, bend):
    """3x3 control points from X = `start`. The far edge along Y is bent by `bend`, the near one not."""
    return [(start + 64 * x, 64 * y, bend * x / 2 * (y == 1)) for y in range(3) for x in range(3)]


@pytest.mark.parametrize("bend", [0, 8, 100, 500])
def test_a_patch_stays_within_a_unit_of_its_curve(game, bend):
    level = Quake3()
    level.face(arch(0, bend), grid=(3, 3))
    corners = corners_of(game.read(level)) * 32
    if not bend:
        assert len(corners) == 2
    assert (np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 1] > 0).all()
    x, height, z = corners.reshape(-1, 3).T
    assert np.allclose(height, bend * x / 128 * 2 * (-z / 128) * (1 + z / 128))
    rim = np.unique(np.column_stack([-z, height])[x == 128], axis=0)
    along = np.linspace(0, 1, 200)
    assert np.abs(np.interp(128 * along, *rim.T) - bend * 2 * along * (1 - along)).max() <= 1


def test_patches_that_share_an_edge_leave_no_crack(game):
    level = Quake3()
    gentle = arch(0, 8)
    sharp = [(x + 128, y, (8 + 3 * x) * (y == 64)) for x, y, _ in gentle]
    level.face(gentle, grid=(3, 3))
    level.face(sharp, grid=(3, 3))
    uses = Counter(
        frozenset((tuple(triangle[at - 1]), tuple(triangle[at])))
        for triangle in corners_of(game.read(level))
        for at in range(3)
    )
    seam = [count for edge, count in uses.items() if all(x == 4 for x, _, _ in edge)]
    assert len(seam) > 4
    assert set(seam) == {2}

"""Where 2D nodes are in the world. No world matrix is cached, so each answer costs the node's depth."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels import flat_pose
from sightcull._kernels.affine import COLLAPSED
from sightcull._kernels.flat_layout import TOP_LEVEL
from sightcull._kernels.node_layout import FLAT, NONE, ROW_MASK
from sightcull._store import fields
from sightcull.scene.draft import Draft
from sightcull.scene.flat.looks import FlatLook
from sightcull.scene.home import Gone, Handle, Home

if TYPE_CHECKING:
    from sightcull.scene.stepping.crew import Crew
    from sightcull.scene.tree import Tree


def is_flat(home: Home, row: int) -> bool:
    return bool(fields.KIND.read(home.records, row)[0] & FLAT)


def is_free(home: Home, row: int) -> bool:
    """Whether a node inherits visibility only."""
    look = home.look_of(row)
    fixed = isinstance(look, FlatLook) and look.screen_fixed
    return is_flat(home, row) and bool(fixed or fields.FLAGS.read(home.records_for(row), row)[0] & TOP_LEVEL)


def lineage(tree: "Tree", row: int) -> list[int]:
    """A row and the ancestors that it moves with, the top last."""
    rows, parents = [row], tree.links["parent"]
    while not is_free(tree, row) and (row := int(parents[row])) != NONE:
        rows.append(row)
    return rows


def _moving_with(home: Any, row: int) -> list[tuple[Home, int]]:
    """The 2D nodes of a `lineage`, in any home."""
    if not isinstance(home, Draft):
        return [(home, each) for each in lineage(home, row) if is_flat(home, each)]
    places: list[tuple[Home, int]] = []
    for draft in home.lineage():
        places += [(draft, 0)] if is_flat(draft, 0) else []
        if is_free(draft, 0):
            break
    return places


def world_positions(tree: "Tree", ids: NDArray[np.int64]) -> NDArray[np.float64]:
    """The caller holds the lock, or is a threaded group."""
    if (crew := tree.guard.staging_caller()) is not None:
        return _as_seen_by(crew, ids)[:, 2:6:3].copy()
    positions = np.empty((len(ids), 2))
    flat_pose.world_positions(tree.flats, tree.links, tree.looks.flat.records, ids, positions)
    return positions


def world_of(node: Handle) -> Sequence[float]:
    """Two rows of the node's world matrix, and the sum of the angles that make it."""
    home: Any = node._sc_home
    if type(home) is Draft:
        return _composed(_moving_with(home, 0))
    if (crew := home.guard.staging_caller()) is not None:
        return tuple(_as_seen_by(crew, np.array([node._sc_row]))[0].tolist())
    with home.lock:
        world: Sequence[float] = flat_pose.world_of(
            home.flats, home.links, home.looks.flat.records, node._sc_row
        )
    return world


def _as_seen_by(crew: "Crew", ids: NDArray[np.int64]) -> NDArray[np.float64]:
    if crew.has_staged_looks:  # one may say that a node is fixed to the screen
        worlds = [_composed(_moving_with(crew.tree, row)) for row in (ids & ROW_MASK).tolist()]
        return np.reshape(worlds, (-1, 7))
    return crew.tree.staging.flat_worlds(crew, ids)


def _composed(places: list[tuple[Home, int]]) -> list[float]:
    a, b, x, c, d, y, total = 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0
    for home, row in places:
        (angle, cos, sin), (wide, tall) = (
            field.read(home.records_for(row), row) for field in (fields.ROTATION_2D, fields.SCALE_2D)
        )
        e, f, g, h = cos * wide, -sin * tall, sin * wide, cos * tall
        right, down = fields.POSITION_2D.read(home.records_for(row), row)
        a, b, c, d = e * a + f * c, e * b + f * d, g * a + h * c, g * b + h * d
        x, y, total = e * x + f * y + right, g * x + h * y + down, total + angle
    return [a, b, x, c, d, y, total]


def _matrix(world: Sequence[float]) -> NDArray[np.float64]:
    return np.array([*world[:6], 0, 0, 1], np.float64).reshape(3, 3)


def world_matrix(node: Handle) -> NDArray[np.float64]:
    return _matrix(world_of(node))


def matrix_between(start: Handle, end: Handle) -> NDArray[np.float64] | None:
    """From one node's space to another's, if there is a way. Shared ancestors cancel, even at scale zero."""
    up, down = (_moving_with(node._sc_home, node._sc_row) for node in (start, end))
    while up and down and up[-1] == down[-1]:
        del up[-1], down[-1]
    back = inverse(_matrix(_composed(down)))
    with np.errstate(over="ignore", invalid="ignore"):
        return None if back is None else back @ _matrix(_composed(up))


def inverse(matrix: NDArray[np.float64]) -> NDArray[Any] | None:
    """None if the scale is zero or has overflowed."""
    a, b, c, d = matrix[:2, :2].ravel().tolist()
    if not abs(a * d - b * c) > (a * a + b * b + c * c + d * d) * COLLAPSED:
        return None
    back = np.linalg.inv(matrix)
    return back if np.isfinite(back).all() else None


def are_together(one: Handle, other: Handle) -> bool:
    """Whether two nodes are in one scene, or in one tree that no scene has seen."""
    first, second = one._sc_home, other._sc_home
    if isinstance(first, Draft) and isinstance(second, Draft):
        return [*first.lineage()][-1] is [*second.lineage()][-1]
    return first is second and not isinstance(first, Gone)

"""Quake 3's curved surfaces: grids of quadratic Bezier pieces, each with 3x3 control points.

A piece is cut finely enough for its own bend, and as finely as any piece that shares an edge with it. The
cuts are powers of two, so float64 gives their points without rounding, the same from either side of an edge.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull.errors import FormatError
from sightcull.formats.allowance import Allowance
from sightcull.formats.bsp.lumps import runs
from sightcull.formats.bsp.surfaces import afford

_TOLERANCE = 1.0  # units between a curve and its chords; the game's default is 4
_MOST_HALVINGS = 4


class Tessellation(NamedTuple):
    vertices: NDArray[np.float32]
    patch_of: NDArray[np.intp]  # for each vertex
    triangles: NDArray[np.intp]


def control_points(faces: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The (pieces, 3, 3) vertex numbers of these patches, and the patch of each piece."""
    grids = faces["grid"].astype(np.intp)
    wrong = ((grids < 3) | (grids % 2 == 0)).any(axis=1) | (grids.prod(axis=1) != faces["vertex_count"])
    if wrong.any():
        (width, height), count = grids[wrong][0], faces["vertex_count"][wrong][0]
        raise FormatError(
            f"a patch has {count} vertices for a grid of {width}x{height}; sides must be odd and 3 or more"
        )
    patch_of, piece = runs((grids // 2).prod(axis=1))
    width = grids[patch_of, 0]
    row, column = np.divmod(piece, width // 2)
    corner = faces["first_vertex"][patch_of] + 2 * (row * width + column)
    return corner[:, None, None] + np.arange(3)[:, None] * width[:, None, None] + np.arange(3), patch_of


def tessellate(
    controls: NDArray[np.float32], patch_of: NDArray[np.intp], allowance: Allowance
) -> Tessellation:
    """`controls` is (pieces, 3, 3, attributes), and the first three attributes are the position."""
    cuts = _cuts(controls[..., :3])
    afford(allowance, (cuts + 1).prod(axis=1), 2 * cuts.prod(axis=1))
    parts = [Tessellation(controls[:0, 0, 0], patch_of[:0], np.zeros((0, 3), np.intp))]
    made = 0
    for down, across in np.unique(cuts, axis=0).tolist():
        alike = np.flatnonzero((cuts == (down, across)).all(axis=1))
        weights = np.kron(_bernstein(down), _bernstein(across))
        vertices = weights @ controls[alike].reshape(len(alike), 9, -1).astype(np.float64)
        firsts = made + len(weights) * np.arange(len(alike))
        parts.append(
            Tessellation(
                vertices.reshape(-1, controls.shape[-1]).astype(np.float32),
                patch_of[alike].repeat(len(weights)),
                (firsts[:, None, None] + _grid_triangles(down, across)).reshape(-1, 3),
            )
        )
        made += len(weights) * len(alike)
    return Tessellation(*map(np.concatenate, zip(*parts, strict=True)))


def _cuts(points: NDArray[np.float32]) -> NDArray[np.intp]:
    """Into how many steps each piece is cut, down and across."""
    curves = np.stack([points.swapaxes(1, 2), points], axis=1).reshape(-1, 3, 3, 3) + np.float32(0)
    bends = np.linalg.norm(curves[:, :, 0] - 2 * curves[:, :, 1] + curves[:, :, 2], axis=2).max(axis=1) / 4
    # Each halving leaves a quarter of the distance to the chord.
    halvings = (bends[:, None] > _TOLERANCE * 4.0 ** np.arange(_MOST_HALVINGS)).sum(axis=1)
    group = _joined(curves[:, ::2])
    finest = np.zeros(len(group), np.intp)
    np.maximum.at(finest, group, halvings)
    return (1 << finest[group]).reshape(-1, 2)


def _joined(edges: NDArray[np.float32]) -> NDArray[np.intp]:
    """A label for each pair of opposite edges, equal for all pairs that shared edges connect."""
    _, point = np.unique(np.ascontiguousarray(edges).view("V12").ravel(), return_inverse=True)
    start, middle, end = point.reshape(-1, 3).T
    keys = np.column_stack([np.minimum(start, end), middle, np.maximum(start, end)])
    _, first, edge = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    has_length = (start != middle) | (end != middle)  # the tip of a cone joins nothing
    one, other = np.flatnonzero(has_length) // 2, first[edge.ravel()][has_length] // 2
    label = np.arange(len(edges))
    while (label[one] != label[other]).any():
        np.minimum.at(label, np.maximum(label[one], label[other]), np.minimum(label[one], label[other]))
        while (label[label] != label).any():
            label = label[label]
    return label


def _bernstein(steps: int) -> NDArray[np.float64]:
    along = np.arange(steps + 1) / steps
    return np.column_stack([(1 - along) ** 2, 2 * along * (1 - along), along**2])


def _grid_triangles(down: int, across: int) -> NDArray[np.intp]:
    width = across + 1
    corners = (width * np.arange(down)[:, None] + np.arange(across)).reshape(-1, 1, 1)
    triangles: NDArray[np.intp] = corners + np.array([[0, width, 1], [1, width, width + 1]])
    return triangles.reshape(-1, 3)

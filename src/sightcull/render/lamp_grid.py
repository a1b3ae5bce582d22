"""Which lamps may light each region of the view: tiles of the picture, cut into slices of depth.

A pixel finds its cell from the point that it shades. Cells only ever list too many lamps, and in the order
of the draw list, so the picture does not depend on the grid.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull.geometry.viewpoint import Viewpoint
from sightcull.render.runs import runs

_ROUNDING = 1e-5  # many times that of float32, as a share of a distance or of a cosine
_CELL_SLACK = 0.01  # cells; it covers a shader's logarithm
_VIEW_SLACK = 1.02  # a shaded point can lie a little outside the view
_FARTHEST = 1e30
# A finer grid saves pixels less than its lists take to make, once they are longer than this.
_ENTRIES, _ENTRIES_A_LAMP = 16_384, 64


class Grid(NamedTuple):
    """A point is in cell `scale * (x, y, log2(1 + (depth - start) / knee))`, with x and y from the middle.

    Those two are divided by the depth for a perspective lens. The outer cells have no end.
    """

    scale: tuple[float, float, float]
    start: float
    counts: tuple[int, int, int]
    knee: float


class LampLists(NamedTuple):
    grid: Grid
    starts: NDArray[np.intp]  # in `lamps`: one for each cell, with X running fastest, and then the end
    lamps: NDArray[np.intp]


class _Patches(NamedTuple):
    """A rectangle of cells for each slice that a lamp reaches."""

    lamps: NDArray[np.intp]
    first_cells: NDArray[np.intp]
    widths: NDArray[np.intp]
    heights: NDArray[np.intp]


def list_lamps(lamps: NDArray[np.void], viewpoint: Viewpoint) -> LampLists:
    centres, radii = _bounding_balls(lamps, viewpoint)
    lens = viewpoint.lens
    slack = (_VIEW_SLACK - 1) * (lens.near if lens.ortho_height is None else lens.far - lens.near)
    fronts = np.maximum(centres[2] - radii, lens.near - slack)
    backs = np.minimum(centres[2] + radii, lens.far + max(slack, _ROUNDING * lens.far))
    seen = np.flatnonzero(fronts <= backs)
    if not len(seen):
        return LampLists(Grid((0, 0, 0), 0, (1, 1, 1), 1), np.zeros(2, np.intp), seen)
    balls = centres[:, seen], radii[seen], fronts[seen], backs[seen]
    detail = 16 if len(seen) <= 128 else 32
    while True:
        grid = _grid(viewpoint, detail, *balls[1:])
        patches = _patches(grid, viewpoint, *balls)
        if patches.widths @ patches.heights <= _ENTRIES + _ENTRIES_A_LAMP * len(seen):
            break
        detail //= 2
    patch, line = runs(patches.heights)
    line_starts = patches.first_cells[patch] + line * grid.counts[0]
    owner, column = runs(patches.widths[patch])
    cells = (line_starts[owner] + column).astype(np.uint16)  # which NumPy sorts in linear time
    starts = np.zeros(math.prod(grid.counts) + 1, np.intp)
    np.cumsum(np.bincount(cells, minlength=len(starts) - 1), out=starts[1:])
    return LampLists(grid, starts, seen[patches.lamps[patch]][owner[cells.argsort(kind="stable")]])


def _bounding_balls(
    lamps: NDArray[np.void], viewpoint: Viewpoint
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Their centres as rows of right, up and depth, and their radii."""
    places = (lamps["position"] - viewpoint.eye).clip(-_FARTHEST, _FARTHEST)
    ranges = np.minimum(lamps["range"], _FARTHEST)
    cosines = np.maximum(np.cos(lamps["half_angle"]) - _ROUNDING, 0)
    # A narrow cone has its tip and its rim on the ball, and a wide one has its rim as the equator.
    narrow = cosines > math.sqrt(0.5)
    shifts = ranges * np.where(narrow, 0.5 / np.maximum(cosines, 0.5), cosines)
    radii = np.where(narrow, shifts, ranges * np.sqrt(1 - cosines**2))
    radii += _ROUNDING * (ranges + np.abs(places).sum(axis=1))
    axes = np.array([viewpoint.right, viewpoint.up, np.negative(viewpoint.back)])
    return axes @ (places - lamps["axes"][:, 2] * shifts[:, None]).T, radii


def _grid(
    viewpoint: Viewpoint,
    detail: int,
    radii: NDArray[np.float64],
    fronts: NDArray[np.float64],
    backs: NDArray[np.float64],
) -> Grid:
    """Slices grow with depth as tiles do, from about a part of a lamp. The last lies beyond all lamps."""
    width, height = viewpoint.size
    columns, rows = (math.ceil(detail * side / max(width, height)) for side in (width, height))
    half_width, half_height = viewpoint.lens.half_extents(viewpoint.size)
    start = float(np.float32(fronts.min()))
    span = max(float(backs.max()) - start, 1e-20)
    knee = span
    if viewpoint.lens.ortho_height is None:
        knee = min(max(start + 2 * float(np.sort(radii)[len(radii) // 2]), 1e-6 * span), span)
    slices = detail * 3 // 2
    scale = columns / (2 * half_width), rows / (2 * half_height), (slices - 0.1) / math.log2(1 + span / knee)
    return Grid(scale, start, (columns, rows, slices + 1), knee)


def _patches(
    grid: Grid,
    viewpoint: Viewpoint,
    centres: NDArray[np.float64],
    radii: NDArray[np.float64],
    fronts: NDArray[np.float64],
    backs: NDArray[np.float64],
) -> _Patches:
    columns, rows, slices = grid.counts
    bounds = np.arange(slices + 1.0) + np.array([[-_CELL_SLACK], [_CELL_SLACK]])
    early, late = grid.start + grid.knee * (np.exp2(bounds / grid.scale[2]) - 1)
    early[0], late[-1] = -np.inf, np.inf
    firsts = late[1:].searchsorted(fronts)
    lamps, layers = runs(early[:-1].searchsorted(backs, side="right") - firsts)
    layers += firsts[lamps]

    near, far = np.maximum(early[layers], fronts[lamps]), np.minimum(late[layers + 1], backs[lamps])
    middles, depths = centres[:2, lamps], centres[2, lamps]
    reach = np.sqrt(np.maximum(radii[lamps] ** 2 - (depths - depths.clip(near, far)) ** 2, 0))
    low, high = middles - reach, middles + reach
    if viewpoint.lens.ortho_height is None:
        low, high = np.minimum(low / near, low / far), np.maximum(high / near, high / far)
    scale, half = np.array(grid.scale[:2])[:, None], np.array([[columns / 2], [rows / 2]])
    low, high = low * scale - _CELL_SLACK, high * scale + _CELL_SLACK
    inside = ((low <= half * _VIEW_SLACK) & (high >= -half * _VIEW_SLACK)).all(axis=0)
    low, high = ((side + half).clip(0, 2 * half - 1).astype(np.intp) for side in (low, high))
    widths, heights = (high - low + 1) * inside
    return _Patches(lamps, low[0] + columns * (low[1] + rows * layers), widths, heights)

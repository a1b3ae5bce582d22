"""Culling plain arrays of boxes with one sweep."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sightcull._kernels import compiler, sweep
from sightcull._kernels.arrays import aligned_zeros
from sightcull._kernels.lanes import WIDTH
from sightcull.cull.occluders import Occluders, check_occluders
from sightcull.cull.shadow_volume import ShadowVolume, checked_volume
from sightcull.errors import BadValueError
from sightcull.geometry import checks
from sightcull.geometry.view import View


def cull_boxes(
    boxes: ArrayLike, view: View | ShadowVolume, *, occluders: Occluders | None = None
) -> NDArray[np.int64]:
    """The ascending row numbers of the boxes that `view` may see.

    `boxes` has shape (N, 2, 3): min and max corners. A box is dropped if it is wholly outside one of the
    view's planes, so no visible box is dropped, and a few near the view's edges are kept though unseen.
    A box that `occluders` hide is dropped too. Contiguous float32 and float64 arrays are read in place.
    """
    planes = checked_volume(view).planes
    check_occluders(occluders, view)
    given = checks.shaped_array(boxes, "boxes", (None, 2, 3))
    single = given.dtype == np.float32
    rows = np.require(given, np.float32 if single else np.float64, ["C", "A"]).reshape(-1, 6)
    compiler.load(sweep)
    with np.errstate(over="ignore"):  # a plane beyond float32's range still has the right sign
        planes32 = planes.astype(np.float32)

    whole = len(rows) - len(rows) % sweep.GROUP
    last_group = np.zeros((sweep.GROUP, 6), rows.dtype)
    last_group[: len(rows) - whole] = rows[whole:]
    bounds = aligned_zeros(6 * WIDTH, rows.dtype).reshape(6, WIDTH)
    found, count = np.empty(whole + sweep.GROUP, np.int64), 0
    for first_row, part in ((0, rows[:whole]), (whole, last_group)):
        arguments = part, planes, first_row, bounds, found[count:]
        kept = sweep.sweep32(*arguments, planes32) if single else sweep.sweep64(*arguments)
        if kept < 0:
            checked_boxes(given)
            raise BadValueError("boxes changed while they were being culled")
        count += kept
    found = found[: found[:count].searchsorted(len(rows))]
    if occluders is not None and isinstance(view, View):
        return found[~occluders._hide(rows[found], view)]
    return (
        found[view._keeps(given[found])]
        if isinstance(view, ShadowVolume) and view._is_rounded
        else found.copy()
    )


def checked_boxes(boxes: Any, count: int | None = None, axes: int = 3) -> NDArray[np.float64]:
    """Finite boxes whose corners are in order, as (N, 6). Rectangles lie at Z = 0."""
    name = "boxes" if axes == 3 else "rects"
    corners = checks.finite_array(boxes, name, (count, 2, axes))
    inverted = corners[:, 0] > corners[:, 1]
    if inverted.any():
        row = int(np.argmax(inverted.any(axis=1)))
        raise BadValueError(f"{name}[{row}] has its min above its max: {corners[row].tolist()}")
    if axes == 2:
        corners = np.concatenate([corners, np.zeros((len(corners), 2, 1))], axis=2)
    return corners.reshape(-1, 6)

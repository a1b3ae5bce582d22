"""How much each model matters to a view."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sightcull._kernels import compiler
from sightcull._kernels import importance as kernels
from sightcull.errors import BadTypeError, BadValueError
from sightcull.geometry import checks
from sightcull.geometry.view import View
from sightcull.geometry.viewpoint import Viewpoint


def importance(
    boxes: ArrayLike, view: View, *, occluded: ArrayLike | None = None
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The `weights` and the `sharpness` of (N, 2, 3) boxes in a view, for `plan_levels`.

    A weight is about the pixels that a box covers. It is less far away and off the view's axis, and much less
    out of view or where the mask `occluded` says so. Sharpness is the pixels that a metre covers at the box's
    nearest point.
    """
    compiler.load(kernels)
    gauge = gauge_of_view(checks.instance(view, "view", View))
    given = np.ascontiguousarray(checks.shaped_array(boxes, "boxes", (None, 2, 3)), np.float64).reshape(-1, 6)
    mask = np.zeros(len(given), np.bool_) if occluded is None else _mask(occluded, len(given))
    weights, sharpness = np.empty((2, len(given)))
    if not kernels.judge_boxes(gauge, given, mask, np.empty(kernels.SCRATCH), weights, sharpness):
        with np.errstate(all="ignore"):
            sizes = given[:, 3:] - given[:, :3]
            row = int(np.argmin((sizes >= 0).all(axis=1) & np.isfinite(sizes.sum(axis=1))))
        raise BadValueError(f"box {row} must be finite, with its min corner first, not {given[row].tolist()}")
    return weights, sharpness


def _mask(value: Any, count: int) -> NDArray[np.bool_]:
    given = checks.shaped_array(value, "occluded", (count,))
    if count and given.dtype.kind != "b":
        raise BadTypeError(f"occluded must hold booleans, not {given.dtype}")
    return given.astype(np.bool_)


def gauge_of(viewpoint: Viewpoint) -> NDArray[np.void]:
    lens, size, eye, right, up, (x, y, z) = viewpoint
    behind = max(-lens.near, 0)  # a parallel view can start behind its eye
    axes = (eye[0] + x * behind, eye[1] + y * behind, eye[2] + z * behind), right, up, (-x, -y, -z)
    return _gauge(axes, lens.half_extents(size), size, lens.far + behind, lens.ortho_height is not None)


def gauge_of_view(view: View) -> NDArray[np.void]:
    """A view that is off centre is taken for the centred one that holds it."""
    across, upward, depth, divisor = view.matrix
    length = math.hypot(*divisor[:3])
    parallel = length <= 1e-12 * math.hypot(*upward[:3])
    if parallel:
        across, upward = across / divisor[3], upward / divisor[3]
        forward = -depth[:3] / math.hypot(*depth[:3]) * np.sign(divisor[3])
        rows = np.array([across, upward, depth - divisor])  # they meet in the middle of the near plane
    else:
        across, upward, forward = across / length, upward / length, divisor[:3] / length
        rows = np.array([across, upward, divisor])
    eye = np.linalg.solve(rows[:, :3], -rows[:, 3])
    shifts = np.zeros(2) if parallel else rows[:2, :3] @ forward
    sides = rows[:2, :3] - shifts[:, None] * forward
    scales = np.linalg.norm(sides, axis=1)
    slope = float(depth[:3] @ forward)
    far = -float(depth[:3] @ eye + depth[3]) / slope if slope < 0 else math.inf
    gauge = _gauge(
        (eye, *sides / scales[:, None], forward), (1 + abs(shifts)) / scales, view.size, far, parallel
    )
    gauge["focal"] = scales[1] * view.size[1] / 2
    return gauge


def _gauge(axes: Any, halves: Any, size: tuple[int, int], far: float, parallel: bool) -> NDArray[np.void]:
    corner = math.hypot(*halves)
    if not parallel:
        corner = 2 * math.sin(math.atan(corner) / 2)
    record = *axes, size[1] / (2 * halves[1]), *halves, far, size[0] * size[1], 1 / corner, parallel
    return np.array([record], kernels.GAUGE)

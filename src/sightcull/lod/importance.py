"""How much each model matters to a view."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sightcull._kernels import compiler
from sightcull._kernels import importance as kernels
from sightcull.errors import BadTypeError, BadValueError
from sightcull.geometry import checks
from sightcull.geometry.vectors import Vec3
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
    rows = view.matrix.tolist()
    (across, upward, depth, divisor), offsets = [Vec3(*row[:3]) for row in rows], [row[3] for row in rows]
    parallel = divisor.length <= 1e-12 * upward.length
    # The planes through the picture's middle meet a third in the eye, or in the middle of the near plane.
    third, last = (depth, offsets[2] - offsets[3]) if parallel else (divisor, offsets[3])
    crossed = upward.cross(third), third.cross(across), across.cross(upward)
    eye = (crossed[0] * offsets[0] + crossed[1] * offsets[1] + crossed[2] * last) / -across.dot(crossed[0])
    forward, unit = (
        third / (-third.length if parallel else third.length),
        abs(offsets[3]) if parallel else third.length,
    )
    shifts = (0.0, 0.0) if parallel else (across.dot(forward), upward.dot(forward))
    right, up = across - forward * shifts[0], upward - forward * shifts[1]
    halves = (unit + abs(shifts[0])) / right.length, (unit + abs(shifts[1])) / up.length
    slope = depth.dot(forward)
    far = -(depth.dot(eye) + offsets[2]) / slope if slope < 0 else math.inf
    gauge = _gauge((eye, right / right.length, up / up.length, forward), halves, view.size, far, parallel)
    gauge["focal"] = up.length / unit * view.size[1] / 2
    return gauge


def _gauge(axes: Any, halves: Any, size: tuple[int, int], far: float, parallel: bool) -> NDArray[np.void]:
    corner = math.hypot(*halves)
    if not parallel:
        corner = 2 * math.sin(math.atan(corner) / 2)
    eye, right, up, forward = axes
    optics = size[1] / (2 * halves[1]), *halves, far, size[0] * size[1], 1 / corner, parallel
    return np.array([*eye, *right, *up, *forward, *optics], np.float64).view(kernels.GAUGE)

"""How much a model matters to a view, and how many pixels one metre of it covers."""

import math
from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.arrays import Bools, Floats, Int32s, Int64s, Table64In, array_type, unsigned
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.node_layout import NONE, Resolved

# A view. For a perspective one, `focal` and the halves are those of a picture that is one metre away.
GAUGE = np.dtype(
    [(name, np.float64, 3) for name in ("eye", "right", "up", "forward")]
    + [(name, np.float64) for name in ("focal", "half_width", "half_height", "far", "pixels")]
    + [("to_corner", np.float64), ("parallel", np.float64)],  # the inverse of a corner's way from the axis
    align=True,
)
Gauge: TypeAlias = Annotated[NDArray[np.void], array_type(GAUGE)]  # of length 1

# A ladder's box is its centre and half sizes, how far from the origin it reaches however it is turned,
# and the error of its rung 0.
REACH, FLAW, BOX_COLUMNS = 6, 7, 8

UNSEEN_WEIGHT = 0.01
# A hidden model comes out slowly, or from afar, so it can wait for its finest levels.
OCCLUDED_SHARPNESS = 0.25
# In corners from the axis. For an ordinary lens that is all round, but a long one must not zoom into it all.
FULL_SHARPNESS_WITHIN = 4.0
NEAR_METRES = 10.0
_JUST_UNDER = 0.999
_INSIDE = 1e-4  # of a box's radius: the distance that an eye within it is taken to have

# Boxes are judged a block at a time. Its columns are at fixed distances, which lets the compiler vectorise.
_BLOCK = 128
_X, _Y, _Z, _HALF_X, _HALF_Y, _HALF_Z, _OCCLUDED, _SCALE, _WEIGHT, _SHARPNESS, SCRATCH = range(
    0, 11 * _BLOCK, _BLOCK
)


@helper
def _three(vector: Any) -> Any:
    return vector[0], vector[1], vector[2]


@helper
def _squared_scale(world: Any) -> Any:
    """That of the longest axis."""
    x, y, z = _three(world[0]), _three(world[1]), _three(world[2])
    first, second = x[0] ** 2 + y[0] ** 2 + z[0] ** 2, x[1] ** 2 + y[1] ** 2 + z[1] ** 2
    return max(first, second, x[2] ** 2 + y[2] ** 2 + z[2] ** 2)


@helper
def _along(axis: Any, centre: Any, half: Any) -> tuple[float, float]:
    return (
        axis[0] * centre[0] + axis[1] * centre[1] + axis[2] * centre[2],
        abs(axis[0]) * half[0] + abs(axis[1]) * half[1] + abs(axis[2]) * half[2],
    )


@helper
def _judge(view: Any, block: Any, count: int) -> None:
    """Centres are measured from the eye. Sharpness is multiplied by the square root of `_SCALE`."""
    right, up, forward, parallel = (
        _three(view.right),
        _three(view.up),
        _three(view.forward),
        view.parallel > 0,
    )
    focal, half_width, half_height = view.focal, view.half_width, view.half_height
    far, pixels, to_corner = view.far, view.pixels, view.to_corner
    for i in range(count):
        a, b, c = centre = block[i + _X], block[i + _Y], block[i + _Z]
        u, v, w = half = block[i + _HALF_X], block[i + _HALF_Y], block[i + _HALF_Z]
        (x, wide), (y, high) = _along(right, centre, half), _along(up, centre, half)
        z, deep = _along(forward, centre, half)
        radius = math.sqrt(u * u + v * v + w * w)
        # Distances are from the eye and not along the axis, so that turning changes no model's sharpness.
        p, q, r = max(abs(a) - u, 0.0), max(abs(b) - v, 0.0), max(abs(c) - w, 0.0)
        gap = math.sqrt(p * p + q * q + r * r)
        nearness = 1.0 if parallel else 1 / math.sqrt(a * a + b * b + c * c + 1e-60)
        # The box's outline, averaged over all directions, and a little for one that is only a line.
        area = (2 * (u * v + v * w + w * u) + 0.01 * radius * radius) * (focal * nearness) ** 2
        squared = (
            x * x + y * y if parallel else max(2 - 2 * z * nearness, 0.0)
        )  # a chord stands for the angle
        corners = max(math.sqrt(squared) - radius * nearness, 0.0) * to_corner
        spread = 1.0 if parallel else z + deep
        in_view = (abs(x) - wide <= half_width * spread) & (abs(y) - high <= half_height * spread)
        in_view &= (z + deep >= 0) & (z - deep <= far)
        occluded = block[i + _OCCLUDED] > 0

        weight = min(area + 1e-9, pixels) * (1.0 if in_view & (not occluded) else UNSEEN_WEIGHT)
        weight *= (NEAR_METRES + 0.5 * gap) / ((NEAR_METRES + gap) * (1 + corners * corners))
        distance = 1.0 if parallel else max(gap, _INSIDE * radius + 1e-30)
        sharpness = focal * math.sqrt(block[i + _SCALE]) * (OCCLUDED_SHARPNESS if occluded else 1.0)
        sharpness /= distance * max(corners * (1 / FULL_SHARPNESS_WITHIN), 1.0)
        is_sound = weight * sharpness < 1e90  # which NaN is not
        block[i + _WEIGHT], block[i + _SHARPNESS] = (
            weight if is_sound else 0.0,
            sharpness if is_sound else 0.0,
        )


@kernel
def judge_boxes(
    gauge: Gauge, boxes: Table64In, occluded: Bools, block: Floats, weights: Floats, sharpness: Floats
) -> bool:
    """False if a box is not finite or is inside out. `block` has room for SCRATCH."""
    eye, is_sound = _three(gauge[0].eye), True
    for start in range(0, len(boxes), _BLOCK):
        count = min(len(boxes) - start, _BLOCK)
        for i in range(count):
            at = unsigned(start + i)
            x, y, z = boxes[at, 0], boxes[at, 1], boxes[at, 2]
            u, v, w = (boxes[at, 3] - x) * 0.5, (boxes[at, 4] - y) * 0.5, (boxes[at, 5] - z) * 0.5
            is_sound &= (u >= 0) & (v >= 0) & (w >= 0) & (u + v + w < math.inf)
            block[i + _X], block[i + _Y], block[i + _Z] = x + u - eye[0], y + v - eye[1], z + w - eye[2]
            block[i + _HALF_X], block[i + _HALF_Y], block[i + _HALF_Z] = u, v, w
            block[i + _OCCLUDED], block[i + _SCALE] = occluded[at], 1.0
        _judge(gauge[0], block, count)
        for i in range(count):
            at = unsigned(start + i)
            weights[at], sharpness[at] = block[i + _WEIGHT], block[i + _SHARPNESS]
    return is_sound


@helper
def _place(block: Any, i: int, world: Any, box: Any, eye: Any) -> None:
    centre, half = _three(box), (box[3], box[4], box[5])
    x, y, z = _three(world[0]), _three(world[1]), _three(world[2])
    (a, u), (b, v), (c, w) = _along(x, centre, half), _along(y, centre, half), _along(z, centre, half)
    block[i + _X], block[i + _Y] = a + (world[0, 3] - eye[0]), b + (world[1, 3] - eye[1])
    block[i + _Z] = c + (world[2, 3] - eye[2])
    block[i + _HALF_X], block[i + _HALF_Y], block[i + _HALF_Z] = u, v, w
    block[i + _SCALE] = _squared_scale(world)


@kernel
def find_near(
    gauge: Gauge,
    layers: int,
    resolved: Resolved,
    rows: Int32s,
    ladders: Int32s,
    boxes: Table64In,
    drawable: Int64s,
    tolerance: float,
    places: Int32s,
) -> int:
    """Write the places of the nodes that need judging, and count them.

    For the others, rung 0 is surely within the tolerance, and they may draw it.
    """
    view, count = gauge[0], 0
    eye, pixels, parallel = _three(view.eye), view.focal / tolerance, view.parallel > 0
    for i in range(len(rows)):
        node, ladder = resolved[unsigned(rows[i])], unsigned(ladders[i])
        world = node.world
        x, y, z = world[0, 3] - eye[0], world[1, 3] - eye[1], world[2, 3] - eye[2]
        reach = boxes[ladder, FLAW] * pixels + (0.0 if parallel else boxes[ladder, REACH])
        is_far = (1.0 if parallel else x * x + y * y + z * z) > _squared_scale(world) * reach * reach
        places[unsigned(count)] = i
        count += (not is_far or not drawable[ladder] & 1) & (node.batch != NONE) & (node.layers & layers != 0)
    return count


@kernel
def judge_nodes(
    gauge: Gauge,
    resolved: Resolved,
    rows: Int32s,
    ladders: Int32s,
    boxes: Table64In,
    places: Int32s,
    occluded: Bools,
    errors: Table64In,
    tops: Int64s,
    tolerance: float,
    block: Floats,
    of_nodes: Floats,
    sharpness: Floats,
    weights: Floats,
) -> None:
    """Add one view's demand to that of the nodes at `places` and of their ladders, in a ladder's own units.

    A ladder gets its nodes' highest sharpness, and the weight that with it gives the sum of their errors.
    An occluded node asks for no more than the highest rung that is loaded, which is in `tops`.
    """
    eye = _three(gauge[0].eye)
    for start in range(0, len(places), _BLOCK):
        count = min(len(places) - start, _BLOCK)
        for i in range(count):
            at = unsigned(places[start + i])
            _place(block, i, resolved[unsigned(rows[at])].world, boxes[unsigned(ladders[at])], eye)
            block[i + _OCCLUDED] = occluded[start + i]
        _judge(gauge[0], block, count)
        for i in range(count):
            at, pixels = unsigned(places[start + i]), block[i + _SHARPNESS]
            ladder = unsigned(ladders[at])
            flaw = errors[ladder, unsigned(tops[ladder])]
            if occluded[start + i] and flaw * pixels > _JUST_UNDER * tolerance:
                pixels = _JUST_UNDER * tolerance / flaw
            total = weights[ladder] * sharpness[ladder] + block[i + _WEIGHT] * pixels
            of_nodes[at], sharpness[ladder] = max(of_nodes[at], pixels), max(sharpness[ladder], pixels)
            weights[ladder] = total / (sharpness[ladder] + 1e-300)

"""2D matrices and rectangles as tuples, which the compiler keeps in registers.

A matrix is two rows of three. A rectangle is min X, min Y, max X and max Y. The hot functions work on
pairs within, and the compiler drops the packing and unpacking between them.
"""

import math
from typing import Any

from sightcull._kernels.compiler import helper
from sightcull._kernels.flat_layout import SCREEN_FIXED, SIZED, TOP_LEVEL
from sightcull._kernels.node_layout import FLAT
from sightcull._kernels.pairs import (
    absolute,
    add,
    any_less,
    least,
    most,
    multiply,
    pair,
    store_two,
    subtract,
    x_of,
    y_of,
)

IDENTITY = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0)
EMPTY = (math.inf, math.inf, -math.inf, -math.inf)
# Corners are drawn as float32. This share of a rectangle's sides is 16 roundings of them.
_ROUNDING = 2.0**-20
# Turns around a scale of zero leave a determinant of rounding errors, far below this share of the squares.
COLLAPSED = 2.0**-44


@helper
def matrix_at(at: Any) -> Any:
    return at[0], at[1], at[2], at[3], at[4], at[5]


@helper
def put_matrix(at: Any, matrix: Any) -> None:
    at[0], at[1], at[2], at[3], at[4], at[5] = matrix


@helper
def rect_at(at: Any) -> Any:
    return at[0] * 1.0, at[1] * 1.0, at[2] * 1.0, at[3] * 1.0


@helper
def put_rect(at: Any, rect: Any) -> None:
    at[0], at[1], at[2], at[3] = rect


@helper
def _columns(m: Any) -> Any:
    return pair(m[0], m[3]), pair(m[1], m[4]), pair(m[2], m[5])


@helper
def _matrix(across: Any, down: Any, origin: Any) -> Any:
    return x_of(across), x_of(down), x_of(origin), y_of(across), y_of(down), y_of(origin)


@helper
def _ends(rect: Any) -> Any:
    return pair(rect[0], rect[1]), pair(rect[2], rect[3])


@helper
def _rect(low: Any, high: Any) -> Any:
    return x_of(low), y_of(low), x_of(high), y_of(high)


@helper
def _mix(across: Any, down: Any, x: float, y: float) -> Any:
    return add(multiply(across, x), multiply(down, y))


@helper
def own_matrix(node: Any) -> Any:
    cos, sin, x, y = node.rotation[1], node.rotation[2], node.scale[0], node.scale[1]
    return cos * x, -sin * y, node.position[0], sin * x, cos * y, node.position[1]


@helper
def local_matrix(node: Any) -> Any:
    """To 2D any other node is a plain one."""
    return own_matrix(node) if node.kind & FLAT else IDENTITY


@helper
def is_free(node: Any, look: Any) -> Any:
    """Whether the node inherits visibility only."""
    return node.kind & FLAT != 0 and (node.flags & TOP_LEVEL != 0 or look.traits & SCREEN_FIXED != 0)


@helper
def apply(m: Any, x: float, y: float) -> Any:
    across, down, origin = _columns(m)
    point = add(_mix(across, down, x, y), origin)
    return x_of(point), y_of(point)


@helper
def times(m: Any, n: Any) -> Any:
    across, down, origin = _columns(m)
    moved = add(_mix(across, down, n[2], n[5]), origin)
    return _matrix(_mix(across, down, n[0], n[3]), _mix(across, down, n[1], n[4]), moved)


@helper
def inverse(m: Any) -> Any:
    """Not finite if there is none."""
    area, squares = m[0] * m[4] - m[1] * m[3], m[0] * m[0] + m[1] * m[1] + m[3] * m[3] + m[4] * m[4]
    share = 1 / area if abs(area) > squares * COLLAPSED else math.nan
    a, b, c, d = m[4] * share, -m[1] * share, -m[3] * share, m[0] * share
    return a, b, -a * m[2] - b * m[5], c, d, -c * m[2] - d * m[5]


@helper
def is_sane(m: Any) -> Any:
    """Whether the matrix can be applied to any float32 without overflow."""
    across, down, origin = _columns(m)
    total = add(add(absolute(across), absolute(down)), absolute(origin))
    return x_of(total) + y_of(total) < 1e100


@helper
def span(m: Any, rect: Any) -> Any:
    """The upright rectangle around a transformed one. That of an endless one is NaN."""
    (across, down, origin), (low, high) = _columns(m), _ends(rect)
    middle, half = multiply(add(low, high), 0.5), multiply(subtract(high, low), 0.5)
    centre = add(_mix(across, down, x_of(middle), y_of(middle)), origin)
    reach = _mix(absolute(across), absolute(down), x_of(half), y_of(half))
    return _rect(subtract(centre, reach), add(centre, reach))


@helper
def grown(rect: Any, by: Any) -> Any:
    """By a number or a pair."""
    low, high = _ends(rect)
    return _rect(subtract(low, by), add(high, by))


@helper
def as_drawn(rect: Any) -> Any:
    low, high = _ends(rect)
    return grown(rect, multiply(subtract(high, low), _ROUNDING))


@helper
def misses(rect: Any, region: Any) -> Any:
    """False for NaN: unknown means visible."""
    (low, high), (region_low, region_high) = _ends(rect), _ends(region)
    return any_less(high, region_low) | any_less(region_high, low)


@helper
def lies_in(rect: Any, region: Any) -> Any:
    return (rect[0] >= region[0]) & (rect[2] <= region[2]) & (rect[1] >= region[1]) & (rect[3] <= region[3])


@helper
def sprite_rect(node: Any, look: Any) -> Any:
    size = pair(look.size[0], look.size[1]) if node.size[0] < 0 else pair(node.size[0], node.size[1])
    before = multiply(pair(look.pivot[0], look.pivot[1]), size)
    return _rect(subtract(0.0, before), subtract(size, before))


@helper
def own_rect(node: Any, look: Any) -> Any:
    """A drawable's bounds in its own space. It is culled by these `as_drawn`."""
    rect = sprite_rect(node, look) if look.traits & SIZED else rect_at(look.rect)
    return grown(rect, look.margin)


@helper
def sides(m: Any, rect: Any) -> Any:
    """Left, right, top and bottom as pairs. A transformed corner is the sum of its two sides."""
    across, down, origin = _columns(m)
    top, bottom = add(multiply(down, rect[1]), origin), add(multiply(down, rect[3]), origin)
    return multiply(across, rect[0]), multiply(across, rect[2]), top, bottom


@helper
def span_as_drawn(four: Any) -> Any:
    """From `sides`, what `span` and `as_drawn` give in twice as many steps."""
    left, right, top, bottom = four
    low, high = add(least(left, right), least(top, bottom)), add(most(left, right), most(top, bottom))
    return as_drawn(_rect(low, high))


@helper
def put_corners(corners: Any, four: Any) -> None:
    left, right, top, bottom = four
    store_two(corners, 0, add(left, top), add(right, top))
    store_two(corners, 4, add(left, bottom), add(right, bottom))

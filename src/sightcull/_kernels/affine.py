"""2D matrices and rectangles as tuples, which the compiler keeps in registers.

A matrix is two rows of three. A rectangle is min X, min Y, max X and max Y.
"""

import math
from typing import Any

from sightcull._kernels.compiler import helper
from sightcull._kernels.flat_layout import SCREEN_FIXED, SIZED, TOP_LEVEL
from sightcull._kernels.node_layout import FLAT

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
def local_matrix(node: Any) -> Any:
    """To 2D any other node is a plain one."""
    if not node.kind & FLAT:
        return IDENTITY
    cos, sin, x, y = node.rotation[1], node.rotation[2], node.scale[0], node.scale[1]
    return cos * x, -sin * y, node.position[0], sin * x, cos * y, node.position[1]


@helper
def is_free(node: Any, look: Any) -> Any:
    """Whether the node inherits visibility only."""
    return node.kind & FLAT != 0 and (node.flags & TOP_LEVEL != 0 or look.traits & SCREEN_FIXED != 0)


@helper
def apply(m: Any, x: float, y: float) -> Any:
    return m[0] * x + m[1] * y + m[2], m[3] * x + m[4] * y + m[5]


@helper
def times(m: Any, n: Any) -> Any:
    x, y = apply(m, n[2], n[5])
    return (
        m[0] * n[0] + m[1] * n[3],
        m[0] * n[1] + m[1] * n[4],
        x,
        m[3] * n[0] + m[4] * n[3],
        m[3] * n[1] + m[4] * n[4],
        y,
    )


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
    return abs(m[0]) + abs(m[1]) + abs(m[2]) + abs(m[3]) + abs(m[4]) + abs(m[5]) < 1e100


@helper
def span(m: Any, rect: Any) -> Any:
    """The upright rectangle around a transformed one. That of an endless one is NaN."""
    x, y = apply(m, (rect[0] + rect[2]) * 0.5, (rect[1] + rect[3]) * 0.5)
    across, down = (rect[2] - rect[0]) * 0.5, (rect[3] - rect[1]) * 0.5
    half_x, half_y = abs(m[0]) * across + abs(m[1]) * down, abs(m[3]) * across + abs(m[4]) * down
    return x - half_x, y - half_y, x + half_x, y + half_y


@helper
def grown(rect: Any, x: float, y: float) -> Any:
    return rect[0] - x, rect[1] - y, rect[2] + x, rect[3] + y


@helper
def as_drawn(rect: Any) -> Any:
    return grown(rect, (rect[2] - rect[0]) * _ROUNDING, (rect[3] - rect[1]) * _ROUNDING)


@helper
def misses(rect: Any, region: Any) -> Any:
    """False for NaN: unknown means visible."""
    return (rect[2] < region[0]) | (rect[0] > region[2]) | (rect[3] < region[1]) | (rect[1] > region[3])


@helper
def lies_in(rect: Any, region: Any) -> Any:
    return (rect[0] >= region[0]) & (rect[2] <= region[2]) & (rect[1] >= region[1]) & (rect[3] <= region[3])


@helper
def sprite_rect(node: Any, look: Any) -> Any:
    width, height = node.size[0] * 1.0, node.size[1] * 1.0
    if width < 0:
        width, height = look.size[0], look.size[1]
    left, top = -look.pivot[0] * width, -look.pivot[1] * height
    return left, top, left + width, top + height


@helper
def own_rect(node: Any, look: Any) -> Any:
    """What a drawable is culled by, in its own space."""
    rect = sprite_rect(node, look) if look.traits & SIZED else rect_at(look.rect)
    return as_drawn(grown(rect, look.margin, look.margin))


@helper
def put_corners(corners: Any, m: Any, rect: Any) -> None:
    corners[0, 0], corners[0, 1] = apply(m, rect[0], rect[1])
    corners[1, 0], corners[1, 1] = apply(m, rect[2], rect[1])
    corners[2, 0], corners[2, 1] = apply(m, rect[0], rect[3])
    corners[3, 0], corners[3, 1] = apply(m, rect[2], rect[3])

"""A ray against a mesh, in a space where the ray starts at the origin and runs along +Z.

There the test is three 2D edge functions, and neighbours compute a shared edge alike, so no ray slips
between them (Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection", 2013).
"""

from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.arrays import Table32In, Table64, Table64In, array_type
from sightcull._kernels.compiler import helper, kernel

Triangles: TypeAlias = Annotated[NDArray[np.uint32], array_type(np.uint32, 2, read_only=True)]

# The columns of a hit. The weights of the three corners sum to 1 on a front face and -1 on a back face.
DISTANCE, TRIANGLE, WEIGHTS, HIT_COLUMNS = 0, 1, 2, 5


@helper
def _coordinate(matrix: Any, axis: int, positions: Any, vertex: int) -> Any:
    x, y, z = positions[vertex, 0], positions[vertex, 1], positions[vertex, 2]
    return matrix[axis, 0] * x + matrix[axis, 1] * y + matrix[axis, 2] * z + matrix[axis, 3]


@kernel
def hit_triangles(positions: Table32In, triangles: Triangles, matrix: Table64In, hits: Table64) -> int:
    """Count the triangles that the ray's line crosses, and write as many as `hits` has room for."""
    count = 0
    for number in range(len(triangles)):
        a, b, c = triangles[number, 0], triangles[number, 1], triangles[number, 2]
        ax, ay = _coordinate(matrix, 0, positions, a), _coordinate(matrix, 1, positions, a)
        bx, by = _coordinate(matrix, 0, positions, b), _coordinate(matrix, 1, positions, b)
        cx, cy = _coordinate(matrix, 0, positions, c), _coordinate(matrix, 1, positions, c)
        u, v, w = bx * cy - by * cx, cx * ay - cy * ax, ax * by - ay * bx
        area = u + v + w
        if ((min(u, v, w) >= 0) | (max(u, v, w) <= 0)) and abs(area) > 0:
            if count < len(hits):
                depth = u * _coordinate(matrix, 2, positions, a) + v * _coordinate(matrix, 2, positions, b)
                hits[count, DISTANCE] = (depth + w * _coordinate(matrix, 2, positions, c)) / area
                hits[count, TRIANGLE] = number
                for corner, weight in enumerate((u, v, w)):
                    hits[count, WEIGHTS + corner] = weight / abs(area)
            count += 1
    return count

"""Triangles that hide boxes, for people who cull plain arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sightcull._kernels.depth_layout import OCCLUDER
from sightcull.assets.clusters import split
from sightcull.cull.depth import LONGEST_SIDE, DepthBuffer
from sightcull.cull.depth_shapes import Shapes
from sightcull.errors import BadTypeError, BadValueError
from sightcull.geometry import checks
from sightcull.geometry.view import View


class Occluders:
    """Opaque triangles in world space, for the `occluders` of `cull_boxes` and `Index3D.query`. Immutable.

    `vertices` has shape (N, 3), and `triangles` has shape (M, 3) and holds row numbers of `vertices`. Unless
    it is `double_sided`, a triangle hides only from the side where its corners run anticlockwise.
    """

    __slots__ = ("_count", "_idle", "_records", "_shapes")

    def __init__(self, vertices: ArrayLike, triangles: ArrayLike, *, double_sided: bool = False) -> None:
        given = checks.shaped_array(vertices, "vertices", (None, 3))
        points = checks.finite_array(given, "vertices", (None, 3))
        indices = _checked_triangles(triangles, len(points))
        double_sided = checks.flag(double_sided, "double_sided")
        self._count, self._shapes = len(indices), Shapes()
        self._records = np.zeros(min(len(indices), 1), OCCLUDER)
        self._idle = [DepthBuffer()]  # a call takes one out, so threads never share a buffer
        if len(indices):
            # Float32 is what the user's GPU has too. Anything finer is kept from its middle.
            middle = np.zeros(3) if given.dtype == np.float32 else points.min(0) / 2 + points.max(0) / 2
            if np.abs(points - middle).max() > np.finfo(np.float32).max:
                raise BadValueError("vertices must lie within 3.4e38 of their middle")
            positions = (points - middle).astype(np.float32)
            shape = self._shapes.add(positions, split(positions, indices))
            self._records[0] = np.column_stack([np.eye(3), middle]), shape, double_sided, True, False

    def __repr__(self) -> str:
        return f"<Occluders of {self._count} triangles>"

    def __copy__(self) -> "Occluders":
        return self

    def __deepcopy__(self, _: object) -> "Occluders":
        return self

    def __reduce__(self) -> Any:
        raise BadTypeError("Occluders cannot be pickled: send their vertices and triangles")

    def _hide(self, boxes: NDArray[Any], view: View) -> NDArray[np.bool_]:
        if not len(boxes):
            return np.zeros(0, bool)
        x, y, z, w = view.matrix
        axes = np.array([x, y, w - z])
        origin = np.linalg.lstsq(axes[:, :3], -axes[:, 3])[0]  # the middle of the near plane
        matrix = np.column_stack([view.matrix[:, :3], view.matrix @ (*origin, 1)])
        try:
            buffer = self._idle.pop()
        except IndexError:
            buffer = DepthBuffer()
        buffer.draw(matrix, origin, view.size, self._shapes, self._records)
        hidden = buffer.hidden(boxes)
        self._idle.append(buffer)
        return hidden


def _checked_triangles(triangles: ArrayLike, vertices: int) -> NDArray[np.uint32]:
    indices = checks.shaped_array(triangles, "triangles", (None, 3))
    if indices.size and indices.dtype.kind not in "iu":
        raise BadTypeError(f"triangles must be integers, not {indices.dtype}")
    if (wrong := ((indices < 0) | (indices >= vertices)).any(axis=1)).any():
        row = int(wrong.argmax())
        raise BadValueError(f"triangles[{row}] is {indices[row].tolist()}, but there are {vertices} vertices")
    return indices.astype(np.uint32, order="C")


def check_occluders(occluders: object, view: object) -> None:
    if occluders is None:
        return
    checks.instance(occluders, "occluders", Occluders)
    if not isinstance(view, View):
        raise BadValueError(
            "occluders need a View, not a shadow volume: a hidden object still casts a shadow"
        )
    if max(view.size) > LONGEST_SIDE:
        raise BadValueError(f"occluders need a view of at most {LONGEST_SIDE} pixels a side, not {view.size}")

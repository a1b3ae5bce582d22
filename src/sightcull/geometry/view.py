"""The volume that a camera sees."""

import math
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sightcull.errors import BadTypeError, BadValueError
from sightcull.geometry import checks
from sightcull.geometry.transforms import look_axes
from sightcull.geometry.vectors import VectorLike, vec3
from sightcull.geometry.viewpoint import Lens, Viewpoint, checked_lens

_LEAST_LENS_SIZE = 1e-150  # a view is never drawn, so it has the range of float64
DEFAULT_SIZE = (1280, 720)

# Each turns clip-space (z, w) into the reversed z that the engine uses.
_TO_REVERSED_DEPTH = {"-1..1": (-0.5, 0.5), "0..1": (-1.0, 1.0), "1..0": (1.0, 0.0)}
# Planes move outward by a few float64 roundings, so that a box that touches one is always kept.
_TOUCH_SLACK = 2.0**-46


class View:
    """What a camera sees: a convex volume and the size of its picture. Immutable.

    Make one with `perspective`, `orthographic` or `from_matrix`.
    """

    __slots__ = ("_matrix", "_planes", "_size")

    _matrix: NDArray[np.float64]
    _planes: NDArray[np.float64]
    _size: tuple[int, int]

    def __init__(self, *args: object, **kwargs: object) -> None:
        raise BadTypeError("make a View with View.perspective, View.orthographic or View.from_matrix")

    @classmethod
    def perspective(
        cls,
        *,
        eye: VectorLike,
        target: VectorLike,
        up: VectorLike = (0, 1, 0),
        fov_y: float = 1.0,
        size: tuple[int, int] = DEFAULT_SIZE,
        near: float = 0.1,
        far: float = 1000.0,
    ) -> Self:
        """A view from `eye` towards `target`. `fov_y` is in radians, and `far` may be `math.inf`."""
        return cls._looking(checked_lens(fov_y, None, near, far, _LEAST_LENS_SIZE), size, eye, target, up)

    @classmethod
    def orthographic(
        cls,
        *,
        eye: VectorLike,
        target: VectorLike,
        height: float,
        up: VectorLike = (0, 1, 0),
        size: tuple[int, int] = DEFAULT_SIZE,
        near: float = 0.1,
        far: float = 1000.0,
    ) -> Self:
        """A parallel view that is `height` metres from its bottom edge to its top."""
        lens = checked_lens(1.0, checks.number(height, "height"), near, far, _LEAST_LENS_SIZE)
        return cls._looking(lens, size, eye, target, up)

    @classmethod
    def from_matrix(
        cls,
        view_projection: ArrayLike,
        *,
        size: tuple[int, int] = DEFAULT_SIZE,
        depth: Literal["-1..1", "0..1", "1..0"] = "-1..1",
    ) -> Self:
        """The view of a 4x4 matrix that takes world-space column vectors to clip space.

        `depth` is the clip-space range from near to far: "-1..1" for OpenGL, "0..1" for WebGPU, Vulkan,
        Metal and Direct3D, "1..0" for reversed depth. The far plane may be at infinity.
        """
        given = checks.shaped_array(view_projection, "view_projection", (4, 4))
        x, y, z, w = checks.finite_array(given, "view_projection", (4, 4))
        z_part, w_part = _TO_REVERSED_DEPTH[checks.choice(depth, "depth", _TO_REVERSED_DEPTH)]
        z = z_part * z + w_part * w
        matrix = np.array([x, y, z, w])
        if np.linalg.slogdet(matrix).sign == 0:
            raise BadValueError("view_projection is singular, so it encloses no volume")
        # Rounded to float32, a forward-depth matrix holds its far plane only roughly.
        far_slack = 2.0**-23 * w_part if given.dtype == np.float32 else 0.0
        planes = np.array([w + x, w - x, w + y, w - y, w - z, z + far_slack * w])
        lengths = np.linalg.norm(planes[:, :3], axis=1)
        bounding = lengths > 1e-14 * math.hypot(*w[:3])  # a plane at infinity has no normal
        return cls._make(planes[bounding] / lengths[bounding, None], matrix, checks.pixel_size(size), 0.0)

    @classmethod
    def _looking(cls, lens: Lens, size: Any, eye: Any, target: Any, up: Any) -> Self:
        eye = vec3(eye, "eye")
        axes = look_axes(eye, vec3(target, "target"), up)
        return cls._of(Viewpoint(lens, checks.pixel_size(size), eye, *axes))

    @classmethod
    def _of(cls, viewpoint: Viewpoint) -> Self:
        matrix = viewpoint.lens.projection(viewpoint.size) @ viewpoint.world_to_camera()
        return cls._make(viewpoint.planes(), matrix, viewpoint.size, math.hypot(*viewpoint.eye))

    @classmethod
    def _make(
        cls, planes: NDArray[np.float64], matrix: NDArray[np.float64], size: tuple[int, int], reach: float
    ) -> Self:
        planes[:, 3] += _TOUCH_SLACK * (reach + np.abs(planes[:, 3]))
        view = cls.__new__(cls)
        view._planes, view._matrix, view._size = checks.read_only(planes), checks.read_only(matrix), size
        return view

    @property
    def planes(self) -> NDArray[np.float64]:
        """Rows (a, b, c, d) with unit normals. A point is inside where a*x + b*y + c*z + d >= 0 for all."""
        return self._planes

    @property
    def matrix(self) -> NDArray[np.float64]:
        """World space to clip space, with depth "1..0"."""
        return self._matrix

    @property
    def size(self) -> tuple[int, int]:
        """Width and height in pixels."""
        return self._size

    def __repr__(self) -> str:
        return f"<View {self._size[0]}x{self._size[1]}, {len(self._planes)} planes>"

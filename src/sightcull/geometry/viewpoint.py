"""Where a camera stands and what its lens takes in: the one description that culling and drawing share."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull.errors import BadValueError
from sightcull.geometry import checks
from sightcull.geometry.vectors import Vec3, VectorLike

# A point or line on the picture's very edge can light a pixel once the GPU snaps it to its 1/256 grid.
_EDGE_SLACK_PIXELS = 1 / 64
# The GPU clips in float32, whose rounding is 2^-24 a step; this allows for 16 steps.
GPU_ROUNDING = 2.0**-20
# A projection divides by each of a lens's sizes, and the result must fit in 32 bits.
LEAST_LENS_SIZE = 1e-30


class Lens(NamedTuple):
    """Perspective, or orthographic where `ortho_height` is set. Only a perspective `far` may be infinite."""

    fov_y: float
    ortho_height: float | None
    near: float
    far: float

    def half_extents(self, size: tuple[int, int]) -> tuple[float, float]:
        """Half the view's width and height: in metres, or for a perspective lens per metre of depth."""
        half = math.tan(self.fov_y / 2) if self.ortho_height is None else self.ortho_height / 2
        return half * size[0] / size[1], half

    def depth_at(self, metres: float) -> float:
        """What `projection` makes of a distance along the axis."""
        if self.ortho_height is not None:
            return (self.far - metres) / (self.far - self.near)
        slope = self.near / (self.far - self.near)
        return self.near * (1 + slope) / metres - slope

    def projection(self, size: tuple[int, int]) -> NDArray[np.float64]:
        """Camera space to clip space. Depth is reversed (1 at `near`, 0 at `far`) for its precision."""
        half_width, half_height = self.half_extents(size)
        matrix = np.diag([1 / half_width, 1 / half_height, 0.0, 0.0])
        if self.ortho_height is None:
            slope = self.near / (self.far - self.near)
            matrix[2, 2:] = slope, self.near * (1 + slope)
            matrix[3, 2] = -1
        else:
            matrix[2, 2:] = 1 / (self.far - self.near), self.far / (self.far - self.near)
            matrix[3, 3] = 1
        return matrix


def checked_lens(fov_y: Any, ortho_height: Any, near: Any, far: Any, least: float = LEAST_LENS_SIZE) -> Lens:
    fov_y = checks.number(fov_y, "fov_y", above=0)
    if fov_y >= math.pi:
        raise BadValueError(f"fov_y is in radians and must be less than pi, not {fov_y:g}")
    if ortho_height is None:
        near = checks.number(near, "near", above=0)
        far = math.inf if checks.is_endless(far) else checks.number(far, "far")
    else:
        ortho_height = checks.number(ortho_height, "the orthographic height", above=0)
        near, far = checks.number(near, "near"), checks.number(far, "far of an orthographic view")
    if far <= near:
        raise BadValueError(f"far ({far:g}) must be greater than near ({near:g})")
    if min(fov_y, ortho_height or near, far - near) < least:
        raise BadValueError(f"a lens's angle, height, near distance or depth is under {least:g}")
    return Lens(fov_y, ortho_height, near, far)


@lru_cache(maxsize=64)
def _camera_space_planes(lens: Lens, size: tuple[int, int], padded: bool) -> NDArray[np.float64]:
    half_width, half_height = lens.half_extents(size)
    near, far = lens.near, lens.far
    if padded:
        half_width *= 1 + 2 * _EDGE_SLACK_PIXELS / size[0]
        half_height *= 1 + 2 * _EDGE_SLACK_PIXELS / size[1]
        if lens.ortho_height is None:
            # The depth of a vertex is summed from its three coordinates, so a wide lens rounds it more.
            slack = GPU_ROUNDING * (1 + half_width + half_height)
            half_width, half_height = half_width + slack, half_height + slack
            near, far = near * (1 - slack), far * (1 + slack)
        else:
            slack = GPU_ROUNDING * (max(abs(near), abs(far)) + half_width + half_height)
            half_width, half_height = half_width + slack, half_height + slack
            near, far = near - slack, far + slack
    planes = []
    for x, y, half in ((1, 0, half_width), (-1, 0, half_width), (0, 1, half_height), (0, -1, half_height)):
        if lens.ortho_height is None:
            length = math.hypot(1, half)
            planes.append((x / length, y / length, -half / length, 0.0))
        else:
            planes.append((x, y, 0.0, half))
    planes.append((0.0, 0.0, -1.0, -near))
    if far != math.inf:
        planes.append((0.0, 0.0, 1.0, far))
    return checks.read_only(np.array(planes))


class Viewpoint(NamedTuple):
    """A lens at `eye` with orthonormal axes, looking along `-back`, and the picture's size in pixels."""

    lens: Lens
    size: tuple[int, int]
    eye: tuple[float, ...]
    right: tuple[float, ...]
    up: tuple[float, ...]
    back: tuple[float, ...]

    def world_to_camera(self) -> NDArray[np.float64]:
        x, y, z = self.eye
        values: list[float] = []
        for a, b, c in (self.right, self.up, self.back):
            values += a, b, c, -(a * x + b * y + c * z)
        values += 0.0, 0.0, 0.0, 1.0
        return np.array(values).reshape(4, 4)

    def planes(self, *, padded: bool = False) -> NDArray[np.float64]:
        """The frustum in world space. `padded` grows it by all that the GPU's rounding can add."""
        planes: NDArray[np.float64] = _camera_space_planes(self.lens, self.size, padded).dot(
            self.world_to_camera()
        )
        return planes

    def planes_through(self, window: tuple[int, int, int, int]) -> NDArray[np.float64]:
        """The padded frustum, cut to the left, top, right and bottom of a rectangle of pixels."""
        planes = _camera_space_planes(self.lens, self.size, True).copy()
        (width, height), (left, top, right, bottom) = self.size, window
        half_width, half_height = self.lens.half_extents(self.size)
        insets = left / width, 1 - right / width, 1 - bottom / height, top / height
        for side, (inset, half) in enumerate(
            zip(insets, (half_width,) * 2 + (half_height,) * 2, strict=True)
        ):
            if self.lens.ortho_height is not None:
                planes[side, 3] -= 2 * half * inset
            elif inset:
                planes[side, 2] += 2 * half * inset * abs(planes[side, side // 2])
                planes[side] /= math.hypot(*planes[side, :3])
        world: NDArray[np.float64] = planes.dot(self.world_to_camera())
        return world

    def ray(self, x: float, y: float) -> tuple[Vec3, Vec3]:
        """Origin and direction through a place in the picture; one step along it is one metre of depth."""
        half_width, half_height = self.lens.half_extents(self.size)
        across = Vec3(*self.right) * (half_width * (2 * x / self.size[0] - 1))
        across += Vec3(*self.up) * (half_height * (1 - 2 * y / self.size[1]))
        if self.lens.ortho_height is None:
            return Vec3(*self.eye), across - self.back
        return across + self.eye, -Vec3(*self.back)


def level_right(right: VectorLike, back: VectorLike) -> tuple[float, ...]:
    """The X axis of an upright billboard that is seen along these axes."""
    x, _, z = right
    if math.hypot(x, z) < 1e-6:  # a camera on its side, whose `back` is then level
        x, z = back[2], -back[0]
    length = math.hypot(x, z)
    return x / length, 0.0, z / length


def viewpoint_from_matrix(lens: Lens, size: tuple[int, int], matrix: tuple[float, ...]) -> Viewpoint:
    """The viewpoint of a camera with these three rows of a world matrix. Scale and shear are left out."""
    _, ux, bx, x, _, uy, by, y, _, uz, bz, z = matrix
    rx, ry, rz = uy * bz - uz * by, uz * bx - ux * bz, ux * by - uy * bx
    width, depth = math.hypot(rx, ry, rz), math.hypot(bx, by, bz)
    if not (0 < width < math.inf and math.isfinite(x + y + z)):
        raise BadValueError("the camera has no direction: its scale, or an ancestor's, is zero or too large")
    rx, ry, rz = rx / width, ry / width, rz / width
    bx, by, bz = bx / depth, by / depth, bz / depth
    up = (by * rz - bz * ry, bz * rx - bx * rz, bx * ry - by * rx)
    return tuple.__new__(Viewpoint, (lens, size, (x, y, z), (rx, ry, rz), up, (bx, by, bz)))

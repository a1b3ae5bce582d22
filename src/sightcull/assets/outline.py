"""The triangles of a polygon."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.piece_layout import PART, TRIANGLE
from sightcull.assets.figure import Figure, paint_of
from sightcull.assets.texture import Filter, Texture
from sightcull.errors import BadTypeError, BadValueError
from sightcull.geometry import checks


@dataclass(frozen=True, eq=False)
class Outline:
    """Every value is checked and read-only. `points` has those of the holes after those of the rim."""

    points: NDArray[np.float64]
    ring_ends: tuple[int, ...]
    triangles: NDArray[np.int64]
    given_triangles: bool
    texture: Texture | None = None
    uvs: NDArray[np.float64] | None = None  # in texels; the points themselves if None
    filter: Filter | None = None

    def figure(self) -> Figure:
        parts = np.zeros(len(self.triangles), PART)
        parts["corners"] = corners = self.points[self.triangles[:, [0, 1, 2, 2]]]
        if self.texture is not None:
            parts["uvs"] = (self.points if self.uvs is None else self.uvs)[self.triangles].clip(-1e30, 1e30)
        parts["form"] = TRIANGLE
        used = corners.reshape(-1, 2) if len(parts) else np.zeros((1, 2))
        (left, top), (right, bottom) = used.min(axis=0).tolist(), used.max(axis=0).tolist()
        return Figure((left, top, right, bottom), parts, (paint_of(self.texture, self.filter),))


def checked_shape(points: Any, holes: Any, triangles: Any) -> dict[str, Any]:
    """The first four fields of an `Outline`. Without `triangles`, the rim less its holes is cut into some."""
    if not np.iterable(holes) or isinstance(holes, str):
        raise BadTypeError(f"holes must be a sequence of rings of points, not {checks.describe(holes)}")
    named = [("points", points), *((f"holes[{place}]", hole) for place, hole in enumerate(holes))]
    rings = [checks.finite_array(ring, name, (None, 2)) for name, ring in named]
    for (name, _), ring in zip(named, rings, strict=True):
        if len(ring) < 3 and (len(ring) or len(rings) > 1):
            raise BadValueError(f"{name} needs at least 3 points, not {len(ring)}")
    everything, ends = np.concatenate(rings), np.cumsum([len(ring) for ring in rings], dtype=np.uint32)
    if triangles is None:
        import mapbox_earcut  # here, because most scenes have no polygon

        corners = mapbox_earcut.triangulate_float64(everything, ends) if len(everything) else np.zeros(0, int)
    else:
        corners = checks.shaped_array(triangles, "triangles", (None, 3))
        if corners.size and corners.dtype.kind not in "iu":
            raise BadTypeError(f"triangles must hold integers, not {corners.dtype}")
        if corners.size and not (corners.min() >= 0 and corners.max() < len(everything)):
            found = f"{corners.min()} to {corners.max()}"
            raise BadValueError(f"triangles must name points 0 to {len(everything) - 1}, not {found}")
    return {
        "points": checks.read_only(everything),
        "ring_ends": tuple(ends.tolist()),
        "triangles": checks.read_only(np.array(corners, np.int64, order="C").reshape(-1, 3)),
        "given_triangles": triangles is not None,
    }

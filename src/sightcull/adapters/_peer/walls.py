"""Choosing a mirror's occluders, and finding what they hide."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.depth_layout import OCCLUDER
from sightcull.adapters._peer.mirror import BANNED, FORCED, HIDEABLE, SOLID, Mirror, Rows
from sightcull.adapters._peer.sight import Sight
from sightcull.assets.clusters import split
from sightcull.cull.depth import DepthBuffer
from sightcull.cull.depth_shapes import Shapes

# An occluder is inspected in Python in each frame, so their number follows what they might save.
_FEWEST, _MOST, _OBJECTS_AN_OCCLUDER = 64, 512, 64
_LEAST_SHARE = 1e-3  # of the screen
_LEAST_PIXELS_A_TRIANGLE = 4
_IDLE_FRAMES = 256  # after which the copy of a mesh is freed


class Form(NamedTuple):
    """A mesh that does not change. `read` gives its positions and triangles, or None if they are unsound."""

    triangles: int
    read: Callable[[], tuple[NDArray[Any], NDArray[Any]] | None]


class Wall(NamedTuple):
    row: int
    form: Form
    two_sided: bool
    clockwise: bool  # on the screen, of the triangles that are drawn


class Suspect(NamedTuple):
    """A row that is large enough to be an occluder, if it has at most so many triangles."""

    row: int
    most_triangles: float


class Occlusion:
    def __init__(self) -> None:
        self._buffer, self._shapes = DepthBuffer(), Shapes()
        self._numbers: dict[Form, int] = {}
        self._used: set[Form] = set()
        self._frames = 0

    def suspects(self, mirror: Mirror, rows: Rows, sight: Sight) -> list[Suspect]:
        """The solid rows that are largest on the screen. There are none if there is nothing to hide."""
        self._free_idle_shapes()
        traits, masks = mirror.traits[rows], mirror.mask[rows]
        hideable = np.count_nonzero(traits & HIDEABLE)
        solid = (traits & SOLID != 0) & (masks & BANNED == 0)
        if hideable < 2 or not solid.any():
            return []
        rows, forced = rows[solid], masks[solid] & FORCED != 0
        shares = _shares(mirror.index.boxes_of(rows), sight)
        large = np.flatnonzero((shares >= _LEAST_SHARE) & ~forced)
        large = large[
            (-shares[large]).argsort()[: min(max(_FEWEST, hideable // _OBJECTS_AN_OCCLUDER), _MOST)]
        ]
        most = shares[large].clip(max=1) * (
            sight.view.size[0] * sight.view.size[1] / _LEAST_PIXELS_A_TRIANGLE
        )
        found = list(map(Suspect, rows[large].tolist(), most.tolist()))
        return found + [Suspect(row, np.inf) for row in rows[forced].tolist()]

    def hidden(
        self, mirror: Mirror, rows: Rows, sight: Sight, walls: Sequence[Wall], *, coarse_depth: bool = False
    ) -> NDArray[np.bool_]:
        """Which rows the walls hide. `coarse_depth` is for a GPU that sums depth from world coordinates."""
        if not walls:
            return np.zeros(len(rows), bool)
        owners, forms, two_sided, clockwise = map(list, zip(*walls, strict=True))
        matrix = sight.view.matrix
        records = np.zeros(len(walls), OCCLUDER)
        records["matrix"], records["forced"] = mirror.world[owners, :3], mirror.mask[owners] & FORCED != 0
        records["shape"], records["two_sided"] = list(map(self._number, forms)), two_sided
        records["mirrored"] = np.array(clockwise) != (np.linalg.slogdet(matrix).sign < 0)
        # The rasteriser allows for rounding in step with the distance from its origin. These libraries round
        # world coordinates, and several times over, so that origin is put well away from the eye.
        origin = -3 * sight.eye
        shifted = np.column_stack([matrix[:, :3], matrix @ (*origin, 1)])
        if not self._buffer.draw(shifted, origin, sight.view.size, self._shapes, records):
            return np.zeros(len(rows), bool)
        boxes = mirror.index.boxes_of(rows).astype(np.float64)
        if coarse_depth:
            boxes += _depth_noise(boxes, sight)[:, None, None] * [[-1], [1]]
        hidden: NDArray[np.bool_] = self._buffer.hidden(boxes) & (mirror.traits[rows] & HIDEABLE != 0)
        return hidden

    def _number(self, form: Form) -> int:
        self._used.add(form)
        if form not in self._numbers:
            self._numbers[form] = -1  # which draws nothing
            if (arrays := form.read()) is not None:
                positions, indices = np.array(arrays[0], np.float32), arrays[1].astype(np.uint32)
                if len(indices) and indices.max() < len(positions) and np.isfinite(positions).all():
                    self._numbers[form] = self._shapes.add(positions, split(positions, indices))
        return self._numbers[form]

    def _free_idle_shapes(self) -> None:
        self._frames += 1
        if self._frames % _IDLE_FRAMES == 0 or len(self._numbers) > 4 * _MOST + 2 * len(self._used):
            for form in self._numbers.keys() - self._used:
                if (number := self._numbers.pop(form)) >= 0:
                    self._shapes.remove(number)
            self._used.clear()


def _shares(boxes: NDArray[np.float32], sight: Sight) -> NDArray[np.float32]:
    """About how much of the screen each box fills: its largest face, as seen squarely at its middle."""
    x, y, _, w = sight.view.matrix.astype(np.float32)
    columns = np.ascontiguousarray(boxes.reshape(-1, 6).T)
    with np.errstate(all="ignore"):
        a, b, c = columns[3:] - columns[:3]
        areas = np.maximum(np.maximum(a, c) * b, c * a) * (np.linalg.norm(x[:3]) * np.linalg.norm(y[:3]) / 4)
        depths = np.einsum("i,in->n", w[:3] / 2, columns[:3] + columns[3:]) + w[3]
        shares: NDArray[np.float32] = areas / (depths * depths)
    return shares


def _depth_noise(boxes: NDArray[np.float64], sight: Sight) -> NDArray[np.float64]:
    """How many metres a box may seem to come forward, when Z and W are rounded apart."""
    _, _, z, w = sight.view.matrix
    if not w[:3].any():
        return np.zeros(len(boxes))
    near = abs(z @ (*sight.eye, 1))
    farthest = np.maximum(boxes[:, 0] * w[:3], boxes[:, 1] * w[:3]).sum(axis=1) + w[3]
    noise: NDArray[np.float64] = farthest.clip(min=0) * (
        2.0**-22 * np.abs(sight.eye).sum() / max(near, 1e-30)
    )
    return noise

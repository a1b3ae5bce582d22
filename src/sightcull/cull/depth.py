"""A depth buffer on the CPU, which tells whether occluders hide a box. See `_kernels/depth_layout.py`."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sightcull._kernels import compiler, depth_choose, depth_draw, depth_test, tickets
from sightcull._kernels import depth_layout as layout
from sightcull._kernels.arrays import aligned_zeros, with_room
from sightcull._kernels.lanes import WIDTH
from sightcull.cull.depth_shapes import Shapes

KERNELS = (depth_choose, depth_draw, depth_test)
BUDGET = 65_536  # triangles
LONGEST_SIDE = 16_384  # of a picture that GPUs draw. In a larger one, nothing is hidden.

# A band of this many triangles is worth waking a thread for. A triangle costs as much as this many pixels.
_TRIANGLES_A_BAND, _PIXELS_A_TRIANGLE = 8000, 2000
_FEWEST_STRIPS = 4  # in a band, because a triangle is set up in each band that its cluster touches


class Workers(Protocol):
    threads: int

    def run(self, job: Callable[[], None], pieces: int) -> None: ...


class DepthBuffer:
    """One thread may draw at a time. Any number may ask."""

    def __init__(self) -> None:
        compiler.load(*KERNELS)
        self._camera = aligned_zeros(1, layout.CAMERA)
        self._bands = self._camera["bands"]
        self.state: layout.DepthState = self._camera, aligned_zeros(0, layout.BLOCK), np.zeros(0, np.float32)
        self._placed, self._candidates = aligned_zeros(0, layout.PLACED), aligned_zeros(64, layout.CANDIDATE)
        self._desks = aligned_zeros(layout.MOST_BANDS, layout.DESK)
        self._totals = np.zeros(depth_choose.GRADES, np.int64)

    def clear(self) -> None:
        self._bands[0] = 0

    def draw(
        self,
        matrix: NDArray[np.float64],
        origin: ArrayLike,
        size: tuple[int, int],
        shapes: Shapes,
        occluders: NDArray[np.void],
        *,
        pool: Workers | None = None,
        budget: int = BUDGET,
    ) -> int:
        """Clear, draw `OCCLUDER` records, and count the triangles that were rasterised. `state` may be new.

        `matrix` takes the world less `origin`, which is the eye, to clip space with reversed depth. `budget`
        bounds the triangles that are looked at, apart from those of forced occluders.
        """
        columns, strips = -(-size[0] // layout.BLOCK_WIDTH), -(-size[1] // layout.BLOCK_HEIGHT)
        self._aim(matrix, origin, size, columns, strips)
        if not len(occluders) or max(size) > LONGEST_SIDE:
            return 0
        self._placed = with_room(self._placed, len(occluders))
        given = self._camera, shapes.records, np.ascontiguousarray(occluders), max(budget, 0), self._placed
        while (count := depth_choose.choose(*given, self._candidates, self._totals)) < 0:
            self._candidates = aligned_zeros(4 * len(self._candidates), layout.CANDIDATE)
        if not count:
            return 0
        if len(self.state[1]) != columns * strips:
            blocks = aligned_zeros(columns * strips, layout.BLOCK)
            self.state = self._camera, blocks, aligned_zeros(len(blocks) + WIDTH, np.float32)
        order = np.argsort(-self._candidates["order"][:count], kind="stable")
        # Bands follow from the work alone, so the result is the same with any number of threads.
        triangles, pixels = self._totals[:2].tolist()
        bands = (triangles + pixels // _PIXELS_A_TRIANGLE) // _TRIANGLES_A_BAND
        self._bands[0] = bands = max(1, min(bands, layout.MOST_BANDS, strips // _FEWEST_STRIPS))
        work = self.state, shapes.records, self._placed, self._candidates, order, self._desks
        job = partial(depth_draw.draw_bands, *work, np.zeros(2 * tickets.LINE, np.int64))
        try:
            job() if pool is None or bands == 1 else pool.run(job, bands)
        except BaseException:
            self.clear()  # some bands may hold the last picture
            raise
        return sum(self._desks["drawn"][:bands, 0].tolist())

    def _aim(self, matrix: NDArray[np.float64], origin: Any, size: tuple[int, int], *counts: int) -> None:
        scaled = matrix * np.array([[size[0] / 2], [size[1] / -2], [1], [1]])
        x, y, z, w = (math.hypot(*row[:3]) for row in scaled.tolist())
        handedness = np.linalg.slogdet(matrix).sign
        self._camera[0] = scaled, origin, handedness, max(x, y), z, w, *size, *counts, 0

    def hidden(self, boxes: NDArray[Any]) -> NDArray[np.bool_]:
        """For each of (N, 6) boxes in world space, whether it can put no pixel on the picture."""
        found = np.zeros(len(boxes), bool)
        if self._bands[0]:
            rows = np.require(boxes, np.float64, ["C", "A"]).reshape(len(boxes), 6)
            depth_test.find_hidden(self.state, rows, found)
        return found

    def window(self, depth: float) -> tuple[int, int, int, int] | None:
        """Left, top, right and bottom round the pixels that may show something as far as a reversed `depth`.

        Right is less than left if there are none. None if nothing was drawn.
        """
        return depth_test.find_window(self.state, depth) if self._bands[0] else None

    def depths(self) -> NDArray[np.float32]:
        """A (height, width) picture of how near each pixel is at least, with 0 where nothing occludes."""
        width, height, columns, strips, bands = self._camera[0].item()[-5:]
        if not bands:
            return np.zeros((height, width), np.float32)
        blocks = self.state[1]
        masks = np.ascontiguousarray(blocks["mask"]).view(np.uint8).reshape(-1, WIDTH, 4)
        covered = np.unpackbits(masks, axis=2, bitorder="little").view(bool)
        pixels = np.where(covered, blocks["near"][..., None], blocks["far"][..., None])
        pixels = pixels.reshape(strips, columns, 4, 4, layout.TILE_HEIGHT, layout.TILE_WIDTH)
        picture = pixels.transpose(0, 2, 4, 1, 3, 5).reshape(strips * layout.BLOCK_HEIGHT, -1)
        return picture[:height, :width].copy()

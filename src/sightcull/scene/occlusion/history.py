"""What occlusion culling remembers for one camera: whether it pays, and the queries that are out."""

import math
from collections import deque
from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.questions import MOST_QUESTIONS, Answers, Questions
from sightcull._kernels import cell_queries, compiler
from sightcull._kernels.cell_layout import VERDICT
from sightcull.geometry.viewpoint import GPU_ROUNDING, Lens, Viewpoint
from sightcull.scene.occlusion.layout import NO_CELLS, NO_VERDICTS

# A jump is a sharp turn or change of lens, a sudden step, or one that is long beside what is in view.
_JUMP_ANGLE, _SHARE_OF_LENS = 0.35, 0.2
_SUDDEN, _SHARE_OF_VIEW = 8, 0.1
_SHORTEST_REST, _LONGEST_REST = 2, 256
_MORE_TO_SEE = 1.5  # so many times the objects end a rest
_GROWN_PIXELS = 2


class History:
    def __init__(self) -> None:
        self.now = 0  # the camera's culls
        self.distance = math.inf  # to a usual object in view, as last measured
        self.has_paid = False
        self._viewpoint: Viewpoint | None = None
        self._settings: Hashable = None
        self._step = 0.0
        self._poor = self._rest = self._resting_until = self._count = 0
        self._cells, self._verdicts = NO_CELLS, NO_VERDICTS
        self._mailbox: deque[Answers] = deque(maxlen=4 * cell_queries.FRESH_FOR)
        self._asked: dict[int, tuple[NDArray[np.int32], NDArray[np.float64]]] = {}

    def is_due(self, viewpoint: Viewpoint, settings: Hashable, count: int) -> bool:
        """Starts a cull that has `count` objects in its frustum. A jump or other settings reset it all."""
        last, self._viewpoint, self.now = self._viewpoint, viewpoint, self.now + 1
        if last is not None and (self._has_jumped(last, viewpoint) or settings != self._settings):
            self._poor = self._rest = self._resting_until = 0
            self._cells = NO_CELLS
        self._settings = settings
        if self.now <= self._resting_until and count < _MORE_TO_SEE * self._count:
            return False
        self._count = count
        return count > 0

    def _has_jumped(self, last: Viewpoint, new: Viewpoint) -> bool:
        lens, before = new.lens, self._step
        step = self._step = math.dist(last.eye, new.eye)
        # It takes less to move a narrow view off what it showed.
        narrowing = min(lens.fov_y, 1) if lens.ortho_height is None else 1
        span = min(narrowing * self.distance, lens.ortho_height or math.inf)
        return (
            (last.lens != lens and not _are_alike(last.lens, lens))
            or step > _SUDDEN * max(before, abs(lens.near))
            or step > _SHARE_OF_VIEW * span
            or math.dist(last.back, new.back) > _JUMP_ANGLE * narrowing
            or math.dist(last.up, new.up) > _JUMP_ANGLE
        )

    def judge(self, paid: bool, grace: int) -> None:
        """After `grace` poor culls in a row it rests, for twice as long each time."""
        self.has_paid, self._poor = paid, 0 if paid else self._poor + 1
        if paid:
            self._rest = self._resting_until = 0
        elif self._poor >= grace:
            self._rest = min(max(2 * self._rest, _SHORTEST_REST), _LONGEST_REST)
            self._poor, self._resting_until = 0, self.now + self._rest

    def verdicts_on(self, cells: NDArray[np.void]) -> NDArray[np.void]:
        if cells is not self._cells:
            self._cells, self._verdicts, self._asked = cells, np.zeros(len(cells), VERDICT), {}
        return self._verdicts

    def recall(self, frustum: NDArray[np.float64]) -> None:
        """Take in the answers that have come, and hide the cells that fresh ones say are hidden."""
        compiler.load(cell_queries)
        while self._mailbox:
            number, visible = self._mailbox.popleft()
            if number in self._asked:
                cell_queries.receive(
                    self._cells, self._verdicts, number, *self._asked.pop(number), np.array(visible)
                )
        self._asked = {
            number: each for number, each in self._asked.items() if self.now - number < cell_queries.FRESH_FOR
        }
        cell_queries.recall(self._cells, self._verdicts, self.now, frustum, *self._optics())

    def ask(self, frustum: NDArray[np.float64]) -> tuple[Questions | None, int]:
        """Also returns the number of cells in view."""
        most = min(len(self._cells), MOST_QUESTIONS)
        nodes, boxes, grown = np.empty(most, np.int32), np.empty((most, 6)), np.empty((most, 6))
        known = self._cells, self._verdicts, self.now, frustum
        count, in_view = cell_queries.plan(*known, *self._optics(), nodes, boxes, grown)
        if not count:
            return None, in_view
        self._asked[self.now] = nodes[:count], boxes[:count]
        return Questions(self.now, grown[:count].copy(), self._mailbox), in_view

    def _optics(self) -> tuple[Any, Any, Any]:
        """The eye, a box's growth by powers of its distance, and a box round the near plane's window."""
        assert self._viewpoint is not None
        lens, size, eye, right, up, back = self._viewpoint
        half_width, half_height = lens.half_extents(size)
        pixels = _GROWN_PIXELS * 2 * half_height / size[1]
        # GL keeps depth in steps of 2^-24 of all of it, and an instance's offset is good to that of its cell.
        if lens.ortho_height is None:
            growth, scale = (
                (64 * GPU_ROUNDING, pixels + 4 * GPU_ROUNDING, GPU_ROUNDING / lens.near),
                lens.near,
            )
        else:
            growth, scale = (pixels + GPU_ROUNDING * (64 + lens.far - lens.near), 4 * GPU_ROUNDING, 0.0), 1.0
        centre = np.subtract(eye, np.multiply(back, lens.near))
        reach = (np.abs(right) * half_width + np.abs(up) * half_height) * scale * 1.01 + abs(lens.near) * 0.01
        return np.array(eye, np.float64), np.array(growth), np.concatenate([centre - reach, centre + reach])


def _are_alike(old: Lens, new: Lens) -> bool:
    sizes = ((each.half_extents((1, 1))[1], each.near, each.far) for each in (old, new))
    return (old.ortho_height is None) == (new.ortho_height is None) and all(
        math.isclose(a, b, rel_tol=_SHARE_OF_LENS) for a, b in zip(*sizes, strict=True)
    )

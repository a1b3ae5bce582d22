"""What 2D nodes share or seldom have, and its records for the kernels."""

import math
import struct
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels import flat_layout as layout
from sightcull._kernels.arrays import aligned_zeros, with_room
from sightcull._kernels.piece_layout import PART
from sightcull._store.table import Table
from sightcull.assets.figure import Content, Paint, Rect
from sightcull.assets.sheet import Sheet
from sightcull.scene.flat.followers import Arrival, Followers

_ENDLESS = (-math.inf, -math.inf, math.inf, math.inf)
# A clip that is far larger than this means no limit, and its corners would not fit in float32.
_FARTHEST_CLIP = 1e18
# They fill a record of `layout.LOOK` several times faster than NumPy does.
_RECORD, _RECT, _RECT_OFFSET = struct.Struct("4i19d"), struct.Struct("4d"), struct.calcsize("4i5d")


class FlatLook(NamedTuple):
    content: Content | None = None
    pivot: tuple[float, ...] = (0.5, 0.5)
    repeat: tuple[bool, ...] = (False, False)
    custom_bounds: Rect | None = None
    bounds_margin: float = 0.0
    clip: Rect | None = None
    parallax: tuple[float, ...] = (1.0, 1.0)
    parallax_origin: tuple[float, ...] = (0.0, 0.0)
    screen_fixed: bool = False
    screen_anchor: tuple[float, ...] = (0.0, 0.0)


BLANK = FlatLook()


class _Installed(NamedTuple):
    first: int
    parts: int
    size_class: int  # it owns 2 ** this parts of the pool
    paints: list[int]


class FlatLooks:
    """The records, parts and paints of a scene's 2D looks, by the looks' numbers."""

    def __init__(self) -> None:
        self.records = aligned_zeros(1, layout.LOOK)
        self.parts = aligned_zeros(1, PART)
        self.paints: Table[Paint] = Table()
        self.followers = Followers()
        self._installed: dict[int, _Installed] = {}
        self._parts_used = 0
        self._free_runs: dict[int, list[int]] = {}  # by size class

    def add(self, number: int, look: FlatLook) -> None:
        # Following comes first, so that another thread's update of a texture cannot slip between.
        sources = getattr(look.content, "sources", lambda: ())()
        for source in self.followers.follow(number, sources):
            if isinstance(source, Arrival):  # the node may be here already
                self.followers.push(source)
        self.install(number, look)

    def install(self, number: int, look: FlatLook) -> None:
        """Write a look's record from its content as it is now."""
        if len(self.records) < number + 2:
            self.records = with_room(self.records, number + 2)
            self._record_bytes = self.records.view(np.uint8).data
        content, form, first, count = look.content, layout.NOTHING, 0, 0
        rect: Rect = (0.0, 0.0, 0.0, 0.0)
        if content is not None:
            rect, parts, paints = content.figure()
            form = layout.FRAMES if isinstance(content, Sheet) else layout.PARTS
            if hasattr(content, "pieces"):
                form, parts = layout.EXPANSE, np.zeros(len(paints), PART)
                parts["paint"] = range(len(paints))
            first, count = self._store(number, parts, paints), len(parts)
        repeats = any(look.repeat)
        traits = (
            layout.SIZED * (form == layout.FRAMES and look.custom_bounds is None and not repeats)
            | layout.CLIPS * (look.clip is not None)
            | layout.PARALLAX * (look.parallax != BLANK.parallax)
            | layout.SCREEN_FIXED * look.screen_fixed
            | layout.ANCHORED * (look.screen_anchor != BLANK.screen_anchor)
            | layout.REPEAT_X * look.repeat[0]
            | layout.REPEAT_Y * look.repeat[1]
        )
        clip = [max(-_FARTHEST_CLIP, min(side, _FARTHEST_CLIP)) for side in look.clip or (0.0,) * 4]
        bounds = look.custom_bounds or (_ENDLESS if repeats else rect)
        values = form, traits, first, count, *rect[2:], *look.pivot, look.bounds_margin, *bounds, *clip
        view = *look.parallax, *look.parallax_origin, *look.screen_anchor
        _RECORD.pack_into(self._record_bytes, (number + 1) * _RECORD.size, *values, *view)

    def parts_of(self, number: int) -> NDArray[np.void]:
        """A look's own parts in the pool, for a skin to bend."""
        first, count, _, _ = self._installed[number]
        return self.parts[first : first + count]

    def set_rect(self, number: int, rect: Rect) -> None:
        _RECT.pack_into(self._record_bytes, (number + 1) * _RECORD.size + _RECT_OFFSET, *rect)

    def _store(self, number: int, parts: Any, paints: tuple[Paint, ...]) -> int:
        size_class = max(len(parts) - 1, 0).bit_length()
        self.parts = with_room(self.parts, self._parts_used + (1 << size_class))
        numbers = [self.paints.acquire(paint) for paint in paints]
        self._free(number)
        if free := self._free_runs.get(size_class):
            first = free.pop()
        else:
            first, self._parts_used = self._parts_used, self._parts_used + (1 << size_class)
        self._installed[number] = _Installed(first, len(parts), size_class, numbers)
        if len(parts):
            run = self.parts[first : first + len(parts)]
            run.view(np.uint8)[:] = np.ascontiguousarray(parts).view(np.uint8)
            run["paint"] = numbers[0] if len(numbers) == 1 else np.take(numbers, run["paint"])
        return first

    def _free(self, number: int) -> None:
        if (old := self._installed.pop(number, None)) is not None:
            self._free_runs.setdefault(old.size_class, []).append(old.first)
            for paint in old.paints:
                self.paints.release(paint)

    def remove(self, number: int) -> None:
        self._free(number)
        self.followers.follow(number, ())

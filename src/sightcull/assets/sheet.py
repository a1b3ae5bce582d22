"""The frames of a sprite."""

import struct
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.flat_layout import NUDGE
from sightcull._kernels.piece_layout import PART, PATCH
from sightcull.assets.figure import Figure, Paint, paint_of
from sightcull.assets.texture import Filter, Texture


class SheetFrame(NamedTuple):
    texture: Texture | None  # None for the sheet's own
    region: tuple[float, ...] | None  # x, y, width and height in texels, or None for the whole texture


WHOLE = (SheetFrame(None, None),)
_FRAME = struct.Struct("64xd6fih2x")  # a PART with no corners, which come from the sprite's size


class Sheet(NamedTuple):
    """Its figure has a part for each frame, and its rect is the first frame's size."""

    texture: Texture | None = None
    frames: tuple[SheetFrame, ...] = WHOLE
    durations: tuple[float, ...] | None = None  # 1 each if None
    filter: Filter | None = None

    def region_of(self, frame: SheetFrame) -> tuple[float, ...]:
        """What is left of the frame's region in its texture, which may have shrunk since."""
        texture = frame.texture or self.texture
        if texture is None:
            return frame.region or (0.0, 0.0, 1.0, 1.0)
        across, down = texture.size
        x, y, width, height = frame.region or (0.0, 0.0, across, down)
        x, y = (x if x < across else across - 1), (y if y < down else down - 1)
        return x, y, min(width, across - x), min(height, down - y)

    @property
    def size(self) -> tuple[float, ...]:
        return self.region_of(self.frames[0])[2:]

    @property
    def ends(self) -> NDArray[np.float64]:
        return np.cumsum(self.durations) if self.durations else np.arange(1.0, len(self.frames) + 1)

    def start_of(self, frame: Any, fps: Any) -> Any:
        """The time at which a frame, or each of an array, begins. Played backward, that is its end."""
        backward = fps < 0
        edge = np.append(0.0, self.ends)[frame + backward] if self.durations else frame + backward
        return edge - 2 * NUDGE * backward

    def frame_at(self, time: Any, once: Any) -> Any:
        ends, time = self.ends, time + NUDGE
        return np.minimum(ends.searchsorted(np.where(once, time, time % ends[-1]), "right"), len(ends) - 1)

    def within_run(self, time: float, once: bool) -> float:
        """The time in the first run through the frames that shows the same."""
        length = float(self.ends[-1])
        return min(max(time, 0.0), length) if once else (time + NUDGE) % length - NUDGE

    def figure(self) -> Figure:
        places, records, end = dict[Paint, int](), bytearray(), 0.0
        for number, frame in enumerate(self.frames):
            paint = places.setdefault(paint_of(frame.texture or self.texture, self.filter), len(places))
            x, y, width, height = self.region_of(frame)
            end += self.durations[number] if self.durations else 1
            records += _FRAME.pack(end, x, y, x + width, y, x, y + height, paint, PATCH)
        width, height = self.size
        return Figure((0.0, 0.0, width, height), np.frombuffer(records, PART), tuple(places))

    def sources(self) -> set[Any]:
        textures = {frame.texture or self.texture for frame in self.frames}
        return {texture._image for texture in textures if texture is not None}

"""The frames of a sprite."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.flat_layout import NUDGE
from sightcull.assets.figure import Figure, Paint, paint_of, patches
from sightcull.assets.texture import Filter, Texture


class SheetFrame(NamedTuple):
    texture: Texture | None  # None for the sheet's own
    region: tuple[float, ...] | None  # x, y, width and height in texels, or None for the whole texture


WHOLE = (SheetFrame(None, None),)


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

    def start_of(self, frame: Any) -> Any:
        """The time at which a frame, or each of an array, begins."""
        return np.append(0.0, self.ends)[frame]

    def frame_at(self, time: Any, once: Any) -> Any:
        ends, time = self.ends, time + NUDGE
        return np.minimum(ends.searchsorted(np.where(once, time, time % ends[-1]), "right"), len(ends) - 1)

    def within_run(self, time: float, once: bool) -> float:
        """The time in the first run through the frames that shows the same."""
        length = float(self.ends[-1])
        return min(max(time, 0.0), length) if once else (time + NUDGE) % length - NUDGE

    def figure(self) -> Figure:
        regions = [self.region_of(frame) for frame in self.frames]
        parts, places = patches(regions, regions), dict[Paint, int]()
        paints = [paint_of(frame.texture or self.texture, self.filter) for frame in self.frames]
        parts["paint"], parts["end"] = [places.setdefault(each, len(places)) for each in paints], self.ends
        return Figure((0.0, 0.0, regions[0][2], regions[0][3]), parts, tuple(places))

    def sources(self) -> set[Any]:
        textures = {frame.texture or self.texture for frame in self.frames}
        return {texture._image for texture in textures if texture is not None}

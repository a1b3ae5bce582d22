"""Drawing a whole map, one pixel for each of its own, as its editor exports it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from sightcull.app.png import Png
from sightcull.errors import BadValueError
from sightcull.render.renderer import Renderer, RenderStats
from sightcull.scene.flat.camera import Camera2D
from sightcull.scene.frame_stats import FrameStats
from sightcull.scene.scene import Scene

Stats = TypeVar("Stats", FrameStats, RenderStats)

# Every device can draw a part of this size, so a map is cut in the same places on all.
_PART_WIDTH, _PART_HEIGHT = 4096, 512
_MOST_PIXELS = 2**28  # a GiB for whoever opens the picture
_LONGEST_SIDE = 1_000_000  # libpng's limit
# What lies on a half pixel goes right and down in Tiled's pictures, and would go left and up in ours.
_NUDGE = 1 / 128


def _whole_size(rect: NDArray[np.float64]) -> tuple[int, int]:
    width, height = map(int, np.ceil(rect[1] - rect[0]))
    if not (width and height):
        raise BadValueError(f"the map is {width}x{height} pixels, so its picture needs a --size")
    if width * height > _MOST_PIXELS or max(width, height) > _LONGEST_SIDE:
        raise BadValueError(
            f"the map is {width}x{height} pixels, and a whole picture may have {_MOST_PIXELS:,}, "
            f"or {_LONGEST_SIDE:,} a side; give a --size, such as 4096x4096, to draw it smaller"
        )
    return width, height


def draw_whole(
    scene: Scene, rect: NDArray[np.float64], renderer: Renderer
) -> tuple[Png, FrameStats, RenderStats]:
    """This makes the scene's background transparent. A node counts once, however many parts show it."""
    width, height = _whole_size(rect)
    scene.background = (0, 0, 0, 0)
    picture, camera = Png(), Camera2D()
    parts, seen = [], []
    for top in range(0, height, _PART_HEIGHT):
        band = np.empty((min(_PART_HEIGHT, height - top), width, 4), np.uint8)
        for left in range(0, width, _PART_WIDTH):
            part = band[:, left : left + _PART_WIDTH]
            size = part.shape[1], part.shape[0]
            camera.position = rect[0] - _NUDGE + (left + size[0] / 2, top + size[1] / 2)
            frame = scene.cull(camera, size=size)
            part[:] = renderer.render(frame)
            parts.append((frame.stats, renderer.stats))
            seen.append(frame._ids)
        picture.add(band)
    frames, drawings = zip(*parts, strict=True)
    first, drawn = frames[0], len(np.unique(np.concatenate(seen)))
    culled = first.drawn + first.culled_frustum - drawn
    stats = replace(_total(frames), nodes=first.nodes, drawn=drawn, culled_frustum=culled)
    return picture, stats, _total(drawings)


def _total(parts: Sequence[Stats]) -> Stats:
    counts = {name: sum(vars(part)[name] for part in parts) for name in vars(parts[0]) if name != "ms"}
    ms = {stage: sum(part.ms[stage] for part in parts) for stage in parts[0].ms}
    return replace(parts[0], **counts, ms=ms)

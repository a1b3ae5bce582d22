"""Drawing small pictures with smooth edges, and gathering them in an atlas."""

from collections.abc import Mapping, Sequence

import numpy as np
from PIL import Image, ImageDraw

from sightcull.assets.texture import Texture
from sightcull.scene.flat.sprite import Sprite

_TEXELS = 2  # for each pixel of the world, so that a closer view stays sharp
_SAMPLES = 3  # a side, for each texel
_ATLAS_WIDTH = 1024
_GAP = 16  # texels, so that a picture's neighbours stay out of its smaller mipmaps


class Canvas:
    """Its origin is where the thing stands: in the middle, and `below` pixels from the bottom."""

    def __init__(self, width: int, height: int, below: int) -> None:
        self.size, self.pivot = (width, height), (0.5, 1 - below / height)
        self._origin, self._scale = (width / 2, height - below), _TEXELS * _SAMPLES
        self._image = Image.new("RGBA", (width * self._scale, height * self._scale))
        self._draw = ImageDraw.Draw(self._image)

    def _at(self, *numbers: float) -> list[float]:
        return [(number + self._origin[place % 2]) * self._scale for place, number in enumerate(numbers)]

    def oval(self, color: str, x: float, y: float, across: float, down: float | None = None) -> None:
        down = down or across
        self._draw.ellipse(self._at(x - across, y - down, x + across, y + down), color)

    def box(self, color: str, left: float, top: float, right: float, bottom: float) -> None:
        self._draw.rectangle(self._at(left, top, right, bottom), color)

    def shape(self, color: str, *points: float) -> None:
        self._draw.polygon(self._at(*points), color)

    def line(self, color: str, width: float, *points: float) -> None:
        self._draw.line(self._at(*points), color, round(width * self._scale), "curve")

    def shadow(self, across: float, down: float) -> None:
        self.oval("#14321e48", across / 8, 0, across, down)

    def picture(self) -> Image.Image:
        return self._image.reduce(_SAMPLES)


def prototypes(frames: Mapping[str, Sequence[Canvas]]) -> dict[str, Sprite]:
    """A sprite for each name, with those frames. All share one texture."""
    pictures = {name: [canvas.picture() for canvas in canvases] for name, canvases in frames.items()}
    regions: dict[str, list[tuple[int, int, int, int]]] = {name: [] for name in frames}
    x = y = bottom = 0
    for name in sorted(frames, key=lambda name: pictures[name][0].height):
        for picture in pictures[name]:
            if x + picture.width > _ATLAS_WIDTH:
                x, y = 0, bottom + _GAP
            regions[name].append((x, y, *picture.size))
            x, bottom = x + picture.width + _GAP, max(bottom, y + picture.height)
    atlas = Image.new("RGBA", (_ATLAS_WIDTH, bottom))
    for name in frames:
        for picture, region in zip(pictures[name], regions[name], strict=True):
            atlas.paste(picture, region[:2])
    texture = Texture(np.asarray(atlas))
    return {
        name: Sprite(texture, regions=regions[name], size=first.size, pivot=first.pivot, name=name)
        for name, (first, *_) in frames.items()
    }

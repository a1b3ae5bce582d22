"""Lines of text at the foot of a picture. A label would need a scene, and the 2D kernels."""

import math
import textwrap
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sightcull._drawlist.drawlist import DrawList
from sightcull._drawlist.flatlist import FlatList
from sightcull.app.flat import overlays as flat_overlays
from sightcull.app.solid import overlays
from sightcull.assets.texture import Texture

_FONT_SIZE, _LINE, _PADDING = 16, 20, 6
_FEWEST_LETTERS = 20


class Caption:
    """It keeps its image while the text and the picture's size stay the same."""

    def __init__(self) -> None:
        self._font, self._texture = ImageFont.load_default(_FONT_SIZE), Texture(np.zeros((1, 1)))
        self._drawn: tuple[Sequence[str], int, int] | None = None

    def over(self, shown: DrawList | FlatList, lines: Sequence[str]) -> DrawList | FlatList:
        size = shown.size if isinstance(shown, FlatList) else shown.viewpoint.size
        zoom = overlays.zoom_of(size)
        if (wanted := (lines, size[0] // zoom - 2 * _PADDING, size[1] // zoom)) != self._drawn:
            self._texture.update(np.asarray(self._strip(*wanted)))
            self._drawn = wanted
        sides = np.multiply(self._texture.size, zoom)
        place = self._texture, (0, size[1] - sides[1]), sides
        if isinstance(shown, FlatList):
            return flat_overlays.with_image(shown, *place)
        return overlays.with_image(shown, *place)

    def _strip(self, lines: Sequence[str], room: int, height: int) -> Image.Image:
        rows = []
        for line in lines:
            width = self._font.getlength(line)
            letters = len(line) if width <= room else int(0.9 * len(line) * room / width)
            rows += textwrap.wrap(line, max(letters, _FEWEST_LETTERS))
        if _LINE * len(rows) > height / 4:  # a small window is better off with lines that its edge cuts
            rows = list(lines)
        widest = math.ceil(max(map(self._font.getlength, rows)))
        strip = Image.new("RGBA", (widest + 2 * _PADDING, _LINE * len(rows) + 2 * _PADDING), (0, 0, 0, 200))
        for number, row in enumerate(rows):
            place = _PADDING, _PADDING + _LINE * (number + 0.5)
            ImageDraw.Draw(strip).text(place, row, font=self._font, anchor="lm")
        return strip

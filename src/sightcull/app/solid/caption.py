"""A line of text in the corner of a 3D picture. A label would need a scene, and the 2D kernels."""

import math

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sightcull._drawlist.drawlist import DrawList
from sightcull.app.solid.overlays import with_image, zoom_of
from sightcull.assets.texture import Texture

_FONT_SIZE, _PADDING = 16, 6


class Caption:
    """It keeps its image while the text stays the same."""

    def __init__(self) -> None:
        self._font, self._texture = ImageFont.load_default(_FONT_SIZE), Texture(np.zeros((1, 1)))
        self._text = ""

    def over(self, draw_list: DrawList, text: str) -> DrawList:
        if text != self._text:
            size = math.ceil(self._font.getlength(text)) + 2 * _PADDING, _FONT_SIZE + 2 * _PADDING
            strip = Image.new("RGBA", size, (0, 0, 0, 200))
            ImageDraw.Draw(strip).text((_PADDING, size[1] / 2), text, font=self._font, anchor="lm")
            self._texture.update(np.asarray(strip))
            self._text = text
        height = draw_list.viewpoint.size[1]
        shown = np.multiply(self._texture.size, zoom_of(draw_list))
        return with_image(draw_list, self._texture, (0, height - shown[1]), shown)

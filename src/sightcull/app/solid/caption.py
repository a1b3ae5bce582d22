"""A line of text in the corner of a 3D picture. A label would need a scene, and the 2D kernels."""

import math

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sightcull._drawlist.drawlist import DrawList
from sightcull._drawlist.flatlist import CLIP, NO_CLIP, PATCH, PIECE, FlatList, PaintVersion
from sightcull.assets.figure import PLAIN
from sightcull.assets.texture import Texture

_FONT_SIZE, _PADDING = 16, 6
_HEIGHT_A_ZOOM = 720  # on a dense display the letters are doubled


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
        size, image = draw_list.viewpoint.size, self._texture._image
        flat = draw_list.overlay or FlatList(size, (0.0,) * 4, np.zeros(0, PIECE), (), np.zeros(0, CLIP))
        corners = np.array([(0, 0), (1, 0), (0, 1), (1, 1)]) * self._texture.size
        placed = (corners - corners[2]) * max(1, size[1] // _HEIGHT_A_ZOOM) + (0, size[1])
        piece = np.array([(placed, corners[:3], 0xFFFFFFFF, len(flat.paints), NO_CLIP, PATCH)], PIECE)
        paints = *flat.paints, PaintVersion(image, image.current, PLAIN.sampling)
        return draw_list._replace(
            overlay=flat._replace(pieces=np.concatenate([flat.pieces, piece]), paints=paints)
        )

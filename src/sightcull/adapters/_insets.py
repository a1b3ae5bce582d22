"""The pictures of camera textures, drawn with no GPU."""

import numpy as np

from sightcull._drawlist.drawlist import DrawList
from sightcull._drawlist.flatlist import FlatList
from sightcull._kernels.raster_lanes import WIDTH
from sightcull._kernels.raster_texels import straighten
from sightcull.adapters._raster import rasterise
from sightcull.assets.image import Image, ImageVersion
from sightcull.errors import BadValueError


def with_insets_drawn(flat: FlatList, drawn: dict[int, Image]) -> FlatList:
    """The same list with ordinary images. `drawn` gathers them, by the `id` of their lists."""
    insets, paints = dict(flat.insets), list(flat.paints)
    for place, (image, version, _) in enumerate(paints):
        if image is not None and version is not None and (inner := insets.get(image)) is not None:
            if isinstance(inner, DrawList):
                raise BadValueError(
                    "pygame cannot show the CameraTexture of a Camera3D: use sc.Renderer for the frame, or "
                    "render that camera with one and hand the pixels to an ordinary Texture's update()"
                )
            if id(inner) not in drawn:
                drawn[id(inner)] = _picture(with_insets_drawn(inner, drawn), version.size)
            paints[place] = paints[place]._replace(image=drawn[id(inner)], version=drawn[id(inner)].current)
    return flat._replace(paints=tuple(paints), insets=())


def _picture(flat: FlatList, size: tuple[int, int]) -> Image:
    (width, height), stride = size, max(size[0], WIDTH)
    words = np.zeros(height * stride, np.uint32)
    rasterise(flat, words, stride, stride, (0, 0, width, height), background=True)
    straighten(words)
    blue_first = words.view(np.uint8).reshape(height, stride, 4)[:, :width]
    return Image(ImageVersion(blue_first.take([2, 1, 0, 3], axis=2)))

"""Skies. The games draw them as if they were endlessly far; here they are painted on their surfaces."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sightcull.formats.bsp.images import Images
from sightcull.formats.bsp.surfaces import Finish

# The images at +X, -X, +Y, -Y, +Z and -Z, and the ways in which each runs right and down.
_SIDES = ("rt", "lf", "bk", "ft", "up", "dn")
_RIGHT = np.array([(0, -1, 0), (0, 1, 0), (1, 0, 0), (-1, 0, 0), (0, -1, 0), (0, -1, 0)])
_DOWN = np.array([(0, 0, -1), (0, 0, -1), (0, 0, -1), (0, 0, -1), (1, 0, 0), (-1, 0, 0)])
_LARGEST_SIDE = 1024
_CLOUD_UNITS, _MOST_CLOUD_REPEATS = 1024, 2  # across one repeat, and across the world


def plain_sky(name: str) -> Finish:
    return Finish(name, color=(0.55, 0.6, 0.68, 1.0), lit=False, sky="clouds")


def sky_box(stem: str, images: Images) -> Finish | None:
    """The six images as three columns and two rows of one. A box may lack some, such as its floor."""
    sides = [images.find(stem + side) for side in _SIDES]
    size = min(max((max(side.size) for side in sides if side), default=0), _LARGEST_SIDE)
    if not size:
        return None
    sheet = np.zeros((2, size, 3, size, 3), np.uint8)
    for place, side in enumerate(sides):
        if side is not None:
            columns, rows = (np.arange(size) * length // size for length in side.size)
            sheet[place // 3, :, place % 3] = side.pixels[rows][:, columns, :3]
    texture = images.made_of(sheet.reshape(2 * size, 3 * size, 3))
    texture = texture._sampled(texture._sampling._replace(between_mipmaps=None))
    return Finish(stem, texture, lit=False, sky="box")


def sky_uvs(finish: Finish, corners: NDArray[Any], bounds: NDArray[Any]) -> NDArray[np.float64]:
    """For (triangles, 3, 3) corners. Each triangle shows the side of the world's box that lies behind it."""
    outward = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    axis = np.abs(outward).argmax(axis=1)
    side = 2 * axis + (outward[np.arange(len(axis)), axis] < 0)
    ways = np.stack([_RIGHT[side], _DOWN[side]], axis=2)
    if finish.sky != "box" or finish.texture is None:
        return np.asarray(
            corners @ ways / max(_CLOUD_UNITS, np.ptp(bounds, axis=0).max() / _MOST_CLOUD_REPEATS)
        )
    across = (corners - bounds.mean(axis=0)) / np.maximum(bounds[1] - bounds[0], 1) @ ways
    # Half a texel stays unread at each edge, so that no side shows its neighbour in the image.
    inside = 0.5 + np.clip(across, -0.5, 0.5) * (1 - 3 / finish.texture.size[0])
    return np.asarray((inside + np.column_stack([side % 3, side // 3])[:, None]) / (3, 2))

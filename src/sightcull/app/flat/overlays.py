"""What the viewer does to a 2D frame's picture, without adding anything to the user's scene."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sightcull._drawlist.flatlist import NO_CLIP, PATCH, PIECE, FlatList, PaintVersion
from sightcull.assets.figure import PLAIN
from sightcull.assets.texture import Texture
from sightcull.geometry.color import rgba

_AROUND = [0, 1, 3, 2]  # the corners of a strip, in the order of its outline


def placed(corners: NDArray[Any], matrix: NDArray[np.float64]) -> NDArray[np.float64]:
    with np.errstate(over="ignore", invalid="ignore"):
        return np.asarray(corners @ matrix[:2, :2].T + matrix[:2, 2])


def moved(flat: FlatList, matrix: NDArray[np.float64], size: tuple[int, int]) -> FlatList:
    """The same pieces in another picture. `matrix` leads from their pixels to its."""
    pieces, clips = flat.pieces.copy(), flat.clips.copy()
    with np.errstate(over="ignore"):
        for records in (pieces, clips):
            records["corners"] = placed(records["corners"], matrix)
    return flat._replace(size=size, pieces=pieces, clips=clips)


def corners_of(size: ArrayLike) -> NDArray[np.float64]:
    """Of one rectangle from the origin, in the order of a strip."""
    return np.asarray(np.array([[(0, 0), (1, 0), (0, 1), (1, 1)]], np.float64) * np.asarray(size))


def stacked(below: FlatList, above: FlatList) -> FlatList:
    pieces, clips = above.pieces.copy(), above.clips.copy()
    pieces["paint"] += len(below.paints)
    for numbers in (pieces["clip"], clips["parent"]):
        numbers[numbers != NO_CLIP] += len(below.clips)
    return above._replace(
        pieces=np.concatenate([below.pieces, pieces]),
        paints=(*below.paints, *above.paints),
        clips=np.concatenate([below.clips, clips]),
    )


def with_image(flat: FlatList, texture: Texture, top_left: ArrayLike, size: ArrayLike) -> FlatList:
    """The place and the size are in the picture's pixels."""
    return with_patches(flat, corners_of(size) + np.asarray(top_left), "#ffffff", texture)


def with_outlines(flat: FlatList, corners: NDArray[np.float64], color: str, width: int = 1) -> FlatList:
    """Lines just inside parallelograms whose corners are in the order of a strip. An endless one has none."""
    corners = corners[(abs(corners) < 1e100).all(axis=(1, 2))]
    starts = corners[:, _AROUND]
    ends = np.roll(starts, -1, axis=1)
    with np.errstate(all="ignore"):  # the renderer leaves out what is not finite
        across = (ends - starts)[..., ::-1] * (-1, 1)
        across *= width / np.linalg.norm(across, axis=2, keepdims=True)
        across *= np.copysign(1, ((corners.mean(axis=1, keepdims=True) - starts) * across).sum(2))[..., None]
        lines = np.stack([starts, ends, starts + across, ends + across], axis=2)
    return with_patches(flat, lines.reshape(-1, 4, 2), color)


def with_patches(
    flat: FlatList,
    corners: NDArray[np.float64],
    color: str | tuple[float, ...],
    texture: Texture | None = None,
) -> FlatList:
    patches, image = np.zeros(len(corners), PIECE), None if texture is None else texture._image
    with np.errstate(over="ignore"):
        patches["corners"] = corners
    patches["uvs"] = corners_of(1 if texture is None else texture.size)[0, :3]
    patches["color"] = int.from_bytes(bytes(round(255 * each) for each in rgba(color, "color")), "little")
    patches["paint"], patches["clip"], patches["form"] = len(flat.paints), NO_CLIP, PATCH
    paint = PaintVersion(image, None if image is None else image.current, PLAIN.sampling)
    return flat._replace(pieces=np.concatenate([flat.pieces, patches]), paints=(*flat.paints, paint))

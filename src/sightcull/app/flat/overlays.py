"""What the viewer does to a 2D frame's picture, without adding anything to the user's scene."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.flatlist import NO_CLIP, PATCH, PIECE, FlatList, PaintVersion
from sightcull.assets.figure import PLAIN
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


def with_outlines(flat: FlatList, corners: NDArray[np.float64], color: str) -> FlatList:
    """Lines one pixel wide, just inside parallelograms whose corners are in the order of a strip."""
    starts = corners[:, _AROUND]
    ends = np.roll(starts, -1, axis=1)
    lines = np.zeros(starts.shape[:2], PIECE)
    with np.errstate(all="ignore"):  # the renderer leaves out what is not finite
        across = (ends - starts)[..., ::-1] * (-1, 1)
        across /= np.linalg.norm(across, axis=2, keepdims=True)
        across *= np.copysign(1, ((corners.mean(axis=1, keepdims=True) - starts) * across).sum(2))[..., None]
        lines["corners"] = np.stack([starts, ends, starts + across, ends + across], axis=2)
    lines["uvs"] = (0, 0), (1, 0), (0, 1)
    lines["color"] = int.from_bytes(bytes(round(255 * each) for each in rgba(color, "color")), "little")
    lines["paint"], lines["clip"], lines["form"] = len(flat.paints), NO_CLIP, PATCH
    paint = PaintVersion(None, None, PLAIN.sampling)
    return flat._replace(pieces=np.concatenate([flat.pieces, lines.ravel()]), paints=(*flat.paints, paint))

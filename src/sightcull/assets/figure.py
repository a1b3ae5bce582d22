"""What a 2D node draws, in its own space."""

from typing import NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sightcull._kernels.piece_layout import PART, PATCH
from sightcull.assets.image import Image
from sightcull.assets.texture import Filter, Sampling, Texture

Rect: TypeAlias = tuple[float, ...]  # min X, min Y, max X, max Y
Matrix: TypeAlias = tuple[float, ...]  # two rows of three

_UNIT_CORNERS = np.array([(0, 0), (1, 0), (0, 1), (1, 1)], np.float64)


class Paint(NamedTuple):
    """An image and how it is read. With no image it is plain white."""

    image: Image | None
    sampling: Sampling


PLAIN = Paint(None, Sampling("nearest", "nearest", None, "clamp", "clamp"))


def paint_of(texture: Texture | None, filter: Filter | None = None) -> Paint:
    """`filter` replaces the texture's own."""
    if texture is None:
        return PLAIN
    sampling = texture._sampling
    if filter is not None:
        between = None if sampling.between_mipmaps is None else filter
        sampling = sampling._replace(magnify=filter, minify=filter, between_mipmaps=between)
    return Paint(texture._image, sampling)


class Figure(NamedTuple):
    rect: Rect  # it holds all that is drawn, and is a point if nothing is
    parts: NDArray[np.void]  # of PART, in draw order; their `paint` is a place in `paints`
    paints: tuple[Paint, ...]


class Content(Protocol):
    """What makes a figure. It is hashable, and equal contents make equal figures."""

    def figure(self) -> Figure: ...


class Expanse(Content, Protocol):
    """Content that is too large to draw whole. Its figure has no parts: it makes its own pieces."""

    def pieces(self, matrix: Matrix, region: Rect | None, clock: float) -> NDArray[np.void]:
        """New pieces, in draw order, for all that touches `region` of the picture, or for all if it is None.

        `matrix` takes its own space to the picture, and `clock` is the scene's time in seconds. A piece's
        `paint` is a place in the figure's paints; its `color` and `clip` are for the caller to fill.
        """


def patches(rects: ArrayLike, regions: ArrayLike) -> NDArray[np.void]:
    """Upright parts that show `regions` of paint 0 in `rects`. Both are rows of x, y, width and height."""
    where, what = (np.asarray(each, np.float64).reshape(-1, 1, 4) for each in (rects, regions))
    parts = np.zeros(len(what), PART)
    parts["corners"] = where[..., :2] + where[..., 2:] * _UNIT_CORNERS
    parts["uvs"] = what[..., :2] + what[..., 2:] * _UNIT_CORNERS[:3]
    parts["form"] = PATCH
    return parts

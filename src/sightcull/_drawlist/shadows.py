"""Shadow maps and how they are read: the one description that culling and drawing share."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.batches import Batch
from sightcull._kernels.shadow_layout import PATCHES as PATCHES
from sightcull.geometry.viewpoint import Lens, Viewpoint

SHADOW_SIZES = (128, 256, 512, 1024, 2048, 4096)
TEXEL_BYTES = 4
MOST_CASCADES = 4
ALL_PATCHES = (1 << PATCHES**2) - 1  # a bit for each, row by row from the top left
# A map is this many texels larger, on each side, than what it serves. So a filter never leaves it.
BORDER_TEXELS = 3
_FILTER_TEXELS = 3.0
_BIAS_TEXELS = 3.0

# Each face's right, up and back, in the axes of its lamp. A point reads the face that it is most ahead of.
FACE_AXES = np.array(
    [
        [(1, 0, 0), (0, 1, 0), (0, 0, 1)],
        [(-1, 0, 0), (0, 1, 0), (0, 0, -1)],
        [(0, 0, -1), (0, 1, 0), (1, 0, 0)],
        [(0, 0, 1), (0, 1, 0), (-1, 0, 0)],
        [(1, 0, 0), (0, 0, -1), (0, 1, 0)],
        [(1, 0, 0), (0, 0, 1), (0, -1, 0)],
    ],
    np.float64,
)


def footprint(bias: float) -> float:
    """How far from a shaded point, in texels, the filter and the bias together may look.

    Only a caster between the light and some point within that distance may darken it. Culling relies on this.
    A lamp's texel counts as wide as it is in the middle of a face, at the shaded point's distance.
    """
    return _FILTER_TEXELS + _BIAS_TEXELS * bias


class Casters(NamedTuple):
    """As in a draw list. They are triangles, both sides of which cast, and no batch is mirrored or blended.

    A material matters only if it is masked. A billboard turns to the light, about Y alone if it is upright.
    """

    instances: NDArray[np.void]
    keys: NDArray[np.int32]
    batches: tuple[Batch, ...]
    poses: NDArray[np.float32] | None


class MapHome:
    """Stands for the room that a map's versions take in turn. A renderer frees the room when this dies."""

    __slots__ = ("__weakref__",)


class ShadowMap(NamedTuple):
    """The depth of the nearest caster in each texel. Maps of an equal `version` are the same to the bit."""

    viewpoint: Viewpoint  # its size is square, and one of SHADOW_SIZES
    casters: Casters  # if there are none, all is lit
    version: Hashable
    home: MapHome | None  # None if it is not worth keeping after this picture
    # It is not read in this picture. A renderer with a cache draws it all the same, for later ones.
    in_advance: bool = False
    # A map of further casters, which `casters` are drawn over. Both then have some, and it has no backdrop.
    backdrop: "ShadowMap | None" = None
    patches: int = ALL_PATCHES  # outside these, `casters` draw nothing


class LampShadow(NamedTuple):
    """Face n is seen from the lamp through `lens`, along `FACE_AXES[n]`. A narrow spot has only the first."""

    lens: Lens  # perspective, with no far plane
    size: int
    bias: float
    faces: tuple[ShadowMap | None, ...]  # 1 or 6; None is all lit


class Cascade(NamedTuple):
    """It serves depths along the camera's axis, and from `fade` to `end` gives way to the next, or to light.

    A point reads the first cascade whose `start` and `end` hold it, and none if there is none. The depths may
    be infinite. The map is orthographic. A caster nearer the sun than its `near` is drawn at that depth.
    """

    start: float
    fade: float
    end: float
    map: ShadowMap | None  # None is all lit


class SunShadow(NamedTuple):
    size: int
    bias: float
    cascades: tuple[Cascade, ...]  # at most MOST_CASCADES

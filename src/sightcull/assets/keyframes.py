"""The keys of an animation, as files give them. All arrays are read-only."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Animated: TypeAlias = Literal["position", "rotation", "scale", "morph_weights"]
Interpolation: TypeAlias = Literal["step", "linear", "cubic"]


class Track(NamedTuple):
    """The values of one property over time. They hold still before the first key and after the last."""

    property: Animated
    interpolation: Interpolation
    times: NDArray[np.float64]  # at least one; seconds that are not negative and never fall
    # (keys, width), or for "cubic" (keys, 3, width): the slope coming in, the value, and the slope going out.
    # Rotations are unit XYZW quaternions, apart from slopes. The width of weights is the mesh's targets.
    values: NDArray[np.float64]


class Animation(NamedTuple):
    """A clip of a document. No two tracks set the same property of the same node."""

    name: str  # unique in its document, and not empty
    nodes: tuple[int, ...]  # for each track
    tracks: tuple[Track, ...]

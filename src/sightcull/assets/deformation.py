"""What bends a mesh: the joints that its vertices follow, and its morph targets. All arrays are read-only."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Influences(NamedTuple):
    """Both are (vertices, 4 or 8). Weights are not negative, and each vertex's add up to 1."""

    joints: NDArray[np.uint16]  # places in a skin's joints; 0 where the weight is 0
    weights: NDArray[np.float32]


class Morphs(NamedTuple):
    """What each target adds to each vertex at weight 1, as (targets, vertices, 3)."""

    positions: NDArray[np.float32]
    normals: NDArray[np.float32] | None
    tangents: NDArray[np.float32] | None
    names: tuple[str, ...]  # one for each target, empty where the file has none


@dataclass(frozen=True, eq=False)
class Skeleton:
    """A skin of a document. A vertex goes to the weighted sum of `joint's world matrix @ inverse bind`."""

    joints: NDArray[np.int32]  # nodes of the document
    inverse_binds: NDArray[np.float64]  # (joints, 3, 4)

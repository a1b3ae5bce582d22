"""A binary space partition that a file brings."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Partition(NamedTuple):
    """In the space of the document's root. Node 0 is the top, and each node's children come after it."""

    planes: NDArray[np.float64]  # (N, 4), with unit normals; a point is in front if the plane gives 0 or more
    children: NDArray[np.int32]  # (N, 2): the one in front and the one behind; leaf n is ~n
    is_open: NDArray[np.bool_]  # for each leaf: whether it is air inside the map, where things can be

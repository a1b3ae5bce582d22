"""The records of a BSP tree whose leaves are cells, and of what one view knows about them."""

from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.arrays import array_type

# Nodes are in preorder, so a walk needs no stack: a node's subtree ends before `end`. Boxes are six numbers.
CELL = np.dtype(
    [
        ("plane", np.float64, (1, 4)),  # of its parent, turned to face it
        ("region", np.float64, 6),  # round all of its part of space
        ("room", np.float64, 6),  # the same within the scene's bounds
        ("tight", np.float64, 6),  # round the still things that views have met in it; it may be empty
        ("parent", np.int32),
        ("end", np.int32),
    ],
    align=True,
)
EMPTY = (np.inf,) * 3 + (-np.inf,) * 3

# Times are numbers of the view's culls.
VERDICT = np.dtype(
    [
        ("box", np.float64, 6),  # what is asked about
        ("cover", np.float64, 6),  # while it is `hidden`, a box that is known to be so
        ("answer_box", np.float64, 6),
        *((name, np.int64) for name in ("asked_at", "answered_at", "visited_at")),
        *((name, np.bool_) for name in ("in_view", "hidden", "was_visible", "answer_hidden")),
    ],
    align=True,
)

Cells: TypeAlias = Annotated[NDArray[np.void], array_type(CELL)]
Verdicts: TypeAlias = Annotated[NDArray[np.void], array_type(VERDICT)]

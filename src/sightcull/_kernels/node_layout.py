"""The records that a scene keeps for each node. A node is one row of each array.

They are records, not separate columns, because edits and views touch scattered rows: a row costs two cache
lines here, and would cost one for every column.
"""

from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.arrays import array_type

NONE = -1
ROOT = 0
# An id is `generation << 32 | row`. Removing a node raises its row's generation, so old ids name nothing.
ROW_MASK = 2**32 - 1
LAST_GENERATION = 2**31 - 1

# Bits of `kind`. Every live node has ALIVE. A 3D node is SPATIAL and a 2D one FLAT.
ALIVE, SPATIAL, COLORED, DRAWABLE, LIGHT, PROCESSING, FLAT, SPRITE = 1, 2, 4, 8, 16, 32, 64, 128

# Flags of a 3D node. The 2D walk reads the lower bits of any node that it passes through.
OCCLUDES, NEVER_OCCLUDES, NO_SHADOW = 16, 32, 128

# What the user asked for. A 2D node uses the bytes before `color` another way: see `flat_layout`.
AUTHORED = np.dtype(
    [
        ("position", np.float64, 3),
        ("rotation", np.float64, 4),
        ("scale", np.float64, 3),
        ("bounds_margin", np.float64),
        ("color", np.float32, 4),
        ("size", np.float32, 2),  # a billboard's width and height
        ("look", np.int32),
        ("template", np.int32),  # what to make the node's object from, or NONE once it has one
        ("layers", np.uint32),
        ("visible", np.bool_),
        ("kind", np.uint8),
        ("has_custom_bounds", np.bool_),
        ("flags", np.uint8),  # those above, or those of `flat_layout`
    ],
    align=True,
)

# What follows from that and the node's ancestors, as of the last commit.
RESOLVED = np.dtype(
    {
        "names": ["world", "color", "batch", "layers", "generation", "since", "children", "in_tree", "shown"],
        "formats": [
            (np.float64, (3, 4)),
            np.uint32,
            np.int32,
            np.uint32,
            np.int32,
            np.int64,
            np.int32,
            *[np.bool_] * 2,
        ],
        "itemsize": 128,
    },
    align=True,
)
# `batch` is `look << LOOK_SHIFT` and these bits, or NONE for a node that is hidden or draws nothing.
# `since` is the commit at which `shown` or `layers` last changed. `children` is a count, always up to date.
# To 3D a 2D node is a plain one, whose `shown` is kept up to date only while a 3D node is below it.
TRANSLUCENT, MIRRORED, LOOK_SHIFT = 1, 2, 2

# The first child's `previous` is the last child.
# `mark` is DIRTY while the row waits in the queue, or else the last commit that searched through it.
# `joined` grows each time any node is given a parent, so it also orders siblings.
LINK = np.dtype(
    [(name, np.int32) for name in ("parent", "first_child", "next", "previous")]
    + [("mark", np.int64), ("joined", np.int64)],
    align=True,
)
DIRTY = -1

# Free rows are bits in an array of words, and none is in a word before `first_free`.
_COUNTERS = ("rows_used", "first_free", "rows_free", "queued", "commits", "in_tree", "joins")
COUNTS = np.dtype([(name, np.int64) for name in _COUNTERS], align=True)
ROWS_USED, _, _, QUEUED, COMMITS, IN_TREE, JOINED = range(len(_COUNTERS))

# Of a look's mesh, and whether it is turned to face the camera.
SHAPE = np.dtype(
    [("bounds", np.float64, 6), ("triangles", np.int32), ("split", np.bool_), ("billboard", np.bool_)],
    align=True,
)

Authored: TypeAlias = Annotated[NDArray[np.void], array_type(AUTHORED)]
Resolved: TypeAlias = Annotated[NDArray[np.void], array_type(RESOLVED)]
Links: TypeAlias = Annotated[NDArray[np.void], array_type(LINK)]
Counts: TypeAlias = Annotated[NDArray[np.void], array_type(COUNTS)]  # of length 1, as kernels write to it
Shapes: TypeAlias = Annotated[NDArray[np.void], array_type(SHAPE)]
